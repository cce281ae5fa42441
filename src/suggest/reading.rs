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
    /// Its address or its GUID, or if it has neither for itself alone, its name.
    pub id: Selector,
}

/// Each device that is meant and can be read. The others are reported.
pub fn read(
    machine: &mut Machine,
    console: &mut Console,
    selector: &Selector,
) -> Result<Vec<Reading>> {
    let devices = machine.identified_devices([selector])?;
    let directory = Directory::new(&devices);
    let mut sharers = BTreeMap::new();
    let mut readings = Vec::new();
    for device in machine.select(selector, &devices)? {
        let snapshot = Snapshot::read_with_pools(&mut machine.kernel, &device);
        let Some(snapshot) = console.carry_on(&device, snapshot)? else { continue };
        let address = device.location.function.map(|function| function.to_string());
        let guid = (device.guid != Guid(0)).then(|| device.guid.to_string());
        let is_own = |id: &Selector| {
            let entry = sharers.entry(id.clone());
            let sharers =
                entry.or_insert_with(|| with_pools(&mut machine.kernel, directory.select(id)));
            sharers.iter().all(|&index| index == device.index)
        };
        let mut lasting =
            [address, guid].into_iter().flatten().map(|id| Selector::new(id.as_bytes()));
        let id = lasting.find(is_own).unwrap_or_else(|| by_name(&device));
        readings.push(Reading { device, snapshot, id });
    }
    Ok(readings)
}

/// Of several devices with one id, those that may have pools. A card's management sub-device has none.
fn with_pools(kernel: &mut Kernel, twins: Vec<&Device>) -> Vec<u32> {
    let is_shared = twins.len() > 1;
    let mut may_have_pools = |twin| !kernel.pools(twin, true).is_ok_and(|it| it.is_empty());
    twins.into_iter().filter(|twin| is_shared && may_have_pools(twin)).map(|it| it.index).collect()
}

/// It becomes a pattern if the name has bytes that a settings file would misread.
fn by_name(device: &Device) -> Selector {
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) { byte } else { b'?' }
    };
    Selector::new(&Vec::from_iter(device.name.iter().map(plain)))
}
