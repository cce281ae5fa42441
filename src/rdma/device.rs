//! A device, as the kernel lists it.

use std::fmt;
use std::ops::RangeInclusive;

use super::address::{Function, Guid};
use super::uapi::attr;
use crate::error::Result;
use crate::netlink::{Attributes, ByteOrder, malformed};
use crate::text::Inert;

/// The kernel cuts a longer name short.
pub const NAME_LENGTH: usize = 63;

const MAX_PORTS: u32 = 0xffff;

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub index: u32,
    pub name: Vec<u8>,
    pub ports: u32,
    pub guid: Guid,
    /// It has its parent's address and GUID, and no pools.
    pub is_sub_device: bool,
    has_firmware_version: bool,
    /// Netlink does not tell this, so it is empty unless `/sys` was asked.
    pub location: Location,
    /// The names of its network interfaces. They are only asked for if a selector needs them.
    pub interfaces: Vec<Vec<u8>>,
    /// It was asked for those, and its firmware gave no answer.
    pub is_silent: bool,
    /// All that the kernel listed of it, if that was asked for.
    description: Vec<u8>,
    order: ByteOrder,
}

/// Where a device sits in the machine, which outlasts its name.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The name of its parent in sysfs: a PCI address, or one such as `mlx5_core.sf.2`.
    pub parent: Option<Vec<u8>>,
    pub function: Option<Function>,
    /// In `/sys`, its name is that of another network namespace's device.
    pub is_hidden: bool,
}

/// One port of the device with this index.
#[derive(Clone, Copy)]
pub struct Link {
    pub device: u32,
    pub port: u32,
}

impl Device {
    pub fn decode(message: Attributes, with_description: bool) -> Result<Self> {
        let (mut index, mut name, mut ports, mut guid) = (None, None, None, None);
        let (mut rest, mut is_sub_device, mut has_firmware_version) = (message, false, false);
        while let Some(attribute) = rest.next()? {
            match attribute.kind {
                attr::DEV_INDEX => index = Some(attribute.u32()?),
                attr::DEV_NAME => name = Some(attribute.string()?),
                attr::PORT_INDEX => ports = Some(attribute.u32()?),
                attr::NODE_GUID => guid = Some(Guid(attribute.u64()?)),
                attr::DEV_TYPE => is_sub_device = true,
                attr::FW_VERSION => has_firmware_version = true,
                _ => {}
            }
        }
        Ok(Self {
            index: index.ok_or_else(malformed)?,
            name: name.filter(|name| name.len() <= NAME_LENGTH).ok_or_else(malformed)?.to_vec(),
            ports: ports.filter(|&ports| ports <= MAX_PORTS).ok_or_else(malformed)?,
            guid: guid.ok_or_else(malformed)?,
            is_sub_device,
            has_firmware_version,
            description: if with_description { message.bytes().to_vec() } else { Vec::new() },
            order: message.order(),
            ..Self::default()
        })
    }

    /// The port that was asked for, or else all of them. Port 0 stands for none.
    pub fn ports_of(&self, asked: Option<u32>) -> Result<RangeInclusive<u32>> {
        match asked {
            Some(port) if port > self.ports => {
                Err(failure!("there is no port {port}; the last is {}", self.ports))
            }
            Some(port) => Ok(port.max(1)..=port),
            None => Ok(1..=self.ports),
        }
    }

    /// Whether there is hardware behind it, as there is not behind software RoCE.
    pub fn is_card(&self) -> bool {
        self.has_firmware_version || self.location.parent.is_some()
    }

    /// Such as `roce`. A device that is only for raw Ethernet has none.
    pub fn protocol(&self) -> &[u8] {
        self.description().optional_string(attr::DEV_PROTOCOL).unwrap_or_default()
    }

    pub fn is_roce(&self) -> bool {
        self.protocol() == b"roce"
    }

    pub fn is_pf(&self) -> bool {
        matches!(self.location.function, Some(Function::Physical(_))) && !self.is_sub_device
    }

    pub fn link(&self, port: u32) -> Link {
        Link { device: self.index, port }
    }

    pub fn description(&self) -> Attributes<'_> {
        Attributes::new(&self.description, self.order)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(&self.name).fmt(f)
    }
}
