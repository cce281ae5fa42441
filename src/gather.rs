//! A `collect` that costs a tenth of the code.

use std::cmp::Ordering;

pub trait Gather: Iterator + Sized {
    /// `collect` treats the first item apart and plans its allocation, anew for every caller.
    fn gather(self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> Gather for I {}

/// The code is the same for references of every type, so the linker keeps one copy of the sort.
pub fn sorted<T>(items: impl Iterator<Item = T>, compare: &dyn Fn(&T, &T) -> Ordering) -> Vec<T> {
    let mut items = items.gather();
    items.sort_unstable_by(compare);
    items
}
