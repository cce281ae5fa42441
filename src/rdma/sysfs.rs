//! What `/sys` says of the devices, and of the cards that have none yet.

use super::address::{Function, Guid, PciAddress};
use super::device::{Device, Location};
use super::kernel::Kernel;
use crate::host::Facts;
use crate::text::{Inert, cut, parse_number, parts};

const PCI: &str = "/sys/bus/pci/devices";
const AUXILIARY: &str = "/sys/bus/auxiliary/devices";
const MELLANOX: &str = "0x15b3";
/// Ethernet, InfiniBand, and InfiniBand on old cards.
const NETWORK_CLASSES: [&str; 3] = ["0x0200", "0x0207", "0x0c06"];

pub fn locate(kernel: &mut Kernel, facts: &dyn Facts, device: &Device) -> Location {
    let parent = facts.device_parent(device.index, &device.name);
    let parent = parent.filter(|_| !is_anothers_name(kernel, facts, device));
    let function = parent.as_ref().and_then(|parent| match PciAddress::parse(parent) {
        Some(address) => Some(pci_function(facts, address)),
        None => sub_function(facts, device, parent),
    });
    Location { parent, function }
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

fn pci_function(facts: &dyn Facts, address: PciAddress) -> Function {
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

/// A function of an NVIDIA card that has no RDMA device here.
pub struct PendingFunction {
    pub function: Function,
    pub state: FunctionState,
}

/// How far mlx5 has come with a function. `mlx5_core` gives it a child for each of its roles, and
/// `mlx5_ib` makes a device of the child for RDMA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionState {
    Unbound,
    /// It has no child yet, or is to have none.
    Childless,
    /// It has only other roles, as the second function of a bond does.
    WithoutRdma,
    /// `mlx5_ib` is not loaded, or has failed.
    RdmaUnbound,
    /// The device is on its way, or in another network namespace.
    RdmaBound,
}

/// The functions for mlx5 that are none of `devices`.
pub fn pending_functions(facts: &dyn Facts, devices: &[Device]) -> Vec<PendingFunction> {
    functions_without_device(facts, devices)
        .filter_map(|function| Some(PendingFunction { function, state: state(facts, function)? }))
        .collect()
}

/// The functions that `mlx4_core` drives, and that are none of `devices`.
pub fn pending_mlx4_functions(facts: &dyn Facts, devices: &[Device]) -> Vec<Function> {
    let is_mlx4 = |function: &Function| {
        facts
            .link(&format!("{PCI}/{function}/driver"))
            .is_some_and(|it| it.ends_with(b"/mlx4_core"))
    };
    functions_without_device(facts, devices).filter(is_mlx4).collect()
}

/// Whether the card is a ConnectX-3 or older, by its PCI id.
pub fn is_for_mlx4(facts: &dyn Facts, function: Function) -> bool {
    let id =
        facts.line(&format!("{PCI}/{function}/device")).and_then(|id| parse_number(&id, 16).ok());
    matches!(id, Some(0x1002..=0x1010 | 0x6340..=0x676e))
}

/// The sub-functions that are none of `devices`, by their names in sysfs.
pub fn pending_sub_functions(
    facts: &dyn Facts,
    devices: &[Device],
) -> Vec<(String, FunctionState)> {
    let names = facts.directory(AUXILIARY).into_iter().flatten();
    names
        .filter(|name| name.starts_with(b"mlx5_core.sf."))
        .filter(|name| devices.iter().all(|it| it.location.parent.as_ref() != Some(name)))
        .map(|name| Inert(&name).to_string())
        .map(|name| (name.clone(), state_of_children(facts, &format!("{AUXILIARY}/{name}"))))
        .collect()
}

fn functions_without_device(
    facts: &dyn Facts,
    devices: &[Device],
) -> impl Iterator<Item = Function> {
    let names = facts.directory(PCI).into_iter().flatten();
    let addresses = names.filter_map(|name| PciAddress::parse(&name));
    let cards = addresses.filter(|&address| is_mellanox_network_card(facts, address));
    cards
        .map(|address| pci_function(facts, address))
        .filter(|&function| devices.iter().all(|it| it.location.function != Some(function)))
}

/// `None` for a function that is not meant for mlx5.
fn state(facts: &dyn Facts, function: Function) -> Option<FunctionState> {
    let directory = format!("{PCI}/{function}");
    let Some(driver) = facts.link(&format!("{directory}/driver")) else {
        // Virtual functions are often left unbound on purpose.
        return matches!(function, Function::Physical(_)).then_some(FunctionState::Unbound);
    };
    driver.ends_with(b"/mlx5_core").then(|| state_of_children(facts, &directory))
}

fn state_of_children(facts: &dyn Facts, directory: &str) -> FunctionState {
    let names = facts.directory(directory).unwrap_or_default();
    let child = |prefix: &[u8]| names.iter().find(|name| name.starts_with(prefix));
    match child(b"mlx5_core.rdma") {
        Some(name) if facts.link(&format!("{directory}/{}/driver", Inert(name))).is_some() => {
            FunctionState::RdmaBound
        }
        Some(_) => FunctionState::RdmaUnbound,
        None if child(b"mlx5_core.").is_some() => FunctionState::WithoutRdma,
        None => FunctionState::Childless,
    }
}

/// The driver takes them late in its probe, and gives them up when it gives up on a card.
pub fn has_interrupts(facts: &dyn Facts, function: Function) -> bool {
    facts.directory(&format!("{PCI}/{function}/msi_irqs")).is_some_and(|it| !it.is_empty())
}

/// While its module is being loaded, `mlx5_core` is still giving the functions their children.
pub fn is_mlx5_loading(facts: &dyn Facts) -> bool {
    facts.line("/sys/module/mlx5_core/initstate").is_some_and(|state| state == b"coming")
}

fn is_mellanox_network_card(facts: &dyn Facts, address: PciAddress) -> bool {
    let starts_with_any = |property: &str, values: &[&str]| {
        let text = facts.line(&format!("{PCI}/{address}/{property}"));
        text.is_some_and(|text| values.iter().any(|value| text.starts_with(value.as_bytes())))
    };
    starts_with_any("vendor", &[MELLANOX]) && starts_with_any("class", &NETWORK_CLASSES)
}
