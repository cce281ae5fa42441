//! The items of a field that is a list.

use std::borrow::Cow;

use super::cell::Cell;
use super::field::List;
use super::ranges::Range;
use crate::netlink::Checked;
use crate::rdma::query::Counter;
use crate::text::parts;

/// The items that a filter asks for.
pub struct Narrowing<'a> {
    pub ranges: &'a [Range],
    /// A counter's name must be in each of these lists.
    pub words: Vec<&'a [u8]>,
}

impl Narrowing<'_> {
    pub const NONE: Self = Self { ranges: &[Range::ALL], words: Vec::new() };
}

/// The whole list is tried too, since a name may hold a comma.
pub fn is_listed(words: &[u8], word: &[u8]) -> bool {
    words.eq_ignore_ascii_case(word) || parts(words, b',').any(|it| it.eq_ignore_ascii_case(word))
}

/// The name of each item.
pub fn items<'a>(list: List, cell: &'a Cell, narrowing: &'a Narrowing) -> Vec<Cow<'a, [u8]>> {
    match (list, cell) {
        (List::Capabilities(names), &Cell::Number(bits)) => {
            let set = (0..64).filter(|bit| bits >> bit & 1 != 0);
            set.map(|bit| names.name(bit).as_bytes().into()).collect()
        }
        (_, Cell::Ranges(queue_pairs)) => {
            queue_pairs.iter().map(|range| range.first.to_string().into_bytes().into()).collect()
        }
        _ => {
            let is_item = |counter: &Counter| match list {
                List::Enabled => counter.is_on == Some(true),
                List::Supported => counter.is_on.is_some(),
                _ => true,
            };
            counters(cell, narrowing).filter(is_item).map(|counter| counter.name.into()).collect()
        }
    }
}

pub fn counters<'a>(cell: &'a Cell, narrowing: &'a Narrowing) -> impl Iterator<Item = Counter<'a>> {
    let all = if let Cell::Counters(counters) = *cell { counters } else { Checked::EMPTY };
    all.iter().filter(|counter| narrowing.words.iter().all(|words| is_listed(words, counter.name)))
}
