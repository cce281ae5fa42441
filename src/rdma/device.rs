//! A device, and the forms of its addresses.

use std::fmt;
use std::ops::Range;

use super::identity::Seat;
use super::uapi::attr;
use crate::error::Result;
use crate::host::Fact;
use crate::netlink::{Attributes, ByteOrder, malformed};
use crate::text::{Inert, Short, cut, parse_digits, parse_number, parts};

/// The kernel cuts a longer name short.
pub const NAME_LENGTH: usize = 63;

/// A machine has up to this many devices, or else many virtual functions.
pub const FEW_DEVICES: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub index: u32,
    pub name: Short<{ NAME_LENGTH + 1 }>,
    pub ports: u32,
    pub guid: Guid,
    /// It has its parent's address and GUID, and no pools.
    pub is_sub_device: bool,
    /// Empty until [`super::selector::identify`] has filled it in.
    pub seat: Seat,
    /// The names of its network interfaces, with a slash after each, if a selector needs them.
    pub interfaces: Vec<u8>,
    /// All that the kernel listed of it, if that was asked for.
    description: Vec<u8>,
    order: ByteOrder,
}

impl Device {
    /// Appends the device to `list`. Returning it would copy it twice more.
    #[cfg_attr(for_size, optimize(speed))]
    #[inline(never)]
    pub fn decode_onto(list: &mut Vec<Self>, message: Attributes, is_described: bool) -> Result {
        let (mut index, mut name, mut ports, mut guid) = (None, None, None, None);
        let (mut rest, mut is_sub_device) = (message, false);
        while let Some(attribute) = rest.next()? {
            match attribute.kind {
                attr::DEV_INDEX => index = Some(attribute.u32()?),
                attr::DEV_NAME => name = Some(attribute.string()?),
                attr::PORT_INDEX => ports = Some(attribute.u32()?),
                attr::NODE_GUID => guid = Some(Guid(attribute.u64()?)),
                kind => is_sub_device |= kind == attr::DEV_TYPE,
            }
        }
        let (Some(index), Some(name), Some(ports @ ..=0xffff), Some(guid)) =
            (index, name, ports, guid)
        else {
            return Err(malformed());
        };
        let mut description = Vec::new();
        if is_described {
            description.extend_from_slice(message.bytes());
        }
        list.push(Self {
            index,
            name: Short::new(name).ok_or_else(malformed)?,
            ports,
            guid,
            is_sub_device,
            seat: Seat::default(),
            interfaces: Vec::new(),
            description,
            order: message.order(),
        });
        Ok(())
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
        let mut digits = Vec::new();
        parts(word, b':').for_each(|group| digits.extend_from_slice(group));
        let number = parse_number(&digits, 16).ok()?;
        let prefix = if matches!(*digits, [_, b'x' | b'X', ..]) { 2 } else { 0 };
        (digits.len() == prefix + 16).then_some(Self(number))
    }

    pub fn text(self) -> [u8; 19] {
        let (mut text, mut rest) = (*b"0000:0000:0000:0000", self.0);
        for place in text.iter_mut().rev().filter(|place| **place != b':') {
            let digit = rest as u8 & 0xf;
            *place += if digit < 10 { digit } else { digit - 10 + (b'a' - b'0') };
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PciAddress(u64);

impl PciAddress {
    /// `0000:08:00.1`, or without the domain, as `lspci` prints it.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let (rest, function) = cut(word, b'.');
        let (first, rest) = cut(rest, b':');
        let parts = match cut(rest?, b':') {
            (bus, Some(slot)) => [first, bus, slot, function?],
            (slot, None) => [b"0", first, slot, function?],
        };
        // A byte for each part, and all the bits above them for the domain.
        let (mut packed, mut most) = (0, u32::MAX.into());
        for part in &parts {
            packed = packed << 8 | parse_digits(part, 16).ok().filter(|&number| number <= most)?;
            most = 0xff;
        }
        Some(Self(packed))
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (domain, bus, slot, function) =
            (self.0 >> 24, self.0 >> 16 & 0xff, self.0 >> 8 & 0xff, self.0 & 0xff);
        write!(f, "{domain:04x}:{bus:02x}:{slot:02x}.{function:x}")
    }
}
