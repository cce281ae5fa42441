//! Reads the machine for `status`. It changes nothing, and dumps single objects only where a
//! finding needs their owners.

mod functions;
mod gaps;
mod owners;
mod pins;
mod providers;
mod subnets;

use rustix::io::Errno;

use super::state::{DeviceState, MachineState};
use super::totals::Totals;
use crate::card::{CardState, Depth};
use crate::error::{Cause, Result};
use crate::host::{Facts, Milliseconds};
use crate::machine::Machine;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::error_counters::Meaning;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::Snapshot;
use crate::rdma::sysfs;
use crate::settings::{DEFAULT_FILE, LIMIT_MIB};
use crate::text::Inert;

const SECOND_LOOK: Milliseconds = 1000;

/// Looks at those of `all` that `asked` means. It fails only if that is an unknown device.
pub fn observe(
    machine: &mut Machine,
    mut all: Vec<Device>,
    asked: &Selector,
    depth: Depth,
) -> Result<MachineState> {
    let facts = machine.facts;
    let cards = read_chosen_cards(machine, &mut all, asked, depth)?;
    let is_exclusive = machine.kernel.is_exclusive();
    let manager = (!cards.is_empty()).then(|| machine.kernel.character_device(b"rdma_cm", None));
    let manager_number = manager.as_ref().and_then(|it| it.as_ref().ok()?.number);
    let mut state = MachineState {
        is_exclusive,
        boot_id: facts.line("/proc/sys/kernel/random/boot_id").unwrap_or_default(),
        bare_functions: functions::bare_functions(facts, &all, is_exclusive),
        lacks_connection_manager: manager
            .is_some_and(|it| it.is_err_and(|it| it.errno() == Some(Errno::OPNOTSUPP))),
        connection_manager_file: facts.access("/dev/infiniband/rdma_cm", manager_number),
        memory: facts.memory(),
        own_memlock: facts.own_memlock(),
        all,
        ..MachineState::default()
    };

    let sees_all_processes = owners::sees_all_processes(facts);
    for (device, card) in cards {
        match observe_device(machine, &device, card, sees_all_processes) {
            Ok(device) => state.devices.push(device),
            Err(error) => state.unread.push((device, error)),
        }
    }
    providers::find_missing(facts, &mut state.devices);
    state.shared_subnets = subnets::shared(facts, &state.devices);

    let is_in_use = state.devices.iter().any(DeviceState::is_in_use);
    let memlock_users = if is_in_use { facts.memlock_users() } else { Some(Vec::new()) };
    let named = memlock_users.iter().flatten().map(|&it| (owners::process(facts, it.pid), it));
    state.memlock_users = named.collect();

    let file = facts.long_file(DEFAULT_FILE, (LIMIT_MIB << 20) + 1);
    let visibility = gaps::Visibility {
        has_sys: facts.directory("/sys/class").is_some(),
        has_proc: memlock_users.is_some(),
        has_all_processes: sees_all_processes || !is_in_use,
        has_all_users: !is_in_use || facts.link("/proc/1/root").is_some(),
        has_settings: file.is_some() || !has_settings_file(facts),
    };
    let absent = pins::load_settings(facts, file).and_then(|settings| {
        settings.map_or(Ok(Vec::new()), |it| pins::compare(machine, &it, asked, &mut state))
    });
    // A word may be the address of a device, or the interface of a port, that was not seen.
    let is_whole = |it: &&DeviceState| it.card.ports.len() == it.device.ports as usize;
    let has_seen_all =
        visibility.has_sys && state.devices.iter().filter(is_whole).count() == state.all.len();
    match absent {
        Ok(absent) if has_seen_all => state.absent_devices = absent,
        absent => state.settings_error = absent.err().filter(|it| it.cause() == Cause::Usage),
    }
    look_again(machine, &mut state);
    state.unseen = gaps::unseen(&state, &visibility);
    Ok(state)
}

/// Only a second reading tells whether failures are still being counted.
fn look_again(machine: &mut Machine, state: &mut MachineState) {
    let has_failures = |it: &&DeviceState| {
        it.card.errors.iter().any(|it| it.meaning == Meaning::Failure && it.telling_total() > 0)
            || it.firmware.failures.is_some_and(|failures| failures > 0)
    };
    let devices =
        Vec::from_iter(state.devices.iter().filter(has_failures).map(|it| it.device.clone()));
    let later = if devices.is_empty() || machine.is_replay {
        Vec::from_iter(devices.iter().map(|it| Totals::stored(machine.facts, state, it)))
    } else {
        machine.host.sleep(SECOND_LOOK);
        let cards = machine.read_cards(&devices, Depth::ERRORS);
        let totals = |(device, card): (&Device, CardState)| {
            let firmware = FirmwareCounters::read(machine.facts, device);
            (!card.is_silent && card.failed_queries.is_empty())
                .then(|| Totals::of(&card, &firmware))
        };
        devices.iter().zip(cards).map(totals).collect()
    };
    for (state, later) in state.devices.iter_mut().filter(|it| has_failures(&&**it)).zip(later) {
        state.lacks_second_look = later.is_none();
        if let Some(later) = later {
            (state.rises, state.totals) = (later.since(&state.totals), later);
        }
    }
}

/// Only its card tells a device's interfaces, so this also fills those in.
fn read_chosen_cards(
    machine: &mut Machine,
    all: &mut [Device],
    asked: &Selector,
    depth: Depth,
) -> Result<Vec<(Device, CardState)>> {
    let mut candidates = Vec::from_iter(asked.select(&*all).into_iter().cloned());
    if candidates.is_empty() {
        candidates = all.to_vec();
    }
    let states = machine.read_cards(&candidates, depth);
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
    sees_all_processes: bool,
) -> Result<DeviceState> {
    let facts = machine.facts;
    let firmware = FirmwareCounters::read(facts, device);
    let file = card.verbs_node().and_then(|node| {
        let path = format!("/dev/infiniband/{}", Inert(&node.name));
        facts.access(&path, node.number).map(|access| (path, access))
    });
    let mut state = DeviceState {
        device: device.clone(),
        snapshot: Snapshot::read(&mut machine.kernel, device)?,
        file,
        model: sysfs::model(facts, device),
        totals: Totals::of(&card, &firmware),
        card,
        firmware,
        ..DeviceState::default()
    };
    state.short_pool = pins::short_pool(machine, &state);
    state.largest_holders = owners::largest_holders(machine, &mut state);
    if sees_all_processes && state.is_in_use() {
        state.keepers_of_orphans = owners::keepers_of_orphans(machine, &mut state);
    }
    Ok(state)
}

fn has_settings_file(facts: &dyn Facts) -> bool {
    facts.directory("/etc/rdma").is_some_and(|names| names.iter().any(|it| it == b"frmr.conf"))
}
