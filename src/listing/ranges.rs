//! Ranges of numbers: those of a filter, and the queue pairs of a receive queue or a counter.

use crate::error::Result;
use crate::netlink::{Attributes, Checked, Item, malformed};
use crate::rdma::table::next_entry;
use crate::rdma::uapi::attr;

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub first: u64,
    pub last: u64,
}

impl Range {
    pub const ALL: Self = Self { first: 0, last: u64::MAX };

    pub fn only(number: u64) -> Self {
        Self { first: number, last: number }
    }

    /// What it has in common with `others`, which are as [`merge`] gives them.
    pub fn intersect(self, others: &[Range]) -> impl Iterator<Item = Range> {
        let below = others.partition_point(|other| other.last < self.first);
        let meeting = others.iter().skip(below).take_while(move |other| other.first <= self.last);
        meeting.map(move |other| Range {
            first: self.first.max(other.first),
            last: self.last.min(other.last),
        })
    }

    pub fn meets(self, others: &[Range]) -> bool {
        self.intersect(others).next().is_some()
    }
}

/// The same numbers, in ascending ranges of which no two touch.
pub fn merge(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.sort_unstable_by_key(|range| range.first);
    let mut merged: Vec<Range> = Vec::new();
    for next in ranges {
        match merged.last_mut() {
            Some(kept) if next.first.saturating_sub(1) <= kept.last => {
                kept.last = kept.last.max(next.last)
            }
            _ => merged.push(next),
        }
    }
    merged
}

/// The numbers in a list of queue pairs.
pub fn queue_pairs(list: Attributes<'_>) -> Result<Checked<'_, Range>> {
    Checked::new(list)
}

impl Item<'_> for Range {
    fn take(list: &mut Attributes) -> Result<Option<Self>> {
        let Some(entry) = next_entry(list, attr::QP_ENTRY)? else { return Ok(None) };
        if entry.find(attr::QP_ENTRY)?.is_some() {
            return Err(malformed());
        }
        Ok(Some(match entry.optional_number(attr::LQPN, 4)? {
            Some(number) => Self::only(number),
            None => Self {
                first: entry.number(attr::MIN_RANGE, 4)?,
                last: entry.number(attr::MAX_RANGE, 4)?,
            },
        }))
    }
}
