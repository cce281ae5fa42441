//! Which devices each line is for.
//!
//! A line stays with a device for as long as the device exists, whatever it is renamed to.

use super::meaning::TargetId;
use crate::rdma::device::Device;
use crate::rdma::selector::{DeviceIndex, Selector};

#[derive(Default)]
pub struct Binding {
    /// The index of a device and a target that means it, in ascending order.
    pairs: Vec<(u32, TargetId)>,
    /// For each target, whether it means any device.
    is_bound: Vec<bool>,
}

impl Binding {
    /// The binding of the same targets to a later list of devices. `selectors` are in their order.
    pub fn renewed(&self, selectors: &[&Selector], devices: &[Device]) -> Self {
        let kept = |device: &Device| self.pairs_of(device.index);
        let mut pairs = Vec::from_iter(devices.iter().flat_map(kept).copied());
        let mut is_bound = vec![false; selectors.len()];
        pairs.iter().for_each(|&(_, target)| mark(&mut is_bound, target));

        let lookup = DeviceIndex::new(devices);
        for (target, (selector, is_bound)) in selectors.iter().zip(&mut is_bound).enumerate() {
            if !*is_bound || selector.is_wildcard() {
                let meant = lookup.select(selector);
                *is_bound |= !meant.is_empty();
                pairs.extend(meant.iter().map(|device| (device.index, target)));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        Self { pairs, is_bound }
    }

    fn pairs_of(&self, device: u32) -> &[(u32, TargetId)] {
        let from = self.pairs.split_at(self.pairs.partition_point(|pair| pair.0 < device)).1;
        from.split_at(from.partition_point(|pair| pair.0 == device)).0
    }

    /// The targets that mean the device with this index.
    pub fn targets_of(&self, device: u32) -> impl Iterator<Item = TargetId> + use<'_> {
        self.pairs_of(device).iter().map(|&(_, target)| target)
    }

    /// Whether the target means any device.
    pub fn is_bound(&self, target: TargetId) -> bool {
        self.is_bound.get(target) == Some(&true)
    }

    /// The same test, for only the devices with these indexes.
    pub fn meaning_any(&self, devices: &[u32]) -> impl Fn(TargetId) -> bool + use<> {
        let mut means_any = vec![false; self.is_bound.len()];
        devices.iter().flat_map(|&it| self.targets_of(it)).for_each(|it| mark(&mut means_any, it));
        move |target| means_any.get(target) == Some(&true)
    }
}

fn mark(marks: &mut [bool], target: TargetId) {
    marks.get_mut(target).into_iter().for_each(|mark| *mark = true);
}
