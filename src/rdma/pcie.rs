//! Where a card sits: its PCIe link and its NUMA node.

use std::fmt;

use super::device::Device;
use super::sysfs::PCI;
use crate::host::Facts;
use crate::text::Tenths;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PcieLink {
    /// In GT/s.
    pub speed: Tenths,
    pub lanes: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub link: Option<PcieLink>,
    /// The best that the card can do, and the best that the bridge above it can.
    pub best_of_card: Option<PcieLink>,
    pub best_of_bridge: Option<PcieLink>,
    pub numa_node: Option<u64>,
}

impl Slot {
    /// Only a physical function has a link of its own.
    pub fn read(facts: &dyn Facts, device: &Device) -> Self {
        let Some(function) = device.location.function else { return Self::default() };
        let directory = format!("{PCI}/{}", function.address());
        let link = |prefix: &str| {
            let path = device.is_pf().then(|| format!("{directory}/{prefix}_link_"))?;
            let speed = Tenths::leading(&facts.line(&format!("{path}speed"))?)?;
            // A function that has left the bus reads as all ones.
            let lanes = facts.number(&format!("{path}width")).filter(|it| (1..=32).contains(it))?;
            Some(PcieLink { speed, lanes })
        };
        Self {
            link: link("current"),
            best_of_card: link("max"),
            best_of_bridge: link("../max"),
            numa_node: facts.number(&format!("{directory}/numa_node")),
        }
    }
}

impl fmt::Display for PcieLink {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} GT/s x{}", self.speed, self.lanes)
    }
}
