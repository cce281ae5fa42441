//! `FIELD VALUE` conditions: compiled once, matched against every row.

use std::fmt::Display;

use crate::cli::quantity::parse_size;
use crate::error::Result;
use crate::listing::field::{Field, Kind, List, Names, Object};
use crate::listing::list::each_item;
use crate::listing::printer::Syntax;
use crate::listing::ranges::{Range, Ranges};
use crate::listing::row::{Cell, Row};
use crate::rdma::access;
use crate::rdma::key::PoolKey;
use crate::text::{BadNumber, Inert, cut, parse_number, parts};

/// No enumeration has a name for this value or a higher one.
const FIRST_UNNAMED: u64 = 0x140;

/// A row passes if it meets every condition.
#[derive(Default)]
pub struct Filter(Vec<Condition>);

struct Condition {
    column: usize,
    field: &'static Field,
    accepted: Accepted,
    /// It was written as one number, and not as a list or a range.
    is_single: bool,
}

enum Accepted {
    /// Ascending, and no two touch.
    Numbers(Vec<Range>),
    /// Every one of these access flags, or none at all for 0.
    Flags(u32),
    /// As written, with commas between them.
    Words(Vec<u8>),
}

impl Filter {
    /// Under `rdma`'s verbs, numbers have no units and ranges no open ends.
    pub fn add(
        &mut self,
        column: usize,
        field: &'static Field,
        value: &[u8],
        as_rdma: bool,
    ) -> Result {
        let is_single = parse_number(value, 10).is_ok();
        let accepted = match field.kind {
            Kind::Access if !value.first().is_some_and(u8::is_ascii_digit) => {
                Accepted::Flags(parse_flags(value)?)
            }
            Kind::Decimal(_)
            | Kind::Hex(_)
            | Kind::Access
            | Kind::AddressPort
            | Kind::Ranges
            | Kind::List(List::QueuePairs) => {
                let mut ranges = Vec::new();
                parse_ranges(value, as_rdma, &mut ranges)
                    .map_err(|error| error.at(&field.name()))?;
                // A field has one list of numbers, so that narrowing has one list to follow.
                for condition in self.0.iter_mut().filter(|it| it.column == column) {
                    if let Accepted::Numbers(both) = &mut condition.accepted {
                        for &range in &std::mem::take(both) {
                            intersect(range, &ranges, &mut |common| both.push(common));
                        }
                        condition.is_single = is_single;
                        return Ok(());
                    }
                }
                Accepted::Numbers(ranges)
            }
            Kind::Key => {
                parts(value, b',').try_for_each(|key| PoolKey::parse_any(key).map(drop))?;
                Accepted::Words(value.to_vec())
            }
            _ => Accepted::Words(value.to_vec()),
        };
        self.0.push(Condition { column, field, accepted, is_single });
        Ok(())
    }

    pub fn column_of(&self, field: &Field) -> Option<usize> {
        self.0.iter().find(|condition| std::ptr::eq(condition.field, field)).map(|it| it.column)
    }

