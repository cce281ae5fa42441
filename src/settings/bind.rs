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
}

impl Binding {
    pub fn new(settings: &Settings, devices: Vec<Device>) -> Self {
        let mut binding = Self::default();
        binding.update(settings, devices);
        binding
    }

    /// Takes the latest list of devices. The settings are the same each time.
    pub fn update(&mut self, settings: &Settings, devices: Vec<Device>) {
        let mut targets = Vec::new();
        for device in &devices {
            let known = self.devices.iter().position(|old| old.index == device.index);
            let kept = known.and_then(|position| self.targets.get_mut(position));
            targets.push(kept.map(std::mem::take).unwrap_or_default());
        }
        (self.devices, self.targets) = (devices, targets);
        for (position, target) in settings.targets.iter().enumerate() {
            self.bind(position, &target.selector);
        }
    }

    /// Ties `target` to the devices that `selector` means.
    pub fn bind(&mut self, target: usize, selector: &Selector) {
        if !selector.is_wildcard() && self.is_bound(target) {
            return;
        }
        for &position in &selector.positions(&self.devices) {
            if let Some(targets) = self.targets.get_mut(position)
                && let Err(place) = targets.binary_search(&target)
            {
                targets.insert(place, target);
            }
        }
    }

    /// Each device, and the targets that mean it.
    pub fn iter(&self) -> impl Iterator<Item = (&Device, &[usize])> {
        (0..).map_while(|position| self.get(position))
    }

    #[inline(never)]
    fn get(&self, position: usize) -> Option<(&Device, &[usize])> {
        Some((self.devices.get(position)?, self.targets.get(position)?))
    }

    /// Whether the target means any device.
    pub fn is_bound(&self, target: usize) -> bool {
        self.targets.iter().any(|targets| targets.binary_search(&target).is_ok())
    }
}
