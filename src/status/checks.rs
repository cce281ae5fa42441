//! The findings. Each check is a pure function of what was read.

use std::fmt;

use super::state::{DeviceState, Holder, MachineState, Process, Shortage, reaches, shortages};
use crate::listing::names::Names;
use crate::output::shell::device_word;
use crate::pools::map::PoolMap;
use crate::pools::steps::{self, Intent};
use crate::rdma::device::Device;
use crate::rdma::error_counters::{ErrorCount, PortCounters};
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::Snapshot;
use crate::rdma::sysfs::FunctionState;
use crate::rdma::uapi::{PORT_ACTIVE, PORT_ARMED, PORT_INIT};
use crate::text::{Inert, Size};

/// Cold registrations count as many from this number, and this percentage of the peaks.
const MANY_COLD: u64 = 100;
const MANY_COLD_PERCENT: u64 = 5;
/// Idle handles take much memory from this percentage of the machine's.
const MUCH_MEMORY_PERCENT: u64 = 5;
/// No more processes than this are named for one cause.
const MAX_NAMED: usize = 3;

pub struct Finding<'a> {
    /// Scripts depend on it.
    pub id: &'static str,
    pub device: Option<&'a Device>,
    pub message: String,
    /// The command to run next.
    pub next: String,
}

fn finding(id: &'static str, message: impl ToString, next: impl ToString) -> Finding<'static> {
    Finding { id, device: None, message: message.to_string(), next: next.to_string() }
}

/// The worst first.
pub fn findings(machine: &MachineState) -> Vec<Finding<'_>> {
    let idle_memory = |state: &DeviceState| idle_memory(state, machine.memory);
    missing_devices(machine)
        .into_iter()
        .chain(on_each(machine, port_down))
        .chain(on_each(machine, near_limits))
        .chain(locked_memory(machine))
        .chain(on_each(machine, error_counters))
        .chain(bad_settings(machine))
        .chain(on_each(machine, |state| {
            [pins_differ(state), short_pool(state)].into_iter().flatten()
        }))
        .chain(on_each(machine, orphans))
        .chain(on_each(machine, |state| {
            [cold_registrations(state), idle_memory(state)].into_iter().flatten()
        }))
        .collect()
}

fn on_each<'a, F: IntoIterator<Item = Finding<'static>>>(
    machine: &'a MachineState,
    check: impl Fn(&DeviceState) -> F,
) -> impl Iterator<Item = Finding<'a>> {
    machine.devices.iter().flat_map(move |state| {
        check(state).into_iter().map(|finding| Finding { device: Some(&state.device), ..finding })
    })
}

fn missing_devices(machine: &MachineState) -> Option<Finding<'static>> {
    // A function with its driver may be the second of a bond, or be in another namespace.
    let has_no_card = !machine.is_exclusive && !machine.has_cards;
    let lacking = machine
        .pending_functions
        .iter()
        .find(|it| has_no_card || it.state == FunctionState::Unbound);
    Some(if machine.lacks_core {
        finding("no-core", "The kernel has no RDMA core.", "modprobe ib_core")
    } else if let Some(function) = lacking.map(|it| it.function) {
        let message = format!(
            "The card at {function} has no RDMA device: its driver is missing or has failed."
        );
        finding("no-driver", message, "modprobe mlx5_ib; dmesg | grep mlx5")
    } else if machine.has_devices {
        return None;
    } else if machine.is_exclusive {
        let message = "RDMA is in exclusive mode, and this network namespace has no device.";
        finding("other-namespace", message, "ip -all netns exec frmr dev")
    } else {
        let message = "There is no RDMA device, so no driver has found a card.";
        finding("no-device", message, "dmesg | grep -i -e rdma -e infiniband")
    })
}

/// One finding for a device, since a switch may have hundreds of ports.
fn port_down(DeviceState { device, ports, .. }: &DeviceState) -> Option<Finding<'static>> {
    let port = ports.iter().find(|port| port.state != PORT_ACTIVE)?;
    let state = Names::PortState.name(port.state.into());
    let why = match port.state {
        PORT_INIT => "no subnet manager has set it up",
        PORT_ARMED => "the subnet manager has not finished with it",
        _ => "it has no link",
    };
    let next = match &port.interface {
        Some(interface) => format!("ip link show {}", Inert(interface)),
        None => format!("frmr link show {device}"),
    };
    Some(finding("port-down", format!("Port {} is {state}: {why}.", port.number), next))
}

/// The command that frees the idle handles, or shows whose pins keep them.
fn remedy_for_idle(snapshot: &Snapshot) -> &'static str {
    let reclaimable = snapshot.pools.iter().map(Pool::reclaimable).fold(0, u64::saturating_add);
    if reclaimable > snapshot.usage().idle / 2 { "frmr flush" } else { "frmr -t show" }
}

