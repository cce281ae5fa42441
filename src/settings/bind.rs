//! Which devices each line is for.
//!
//! A line stays with a device for as long as the device exists, whatever it is renamed to.

use std::collections::{BTreeMap, BTreeSet};

use super::meaning::TargetId;
use crate::rdma::device::Device;
use crate::rdma::selector::{Directory, Selector};

#[derive(Default)]
pub struct Binding {
    /// By the index of the device that they mean, in ascending order.
    targets: BTreeMap<u32, Vec<TargetId>>,
    /// Those that mean some device.
    bound: BTreeSet<TargetId>,
}

impl Binding {
    /// `selectors` are those of the targets, in their order.
    pub fn new<'s>(selectors: impl IntoIterator<Item = &'s Selector>, devices: &[Device]) -> Self {
        Self::default().renewed(selectors, devices)
    }

    /// The binding of the same selectors to a later list of devices.
    pub fn renewed<'s>(
        &self,
        selectors: impl IntoIterator<Item = &'s Selector>,
        devices: &[Device],
    ) -> Self {
        let kept =
            |device: &Device| (device.index, self.targets_of(device.index).collect::<Vec<_>>());
        let mut targets: BTreeMap<_, _> = devices.iter().map(kept).collect();
        let mut bound: BTreeSet<TargetId> = BTreeSet::new();
        bound.extend(targets.values().flatten());

        let directory = Directory::new(devices);
        for (target, selector) in selectors.into_iter().enumerate() {
            if bound.contains(&target) && !selector.is_wildcard() {
                continue;
            }
            for device in directory.select(selector) {
                let known = targets.entry(device.index).or_default();
                if let Err(position) = known.binary_search(&target) {
                    known.insert(position, target);
                }
                bound.insert(target);
            }
        }
        Self { targets, bound }
    }

    /// The targets that mean the device with this index.
    pub fn targets_of(&self, device: u32) -> impl Iterator<Item = TargetId> + use<'_> {
        self.targets.get(&device).into_iter().flatten().copied()
    }

    /// Whether the target means any device.
    pub fn is_bound(&self, target: TargetId) -> bool {
        self.bound.contains(&target)
    }
}
