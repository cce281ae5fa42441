//! Message headers: reading them from a datagram, and building a message.

use super::attribute::{self, Attributes, ByteOrder, malformed};
use crate::error::Result;

const HEADER_SIZE: usize = 16;

pub mod flag {
    pub const REQUEST: u16 = 0x1;
    pub const ACK: u16 = 0x4;
    pub const DUMP: u16 = 0x300;
}

pub struct Message<'a> {
    pub kind: u16,
    pub flags: u16,
    pub sequence: u32,
    pub payload: &'a [u8],
    order: ByteOrder,
}

impl<'a> Message<'a> {
    /// Takes the first message off `datagram`.
    pub fn take(datagram: &mut &'a [u8], order: ByteOrder) -> Result<Self> {
        let &[l0, l1, l2, l3, k0, k1, f0, f1, s0, s1, s2, s3, ..] = *datagram else {
            return Err(malformed());
        };
        let length = order.u32([l0, l1, l2, l3]) as usize;
        let payload = datagram.get(HEADER_SIZE..length).ok_or_else(malformed)?;
        // The last message may lack its padding.
        *datagram = datagram.split_at(length.next_multiple_of(4).min(datagram.len())).1;
        Ok(Self {
            kind: order.u16([k0, k1]),
            flags: order.u16([f0, f1]),
            sequence: order.u32([s0, s1, s2, s3]),
            payload,
            order,
        })
    }

    pub fn attributes(&self) -> Attributes<'a> {
        Attributes::new(self.payload, self.order)
    }
}

/// A message in the making, in this host's byte order.
pub struct Builder {
    pub(super) bytes: Vec<u8>,
    /// Whether an ack or the end of a dump follows its replies.
    pub is_concluded: bool,
    /// Whether each datagram of its dump holds just one small message.
    pub has_short_replies: bool,
}

impl Builder {
    pub fn new(kind: u16, flags: u16) -> Self {
        Self::within(Vec::with_capacity(128), kind, flags)
    }

    /// Uses the memory of `bytes` again.
    pub(super) fn within(mut bytes: Vec<u8>, kind: u16, flags: u16) -> Self {
        let ([a, b], [c, d]) = (kind.to_ne_bytes(), flags.to_ne_bytes());
        bytes.clear();
        bytes.extend_from_slice([[0; 4], [a, b, c, d], [0; 4], [0; 4]].as_flattened());
        let is_concluded = flags & !flag::REQUEST != 0;
        Self { bytes, is_concluded, has_short_replies: false }
    }

    pub fn attribute(&mut self, kind: u16, payload: &[u8]) {
        let length = (attribute::HEADER_SIZE + payload.len()) as u16;
        self.bytes.extend_from_slice([length.to_ne_bytes(), kind.to_ne_bytes()].as_flattened());
        self.bytes.extend_from_slice(payload);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn u32(&mut self, kind: u16, number: u32) {
        self.attribute(kind, &number.to_ne_bytes());
    }

    pub fn u8(&mut self, kind: u16, number: u8) {
        self.attribute(kind, &[number]);
    }

    pub fn string(&mut self, kind: u16, text: &[u8]) {
        self.attribute(kind, &[text, b"\0"].concat());
    }

    pub fn nest(&mut self, kind: u16, fill: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.attribute(kind | attribute::NESTED, &[]);
        fill(self);
        let length = (self.bytes.len() - start) as u16;
        if let Some(place) = self.bytes.get_mut(start..).and_then(<[u8]>::first_chunk_mut) {
            *place = length.to_ne_bytes();
        }
    }

    pub fn finish(&mut self, sequence: u32) -> &[u8] {
        let length = self.bytes.len() as u32;
        if let ([its_length, _, its_sequence, ..], _) = self.bytes.as_chunks_mut() {
            (*its_length, *its_sequence) = (length.to_ne_bytes(), sequence.to_ne_bytes());
        }
        &self.bytes
    }
}
