//! Lists that are read in place, more than once.
//!
//! A `Vec` for each row would do, but musl may map and unmap memory for each: that more than
//! doubles the time of `statistic`.

use std::marker::PhantomData;

use super::attribute::{Attributes, ByteOrder};
use crate::error::Result;

pub trait Item<'a>: Sized {
    /// Takes the next item off the list. The result depends on the list's bytes alone.
    fn take(list: &mut Attributes<'a>) -> Result<Option<Self>>;
}

/// A list of which every item has been decoded once, so that decoding it again cannot fail.
#[derive(Clone, Copy)]
pub struct Checked<'a, T> {
    list: Attributes<'a>,
    items: PhantomData<T>,
}

impl<'a, T: Item<'a>> Checked<'a, T> {
    pub const EMPTY: Self =
        Self { list: Attributes::new(&[], ByteOrder::Native), items: PhantomData };

    pub fn new(list: Attributes<'a>) -> Result<Self> {
        let mut rest = list;
        while T::take(&mut rest)?.is_some() {}
        Ok(Self { list, items: PhantomData })
    }

    pub fn iter(self) -> impl Iterator<Item = T> {
        let mut rest = self.list;
        std::iter::from_fn(move || T::take(&mut rest).ok()?)
    }
}
