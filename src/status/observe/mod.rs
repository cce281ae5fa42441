//! Reads the machine for `status`. It changes nothing, and dumps single objects only where a
//! finding needs their owners.

mod functions;
mod gaps;
mod owners;

use super::state::{DeviceState, MachineState};
use crate::card::{CardState, Depth};
use crate::error::Result;
use crate::host::{Access, Facts};
use crate::machine::Machine;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::{PoolSupport, Snapshot};
use crate::settings::{self, Binding, Boot, DEFAULT_FILE, LIMIT_MIB, Loaded, Settings};
use crate::text::Inert;

/// Looks at those of `all` that `asked` means. It fails only if that is an unknown device.
pub fn observe(
    machine: &mut Machine,
    mut all: Vec<Device>,
    asked: &Selector,
) -> Result<MachineState> {
    let facts = machine.facts;
    let cards = read_chosen_cards(machine, &mut all, asked)?;
    let classes = facts.directory("/sys/class");
    let has_class = |name: &[u8]| classes.as_ref().map(|all| all.iter().any(|it| it == name));
    let misc = facts.directory("/sys/class/misc");
    let is_exclusive = machine.kernel.is_exclusive();
    let mut state = MachineState {
        is_exclusive,
        bare_functions: functions::bare_functions(facts, &all, is_exclusive),
        has_verbs: has_class(b"infiniband_verbs"),
        has_connection_manager: misc.map(|names| names.iter().any(|it| it == b"rdma_cm")),
        connection_manager_file: facts.access("/dev/infiniband/rdma_cm"),
        memory: facts.memory(),
        own_memlock: facts.own_memlock(),
        all,
        ..MachineState::default()
    };

    let sees_all_processes = owners::sees_all_processes(facts);
    for (device, card) in cards {
        match observe_device(machine, &device, card, &state, sees_all_processes) {
            Ok(device) => state.devices.push(device),
            Err(error) => state.unread.push((device, error)),
        }
    }

    let is_in_use = state.devices.iter().any(DeviceState::is_in_use);
    let memlock_users = if is_in_use { facts.memlock_users() } else { Some(Vec::new()) };
    let named = memlock_users.iter().flatten().map(|&it| (owners::process(facts, it.pid), it));
    state.memlock_users = named.collect();

    let file = facts.long_file(DEFAULT_FILE, (LIMIT_MIB << 20) + 1);
    let visibility = gaps::Visibility {
        has_sys: classes.is_some(),
        has_proc: memlock_users.is_some(),
        has_all_processes: sees_all_processes || !is_in_use,
        has_settings: file.is_some() || !has_settings_file(facts),
    };
    match load_settings(facts, file, &state.all) {
        Ok(Some(settings)) => bind_settings(machine, &settings, &mut state, visibility.has_sys),
        Ok(None) => {}
        Err(error) => state.settings_error = Some(error),
    }
    state.unseen = gaps::unseen(&state, &visibility);
    Ok(state)
}

/// Only its card tells a device's interfaces, so this also fills those in.
fn read_chosen_cards(
    machine: &mut Machine,
    all: &mut [Device],
    asked: &Selector,
) -> Result<Vec<(Device, CardState)>> {
    let mut candidates = Vec::from_iter(asked.select(&*all).into_iter().cloned());
    if candidates.is_empty() {
        candidates = all.to_vec();
    }
    let states = machine.read_cards(&candidates, Depth::Health);
    let mut cards = Vec::from_iter(candidates.into_iter().zip(states));
    for (device, card) in &mut cards {
        device.interfaces = card.interfaces();
        if let Some(listed) = all.iter_mut().find(|it| it.index == device.index) {
            (listed.interfaces, listed.is_silent) = (card.interfaces(), card.is_silent);
        }
    }
    if !asked.is_all() {
        let chosen = machine.select(asked, all)?;
        cards.retain(|(device, _)| chosen.iter().any(|it| it.index == device.index));
    }
    Ok(cards)
}

fn observe_device(
    machine: &mut Machine,
    device: &Device,
    card: CardState,
    known: &MachineState,
    sees_all_processes: bool,
) -> Result<DeviceState> {
    let mut state = DeviceState {
        device: device.clone(),
        snapshot: Snapshot::read(&mut machine.kernel, device)?,
        card,
        firmware: FirmwareCounters::read(machine.facts, device),
        ..DeviceState::default()
    };
    // Asking for the file would load a missing `ib_uverbs`, and so hide the cause.
    if known.has_verbs != Some(false) {
        state.file = device_file(machine, device);
    }
    state.largest_holders = owners::largest_holders(machine, &mut state);
    if sees_all_processes && state.is_in_use() {
        state.keepers_of_orphans = owners::keepers_of_orphans(machine, &mut state);
    }
    Ok(state)
}

fn device_file(machine: &mut Machine, device: &Device) -> Option<(String, Access)> {
    let path = format!("/dev/infiniband/{}", Inert(&machine.kernel.verbs_node(device)?.name));
    machine.facts.access(&path).map(|access| (path, access))
}

fn has_settings_file(facts: &dyn Facts) -> bool {
    facts.directory("/etc/rdma").is_some_and(|names| names.iter().any(|it| it == b"frmr.conf"))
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

fn bind_settings(
    machine: &mut Machine,
    settings: &Settings,
    state: &mut MachineState,
    has_sys: bool,
) {
    let binding = Binding::default().renewed(&Vec::from_iter(settings.selectors()), &state.all);
    for DeviceState { device, snapshot, requested_pins, .. } in &mut state.devices {
        let pins = settings.for_device(binding.targets_of(device.index)).pins;
        if !pins.is_empty()
            && PoolSupport::of(&mut machine.kernel, machine.facts, device, &snapshot.pools)
                == PoolSupport::Certain
        {
            *requested_pins = pins;
        }
    }
    // A word may be the address of a device, or the interface of a port, that was not seen.
    let is_whole = |it: &&DeviceState| it.card.ports.len() == it.device.ports as usize;
    if has_sys && state.devices.iter().filter(is_whole).count() == state.all.len() {
        let selectors = settings.selectors().enumerate();
        let absent = selectors.filter(|&(id, it)| !it.is_wildcard() && !binding.is_bound(id));
        state.absent_devices = absent.map(|(_, selector)| selector.clone()).collect();
    }
}
