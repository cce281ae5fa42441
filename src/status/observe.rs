//! Reads the machine for `status`. It changes nothing, and dumps single objects only where a
//! finding needs their owners.

use super::state::{DeviceState, Holder, MachineState, Process, is_near, shortages};
use crate::error::Result;
use crate::host::Facts;
use crate::listing::owner::{self, Owner};
use crate::machine::Machine;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::error_counters::PortCounters;
use crate::rdma::snapshot::{PoolSupport, Snapshot};
use crate::rdma::sysfs::pending_functions;
use crate::settings::{self, Binding, Boot, DEFAULT_FILE, LIMIT_MIB, Loaded, PinRequest, Settings};

/// The kernel gives its first pid namespace this number.
const FIRST_PID_NAMESPACE: &[u8] = b"pid:[4026531836]";

/// Looks at the `chosen` devices, out of `all`.
pub fn observe(machine: &mut Machine, all: &[Device], chosen: &[Device]) -> MachineState {
    let facts = machine.facts;
    let file = facts.long_file(DEFAULT_FILE, (LIMIT_MIB << 20) + 1);
    let is_file_unreadable = file.is_none()
        && facts.folder("/etc/rdma").is_some_and(|names| names.iter().any(|it| it == b"frmr.conf"));
    let settings = load_settings(facts, file, all);
    let sees_all_processes =
        facts.link("/proc/self/ns/pid").as_deref() == Some(FIRST_PID_NAMESPACE);

    let bound = settings.iter().flatten().map(|it| (it, Binding::new(it.selectors(), all))).next();
    let (mut devices, mut errors) = (Vec::new(), Vec::new());
    for device in chosen {
        let pins = bound
            .iter()
            .flat_map(|(it, binding)| it.for_device(binding.targets_of(device.index)).pins);
        match observe_device(machine, device, pins.collect(), sees_all_processes) {
            Ok(state) => devices.push(state),
            Err(error) => errors.push(error.at(device)),
        }
    }

    let any = |test: fn(&DeviceState) -> bool| devices.iter().any(test);
    let is_in_use = any(|it| it.snapshot.summary.is_in_use());
    let memlock_users = if is_in_use { facts.memlock_users() } else { Some(Vec::new()) };
    let gaps = [
        (any(|it| it.snapshot.is_kernel_too_old), "pools (they need Linux 7.1)"),
        (any(|it| it.ports.len() < it.device.ports as usize), "ports (not all could be queried)"),
        (
            any(|it| it.firmware.mkeys_created().is_none() && !it.snapshot.pools.is_empty()),
            "the driver's counters (they need root and debugfs)",
        ),
        (
            any(|it| it.counters.iter().any(PortCounters::is_driver_unknown)),
            "errors (a driver's counters are unknown)",
        ),
        (facts.folder("/sys/class").is_none(), "addresses and cards without a driver (no /sys)"),
        (memlock_users.is_none(), "locked memory (no /proc)"),
        (is_file_unreadable, "the settings (their file cannot be read)"),
        (
            is_in_use && !sees_all_processes,
            "other pid namespaces' processes (no /proc of the whole machine)",
        ),
    ];
    let memlock_users =
        memlock_users.into_iter().flatten().filter(|it| is_near(it.pinned, it.limit));
    MachineState {
        has_devices: !all.is_empty(),
        has_cards: all.iter().any(|device| device.location.function.is_some()),
        lacks_core: false,
        is_exclusive: machine.kernel.is_exclusive(),
        pending_functions: pending_functions(facts, all),
        memory: facts.memory(),
        memlock_users: memlock_users.map(|user| (process(facts, user.pid), user)).collect(),
        settings_error: settings.err(),
        unseen: gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect(),
        devices,
        errors,
    }
}

/// The settings that a boot applies, if any.
fn load_settings(
    facts: &dyn Facts,
    file: Option<Vec<u8>>,
    all: &[Device],
) -> Result<Option<Settings>> {
    let read_file = || match file {
        Some(text) if text.len() as u64 > LIMIT_MIB << 20 => {
            Err(usage!("{DEFAULT_FILE} is larger than {LIMIT_MIB} MiB"))
        }
        file => Ok(file),
    };
    match settings::load(DEFAULT_FILE.as_bytes(), read_file, &Boot::read(facts))? {
        Loaded::Settings(settings) => settings.check_devices(all).map(|()| Some(settings)),
        Loaded::Nothing | Loaded::Off(_) => Ok(None),
    }
}

fn observe_device(
    machine: &mut Machine,
    device: &Device,
    mut requested_pins: Vec<PinRequest>,
    sees_all_processes: bool,
) -> Result<DeviceState> {
    let snapshot = Snapshot::read(&mut machine.kernel, device)?;
    let ports = machine.kernel.ports(device);
    if !requested_pins.is_empty()
        && snapshot.pool_support(&mut machine.kernel, device) != PoolSupport::Certain
    {
        requested_pins.clear();
    }
    let of_owners = shortages(&snapshot).filter(|shortage| !shortage.is_by_idle_handles);
    let largest_holders = of_owners
        .filter_map(|it| Some((it.kind.to_vec(), largest_holder(machine, device, it.kind)?)))
        .collect();
    let may_have_orphans = sees_all_processes && snapshot.summary.is_in_use();
    Ok(DeviceState {
        device: device.clone(),
        counters: (ports.iter())
            .flat_map(|port| {
                PortCounters::read(&mut machine.kernel, machine.facts, device, port.number)
            })
            .collect(),
        firmware: FirmwareCounters::read(machine.facts, device),
        keepers_of_orphans: may_have_orphans.then(|| keepers_of_orphans(machine, device)).flatten(),
        snapshot,
        ports,
        requested_pins,
        largest_holders,
    })
}

fn process(facts: &dyn Facts, pid: u32) -> Process {
    Process { pid, name: facts.thread_name(pid) }
}

fn largest_holder(machine: &mut Machine, device: &Device, kind: &[u8]) -> Option<Holder> {
    let counts = owner::count(&mut machine.kernel, machine.facts, device, kind).ok()?;
    Some(match counts.into_iter().max_by_key(|&(_, count)| count)?.0 {
        Owner::Process(pid) => Holder::Process(process(machine.facts, pid)),
        Owner::Module(name) => Holder::Module(name),
        Owner::Nobody => Holder::Nobody,
    })
}

/// The kernel names no owner for a context whose creator has ended.
fn keepers_of_orphans(machine: &mut Machine, device: &Device) -> Option<Vec<Process>> {
    let creators = owner::count(&mut machine.kernel, machine.facts, device, b"ctx").ok()?;
    if !creators.contains_key(&Owner::Nobody) {
        return None;
    }
    let holders =
        machine.kernel.verbs_node(device).and_then(|node| machine.facts.holders(&node.name));
    // A process with a context of its own has a good reason to hold the device.
    let keepers =
        holders.into_iter().flatten().filter(|&pid| !creators.contains_key(&Owner::Process(pid)));
    Some(keepers.map(|pid| process(machine.facts, pid)).collect())
}
