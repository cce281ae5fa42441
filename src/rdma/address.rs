//! The names of a device that outlast a boot: its GUID, and the address of its function.

use std::fmt;

use crate::text::{Inert, cut, parse_digits, parts};

/// A node GUID. Virtual functions that were given none have 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guid(pub u64);

impl Guid {
    /// Sixteen hexadecimal digits, as sysfs, `ibstat` or `ip` print them.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let joined: Vec<u8> = word.iter().copied().filter(|&byte| byte != b':').collect();
        let ([b'0', b'x' | b'X', digits @ ..] | digits) = joined.as_slice();
        parse_digits(digits, 16).ok().filter(|_| digits.len() == 16).map(Self)
    }

    /// `write!` would make a listing of many devices 6% slower.
    pub fn text(self) -> [u8; 19] {
        let (mut text, mut rest) = (*b"0000:0000:0000:0000", self.0);
        for place in text.iter_mut().rev().filter(|place| **place != b':') {
            let digit = rest as u8 & 0xf;
            *place = if digit < 10 { b'0' + digit } else { b'a' + digit - 10 };
            rest >>= 4;
        }
        text
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(&self.text()).fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PciAddress {
    domain: u32,
    bus: u8,
    slot: u8,
    function: u8,
}

impl PciAddress {
    /// `0000:08:00.1`, or without the domain, as `lspci` prints it.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let (device, function) = cut(word, b'.');
        let (domain, bus, slot) = match Vec::from_iter(parts(device, b':'))[..] {
            [domain, bus, slot] => (hex(domain)?, bus, slot),
            [bus, slot] => (0, bus, slot),
            _ => return None,
        };
        Some(Self { domain, bus: hex(bus)?, slot: hex(slot)?, function: hex(function?)? })
    }

    /// The address of the first function of the same card.
    pub fn card(self) -> Self {
        Self { function: 0, ..self }
    }
}

fn hex<T: TryFrom<u64>>(digits: &[u8]) -> Option<T> {
    parse_digits(digits, 16).ok()?.try_into().ok()
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { domain, bus, slot, function } = self;
        write!(f, "{domain:04x}:{bus:02x}:{slot:02x}.{function:x}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    Physical(PciAddress),
    Virtual(PciAddress),
    /// The PCI function above it, and its `sfnum`.
    Sub(PciAddress, u64),
}

impl Function {
    /// A PCI address, or one such as `0000:08:00.0-sf88` for a sub-function.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let (address, rest) = cut(word, b'-');
        let address = PciAddress::parse(address)?;
        Some(match rest {
            None => Self::Physical(address),
            Some(rest) => Self::Sub(address, parse_digits(rest.strip_prefix(b"sf")?, 10).ok()?),
        })
    }

    pub fn address(self) -> PciAddress {
        let (Self::Physical(address) | Self::Virtual(address) | Self::Sub(address, _)) = self;
        address
    }

    /// An address does not tell a physical function from a virtual one.
    pub fn as_written(self) -> Self {
        match self {
            Self::Virtual(address) => Self::Physical(address),
            function => function,
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Physical(address) | Self::Virtual(address) => address.fmt(f),
            Self::Sub(address, number) => write!(f, "{address}-sf{number}"),
        }
    }
}