    /// Tells of each word that no value of its field has.
    #[inline(never)]
    pub fn warn(&self, say: &mut dyn FnMut(&dyn Display)) {
        for Condition { field, accepted, .. } in &self.0 {
            let Accepted::Words(words) = accepted else { continue };
            for word in parts(words, b',') {
                let has = |cell: &Cell| has_word(word, field.kind, cell);
                let is_known = match field.kind {
                    Kind::Named(_) | Kind::Switch => {
                        (0..FIRST_UNNAMED).any(|value| has(&Cell::Number(value)))
                    }
                    Kind::DriverText => {
                        is_listed(word, b"explicit") || is_listed(word, b"implicit")
                    }
                    _ => true,
                };
                if !is_known {
                    let (name, help) = (field.name(), field.help());
                    say(&format_args!(
                        "warning: '{}' is not a value of {name} ({help})",
                        Inert(word)
                    ));
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, row: &Row) -> bool {
        self.0.iter().all(|condition| condition.matches(row))
    }

    /// Whether the row can match, judged before its owner's name has been read.
    pub fn may_match(&self, row: &Row) -> bool {
        self.0.iter().all(|condition| condition.field.kind == Kind::Owner || condition.matches(row))
    }

    /// The id to ask the kernel for. That also finds objects which a dump hides, as with `rdma`.
    pub fn single_id(&self, object: &Object) -> Option<u32> {
        let column =
            object.id_column().filter(|_| object.table().is_some_and(|it| it.subject == 0))?;
        self.0.iter().find(|condition| condition.column == column && condition.is_single)?;
        self.numbers(column)?.first()?.first.try_into().ok()
    }

    /// Visits the parts of a cell's ranges that the filter on its column asks for.
    pub fn narrow(&self, column: usize, ranges: &Ranges, visit: &mut dyn FnMut(Range)) {
        let accepted = self.numbers(column).unwrap_or(&[Range { first: 0, last: u64::MAX }]);
        ranges.each(&mut |range| intersect(range, accepted, visit));
    }

    /// Visits the items of a list that the filter on its column asks for.
    pub fn each_item(
        &self,
        column: usize,
        list: List,
        cell: &Cell,
        visit: &mut dyn FnMut(&[u8], u64),
    ) {
        if self.is_empty() || matches!(list, List::Capabilities(_)) {
            return each_item(list, cell, visit);
        }
        each_item(list, cell, &mut |name, value| {
            let is_left_out = |condition: &Condition| match &condition.accepted {
                Accepted::Words(words) => condition.column == column && !is_listed(words, name),
                _ => false,
            };
            if !self.0.iter().any(is_left_out) {
                visit(name, value);
            }
        });
    }

    fn numbers(&self, column: usize) -> Option<&[Range]> {
        self.0.iter().find_map(|condition| match &condition.accepted {
            Accepted::Numbers(ranges) if condition.column == column => Some(ranges.as_slice()),
            _ => None,
        })
    }
}

impl Condition {
    fn matches(&self, row: &Row) -> bool {
        let mut found = false;
        match (&self.accepted, row.cells.get(self.column).unwrap_or(&Cell::Absent)) {
            (Accepted::Numbers(accepted), &Cell::Number(number)) => {
                found = meets(Range { first: number, last: number }, accepted);
            }
            (Accepted::Numbers(accepted), Cell::Ranges(ranges)) => {
                ranges.each(&mut |range| found |= meets(range, accepted));
            }
            (&Accepted::Flags(flags), &Cell::Number(number)) => {
                found = if flags == 0 { number == 0 } else { number as u32 & flags == flags }
            }
            (Accepted::Words(words), cell) => found = has_word(words, self.field.kind, cell),
            _ => {}
        }
        found
    }
}

/// The whole list is tried too, since a name may hold a comma.
fn is_listed(words: &[u8], word: &[u8]) -> bool {
    words.eq_ignore_ascii_case(word) || parts(words, b',').any(|it| it.eq_ignore_ascii_case(word))
}

/// A cell answers to its word in text and to its word in JSON.
fn has_word(words: &[u8], kind: Kind, cell: &Cell) -> bool {
    let (mut text, mut found) = (Vec::new(), false);
    match (kind, cell) {
        (_, Cell::Absent) => return false,
        (_, Cell::Key(key)) => {
            let is_key = |listed| listed == *key || listed == key.public();
            return parts(words, b',').any(|word| PoolKey::parse_any(word).is_ok_and(is_key));
        }
        (Kind::List(list), _) => {
            each_item(list, cell, &mut |name, _| found |= is_listed(words, name))
        }
        (Kind::CounterMode, Cell::Number(bits)) => {
            found = is_listed(words, Names::Criteria.name(bits & 3))
        }
        (Kind::Switch, _) => Syntax::Json.put_cell(&mut text, kind, cell, &Filter::default(), 0),
        (_, Cell::Text(name) | Cell::Module(name)) => found = is_listed(words, name),
        (_, Cell::Comm(name)) => found = is_listed(words, name),
        (_, Cell::Address(address)) => address.put_host(&mut text),
        _ => {}
    }
    let mut matches_text = |text: &mut Vec<u8>| {
        found |= !text.is_empty() && is_listed(words, text);
        text.clear();
    };
    matches_text(&mut text);
    Syntax::Text.put_cell(&mut text, kind, cell, &Filter::default(), 0);
    matches_text(&mut text);
    found
}

/// The ranges that end at `number` or after it.
#[inline(never)]
fn reaching(number: u64, ranges: &[Range]) -> &[Range] {
    ranges.get(ranges.partition_point(|range| range.last < number)..).unwrap_or_default()
}

fn meets(range: Range, accepted: &[Range]) -> bool {
    reaching(range.first, accepted).first().is_some_and(|other| other.first <= range.last)
}

#[inline(always)]
fn intersect(range: Range, accepted: &[Range], visit: &mut dyn FnMut(Range)) {
    for other in
        reaching(range.first, accepted).iter().take_while(|other| other.first <= range.last)
    {
        visit(Range { first: range.first.max(other.first), last: range.last.min(other.last) });
    }
}

/// As the table of pools prints them.
fn parse_flags(names: &[u8]) -> Result<u32> {
    let mut flags = 0;
    for name in parts(names, b',').filter(|_| names != b"-") {
        let flag = access::by_name(name).or(parse_number(name, 10).ok().map(|bits| bits as u32));
        flags |= flag.ok_or_else(|| {
            usage!("access_flags: unknown flag '{}'; 'frmr help key' lists them", Inert(name))
        })?;
    }
    Ok(flags)
}

/// `1,5-7,0x10,4K,1M-`
fn parse_ranges(list: &[u8], as_rdma: bool, merged: &mut Vec<Range>) -> Result {
    let mut ranges = Vec::new();
    for item in parts(list, b',') {
        let number = |word: &[u8]| {
            let number = if as_rdma { parse_number(word, 10) } else { parse_size(word) };
            number.map_err(|problem| match problem {
                BadNumber::TooLarge => usage!("{} does not fit in 64 bits", Inert(word)),
                BadNumber::Malformed => {
                    usage!(
                        "'{}' is not a list of numbers and ranges, such as 1,5-7,0x10",
                        Inert(list)
                    )
                }
            })
        };
        let (first, last) = cut(item, b'-');
        let last = match last {
            Some(b"") if !as_rdma => u64::MAX,
            _ => number(last.unwrap_or(first))?,
        };
        let range = Range { first: number(first)?, last };
        if range.first > range.last {
            return Err(usage!("the range {} runs backwards", Inert(item)));
        }
        ranges.push(range);
    }
    ranges.sort_unstable_by_key(|range| range.first);
    for &next in &ranges {
        match merged.last_mut() {
            Some(kept) if next.first.saturating_sub(1) <= kept.last => {
                kept.last = kept.last.max(next.last)
            }
            _ => merged.push(next),
        }
    }
    Ok(())
}
