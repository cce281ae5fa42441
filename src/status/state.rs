//! All that `status` has read. The checks look at nothing else.

use std::collections::BTreeMap;
use std::fmt;

use super::totals::Totals;
use crate::card::{CardState, PortState};
use crate::error::Error;
use crate::host::{Access, MemlockUser};
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::functions::{FunctionState, Modules};
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::Snapshot;
use crate::rdma::uapi::attr;
use crate::text::{Inert, Nanoseconds};

#[derive(Default)]
pub struct MachineState {
    /// Every device, whether asked for or not.
    pub all: Vec<Device>,
    /// Those that were asked for, and could be read.
    pub devices: Vec<DeviceState>,
    /// Those that were asked for, and could not.
    pub unread: Vec<(Device, Error)>,
    pub boot_id: Vec<u8>,
    pub lacks_core: bool,
    pub is_exclusive: bool,
    pub bare_functions: Vec<BareFunction>,
    /// `rdma_ucm` is not loaded, and the kernel could not load it.
    pub lacks_connection_manager: bool,
    pub connection_manager_file: Option<Access>,
    /// The physical functions that an earlier run has seen, and that are no longer on the bus.
    pub vanished: Vec<String>,
    pub shared_subnets: Vec<SharedSubnet>,
    pub memory: Option<u64>,
    /// The caller's limit on locked memory, which a job from its shell would inherit.
    pub own_memlock: Option<u64>,
    pub memlock_users: Vec<(Process, MemlockUser)>,
    pub settings_error: Option<Error>,
    /// What the settings name, and no device answers to.
    pub absent_devices: Vec<Selector>,
    /// What could not be seen, each once.
    pub unseen: Vec<&'static str>,
}

impl MachineState {
    /// The physical functions of the cards of the same model, with `state` itself.
    pub fn devices_like<'a>(
        &'a self,
        state: &'a DeviceState,
    ) -> impl Iterator<Item = &'a DeviceState> {
        self.devices.iter().filter(|it| state.model.is_some() && it.model == state.model)
    }
}

/// A function of a card that has no RDMA device here.
pub struct BareFunction {
    /// Its name in sysfs.
    pub name: String,
    pub state: FunctionState,
    pub modules: Modules,
    /// Whether the module that it waits for is loaded, if `/sys` tells.
    pub has_module: Option<bool>,
    /// It is an Ethernet card, and no card like it is in use for RDMA.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct DeviceState {
    pub device: Device,
    pub snapshot: Snapshot,
    pub card: CardState,
    pub firmware: FirmwareCounters,
    /// The path of the file through which programs open it, and whether the caller can.
    pub file: Option<(String, Access)>,
    /// What like cards have in common.
    pub model: Option<Vec<u8>>,
    /// libibverbs is installed, but not this provider.
    pub missing_provider: Option<&'static str>,
    /// The latest counts of errors, and how far they have risen since the earliest that are known.
    pub totals: Totals,
    pub rises: Totals,
    /// Those are from an earlier run, and not from a second ago.
    pub has_earlier_run: bool,
    /// It has counted failures, and a second reading could not be had.
    pub lacks_second_look: bool,
    pub differing_pins: Option<DifferingPins>,
    pub short_pool: Option<ShortPool>,
    /// Who holds most of each kind of object that is running out, by the summary's word.
    pub largest_holders: BTreeMap<Vec<u8>, Holder>,
    /// If objects have outlived their creator, the processes that may be keeping them.
    pub keepers_of_orphans: Option<Vec<Process>>,
}

pub struct SharedSubnet {
    pub interfaces: Vec<Vec<u8>>,
    /// One of them answers ARP requests for the others.
    pub has_lax_arp: bool,
}

pub struct DifferingPins {
    pub count: usize,
    pub of: usize,
    pub needs_handles: bool,
    /// The `apply` that would set them, if a dry run of it succeeds.
    pub command: Option<String>,
}

/// A pool with fewer handles than its pin.
pub struct ShortPool {
    pub pool: Pool,
    /// The pin that would mend it, if a dry run of that succeeds.
    pub cure: Option<u32>,
}

pub fn firmware_version(device: &Device) -> Option<&[u8]> {
    device.description().optional_string(attr::FW_VERSION).ok().filter(|it| !it.is_empty())
}

impl DeviceState {
    pub fn network_ports(&self) -> impl Iterator<Item = &PortState> {
        self.card.network_ports()
    }

    /// How far the count with this name has risen, and in which time.
    pub fn rise(&self, name: &str) -> Option<(u64, &'static str)> {
        let period = if self.has_earlier_run { "since the last check" } else { "within a second" };
        self.rises.get(name).filter(|&rise| rise > 0).map(|rise| (rise, period))
    }

    /// How long firmware takes to make the handles by which the peaks pass the pins.
    pub fn cold_time(&self) -> Option<Nanoseconds> {
        let time = self.firmware.mean_nanoseconds?.saturating_mul(self.snapshot.usage().cold);
        (time > 0).then_some(Nanoseconds(time))
    }

    /// Whether a process has it open.
    pub fn is_in_use(&self) -> bool {
        self.snapshot.summary.is_in_use()
    }

    /// Programs open every device to look at it, but register memory only where they work.
    pub fn has_job(&self) -> bool {
        self.is_in_use() && self.snapshot.usage().regions > 0
    }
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

/// Such as `trainer (pid 812)`.
impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (pid {})", Inert(self.name.as_deref().unwrap_or(b"a process")), self.pid)
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Process(process) => process.fmt(f),
            Self::Module(name) => write!(f, "the module {}", Inert(name)),
            Self::Nobody => f.write_str("a process that has ended or is hidden"),
        }
    }
}
