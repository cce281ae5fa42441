//! One pass of a run over the devices, in the order that keeps it safe.

use super::event::Event;
use super::execute::execute;
use super::limits::{self, Budget};
use super::plan::Plan;
use super::report::{Report, Stage};
use super::run::Run;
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
    let is_limited = request.stage != Stage::Check && !request.is_forced;
    let memory = machine.facts.memory().filter(|_| is_limited);
    let budget = memory.map(|memory| Budget { memory, other_tables: run.tables_beside(&tasks) });
    let plans = tasks.into_iter().map(|task| Plan::for_device_now(machine, task));
    let mut plans = limits::check(plans.collect(), budget);
    let bytes = plans.iter().map(memory_to_finish).sum();
    room::ensure(bytes)?;

    let reports: Vec<Report> = if may_execute(&plans, request.stage, request.intent) {
        // Only new handles wait for firmware.
        let silent =
            machine.silent_cards(plans.iter().filter(|it| it.raises()).map(|it| &it.task.device));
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

/// `set` sends nothing unless all of it can be sent.
fn may_execute(plans: &[Plan], stage: Stage, intent: Intent) -> bool {
    let is_refused = || plans.iter().any(|plan| plan.preview().has(Event::is_failure));
    stage == Stage::Live && !(intent == Intent::Set && is_refused())
}

fn memory_to_finish(plan: &Plan) -> usize {
    (plan.steps.len() + 1) * BYTES_FOR_A_STEP + plan.snapshot.pools.len() * BYTES_FOR_A_POOL
}
