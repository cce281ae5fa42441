//! Gives one device its settings: creates the missing pools and guards empty, lists them, and fills them.

use rustix::io::Errno;

use super::as_rdma;
use super::event::{Event, Outcome, Refusal};
use super::plan::{Plan, Task};
use super::report::Report;
use super::steps::{self, Decision, Intent, Step};
use super::tuner::{Landing, Tuner};
use crate::error::{Cause, Result};
use crate::host::Host;
use crate::settings::Origin;

pub fn execute(plan: Plan, host: &dyn Host) -> Report {
    let (task, planned) = (&plan.task, plan.preview());
    let is_idle = planned.error.is_some() || planned.events.is_empty() || planned.excess.is_some();
    if is_idle && task.intent != Intent::AsRdma || planned.failed_by(Cause::Silent) {
        return planned;
    }
    let (done, _) = Tuner::work_on(host, &task.device, |tuner| {
        if let Some(aging) = task.settings.aging {
            tuner.give_aging(aging, task.intent)?;
        }
        match task.intent {
            Intent::Apply | Intent::Set => pin_safely(tuner, task),
            Intent::AsRdma => task.settings.pins.iter().try_for_each(|request| {
                as_rdma::pin(tuner, request).map(|event| tuner.events.push(event))
            }),
        }
    });
    let unreached = if done.error.is_some() { unreached(&planned, &done) } else { Vec::new() };
    // Pruning comes first in time, and last in a plan.
    let is_pruning = |event: &Event| task.prunes && event.origin() == Origin::Command;
    let (prunings, mut events): (Vec<_>, Vec<_>) =
        [done.events, unreached].concat().into_iter().partition(is_pruning);
    events.extend(prunings);
    Report {
        events,
        has_pools: done.has_pools || planned.has_pools,
        support: planned.support,
        excess: planned.excess,
        is_in_use: planned.is_in_use,
        ..done
    }
}

/// The planned events of the settings that `done` does not mention.
fn unreached(planned: &Report, done: &Report) -> Vec<Event> {
    let is_same = |one: &Event, other: &Event| match (one, other) {
        (Event::Pin { request, .. }, Event::Pin { request: other, .. }) => request.key == other.key,
        _ => matches!((one, other), (Event::Aging { .. }, Event::Aging { .. })),
    };
    planned.events.iter().filter(|event| !done.has(|it| is_same(event, it))).copied().collect()
}

/// Plans again under the device's lock, since the pools may have changed.
fn pin_safely(tuner: &mut Tuner, task: &Task) -> Result {
    if task.steps(&tuner.map).iter().any(|step| matches!(step.decision, Decision::Send(_))) {
        tuner.probe(task.settings.pins.iter().map(|pin| pin.key))?;
    }
    let pinnings = task.pinnings(&tuner.map);
    // The new pools may put an old one out of reach, so that is unpinned first.
    let mut prunings = task.prunings(&tuner.map, &pinnings);
    prunings.retain(|step| matches!(step.decision, Decision::Send(_)));
    carry_out(tuner, &prunings, task.intent)?;
    tuner.create_empty(steps::empty_pools(&tuner.map, &pinnings))?;
    carry_out(tuner, &task.steps(&tuner.map), task.intent)
}

/// Sends the steps, and reads them all back with one listing. If an error stops that, the steps
/// that it has not reached are reported as planned.
pub fn carry_out(tuner: &mut Tuner, steps: &[Step], intent: Intent) -> Result {
    let mut events: Vec<Event> = steps.iter().map(Step::event).collect();
    let mut send = |(event, Step { request, pool, decision }): (&mut Event, &Step)| {
        let Decision::Send(key) = decision else { return Ok(()) };
        let landing = Landing::UpTo(pool.key.blocks);
        *event = event.with_outcome(
            match tuner.pin(key, landing, pool, request.count, pool.held())? {
                // One file is for cards of every age.
                Outcome::Refused(Refusal::Kernel(Errno::OPNOTSUPP))
                    if intent == Intent::Apply && key.is_too_large_for_old_cards() =>
                {
                    Outcome::Bypassed
                }
                outcome => outcome,
            },
        );
        Ok(())
    };
    let sent = events.iter_mut().zip(steps).try_for_each(&mut send);
    let listed = sent.and_then(|()| tuner.list_if_outdated());
    if listed.is_ok() {
        events = events.into_iter().map(|event| tuner.read_back(event)).collect();
    }
    tuner.events.extend(events);
    listed
}
