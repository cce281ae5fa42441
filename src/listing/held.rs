//! Entries of a dump that are to be printed later.

use crate::error::Result;
use crate::netlink::{Attributes, ByteOrder};
use crate::rdma::table::Visitor;

/// Room for about 4,000 queue pairs.
const CAPACITY: usize = 480 * 1024;

#[derive(Default)]
pub struct Held {
    /// Each entry, after two bytes of its length.
    bytes: Vec<u8>,
    order: ByteOrder,
    pub has_overflowed: bool,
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

    pub fn each(&self, visit: Visitor) -> Result {
        let mut bytes = self.bytes.as_slice();
        while let Some((length, rest)) = bytes.split_first_chunk()
            && let Some((entry, rest)) = rest.split_at_checked(u16::from_ne_bytes(*length).into())
        {
            visit(Attributes::new(entry, self.order))?;
            bytes = rest;
        }
        Ok(())
    }
}
