//! A device, and the forms of its addresses.

use std::fmt;
use std::ops::Range;

use super::identity::Seat;
use super::uapi::attr;
use crate::error::Result;
use crate::host::Fact;
use crate::netlink::{Attributes, ByteOrder, malformed};
use crate::text::{Inert, cut, parse_digits, parse_number};

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub index: u32,
    pub name: Vec<u8>,
    pub ports: u32,
    pub guid: Guid,
    /// It has its parent's address and GUID, and no pools.
    pub is_sub_device: bool,
    /// Empty until [`super::selector::identify`] has filled it in.
    pub seat: Seat,
    /// The names of its network interfaces, with a slash after each, if a selector needs them.
    pub interfaces: Vec<u8>,
    /// All that the kernel listed of it.
    description: Vec<u8>,
    order: ByteOrder,
}

impl Device {
    pub fn decode(message: Attributes) -> Result<Self> {
        Ok(Self {
            index: message.number(attr::DEV_INDEX, 4)? as u32,
            ports: u16::try_from(message.number(attr::PORT_INDEX, 4)?)
                .map_err(|_| malformed())?
                .into(),
            guid: Guid(message.number(attr::NODE_GUID, 8)?),
            is_sub_device: message.find(attr::DEV_TYPE)?.is_some(),
            seat: Seat::default(),
            interfaces: Vec::new(),
            description: message.bytes().to_vec(),
            order: message.order(),
            name: message.require(attr::DEV_NAME)?.string()?.to_vec(),
        })
    }

    /// The port that was asked for, or else all of them. Port 0 stands for none.
    pub fn ports_of(&self, asked: Option<u32>) -> Result<Range<u32>> {
        match asked {
            Some(port) if port > self.ports => {
                Err(failure!("there is no port {port}; the last is {}", self.ports))
            }
            Some(port) => Ok(port.max(1)..port + 1),
            None => Ok(1..self.ports + 1),
        }
    }

    pub fn description(&self) -> Attributes<'_> {
        Attributes::new(&self.description, self.order)
    }

    pub fn parent_fact(&self) -> Fact<'_> {
        Fact::Parent { index: self.index, name: &self.name }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(&self.name).fmt(f)
    }
}

/// A node GUID. Virtual functions that were given none have 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guid(pub u64);

impl Guid {
    /// Sixteen hexadecimal digits, as sysfs, `ibstat` or `ip` print them.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let mut digits = word.to_vec();
        digits.retain(|&byte| byte != b':');
        let number = parse_number(&digits, 16).ok()?;
        let prefix = if matches!(*digits, [_, b'x' | b'X', ..]) { 2 } else { 0 };
        (digits.len() == prefix + 16).then_some(Self(number))
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [a, b, c, d] = [48, 32, 16, 0].map(|shift| self.0 >> shift & 0xffff);
        write!(f, "{a:04x}:{b:04x}:{c:04x}:{d:04x}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PciAddress([u64; 4]);

impl PciAddress {
    /// `0000:08:00.1`, or without the domain, as `lspci` prints it.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let (rest, function) = cut(word, b'.');
        let (first, rest) = cut(rest, b':');
        let parts = match cut(rest?, b':') {
            (bus, Some(slot)) => [first, bus, slot, function?],
            (slot, None) => [b"0", first, slot, function?],
        };
        let mut numbers = [0; 4];
        for (number, part) in numbers.iter_mut().zip(parts) {
            *number = parse_digits(part, 16).ok()?;
        }
        Some(Self(numbers))
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [domain, bus, slot, function] = &self.0;
        write!(f, "{domain:04x}:{bus:02x}:{slot:02x}.{function:x}")
    }
}
