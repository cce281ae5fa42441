//! The processes that a finding names.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::Facts;
use crate::listing::owner::{self, Owner};
use crate::machine::Machine;
use crate::status::capacity::{self, MkeyHolder};
use crate::status::state::{DeviceState, Holder, Process};

/// The kernel gives its first pid namespace this number.
const FIRST_PID_NAMESPACE: &[u8] = b"pid:[4026531836]";

pub fn sees_all_processes(facts: &dyn Facts) -> bool {
    facts.link("/proc/self/ns/pid").as_deref() == Some(FIRST_PID_NAMESPACE)
}

pub fn process(facts: &dyn Facts, pid: u32) -> Process {
    Process { pid, name: facts.thread_name(pid) }
}

pub fn largest_holders(
    machine: &mut Machine,
    state: &mut DeviceState,
) -> BTreeMap<Vec<u8>, Holder> {
    let DeviceState { snapshot, card, .. } = &*state;
    // A dump of other objects may wait for firmware.
    let others = capacity::shortages(snapshot).filter(|it| it.kind != b"mr" && !card.is_silent);
    let mut kinds = BTreeSet::from_iter(others.map(|it| it.kind.to_vec()));
    if capacity::is_short_of_room(state)
        && matches!(capacity::main_mkey_holder(snapshot), Some((MkeyHolder::Regions, _)))
    {
        kinds.insert(b"mr".to_vec());
    }
    let with_holder = |kind: Vec<u8>| {
        let counts = count(machine, state, &kind)?;
        let holder = match counts.into_iter().max_by_key(|&(_, count)| count)?.0 {
            Owner::Process(pid) => Holder::Process(process(machine.facts, pid)),
            Owner::Module(name) => Holder::Module(name),
            Owner::Nobody => Holder::Nobody,
        };
        Some((kind, holder))
    };
    kinds.into_iter().filter_map(with_holder).collect()
}

/// The kernel names no owner for a context whose creator has ended.
pub fn keepers_of_orphans(machine: &mut Machine, state: &mut DeviceState) -> Option<Vec<Process>> {
    let creators = count(machine, state, b"ctx")?;
    if !creators.contains_key(&Owner::Nobody) {
        return None;
    }
    let node = machine.kernel.verbs_node(&state.device);
    let holders = node.and_then(|node| machine.facts.holders(&node.name));
    // A process with a context of its own has a good reason to hold the device.
    let keepers =
        holders.into_iter().flatten().filter(|&pid| !creators.contains_key(&Owner::Process(pid)));
    Some(keepers.map(|pid| process(machine.facts, pid)).collect())
}

/// A dump that fails is kept as a failed query, unless the kernel is just too old for it.
fn count(
    machine: &mut Machine,
    state: &mut DeviceState,
    kind: &[u8],
) -> Option<BTreeMap<Owner, u64>> {
    let counted = owner::count(&mut machine.kernel, machine.facts, &state.device, kind);
    state
        .card
        .failed_queries
        .extend(counted.as_ref().err().filter(|it| !it.ends_command()).cloned());
    counted.ok()
}
