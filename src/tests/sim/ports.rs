//! Ports, and their counters.

use std::collections::BTreeMap;

use rustix::io::Errno;

use super::numbers::*;
use super::wire::{Bytes, byte, long, nest, string, word};

pub const DOWN: u8 = 1;
pub const ACTIVE: u8 = 4;
const DISABLED: u8 = 3;
const LINK_UP: u8 = 5;

#[derive(Clone)]
pub struct Counter {
    pub name: Bytes,
    pub value: u64,
    /// For an optional counter, whether it is on.
    pub is_on: Option<bool>,
}

#[derive(Clone)]
pub struct Port {
    /// `None` if the driver fails to query it.
    pub state: Option<u8>,
    /// By default it follows from the state.
    pub physical_state: Option<u8>,
    pub interface: Option<Bytes>,
    /// What only some ports have, such as an InfiniBand address.
    pub attributes: Bytes,
    pub counters: Vec<Counter>,
    /// What new queue pairs are bound by, or 0.
    pub auto_mask: u32,
}

/// Those that are left out are active, and have no interface and no counters.
pub type Ports = BTreeMap<u32, Port>;

impl Default for Port {
    fn default() -> Self {
        let (attributes, counters) = Default::default();
        Self {
            state: Some(ACTIVE),
            physical_state: None,
            interface: None,
            attributes,
            counters,
            auto_mask: 0,
        }
    }
}

impl Port {
    pub fn on(interface: impl Into<Bytes>) -> Self {
        Self { interface: Some(interface.into()), ..Self::default() }
    }

    pub fn counting(mut self, name: impl Into<Bytes>, value: u64, is_on: Option<bool>) -> Self {
        self.counters.push(Counter { name: name.into(), value, is_on });
        self
    }

    pub fn description(&self, interface_index: u32) -> Result<Bytes, Errno> {
        let state = self.state.ok_or(Errno::INVAL)?;
        let usual = if state == DOWN { DISABLED } else { LINK_UP };
        let physical = byte(PORT_PHYS_STATE, self.physical_state.unwrap_or(usual));
        let interface =
            |name| [word(NDEV_INDEX, interface_index), string(NDEV_NAME, name)].concat();
        let interface = self.interface.as_ref().map(interface).unwrap_or_default();
        Ok([self.attributes.clone(), byte(PORT_STATE, state), physical, interface].concat())
    }

    pub fn values(&self) -> Result<Bytes, Errno> {
        self.counters.first().ok_or(Errno::INVAL)?;
        let on = self.counters.iter().filter(|counter| counter.is_on != Some(false));
        Ok(counters(&Vec::from_iter(on.map(|counter| (&counter.name, counter.value)))))
    }

    pub fn status(&self) -> Result<Bytes, Errno> {
        self.counters.first().ok_or(Errno::INVAL)?;
        let entry = |(index, counter): (u32, &Counter)| {
            let is_on = counter.is_on.map(|is_on| byte(HWCOUNTER_DYNAMIC, is_on.into()));
            let name = string(HWCOUNTER_NAME, &counter.name);
            nest(HWCOUNTER_ENTRY, &[name, word(HWCOUNTER_INDEX, index), is_on.unwrap_or_default()])
        };
        Ok(nest(HWCOUNTERS, &Vec::from_iter((0..).zip(&self.counters).map(entry))))
    }

    pub fn mode(&self) -> Bytes {
        match self.auto_mask {
            0 => word(STAT_MODE, 0),
            mask => [word(STAT_MODE, 1), word(AUTO_MODE_MASK, mask), byte(OPCOUNTER_ENABLED, 0)]
                .concat(),
        }
    }
}

pub fn counters(values: &[(impl AsRef<[u8]>, u64)]) -> Bytes {
    let entries = values.iter().map(|(name, value)| {
        nest(HWCOUNTER_ENTRY, &[string(HWCOUNTER_NAME, name), long(HWCOUNTER_VALUE, *value)])
    });
    nest(HWCOUNTERS, &Vec::from_iter(entries))
}
