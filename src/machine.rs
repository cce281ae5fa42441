//! The machine that a command reads: the running one, or one in a capture.

use crate::error::Result;
use crate::host::{Facts, Host};
use crate::netlink::Transport;
use crate::rdma::device::Device;
use crate::rdma::selector::{Directory, Selector};
use crate::rdma::{Kernel, sysfs};

pub struct Machine<'a> {
    pub kernel: Kernel<'a>,
    pub facts: &'a dyn Facts,
    /// Always the running one, for its clock and its files.
    pub host: &'a dyn Host,
}

impl<'a> Machine<'a> {
    pub fn new(transport: &'a mut dyn Transport, facts: &'a dyn Facts, host: &'a dyn Host) -> Self {
        Self { kernel: Kernel::new(transport), facts, host }
    }

    /// Every device, with its description, its location and all else that `selectors` may call it.
    pub fn identified_devices<'s>(
        &mut self,
        selectors: impl IntoIterator<Item = &'s Selector>,
    ) -> Result<Vec<Device>> {
        let devices = self.kernel.described_devices()?;
        Ok(self.identify(devices, selectors))
    }

    /// Every device, with no more than it takes to tell which of them `selector` means.
    pub fn devices_to_select(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.kernel.devices()?;
        Ok(self.identify_for(selector, devices))
    }

    /// The devices that a listing is for. Only `all` may mean none.
    pub fn devices_to_list(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.kernel.devices()?;
        self.narrow(selector, devices)
    }

    /// The same, each with its description.
    pub fn devices_to_describe(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.kernel.described_devices()?;
        self.narrow(selector, devices)
    }

    fn narrow(&mut self, selector: &Selector, devices: Vec<Device>) -> Result<Vec<Device>> {
        let devices = self.identify_for(selector, devices);
        if selector.is_all() { Ok(devices) } else { self.select(selector, &devices) }
    }

    fn identify_for(&mut self, selector: &Selector, devices: Vec<Device>) -> Vec<Device> {
        let is_plain = selector.is_all() || devices.iter().any(|it| it.name == selector.word());
        if is_plain { devices } else { self.identify(devices, [selector]) }
    }

    /// The same, with their locations too.
    pub fn devices_to_read(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.identified_devices([selector])?;
        if selector.is_all() { Ok(devices) } else { self.select(selector, &devices) }
    }

    /// The devices that a change is for, of which there must be one.
    pub fn devices_to_change(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.identified_devices([selector])?;
        self.select(selector, &devices)
    }

    /// Those of `devices` that are meant, of which there must be one.
    pub fn select(&mut self, selector: &Selector, devices: &[Device]) -> Result<Vec<Device>> {
        let meant = selector.select(devices);
        if meant.is_empty() {
            return Err(selector.unknown(devices, self.kernel.is_exclusive()));
        }
        Ok(meant.into_iter().cloned().collect())
    }

    pub fn identify<'s>(
        &mut self,
        mut devices: Vec<Device>,
        selectors: impl IntoIterator<Item = &'s Selector>,
    ) -> Vec<Device> {
        for device in &mut devices {
            device.location = sysfs::locate(&mut self.kernel, self.facts, device);
        }
        // Each port costs a firmware command, so interfaces are the last resort.
        let directory = Directory::new(&devices);
        let may_be_interface =
            |it: &Selector| it.is_name() && !it.is_wildcard() && directory.select(it).is_empty();
        if selectors.into_iter().any(may_be_interface) {
            for device in &mut devices {
                let ports = self.kernel.ports(device).into_iter();
                device.interfaces = ports.filter_map(|port| port.interface).collect();
            }
        }
        devices
    }
}
