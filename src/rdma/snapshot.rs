//! One reading of a device's pools and of its counts of objects, for all who need both.

use super::device::Device;
use super::drivers::MLX5;
use super::kernel::{Kernel, too_old_for_pools};
use super::pool::Pool;
use super::summary::Summary;
use super::sysfs;
use super::usage::Usage;
use crate::error::{Cause, Result};
use crate::host::Facts;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub summary: Summary,
    /// In the order of their keys, and with those that have a kernel vendor key.
    pub pools: Vec<Pool>,
    /// The kernel is older than pools are.
    pub is_kernel_too_old: bool,
}

impl Snapshot {
    pub fn read(kernel: &mut Kernel, device: &Device) -> Result<Self> {
        let (pools, is_kernel_too_old) = match kernel.pools(device, true) {
            Err(error) if error.cause() == Cause::Unsupported => (Vec::new(), true),
            pools => (pools?, false),
        };
        Ok(Self { summary: kernel.summary(device, false)?, pools, is_kernel_too_old })
    }

    /// For a command that is of no use without pools.
    pub fn read_with_pools(kernel: &mut Kernel, device: &Device) -> Result<Self> {
        let snapshot = Self::read(kernel, device)?;
        if snapshot.is_kernel_too_old { Err(too_old_for_pools()) } else { Ok(snapshot) }
    }

    pub fn usage(&self) -> Usage {
        Usage::new(&self.summary, &self.pools)
    }
}

/// Whether a device has pools, or is to get them. Every mlx5 device does, unless it is a
/// management sub-device, and no other driver has any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PoolSupport {
    Certain,
    #[default]
    Unknown,
    Never,
}

impl PoolSupport {
    /// For a cold device whose driver is unknown, only hardware behind it speaks for pools.
    pub fn is_likely(self, device: &Device) -> bool {
        self == Self::Certain || self == Self::Unknown && device.is_card()
    }

    /// It is no part of a snapshot, because asking for a device's driver loads `ib_uverbs`.
    pub fn of(kernel: &mut Kernel, facts: &dyn Facts, device: &Device, pools: &[Pool]) -> Self {
        if !pools.is_empty() {
            return Self::Certain;
        }
        if device.is_sub_device {
            return Self::Never;
        }
        // The kernel names the driver only once the device is set up, and only with `ib_uverbs`.
        if sysfs::is_mlx5(facts, device) {
            return Self::Certain;
        }
        match kernel.verbs_node(device).and_then(|node| node.driver) {
            Some(MLX5) => Self::Certain,
            Some(_) => Self::Never,
            None => Self::Unknown,
        }
    }
}
