//! A device and what it holds.

use super::numbers::{KINDS, Kind};
use super::pools::{Pool, Pools, key};
use super::ports::{Port, Ports};
use super::wire::Bytes;

pub const REGION_LIMIT: u64 = 524_287;

pub struct Device {
    pub index: u32,
    pub name: Bytes,
    pub ports: u32,
    pub port_details: Ports,
    pub guid: u64,
    /// What else the list of devices says of it.
    pub attributes: Bytes,
    /// The attributes of each set of counters that queue pairs are bound to.
    pub counter_sets: Vec<Bytes>,
    pub pci_address: Option<String>,
    /// The driver's number, if `ib_uverbs` is there to tell it. That of mlx5 is 1.
    pub driver: Option<u32>,
    /// `None` if the driver does not use them.
    pub pools: Option<Pools>,
    /// Each object's kind and attributes.
    pub objects: Vec<(Kind, Bytes)>,
    pub region_limit: Option<u64>,
    /// Its firmware has stopped, so a request that waits for that would hang.
    pub is_silent: bool,
}

impl Device {
    /// Named `mlx5_INDEX`, at `0000:08:00.INDEX`, with no pool yet.
    pub fn cold(index: u32) -> Self {
        Self {
            index,
            name: format!("mlx5_{index}").into(),
            ports: 1,
            port_details: Ports::new(),
            attributes: Bytes::new(),
            counter_sets: Vec::new(),
            guid: 0x0002_c903_00a1_0000 + u64::from(index),
            pci_address: Some(format!("0000:08:00.{index:x}")),
            driver: None,
            pools: Some(Pools::new(index.into())),
            objects: Vec::new(),
            region_limit: Some(REGION_LIMIT),
            is_silent: false,
        }
    }

    /// Named `rxeINDEX`, with a driver that has no pools.
    pub fn plain(index: u32) -> Self {
        Self { pools: None, pci_address: None, ..Self::cold(index) }.named(format!("rxe{index}"))
    }

    pub fn named(self, name: impl Into<Bytes>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn with_pool(mut self, text: &str, [idle, in_use, peak, pinned]: [u32; 4]) -> Self {
        let (in_use, max_in_use) = (in_use.into(), peak.into());
        let pool = Pool { fresh: idle, stale: 0, in_use, max_in_use, pinned };
        self.pools.as_mut().unwrap().all.insert(key(text), pool);
        self
    }

    pub fn with_port(mut self, number: u32, port: Port) -> Self {
        self.ports = self.ports.max(number);
        self.port_details.insert(number, port);
        self
    }

    pub fn port(&mut self, number: u32) -> &mut Port {
        self.port_details.entry(number).or_default()
    }

    pub fn with(mut self, kind: &str, attributes: &[Bytes]) -> Self {
        let kind = KINDS.into_iter().find(|known| known.name == kind).unwrap();
        self.objects.push((kind, attributes.concat()));
        self
    }
}
