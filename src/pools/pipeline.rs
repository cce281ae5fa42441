//! Plans, checks and carries out some tasks, in the order that keeps them safe.

use super::event::{Event, Refusal};
use super::execute::execute;
use super::limits;
use super::pass::{Pass, Request};
use super::plan::{Plan, Task};
use super::report::{Report, RunMode};
use super::steps::Intent;
use crate::card::no_answer;
use crate::error::Result;
use crate::host::map_in_parallel;
use crate::machine::Machine;
use crate::memory;
use crate::rdma::snapshot::{PoolSupport, Snapshot};

/// Its events, its later steps and its output, each in a list that may just have doubled.
const BYTES_FOR_A_STEP: usize = 2048;
/// Its copies in the listings of a device that is being changed.
const BYTES_FOR_A_POOL: usize = 512;

/// Does the request once, for the devices that are there now.
pub fn single_pass<'a>(machine: &mut Machine, request: Request<'a>) -> Result<Pass<'a>> {
    let mut pass = Pass::new(request);
    pass.bind(request.list_devices(machine)?)?;
    pass.record(run(machine, &pass, pass.tasks())?, &[]);
    Ok(pass)
}

/// Every task is planned and checked before the first is carried out. Gives a report for each.
pub fn run(machine: &mut Machine, pass: &Pass, tasks: Vec<Task>) -> Result<Vec<Report>> {
    let request = pass.request;
    let mut plans = Vec::from_iter(tasks.into_iter().map(|it| read_and_plan(machine, it)));
    if request.mode != RunMode::Check {
        plans.iter_mut().for_each(Plan::refuse_unguarded_pins);
    }
    let of_memory = excess_of_memory(machine, pass, &plans);
    // A device's own limit comes first, since no option lifts it.
    plans.iter_mut().for_each(|plan| plan.excess = limits::excess_of_handles(plan).or(of_memory));
    let bytes = plans.iter().map(memory_to_finish).sum();
    memory::ensure(bytes)?;

    Ok(if may_execute(&plans, request.mode, request.intent) {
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
    })
}

/// Reads the machine's other devices too, since their pins take the same memory.
fn excess_of_memory(machine: &mut Machine, pass: &Pass, plans: &[Plan]) -> Option<Refusal> {
    let Request { mode, is_forced, .. } = pass.request;
    plans.iter().flat_map(Plan::raises).next().filter(|_| mode != RunMode::Check && !is_forced)?;
    let memory = machine.facts.memory()?;
    let others = pass
        .devices
        .iter()
        .filter(|it| plans.iter().all(|plan| plan.task.device.index != it.index));
    let others = Vec::from_iter(others.map(|it| read_and_plan(machine, pass.task(it, false))));

    // A device that shows no sign of pools takes no memory, unless a line can mean no other.
    let may_have_pools = |plan: &&Plan| plan.support.is_likely(&plan.task.device);
    let with_pools = plans.iter().chain(&others).filter(may_have_pools);
    let is_served =
        pass.binding.meaning_any(&Vec::from_iter(with_pools.map(|it| it.task.device.index)));
    let counts = |plan: &&Plan| {
        may_have_pools(plan) || !pass.binding.targets_of(plan.task.device.index).all(&is_served)
    };
    let [plans, others] = [plans, &others].map(|it| Vec::from_iter(it.iter().filter(counts)));
    limits::excess_of_memory(&plans, &others, memory)
}

/// `set` sends nothing if the plan refuses any of its pins.
fn may_execute(plans: &[Plan], mode: RunMode, intent: Intent) -> bool {
    let is_refused = || plans.iter().any(|plan| plan.preview().has(Event::is_failure));
    mode == RunMode::Live && !(intent == Intent::Set && is_refused())
}

fn memory_to_finish(plan: &Plan) -> usize {
    (plan.steps.len() + 1) * BYTES_FOR_A_STEP + plan.snapshot.pools.len() * BYTES_FOR_A_POOL
}

/// A device that cannot be read gets the plan for a fresh one, with the error.
fn read_and_plan(Machine { kernel, facts, .. }: &mut Machine, task: Task) -> Plan {
    let read = Snapshot::read_with_pools(kernel, &task.device);
    let support = read.as_ref().map(|it| PoolSupport::of(kernel, *facts, &task.device, &it.pools));
    let (support, error) = (support.unwrap_or_default(), read.as_ref().err().cloned());
    let mut plan = Plan::new(task, read.unwrap_or_default(), support);
    plan.error = error;
    plan
}
