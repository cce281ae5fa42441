//! The requests that have one reply: about a port, or about the machine.

use super::table::next_entry;
use super::uapi::{COUNTER_MODE_MANUAL, attr, command};
use crate::error::Result;
use crate::netlink::{Attributes, Checked, Item, malformed};

pub struct Query {
    pub command: u16,
    /// The attributes that it needs beside the device and the port.
    pub numbers: &'static [(u16, u32)],
    /// What `EINVAL` means.
    pub refusal: &'static str,
}

pub static ABOUT_PORTS: [&Query; 4] = [&PORT, &COUNTERS, &COUNTER_STATUS, &QP_MODE];

pub static PORT: Query =
    Query { command: command::PORT_GET, numbers: &[], refusal: "the driver failed to query it" };

pub static COUNTERS: Query = Query {
    command: command::STAT_GET,
    numbers: &[],
    refusal: "it has no counters, or the driver failed to read them",
};

pub static COUNTER_STATUS: Query = Query { command: command::STAT_GET_STATUS, ..COUNTERS };

pub const NO_OPTIONAL_COUNTERS: &str =
    "this kernel has no optional counters: they need Linux 5.16 or later";

pub static QP_MODE: Query = Query {
    numbers: &[(attr::STAT_MODE, COUNTER_MODE_MANUAL), (attr::STAT_RES, attr::QP as u32)],
    ..COUNTERS
};

pub static SYSTEM: Query = Query {
    command: command::SYS_GET,
    numbers: &[],
    refusal: "this kernel is too old to tell its settings",
};

#[derive(Clone, Default)]
pub struct Port {
    pub number: u32,
    pub state: u8,
    pub physical_state: Option<u8>,
    /// Its address on InfiniBand.
    pub lid: Option<u64>,
    /// `None` if it has none in this network namespace.
    pub interface: Option<Vec<u8>>,
}

impl Port {
    pub fn decode(reply: Attributes) -> Result<Self> {
        Ok(Self {
            number: reply.number(attr::PORT_INDEX, 4)? as u32,
            state: reply.number(attr::PORT_STATE, 1)? as u8,
            physical_state: reply.optional_number(attr::PORT_PHYS_STATE, 1)?.map(|it| it as u8),
            lid: reply.optional_number(attr::LID, 4)?,
            interface: reply
                .find(attr::NDEV_NAME)?
                .map(|it| it.string())
                .transpose()?
                .map(Vec::from),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Counter<'a> {
    pub name: &'a [u8],
    /// In a reply about their status, its index.
    pub value: u64,
    /// For an optional counter, whether it is on.
    pub is_on: Option<bool>,
}

impl<'a> Item<'a> for Counter<'a> {
    #[cfg_attr(for_size, optimize(speed))]
    fn take(list: &mut Attributes<'a>) -> Result<Option<Self>> {
        let Some(mut entry) = next_entry(list, attr::HWCOUNTER_ENTRY)? else { return Ok(None) };
        let (mut name, mut value, mut is_on) = (None, None, None);
        while let Some(attribute) = entry.next_inlined()? {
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
        Ok(Some(Self { name, value, is_on }))
    }
}

/// The entries of a list of counters.
pub fn counters(list: Attributes<'_>) -> Result<Checked<'_, Counter<'_>>> {
    Checked::new(list)
}
