//! What a merge knows of the machine that the file is for: which lines mean which of its devices,
//! and how much those can hold.

use crate::error::Result;
use crate::machine::{Machine, Need};
use crate::rdma::selector::{DeviceIndex, Selector};
use crate::rdma::snapshot::{PoolSupport, Snapshot};

/// The default knows nothing, as for a fleet.
#[derive(Default)]
pub struct LocalMachine {
    pub memory: Option<u64>,
    /// Only those that are likely to have pools.
    pub devices: Vec<LocalDevice>,
    /// Each word in ascending order, with the positions of the devices that it means.
    meanings: Vec<(Selector, Vec<usize>)>,
}

pub struct LocalDevice {
    /// The words that mean it.
    pub selectors: Vec<Selector>,
    pub region_limit: Option<u64>,
}

impl LocalMachine {
    /// `selectors` are those of the file and of the drafts.
    pub fn read(machine: &mut Machine, mut selectors: Vec<&Selector>) -> Result<Self> {
        selectors.sort();
        selectors.dedup();
        let devices = machine.all_devices(&selectors, Need::Location)?;
        let mut local = Self { memory: machine.facts.memory(), ..Self::default() };
        let mut indexes = Vec::new();
        for device in &devices {
            let snapshot = Snapshot::read(&mut machine.kernel, device).unwrap_or_default();
            if PoolSupport::of(&mut machine.kernel, machine.facts, device, &snapshot.pools)
                .is_likely(device)
            {
                indexes.push(device.index);
                local.devices.push(LocalDevice {
                    selectors: Vec::new(),
                    region_limit: snapshot.summary.region_limit(),
                });
            }
        }
        let lookup = DeviceIndex::new(&devices);
        for selector in selectors {
            let meant = lookup.select(selector).into_iter();
            let meant = Vec::from_iter(
                meant.filter_map(|it| indexes.iter().position(|&index| index == it.index)),
            );
            for &position in &meant {
                local
                    .devices
                    .get_mut(position)
                    .into_iter()
                    .for_each(|it| it.selectors.push(selector.clone()));
            }
            local.meanings.push((selector.clone(), meant));
        }
        Ok(local)
    }

    pub fn devices_of(&self, selector: &Selector) -> Vec<&LocalDevice> {
        let found = self.meanings.binary_search_by_key(&selector, |(word, _)| word).ok();
        let positions = found.and_then(|it| self.meanings.get(it)).into_iter().flat_map(|it| &it.1);
        positions.filter_map(|&position| self.devices.get(position)).collect()
    }
}

impl LocalDevice {
    pub fn is_meant_by(&self, selector: &Selector) -> bool {
        self.selectors.binary_search(selector).is_ok()
    }
}
