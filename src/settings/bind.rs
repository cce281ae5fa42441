//! Which devices each line is for.
//!
//! A line stays with a device for as long as the device exists, whatever it is renamed to.

use super::Settings;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;

#[derive(Default)]
pub struct Binding {
    pub devices: Vec<Device>,
    /// For each of `devices`, the targets that mean it, in ascending order.
    targets: Vec<Vec<usize>>,
    /// For each target, whether it means any device.
    is_bound: Vec<bool>,
}

impl Binding {
    pub fn new(settings: &Settings, devices: Vec<Device>) -> Self {
        let mut binding = Self::default();
        binding.update(&mut settings.selectors(), devices);
        binding
    }

    /// Takes the latest list of devices. The selectors are the same each time.
    pub fn update(&mut self, selectors: &mut dyn Iterator<Item = &Selector>, devices: Vec<Device>) {
        let mut targets = Vec::with_capacity(devices.len());
        for device in &devices {
            let known = self.devices.iter().position(|old| old.index == device.index);
            let kept = known.and_then(|position| self.targets.get_mut(position));
            targets.push(kept.map(std::mem::take).unwrap_or_default());
        }
        self.is_bound.fill(false);
        for &target in targets.iter().flatten() {
            self.is_bound.get_mut(target).into_iter().for_each(|is_bound| *is_bound = true);
        }
        for (target, selector) in selectors.enumerate() {
            self.is_bound.resize(self.is_bound.len().max(target + 1), false);
            let Some(is_bound) = self.is_bound.get_mut(target) else { break };
            if *is_bound && !selector.is_wildcard() {
                continue;
            }
            for position in selector.positions(&devices) {
                *is_bound = true;
                if let Some(targets) = targets.get_mut(position)
                    && let Err(place) = targets.binary_search(&target)
                {
                    targets.insert(place, target);
                }
            }
        }
        (self.devices, self.targets) = (devices, targets);
    }

    /// Each device, and the targets that mean it.
    pub fn iter(&self) -> impl Iterator<Item = (&Device, &[usize])> {
        self.devices.iter().zip(self.targets.iter().map(Vec::as_slice))
    }

    pub fn is_bound(&self, target: usize) -> bool {
        self.is_bound.get(target) == Some(&true)
    }
}
