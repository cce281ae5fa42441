//! Where a device sits in the machine, which outlasts its name, and what its driver will do.

use std::fmt::Arguments;

use super::Kernel;
use super::device::{Device, Guid, PciAddress};
use super::uapi::DRIVER_MLX5;
use crate::host::{Fact, Facts};
use crate::text::{Inert, Text, parse_digits, parts};

const PCI: &str = "/sys/bus/pci/devices";
const MELLANOX: &[u8] = b"0x15b3";
/// Ethernet, InfiniBand, and InfiniBand on old cards.
const NETWORK_CLASSES: &[u8] = b"0x0200 0x0207 0x0c06";

/// What `/sys` says of a device. All is empty where it says nothing.
#[derive(Clone, Debug, Default)]
pub struct Seat {
    /// The name of its parent: a PCI address, or one such as `mlx5_core.sf.2`.
    pub parent: Vec<u8>,
    pub function: Option<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Physical(PciAddress),
    Virtual(PciAddress),
    /// The PCI function above it, and its `sfnum`.
    Sub(PciAddress, u64),
}

/// Whether a device that shows no pools is to get them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    Certain,
    Unknown,
    Never,
}

/// Looks up a fact about the file at `path`.
#[inline(never)]
fn ask(facts: &dyn Facts, fact: fn(&[u8]) -> Fact, path: Arguments) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.put_format(path);
    facts.look_up(fact(&bytes))
}

/// The text of a small file, without its line feed.
pub fn read(facts: &dyn Facts, file: Arguments) -> Option<Vec<u8>> {
    let mut text = ask(facts, |path| Fact::File(path), file)?;
    text.truncate(text.trim_ascii_end().len());
    Some(text)
}

pub fn read_number(facts: &dyn Facts, file: Arguments) -> Option<u64> {
    parse_digits(&read(facts, file)?, 10).ok()
}

fn link(facts: &dyn Facts, link: Arguments) -> Option<Vec<u8>> {
    ask(facts, |path| Fact::Link(path), link)
}

impl Seat {
    /// Fills in the seat of `device`.
    pub fn find(kernel: &mut Kernel, facts: &dyn Facts, device: &mut Device) {
        if let Some(parent) = facts.look_up(device.parent_fact())
            && !is_anothers_name(kernel, facts, device)
        {
            device.seat.function = match &PciAddress::parse(&parent) {
                Some(address) => Some(pci_function(facts, address)),
                None => sub_function(facts, device, &parent),
            };
            device.seat.parent = parent;
        }
    }

    /// One of the counters that mlx5 keeps in debugfs.
    pub fn counter(&self, facts: &dyn Facts, name: &str) -> Option<u64> {
        let parent = Some(Inert(&self.parent)).filter(|_| !self.parent.is_empty())?;
        read_number(facts, format_args!("/sys/kernel/debug/mlx5/{parent}/{name}"))
    }
}

/// `/sys` shows the network namespace that mounted it, where the name may be another device's.
#[inline(never)]
fn is_anothers_name(kernel: &mut Kernel, facts: &dyn Facts, device: &Device) -> bool {
    let guid = read(facts, format_args!("/sys/class/infiniband/{device}/node_guid"));
    match guid.as_deref().and_then(Guid::parse) {
        // Many have this GUID, but each has a character device of its own.
        Some(Guid(0)) if device.guid.0 == 0 => {
            let folder = format_args!("/sys/class/infiniband/{device}/device/infiniband_verbs");
            let Some(nodes) = &ask(facts, |path| Fact::Folder(path), folder) else { return false };
            let Some(verbs) = &kernel.verbs_node(device) else { return false };
            !parts(nodes, b'\n').any(|node| node == verbs.name)
        }
        guid => guid.is_some_and(|guid| guid != device.guid),
    }
}

fn pci_function(facts: &dyn Facts, address: &PciAddress) -> Function {
    match link(facts, format_args!("{PCI}/{address}/physfn")) {
        Some(_) => Function::Virtual(*address),
        None => Function::Physical(*address),
    }
}

#[inline(never)]
fn sub_function(facts: &dyn Facts, device: &Device, parent: &[u8]) -> Option<Function> {
    let target = link(facts, format_args!("/sys/class/infiniband/{device}"))?;
    let above = parts(&target, b'/').take_while(|part| *part != parent).last()?;
    let address = PciAddress::parse(above)?;
    let number = read_number(facts, format_args!("{PCI}/{address}/{}/sfnum", Inert(parent)))?;
    Some(Function::Sub(address, number))
}

impl Function {
    /// A PCI address, or one such as `0000:08:00.0-sf88` for a sub-function.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let (address, rest) = crate::text::cut(word, b'-');
        let address = PciAddress::parse(address)?;
        Some(match rest {
            None => Self::Physical(address),
            Some(rest) => Self::Sub(address, parse_digits(rest.strip_prefix(b"sf")?, 10).ok()?),
        })
    }

    /// An address does not tell a physical function from a virtual one.
    pub fn as_written(self) -> Self {
        match self {
            Self::Virtual(address) => Self::Physical(address),
            function => function,
        }
    }
}

impl std::fmt::Display for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Physical(address) | Self::Virtual(address) => address.fmt(f),
            Self::Sub(address, number) => write!(f, "{address}-sf{number}"),
        }
    }
}

/// Every mlx5 device gets pools, unless it is a management sub-device. No other driver has any.
pub fn prospect(kernel: &mut Kernel, device: &Device) -> Prospect {
    if device.is_sub_device {
        return Prospect::Never;
    }
    match kernel.verbs_node(device).and_then(|node| node.driver) {
        Some(DRIVER_MLX5) => Prospect::Certain,
        Some(_) => Prospect::Never,
        None => Prospect::Unknown,
    }
}

/// The link to the driver that a PCI function is bound to.
pub fn driver(facts: &dyn Facts, function: &Function) -> Option<Vec<u8>> {
    link(facts, format_args!("{PCI}/{function}/driver"))
}

/// Whether this property of a PCI function starts with one of `values`.
#[inline(never)]
fn is_one_of(facts: &dyn Facts, address: &PciAddress, property: &str, values: &[u8]) -> bool {
    let Some(text) = &read(facts, format_args!("{PCI}/{address}/{property}")) else { return false };
    parts(values, b' ').any(|value| text.starts_with(value))
}

/// The first wanted function on the PCI bus that mlx5 may yet turn into one of `devices`.
pub fn function_to_come(
    facts: &dyn Facts,
    devices: &[Device],
    is_wanted: &dyn Fn(&Function) -> bool,
) -> Option<Function> {
    let folder = facts.look_up(Fact::Folder(PCI.as_bytes()))?;
    for name in parts(&folder, b'\n') {
        let Some(address) = &PciAddress::parse(name) else { continue };
        if !is_one_of(facts, address, "vendor", MELLANOX)
            || !is_one_of(facts, address, "class", NETWORK_CLASSES)
        {
            continue;
        }
        let function = pci_function(facts, address);
        let is_for_mlx5 = match driver(facts, &function) {
            Some(driver) => driver.ends_with(b"/mlx5_core"),
            // Virtual functions are often left unbound on purpose.
            None => matches!(function, Function::Physical(_)),
        };
        let has_come = devices.iter().any(|it| it.seat.function.as_ref() == Some(&function));
        if is_for_mlx5 && !has_come && is_wanted(&function) {
            return Some(function);
        }
    }
    None
}