fn near_limits(state: &DeviceState) -> Vec<Finding<'static>> {
    let DeviceState { device, snapshot, .. } = state;
    let near_limit = |Shortage { kind, used, limit, is_by_idle_handles }| {
        let things =
            if kind == b"mr" { "handles".into() } else { format!("{} objects", Inert(kind)) };
        let (holder, command) = if is_by_idle_handles {
            (format!(", and {} of them are idle", snapshot.usage().idle), remedy_for_idle(snapshot))
        } else {
            let holder = state.largest_holders.get(kind).map(|it| format!(", and {it} holds most"));
            (holder.unwrap_or_default(), "frmr -t show owner")
        };
        let message = format!("{used} of at most {limit} {things} exist{holder}.");
        finding("near-limit", message, format!("{command} dev {device}"))
    };
    shortages(snapshot).map(near_limit).collect()
}

fn locked_memory(machine: &MachineState) -> impl Iterator<Item = Finding<'_>> {
    machine.memlock_users.iter().take(MAX_NAMED).map(|(process, user)| {
        let message = format!(
            "{process} uses {} of its {} of locked memory, and gets \"Cannot allocate memory\" \
             beyond that limit.",
            Size(user.pinned),
            Size(user.limit)
        );
        finding(
            "locked-memory",
            message,
            format!("prlimit --pid {} --memlock=unlimited", process.pid),
        )
    })
}

fn error_counters(DeviceState { device, counters, .. }: &DeviceState) -> Option<Finding<'static>> {
    let errors = counters.iter().flat_map(PortCounters::errors).filter(|it| it.count > 0);
    let ErrorCount { name, count, .. } = errors.clone().rev().max_by_key(|it| it.count)?;
    let more = if errors.count() > 1 { ", and others are above 0 too" } else { "" };
    let message = format!("The error counter {name} is at {count}{more}.");
    Some(finding(
        "error-counters",
        message,
        format!("frmr statistic show link {}", device_word(device)),
    ))
}

fn bad_settings(machine: &MachineState) -> Option<Finding<'static>> {
    let message = format!("The settings cannot be applied: {}.", machine.settings_error.as_ref()?);
    Some(finding("bad-settings", message, "frmr apply --cmdline --dry-run"))
}

fn pins_differ(state: &DeviceState) -> Option<Finding<'static>> {
    let map = PoolMap::new(state.snapshot.pools.clone());
    let steps = steps::pinnings(&map, &state.requested_pins, Intent::Apply);
    let differing = steps.iter().filter(|step| step.pool.pinned != step.request.count).count();
    let message =
        format!("The pins differ from the settings in {differing} of {} pools.", steps.len());
    let next = format!("frmr apply --cmdline dev {}", state.device);
    (differing > 0).then(|| finding("pins-differ", message, next))
}

fn short_pool(DeviceState { device, snapshot, .. }: &DeviceState) -> Option<Finding<'static>> {
    let pool @ Pool { key, pinned, .. } = snapshot.pools.iter().find(|pool| pool.is_short())?;
    let message =
        format!("The pool {key} has only {} of its {pinned} pinned handles.", pool.held());
    Some(finding("short-pool", message, format!("frmr set dev {device} pinned {key} {pinned}")))
}

fn orphans(state: &DeviceState) -> Option<Finding<'static>> {
    let keepers = state.keepers_of_orphans.as_ref()?;
    let named = Vec::from_iter(keepers.iter().take(MAX_NAMED).map(Process::to_string)).join(", ");
    let keepers = match keepers.len() {
        0 => "an unknown process".to_string(),
        1..=MAX_NAMED => named,
        _ => format!("{named} and others"),
    };
    let message = format!("Some objects have outlived their creator, and are kept by {keepers}.");
    Some(finding("orphans", message, format!("frmr -t show owner dev {}", state.device)))
}

fn cold_registrations(state: &DeviceState) -> Option<Finding<'static>> {
    let usage = state.snapshot.usage();
    let message = format!("At least {} registrations had to wait for a new handle.", usage.cold);
    (usage.cold >= MANY_COLD && reaches(usage.cold, MANY_COLD_PERCENT, usage.peaks)).then(|| {
        finding("cold-registrations", message, format!("frmr suggest dev {}", state.device))
    })
}

fn idle_memory(state: &DeviceState, memory: Option<u64>) -> Option<Finding<'static>> {
    let bytes = state.snapshot.usage().idle_bytes;
    let message = format!("Idle handles take about {} of memory.", Size(bytes));
    let next = format!("{} dev {}", remedy_for_idle(&state.snapshot), state.device);
    reaches(bytes, MUCH_MEMORY_PERCENT, memory?).then(|| finding("idle-memory", message, next))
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
