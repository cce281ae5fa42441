//! One pass of a run over the devices, in the order that keeps it safe.

use std::collections::BTreeSet;

use super::event::{Event, Refusal};
use super::execute::execute;
use super::limits;
use super::plan::{Plan, Task};
use super::report::{Report, Stage};
use super::run::{Request, Run};
use super::steps::Intent;
use crate::card::no_answer;
use crate::error::Result;
use crate::host::map_in_parallel;
use crate::machine::Machine;
use crate::rdma::device::Device;
use crate::room;

/// Its events, its later steps and its output, each in a list that may just have doubled.
const BYTES_FOR_A_STEP: usize = 2048;
/// Its copies in the listings of a device that is being changed.
const BYTES_FOR_A_POOL: usize = 512;

/// Every device, with all that the run's lines may call it.
pub fn list_devices(machine: &mut Machine, run: &Run) -> Result<Vec<Device>> {
    machine.identified_devices(run.request.settings.selectors().chain(run.request.scope))
}

/// Gives its settings to each of `devices` that has not had them. Every device is planned and
/// checked before the first is changed.
pub fn advance(machine: &mut Machine, run: &mut Run, devices: Vec<Device>) -> Result {
    let request = run.request;
    let tasks = run.tasks_for(devices)?;
    let mut plans = Vec::from_iter(tasks.into_iter().map(|it| Plan::for_device_now(machine, it)));
    if request.stage != Stage::Check {
        plans.iter_mut().for_each(Plan::refuse_unguarded_pins);
    }
    let of_memory = excess_of_memory(machine, run, &plans);
    // A device's own limit comes first, since no option lifts it.
    plans.iter_mut().for_each(|plan| plan.excess = limits::excess_of_handles(plan).or(of_memory));
    let bytes = plans.iter().map(memory_to_finish).sum();
    room::ensure(bytes)?;

    let reports: Vec<Report> = if may_execute(&plans, request.stage, request.intent) {
        // Only new handles wait for firmware.
        let silent = machine.silent_cards(
            plans.iter().filter(|it| it.raises().next().is_some()).map(|it| &it.task.device),
        );
        for plan in plans.iter_mut().filter(|plan| silent.contains(&plan.task.device.index)) {
            plan.error = Some(no_answer());
        }
        map_in_parallel(machine.host, plans, bytes, execute)
    } else {
        plans.into_iter().map(|plan| plan.preview()).collect()
    };
    run.record(reports);
    Ok(())
}

/// Reads the machine's other devices too, since their pins take the same memory.
fn excess_of_memory(machine: &mut Machine, run: &Run, plans: &[Plan]) -> Option<Refusal> {
    let Request { stage, is_forced, intent, .. } = run.request;
    let is_limited = stage != Stage::Check && !is_forced;
    plans.iter().flat_map(Plan::raises).next().filter(|_| is_limited)?;
    let memory = machine.facts.memory()?;
    let planned = BTreeSet::from_iter(plans.iter().map(|plan| plan.task.device.index));
    let others = run.devices().iter().filter(|it| !planned.contains(&it.index));
    let others = Vec::from_iter(others.map(|device| {
        let task = Task {
            device: device.clone(),
            settings: run.settings_of(device),
            intent,
            prunes: false,
        };
        Plan::for_device_now(machine, task)
    }));

    // A device that shows no sign of pools takes no memory, unless a line can mean no other.
    let may_have_pools = |plan: &&Plan| plan.support.is_likely(&plan.task.device);
    let with_pools = plans.iter().chain(&others).filter(may_have_pools);
    let with_pools = Vec::from_iter(with_pools.map(|plan| plan.task.device.index));
    let needed = run.devices_with_lines_beyond(&with_pools);
    let counts = |plan: &&Plan| may_have_pools(plan) || needed.contains(&plan.task.device.index);
    let [plans, others] = [plans, &others].map(|it| Vec::from_iter(it.iter().filter(counts)));
    limits::excess_of_memory(&plans, &others, memory)
}

/// `set` sends nothing unless all of it can be sent.
fn may_execute(plans: &[Plan], stage: Stage, intent: Intent) -> bool {
    let is_refused = || plans.iter().any(|plan| plan.preview().has(Event::is_failure));
    stage == Stage::Live && !(intent == Intent::Set && is_refused())
}

fn memory_to_finish(plan: &Plan) -> usize {
    (plan.steps.len() + 1) * BYTES_FOR_A_STEP + plan.snapshot.pools.len() * BYTES_FOR_A_POOL
}
