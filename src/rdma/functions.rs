//! The functions of cards that have no RDMA device here, and how far their drivers have come.

use super::address::{Function, PciAddress};
use super::device::Device;
use super::sysfs::{PCI, pci_function};
use crate::host::Facts;
use crate::text::{Inert, parse_number, parts};

const AUXILIARY: &str = "/sys/bus/auxiliary/devices";
const MELLANOX: u64 = 0x15b3;
/// Ethernet, InfiniBand, and InfiniBand on old cards.
const NETWORK_CLASSES: [u64; 3] = [0x0200, 0x0207, 0x0c06];

/// The children that other makers' Ethernet drivers give a function for RDMA, and their modules.
const CHILDREN: [(&str, &str); 8] = [
    ("bnxt_en.rdma.", "bnxt_re"),
    ("bng_en.rdma.", "bng_re"),
    ("i40e.iwarp.", "irdma"),
    ("ice.iwarp.", "irdma"),
    ("ice.roce.", "irdma"),
    ("idpf.8086.rdma.", "irdma"),
    ("ionic.rdma.", "ionic_rdma"),
    ("mana.rdma.", "mana_ib"),
];

pub struct PendingFunction {
    pub function: Function,
    pub state: FunctionState,
    pub modules: Modules,
}

/// The module that drives a function, and the one that makes its RDMA device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Modules {
    pub core: &'static str,
    pub rdma: &'static str,
}

pub const MLX5: Modules = Modules { core: "mlx5_core", rdma: "mlx5_ib" };
pub const MLX4: Modules = Modules { core: "mlx4_core", rdma: "mlx4_ib" };

/// `mlx5_core` gives a function a child for each of its roles, and `mlx5_ib` makes a device of
/// the child for RDMA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionState {
    Unbound,
    /// It has no children and no interrupts. The driver takes those late in its probe, and gives
    /// them up when it gives up on a card.
    Stopped,
    /// It has no child yet, or is to have none.
    Childless,
    /// It has only other roles, as the second function of a bond does.
    WithoutRdma,
    /// The module for RDMA is not loaded, or has failed.
    RdmaUnbound,
    /// The device is on its way, or in another network namespace.
    RdmaBound,
}

/// The PCI functions for RDMA that are none of `devices`.
pub fn pending(facts: &dyn Facts, devices: &[Device]) -> Vec<PendingFunction> {
    let pending = |name: Vec<u8>| {
        let address = PciAddress::parse(&name)?;
        let (modules, function) = (modules(facts, address)?, pci_function(facts, address));
        if devices.iter().any(|it| it.location.function == Some(function)) {
            return None;
        }
        let directory = format!("{PCI}/{address}");
        let driver = facts.link(&format!("{directory}/driver"));
        let (state, modules) = match driver.as_ref().and_then(|it| parts(it, b'/').last()) {
            // Virtual functions are often left unbound on purpose.
            None if function == Function::Physical(address) => (FunctionState::Unbound, modules),
            Some(b"mlx5_core") => (state_of_children(facts, &directory), MLX5),
            Some(b"mlx4_core") => (FunctionState::RdmaUnbound, MLX4),
            _ => return None,
        };
        Some(PendingFunction { function, state, modules })
    };
    facts.directory(PCI).into_iter().flatten().filter_map(pending).collect()
}

/// For a card whose main purpose is RDMA.
fn modules(facts: &dyn Facts, address: PciAddress) -> Option<Modules> {
    let id = |file| parse_number(&facts.line(&format!("{PCI}/{address}/{file}"))?, 16).ok();
    let single = |module| Some(Modules { core: module, rdma: module });
    match id("vendor")? {
        MELLANOX if NETWORK_CLASSES.contains(&(id("class")? >> 8)) => {
            let is_connectx_3 = matches!(id("device"), Some(0x1002..=0x1010 | 0x6340..=0x676e));
            Some(if is_connectx_3 { MLX4 } else { MLX5 })
        }
        0x1d0f if id("device")? >> 4 == 0xefa => single("efa"),
        0x1ded if id("device")? == 0x107f => single("erdma"),
        _ => None,
    }
}

/// A device on the auxiliary bus that is for RDMA.
pub struct Child {
    pub name: String,
    pub state: FunctionState,
    pub module: &'static str,
}

/// mlx5's sub-functions that are none of `devices`, and the children of other makers' cards.
pub fn children(facts: &dyn Facts, devices: &[Device]) -> Vec<Child> {
    let child = |name: Vec<u8>| {
        let has_device = devices.iter().any(|it| it.location.parent.as_ref() == Some(&name));
        let name = Inert(&name).to_string();
        let directory = format!("{AUXILIARY}/{name}");
        if name.starts_with("mlx5_core.sf.") && !has_device {
            // A new one has no children until it is reloaded.
            let state = Some(state_of_children(facts, &directory));
            let state = state.filter(|&state| state != FunctionState::Stopped)?;
            return Some(Child { name, state, module: MLX5.rdma });
        }
        let (_, module) = CHILDREN.iter().find(|(prefix, _)| name.starts_with(prefix))?;
        Some(Child { state: state_of_child(facts, &directory), name, module })
    };
    facts.directory(AUXILIARY).into_iter().flatten().filter_map(child).collect()
}

fn state_of_children(facts: &dyn Facts, directory: &str) -> FunctionState {
    let Some(names) = facts.directory(directory) else { return FunctionState::Childless };
    let entry = |prefix: &[u8]| names.iter().find(|name| name.starts_with(prefix));
    let lacks_interrupts = || {
        entry(b"msi_irqs").is_none()
            || facts.directory(&format!("{directory}/msi_irqs")).is_some_and(|it| it.is_empty())
    };
    match entry(b"mlx5_core.rdma") {
        Some(name) => state_of_child(facts, &format!("{directory}/{}", Inert(name))),
        None if entry(b"mlx5_core.").is_some() => FunctionState::WithoutRdma,
        None if lacks_interrupts() => FunctionState::Stopped,
        None => FunctionState::Childless,
    }
}

fn state_of_child(facts: &dyn Facts, directory: &str) -> FunctionState {
    match facts.link(&format!("{directory}/driver")) {
        Some(_) => FunctionState::RdmaBound,
        None => FunctionState::RdmaUnbound,
    }
}

/// While its module is being loaded, `mlx5_core` is still giving the functions their children.
pub fn is_mlx5_loading(facts: &dyn Facts) -> bool {
    facts.line("/sys/module/mlx5_core/initstate").is_some_and(|state| state == b"coming")
}
