//! A device's pools and counters at one moment.

use crate::card::{CardState, Depth};
use crate::error::{Cause, Result};
use crate::machine::Machine;
use crate::rdma::debugfs::{FirmwareCounters, mkeys_destroyed};
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::PoolSupport;

pub struct Reading {
    pub device: Device,
    pub pools: Result<Pools>,
    /// The driver's counts just before the pools were listed, and just after.
    pub keys: Option<[Keys; 2]>,
    pub card: CardState,
}

pub enum Pools {
    Listed(Vec<Pool>),
    NotOfThisDevice,
    NotOfThisKernel,
}

/// The driver's counts of keys, in the pools and outside them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Keys {
    pub asked_for: u64,
    pub refused: u64,
    pub destroyed: u64,
    pub wait_ns: u64,
}

impl Reading {
    /// A card that does not answer holds this up for only a few seconds.
    pub fn of_each(machine: &mut Machine, devices: Vec<Device>) -> Vec<Self> {
        let cards = machine.read_cards(&devices, Depth::ERRORS);
        devices
            .into_iter()
            .zip(cards)
            .map(|(device, card)| Self::take(machine, device, card))
            .collect()
    }

    fn take(machine: &mut Machine, device: Device, card: CardState) -> Self {
        let earlier = Keys::read(machine, &device);
        let pools = Pools::read(machine, &device, earlier.is_some());
        let keys = earlier.zip(Keys::read(machine, &device)).map(<[Keys; 2]>::from);
        Self { device, pools, keys, card }
    }
}

impl Pools {
    fn read(machine: &mut Machine, device: &Device, is_mlx5: bool) -> Result<Self> {
        let pools = match machine.kernel.pools(device, true) {
            Err(error) if error.cause() == Cause::Unsupported => return Ok(Self::NotOfThisKernel),
            pools => pools?,
        };
        // Asking for the driver loads `ib_uverbs`, so it comes last.
        let has_none = !is_mlx5
            && PoolSupport::of(&mut machine.kernel, machine.facts, device, &pools)
                == PoolSupport::Never;
        Ok(if has_none { Self::NotOfThisDevice } else { Self::Listed(pools) })
    }

    pub fn listed(&self) -> &[Pool] {
        match self {
            Self::Listed(pools) => pools,
            Self::NotOfThisDevice | Self::NotOfThisKernel => &[],
        }
    }
}

impl Keys {
    fn read(machine: &Machine, device: &Device) -> Option<Self> {
        let firmware = FirmwareCounters::read(machine.facts, device);
        Some(Self {
            asked_for: firmware.mkeys_asked_for?,
            refused: firmware.refusals,
            destroyed: mkeys_destroyed(machine.facts, device)?,
            wait_ns: firmware.wait_nanoseconds()?,
        })
    }

    /// `None` if a count has fallen, as it does when root resets it.
    pub fn since(self, earlier: Self) -> Option<Self> {
        Some(Self {
            asked_for: self.asked_for.checked_sub(earlier.asked_for)?,
            refused: self.refused.checked_sub(earlier.refused)?,
            destroyed: self.destroyed.checked_sub(earlier.destroyed)?,
            // It comes from a rounded mean, so it may fall a little.
            wait_ns: self.wait_ns.saturating_sub(earlier.wait_ns),
        })
    }

    pub fn created(self) -> u64 {
        self.asked_for.saturating_sub(self.refused)
    }
}
