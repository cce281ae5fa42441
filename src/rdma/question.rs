//! The requests that have one reply: about a port, or about the machine.

use super::table::each_item;
use super::uapi::{COUNTER_MODE_MANUAL, attr, command};
use crate::error::Result;
use crate::netlink::{Attribute, Attributes, malformed};

pub struct Question {
    pub command: u16,
    pub reply: u16,
    /// The attributes that it needs beside the device and the port.
    pub numbers: &'static [(u16, u32)],
    /// What `EINVAL` means.
    pub refusal: &'static str,
}

pub static ABOUT_PORTS: [&Question; 4] = [&PORT, &COUNTERS, &COUNTER_STATUS, &QP_MODE];

pub static PORT: Question = Question {
    command: command::PORT_GET,
    reply: command::GET,
    numbers: &[],
    refusal: "the driver failed to query it",
};

pub static COUNTERS: Question = Question {
    command: command::STAT_GET,
    reply: command::STAT_GET,
    numbers: &[],
    refusal: "it has no counters, or the driver failed to read them",
};

pub static COUNTER_STATUS: Question =
    Question { command: command::STAT_GET_STATUS, reply: command::STAT_GET_STATUS, ..COUNTERS };

pub static QP_MODE: Question = Question {
    numbers: &[(attr::STAT_MODE, COUNTER_MODE_MANUAL), (attr::STAT_RES, attr::QP as u32)],
    ..COUNTERS
};

pub static SYSTEM: Question = Question {
    command: command::SYS_GET,
    reply: command::SYS_GET,
    numbers: &[],
    refusal: "this kernel is too old to tell its settings",
};

pub struct Port {
    pub number: u32,
    pub state: u8,
    /// Empty if it has none in this network namespace.
    pub interface: Vec<u8>,
}

impl Port {
    pub fn decode(reply: Attributes) -> Result<Self> {
        Ok(Self {
            number: reply.number(attr::PORT_INDEX, 4)? as u32,
            state: reply.number(attr::PORT_STATE, 1)? as u8,
            interface: reply.optional_string(attr::NDEV_NAME)?.to_vec(),
        })
    }
}

pub struct Counter<'a> {
    pub name: &'a [u8],
    /// In a reply about their status, its index.
    pub value: u64,
    /// For an optional counter, whether it is on.
    pub is_on: Option<bool>,
}

impl<'a> Counter<'a> {
    /// Nearly every entry is a name and a value, in this host's byte order.
    #[inline(always)]
    fn decode_usual(entry: Attribute<'a>) -> Option<Self> {
        let (name, &[a, b, c, d, value @ ..]) = entry.payload.split_last_chunk::<12>()?;
        let mut members = Attributes::new(name, entry.order());
        let name = members.next_native()?;
        let shape = [entry.kind, name.kind, u16::from_ne_bytes([a, b]), u16::from_ne_bytes([c, d])];
        let usual = [attr::HWCOUNTER_ENTRY, attr::HWCOUNTER_NAME, 12, attr::HWCOUNTER_VALUE];
        match name.payload {
            // Too long a name would end in its padding.
            [name @ .., 0] if name.last()? != &0 && shape == usual && members.is_empty() => {
                Some(Self { name, value: u64::from_ne_bytes(value), is_on: None })
            }
            _ => None,
        }
    }
}

/// Visits the entries of a list of counters.
#[cfg_attr(for_size, optimize(speed))]
#[inline(never)]
pub fn each_counter(mut list: Attributes, visit: &mut dyn FnMut(&Counter)) -> Result {
    let mut rest = list;
    while let Some(counter) = rest.next_native().and_then(Counter::decode_usual) {
        visit(&counter);
        list = rest;
    }
    each_unusual_counter(list, visit)
}

#[inline(never)]
fn each_unusual_counter(list: Attributes, visit: &mut dyn FnMut(&Counter)) -> Result {
    each_item(list, attr::HWCOUNTER_ENTRY, &mut |mut entry| {
        let (mut name, mut value, mut is_on) = (None, None, None);
        while let Some(attribute) = entry.next()? {
            match attribute.kind {
                attr::HWCOUNTER_NAME => name = Some(attribute.string()?),
                attr::HWCOUNTER_VALUE => value = Some(attribute.u64()?),
                attr::HWCOUNTER_INDEX => value = Some(attribute.u32()?.into()),
                attr::HWCOUNTER_DYNAMIC => is_on = Some(attribute.u8()? != 0),
                attr::FIRST_UNKNOWN.. => {}
                _ => return Err(malformed()),
            }
        }
        let (name, value) = name.zip(value).ok_or_else(malformed)?;
        visit(&Counter { name, value, is_on });
        Ok(())
    })
}
