//! Entries of a dump that are to be printed later.

use crate::netlink::{Attributes, ByteOrder};

/// Room for about 4,000 queue pairs.
const CAPACITY: usize = 480 * 1024;

#[derive(Default)]
pub struct Held {
    /// Each entry, after two bytes of its length. One allocation keeps the memory within its bound.
    bytes: Vec<u8>,
    order: ByteOrder,
    has_overflowed: bool,
}

impl Held {
    pub fn add(&mut self, entry: Attributes) {
        let room = CAPACITY - self.bytes.len();
        self.has_overflowed |=
            2 + entry.bytes().len() > room || self.bytes.try_reserve_exact(room).is_err();
        if !self.has_overflowed {
            self.order = entry.order();
            self.bytes.extend_from_slice(&(entry.bytes().len() as u16).to_ne_bytes());
            self.bytes.extend_from_slice(entry.bytes());
        }
    }

    /// `None` if they did not all fit.
    pub fn entries(&self) -> Option<impl Iterator<Item = Attributes<'_>>> {
        let mut rest = self.bytes.as_slice();
        let entries = std::iter::from_fn(move || {
            let (length, after) = rest.split_first_chunk()?;
            let entry;
            (entry, rest) = after.split_at_checked(u16::from_ne_bytes(*length).into())?;
            Some(Attributes::new(entry, self.order))
        });
        (!self.has_overflowed).then_some(entries)
    }
}
