//! Reads the devices that settings are to be written for, and picks the word that lines call each.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::Kernel;
use crate::rdma::address::Guid;
use crate::rdma::device::Device;
use crate::rdma::selector::{Directory, Selector};
use crate::rdma::snapshot::Snapshot;

pub struct Reading {
    pub device: Device,
    pub snapshot: Snapshot,
    /// Its address or its GUID. `None` if it has neither for itself alone.
    pub lasting_id: Option<Selector>,
}

/// Each device that is meant and can be read. The others are reported.
pub fn read(
    machine: &mut Machine,
    console: &mut Console,
    selector: &Selector,
) -> Result<Vec<Reading>> {
    let devices = machine.identified_devices([selector])?;
    let mut namer = Namer { directory: Directory::new(&devices), sharers: BTreeMap::new() };
    let mut readings = Vec::new();
    for device in machine.select(selector, &devices)? {
        let snapshot = Snapshot::read_with_pools(&mut machine.kernel, &device);
        if let Some(snapshot) = console.carry_on(&device, snapshot)? {
            let lasting_id = namer.lasting_id(&mut machine.kernel, &device);
            readings.push(Reading { device, snapshot, lasting_id });
        }
    }
    Ok(readings)
}

impl Reading {
    /// Names change from boot to boot, so they are the last resort.
    pub fn id(&self) -> Selector {
        self.lasting_id.clone().unwrap_or_else(|| ids_of(&self.device).1)
    }
}

/// The words for a device that outlast a boot, the best first, and the one for its name.
pub fn ids_of(device: &Device) -> (Vec<Selector>, Selector) {
    let address = device.location.function.map(|function| function.to_string());
    let guid = (device.guid != Guid(0)).then(|| device.guid.to_string());
    let lasting = [address, guid].into_iter().flatten().map(|id| Selector::new(id.as_bytes()));
    // It becomes a pattern if the name has bytes that a settings file would misread.
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) { byte } else { b'?' }
    };
    (lasting.collect(), Selector::new(&Vec::from_iter(device.name.iter().map(plain))))
}

struct Namer<'a> {
    directory: Directory<'a>,
    /// For each id that has been tried, the indexes of the devices that share it and may have pools.
    sharers: BTreeMap<Selector, Vec<u32>>,
}

impl Namer<'_> {
    fn lasting_id(&mut self, kernel: &mut Kernel, device: &Device) -> Option<Selector> {
        let mut ids = ids_of(device).0.into_iter();
        ids.find(|id| self.sharers_of(kernel, id).iter().all(|&index| index == device.index))
    }

    /// A line may also be for a device without pools, such as a card's management sub-device.
    fn sharers_of(&mut self, kernel: &mut Kernel, id: &Selector) -> &[u32] {
        self.sharers.entry(id.clone()).or_insert_with(|| {
            let twins = self.directory.select(id);
            let is_shared = twins.len() > 1;
            let mut may_have_pools = |twin| !kernel.pools(twin, true).is_ok_and(|it| it.is_empty());
            twins
                .into_iter()
                .filter(|twin| is_shared && may_have_pools(twin))
                .map(|it| it.index)
                .collect()
        })
    }
}
