//! What `/sys` says of the devices.

use super::address::{Function, Guid, PciAddress};
use super::device::{Device, Location};
use super::kernel::Kernel;
use crate::host::Facts;
use crate::text::{Inert, cut, parts};

pub const PCI: &str = "/sys/bus/pci/devices";

pub fn locate(kernel: &mut Kernel, facts: &dyn Facts, device: &Device) -> Location {
    let is_hidden = is_anothers_name(kernel, facts, device);
    let parent = facts.device_parent(device.index, &device.name).filter(|_| !is_hidden);
    let function = parent.as_ref().and_then(|parent| match PciAddress::parse(parent) {
        Some(address) => Some(pci_function(facts, address)),
        None => sub_function(facts, device, parent),
    });
    Location { parent, function, is_hidden }
}

/// The path of one of a device's files.
pub fn path(device: &Device, file: &str) -> Option<String> {
    (!device.location.is_hidden).then(|| format!("/sys/class/infiniband/{device}/{file}"))
}

pub fn port_path(device: &Device, port: u32, file: &str) -> Option<String> {
    path(device, &format!("ports/{port}/{file}"))
}

/// `/sys` shows the network namespace that mounted it, where the name may be another device's.
fn is_anothers_name(kernel: &mut Kernel, facts: &dyn Facts, device: &Device) -> bool {
    let directory = format!("/sys/class/infiniband/{device}");
    match facts.line(&format!("{directory}/node_guid")).as_deref().and_then(Guid::parse) {
        // Many have this GUID, but each has a character device of its own.
        Some(Guid(0)) if device.guid == Guid(0) => {
            facts.directory(&format!("{directory}/device/infiniband_verbs")).is_some_and(|nodes| {
                kernel.verbs_node(device).is_some_and(|it| !nodes.contains(&it.name))
            })
        }
        guid => guid.is_some_and(|guid| guid != device.guid),
    }
}

pub fn pci_function(facts: &dyn Facts, address: PciAddress) -> Function {
    match facts.link(&format!("{PCI}/{address}/physfn")) {
        Some(_) => Function::Virtual(address),
        None => Function::Physical(address),
    }
}

fn sub_function(facts: &dyn Facts, device: &Device, parent: &[u8]) -> Option<Function> {
    let target = facts.link(&format!("/sys/class/infiniband/{device}"))?;
    let above = parts(&target, b'/').take_while(|part| *part != parent).last()?;
    let address = PciAddress::parse(above)?;
    let number = facts.number(&format!("{PCI}/{address}/{}/sfnum", Inert(parent)))?;
    Some(Function::Sub(address, number))
}

/// The names of this network namespace's interfaces. `/sys` may show those of another.
pub fn interfaces(facts: &dyn Facts) -> Option<Vec<Vec<u8>>> {
    let table = facts.file("/proc/self/net/dev")?;
    Some(parts(&table, b'\n').map(|row| cut(row.trim_ascii_start(), b':').0.to_vec()).collect())
}

/// The names of the interfaces of the device's function.
pub fn interfaces_of(facts: &dyn Facts, device: &Device) -> Vec<Vec<u8>> {
    facts.directory(&format!("/sys/class/infiniband/{device}/device/net")).unwrap_or_default()
}

/// Whether `mlx5_core` drives the device's function, which is so from the start of its probe.
pub fn is_mlx5(facts: &dyn Facts, device: &Device) -> bool {
    let function = device.location.parent.as_ref();
    let driver =
        function.and_then(|_| facts.link(&format!("/sys/class/infiniband/{device}/device/driver")));
    driver.is_some_and(|it| it.ends_with(b"/mlx5_core") || it.ends_with(b"/mlx5_core.sf"))
}

/// Whether the device is that of a card in switchdev mode.
pub fn is_switch(facts: &dyn Facts, device: &Device) -> bool {
    let children = path(device, "device").and_then(|it| facts.directory(&it));
    children.into_iter().flatten().any(|name| name.starts_with(b"mlx5_core.rdma-rep."))
}

/// What like cards have in common. Only a physical function stands for a card.
pub fn model(facts: &dyn Facts, device: &Device) -> Option<Vec<u8>> {
    let line = |file| facts.line(&path(device, file).filter(|_| device.is_pf())?);
    Some(
        [line("device/vendor")?, line("device/device")?, line("board_id").unwrap_or_default()]
            .concat(),
    )
}

/// In degrees Celsius.
#[derive(Clone, Copy)]
pub struct Temperature {
    pub now: u64,
    pub critical: u64,
}

/// That of the card's first sensor, which is on its chip.
pub fn temperature(facts: &dyn Facts, device: &Device) -> Option<Temperature> {
    let directory = path(device, "device/hwmon").filter(|_| device.is_pf())?;
    let monitor = facts.directory(&directory)?.pop()?;
    let degrees =
        |name| Some(facts.number(&format!("{directory}/{}/temp1_{name}", Inert(&monitor)))? / 1000);
    Some(Temperature { now: degrees("input")?, critical: degrees("crit").filter(|&it| it > 0)? })
}
