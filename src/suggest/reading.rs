//! Reads the devices that settings are to be written for, and picks the word that lines call each.

use crate::error::Result;
use crate::machine::{Machine, Need};
use crate::output::Console;
use crate::rdma::address::Guid;
use crate::rdma::device::Device;
use crate::rdma::selector::{DeviceIndex, Selector};
use crate::rdma::snapshot::Snapshot;

pub struct NamedDevice {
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
) -> Result<Vec<NamedDevice>> {
    let devices = machine.all_devices(&[selector], Need::Location)?;
    let lookup = DeviceIndex::new(&devices);
    let (mut readings, mut sharers) = (Vec::new(), Vec::<(Selector, Vec<u32>)>::new());
    for device in machine.select(selector, &devices)? {
        let snapshot = Snapshot::read_with_pools(&mut machine.kernel, &device);
        let Some(snapshot) = console.carry_on(&device, snapshot)? else { continue };
        let address = device.location.function.map(|function| function.to_string());
        let guid = (device.guid != Guid(0)).then(|| device.guid.to_string());
        let is_own = |id: &Selector| {
            let twins = lookup.select(id);
            if twins.len() > 1 && sharers.iter().all(|(known, _)| known != id) {
                // A card's management sub-device has no pools, so it may share the card's lines.
                let may_have_pools =
                    |it: &&Device| !machine.kernel.pools(it, true).is_ok_and(|it| it.is_empty());
                sharers.push((
                    id.clone(),
                    twins.into_iter().filter(may_have_pools).map(|it| it.index).collect(),
                ));
            }
            let sharers = sharers.iter().filter(|(known, _)| known == id).flat_map(|it| &it.1);
            sharers.into_iter().all(|&index| index == device.index)
        };
        let mut lasting =
            [address, guid].into_iter().flatten().map(|id| Selector::new(id.as_bytes()));
        let id = lasting.find(is_own).unwrap_or_else(|| by_name(&device));
        readings.push(NamedDevice { device, snapshot, id });
    }
    Ok(readings)
}

/// It becomes a pattern if the name has bytes that a settings file would misread.
fn by_name(device: &Device) -> Selector {
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) { byte } else { b'?' }
    };
    Selector::new(&Vec::from_iter(device.name.iter().map(plain)))
}
