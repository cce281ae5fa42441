//! All that `status` has read. The checks look at nothing else.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::host::MemlockUser;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::error_counters::PortCounters;
use crate::rdma::question::Port;
use crate::rdma::snapshot::Snapshot;
use crate::rdma::sysfs::PendingFunction;
use crate::settings::PinRequest;

/// From this share of a limit on, in percent, it counts as near.
const NEAR: u64 = 80;

#[derive(Default)]
pub struct MachineState {
    /// Those that were asked for, and could be read.
    pub devices: Vec<DeviceState>,
    /// Of all the devices, whether asked for or not.
    pub has_devices: bool,
    pub has_cards: bool,
    pub lacks_core: bool,
    pub is_exclusive: bool,
    pub pending_functions: Vec<PendingFunction>,
    pub memory: Option<u64>,
    /// Those that are near their limit.
    pub memlock_users: Vec<(Process, MemlockUser)>,
    pub settings_error: Option<Error>,
    /// What could not be seen, each once.
    pub unseen: Vec<&'static str>,
    pub errors: Vec<Error>,
}

pub struct DeviceState {
    pub device: Device,
    pub snapshot: Snapshot,
    /// Those that could be queried.
    pub ports: Vec<Port>,
    /// Those of all its ports.
    pub counters: Vec<PortCounters>,
    pub firmware: FirmwareCounters,
    /// What the settings ask of it, if it can have pools.
    pub requested_pins: Vec<PinRequest>,
    /// Who holds most of each kind of object that is near its limit, by the summary's word.
    pub largest_holders: BTreeMap<Vec<u8>, Holder>,
    /// If objects have outlived their creator, the processes that may be keeping them.
    pub keepers_of_orphans: Option<Vec<Process>>,
}

pub struct Process {
    pub pid: u32,
    pub name: Option<Vec<u8>>,
}

pub enum Holder {
    Process(Process),
    Module(Vec<u8>),
    Nobody,
}

/// Whether `part` is at least this percentage of `whole`.
pub fn reaches(part: u64, percent: u64, whole: u64) -> bool {
    whole > 0 && part.saturating_mul(100) >= whole.saturating_mul(percent)
}

pub fn is_near(part: u64, limit: u64) -> bool {
    reaches(part, NEAR, limit)
}

/// A kind of object of which a device has nearly as many as it may.
pub struct Shortage<'a> {
    pub kind: &'a [u8],
    pub used: u64,
    pub limit: u64,
    /// It is of handles, and most of them are idle.
    pub is_by_idle_handles: bool,
}

pub fn shortages(snapshot: &Snapshot) -> impl Iterator<Item = Shortage<'_>> {
    let usage = snapshot.usage();
    snapshot.summary.counts.iter().filter_map(move |count| {
        let is_regions = count.name == b"mr";
        let used = if is_regions { usage.handles() } else { count.current };
        let limit = count.limit.filter(|&limit| is_near(used, limit))?;
        let is_by_idle_handles = is_regions && usage.idle > usage.busy;
        Some(Shortage { kind: &count.name, used, limit, is_by_idle_handles })
    })
}
