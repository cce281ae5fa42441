//! Walks attributes in place. Bytes that do not add up are an error, never the end of a loop.

use crate::error::{Error, Result};

pub const HEADER_SIZE: usize = 4;
pub const NESTED: u16 = 0x8000;
const TYPE_MASK: u16 = 0x3fff;
const PADDING: u16 = 0;

#[cold]
pub fn malformed() -> Error {
    failure!("malformed netlink reply")
}

/// Netlink uses the host's byte order, and a capture may come from another host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    #[default]
    Native,
    Swapped,
}

impl ByteOrder {
    #[inline(always)]
    pub fn u16(self, bytes: [u8; 2]) -> u16 {
        let number = u16::from_ne_bytes(bytes);
        if self == Self::Native { number } else { number.swap_bytes() }
    }

    #[inline(always)]
    pub fn u32(self, bytes: [u8; 4]) -> u32 {
        let number = u32::from_ne_bytes(bytes);
        if self == Self::Native { number } else { number.swap_bytes() }
    }

    #[inline(always)]
    fn u64(self, bytes: [u8; 8]) -> u64 {
        let number = u64::from_ne_bytes(bytes);
        if self == Self::Native { number } else { number.swap_bytes() }
    }

    /// The 32-bit number at `offset`, if `bytes` reach that far.
    pub fn u32_at(self, bytes: &[u8], offset: usize) -> Option<u32> {
        Some(self.u32(*bytes.get(offset..)?.first_chunk()?))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub kind: u16,
    pub payload: &'a [u8],
    order: ByteOrder,
}

impl<'a> Attribute<'a> {
    /// An unsigned number of exactly `size` bytes.
    #[inline(always)]
    pub fn number(&self, size: u8) -> Result<u64> {
        match (size, self.payload) {
            (1, &[a]) => Ok(a.into()),
            (4, &[a, b, c, d]) => Ok(self.order.u32([a, b, c, d]).into()),
            (8, &[a, b, c, d, e, f, g, h]) => Ok(self.order.u64([a, b, c, d, e, f, g, h])),
            _ => Err(malformed()),
        }
    }

    pub fn u8(&self) -> Result<u8> {
        Ok(self.number(1)? as u8)
    }

    pub fn u32(&self) -> Result<u32> {
        Ok(self.number(4)? as u32)
    }

    pub fn u64(&self) -> Result<u64> {
        self.number(8)
    }

    /// A C string, without its terminator.
    pub fn string(&self) -> Result<&'a [u8]> {
        match self.payload {
            [text @ .., 0] if text.iter().all(|&byte| byte != 0) => Ok(text),
            _ => Err(malformed()),
        }
    }

    pub fn nested(&self) -> Attributes<'a> {
        Attributes::new(self.payload, self.order)
    }

    pub fn order(&self) -> ByteOrder {
        self.order
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl<'a> Attributes<'a> {
    pub const fn new(rest: &'a [u8], order: ByteOrder) -> Self {
        Self { rest, order }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.rest
    }

    pub fn order(&self) -> ByteOrder {
        self.order
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next attribute that is not padding.
    #[cfg_attr(for_size, optimize(speed))]
    pub fn next(&mut self) -> Result<Option<Attribute<'a>>> {
        self.next_inlined()
    }

    /// The same, for the loop that runs for every field of every row.
    #[inline(always)]
    pub fn next_inlined(&mut self) -> Result<Option<Attribute<'a>>> {
        while let Some((attribute, rest)) = split(self.rest, self.order) {
            self.rest = rest;
            if attribute.kind != PADDING {
                return Ok(Some(attribute));
            }
            // Padding is empty; a message swallowed by its neighbour would look like this.
            if !attribute.payload.is_empty() {
                return Err(malformed());
            }
        }
        if self.is_empty() { Ok(None) } else { Err(malformed()) }
    }

    /// The attribute of this kind. All the others must be well formed too.
    pub fn find(mut self, kind: u16) -> Result<Option<Attribute<'a>>> {
        let mut found = None;
        while let Some(attribute) = self.next()? {
            if attribute.kind == kind {
                found = Some(attribute);
            }
        }
        Ok(found)
    }

    pub fn require(self, kind: u16) -> Result<Attribute<'a>> {
        self.find(kind)?.ok_or_else(malformed)
    }

    /// The number of `size` bytes in the attribute of this kind, which must be there.
    pub fn number(self, kind: u16, size: u8) -> Result<u64> {
        self.require(kind)?.number(size)
    }

    /// The string in the attribute of this kind, or nothing if it is left out.
    pub fn optional_string(self, kind: u16) -> Result<&'a [u8]> {
        self.find(kind)?.map_or(Ok(&[]), |attribute| attribute.string())
    }

    /// Like [`Self::number`], for an attribute that may be left out.
    pub fn optional_number(self, kind: u16, size: u8) -> Result<Option<u64>> {
        self.find(kind)?.map(|attribute| attribute.number(size)).transpose()
    }
}

/// The first attribute and what follows it, if its length fits.
#[inline(always)]
fn split(bytes: &[u8], order: ByteOrder) -> Option<(Attribute<'_>, &[u8])> {
    let &[a, b, c, d] = bytes.first_chunk()?;
    let length = usize::from(order.u16([a, b]));
    let (padded, rest) = bytes.split_at_checked((length + 3) & !3)?;
    // The kernel sets NLA_F_NESTED on some nests only, so it tells nothing.
    let kind = order.u16([c, d]) & TYPE_MASK;
    Some((Attribute { kind, payload: padded.get(HEADER_SIZE..length)?, order }, rest))
}
