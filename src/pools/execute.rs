//! Gives one device its settings: creates the missing pools empty, lists them, and fills them.

use std::collections::BTreeSet;

use super::as_rdma;
use super::event::Event;
use super::plan::{Plan, Task};
use super::report::Report;
use super::steps::{self, Action, Intent, Step};
use super::tuner::{Landing, Tuner};
use crate::error::{Cause, Result};
use crate::host::Host;
use crate::rdma::key::PoolKey;
use crate::settings::{Origin, PinRequest};

pub fn execute(plan: Plan, host: &dyn Host) -> Report {
    let (task, planned) = (&plan.task, plan.preview());
    let is_idle = planned.error.is_some() || planned.events.is_empty() || planned.excess.is_some();
    if is_idle && task.intent != Intent::AsRdma || planned.failed_by(Cause::Silent) {
        return planned;
    }
    let (done, _) = Tuner::work_on(host, &task.device, |tuner| {
        if let Some(aging) = task.settings.aging {
            tuner.give_aging(aging)?;
        }
        match task.intent {
            Intent::Apply | Intent::Set => pin_safely(tuner, task),
            Intent::AsRdma => task.settings.pins.iter().try_for_each(|request| {
                as_rdma::pin(tuner, request).map(|event| tuner.events.push(event))
            }),
        }
    });
    let unreached = if done.error.is_some() { unreached(&planned, &done) } else { Vec::new() };
    let mut events = [done.events, unreached].concat();
    // Pruning comes first in time, and last in a plan.
    events.sort_by_key(|event| task.prunes && event.origin() == Origin::Command);
    Report {
        events,
        has_pools: done.has_pools || planned.has_pools,
        support: planned.support,
        excess: planned.excess,
        ..done
    }
}

/// The planned events of the settings that `done` does not mention.
fn unreached(planned: &Report, done: &Report) -> Vec<Event> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Setting {
        Aging,
        Pin(PinRequest),
    }
    let setting = |event: &Event| match *event {
        Event::Aging { .. } => Some(Setting::Aging),
        Event::Pin { request, .. } => Some(Setting::Pin(request)),
        Event::Stray { .. } | Event::Flush { .. } => None,
    };
    let reached: BTreeSet<_> = done.events.iter().map(setting).collect();
    planned.events.iter().filter(|event| !reached.contains(&setting(event))).copied().collect()
}

/// Plans again under the device's lock, since the pools may have changed.
fn pin_safely(tuner: &mut Tuner, task: &Task) -> Result {
    let pinnings = task.pinnings(&tuner.map);
    // The new pools may put an old one out of reach, so that is unpinned first. One that a key
    // may turn out to mean must wait.
    let rivals = pinnings.iter().flat_map(|Step { request, pool, .. }| {
        let smaller = tuner.map.reachable(&request.key).filter(|other| other.key < pool.key);
        smaller.chain(tuner.map.fallbacks(&request.key))
    });
    let doubtful: BTreeSet<PoolKey> = rivals.map(|pool| pool.key).collect();
    let mut prunings = task.prunings(&tuner.map, &pinnings);
    prunings.retain(|step| {
        matches!(step.action, Action::Send(_)) && !doubtful.contains(&step.pool.key)
    });
    carry_out(tuner, &prunings)?;
    open(tuner, &pinnings)?;
    carry_out(tuner, &task.steps(&tuner.map))
}

/// Creates the missing pools. A key that fails here is reported when it fails to be filled.
fn open(tuner: &mut Tuner, steps: &[Step]) -> Result {
    for Step { request: PinRequest { key, .. }, pool, .. } in steps::openings(&tuner.map, steps) {
        let landing = Landing::UpTo(pool.key.blocks);
        if tuner.map.is_in_doubt(key) {
            try_flags(tuner, key, landing, pool.pinned)?;
        } else if tuner.map.reachable(key).next().is_none() {
            let _ = tuner.send(key, landing, 0)?;
        }
    }
    tuner.list_if_outdated()
}

/// Learns which flags the driver keeps. If that is not as presumed, a pin must be put back.
fn try_flags(tuner: &mut Tuner, key: &PoolKey, landing: Landing, count: u32) -> Result {
    let before = tuner.map.clone();
    let is_taken = tuner.send(key, landing, count)?.is_ok();
    tuner.list_if_outdated()?;
    if is_taken {
        tuner.map.learn(key);
    }
    for now in tuner.map.clone().reachable(key) {
        let old = before.pool(&now.key);
        if now.pinned != old.pinned {
            tuner.restore(&old, false)?;
        }
    }
    Ok(())
}

/// Sends the steps, and reads them all back with one listing. If an error stops that, the steps
/// that it has not reached are reported as planned.
pub fn carry_out(tuner: &mut Tuner, steps: &[Step]) -> Result {
    let requested = steps::fresh_pools(&tuner.map, steps.iter().map(|step| step.request.key));
    let mut events: Vec<Event> = steps.iter().map(Step::event).collect();
    let mut send = |(event, Step { request, pool, action }): (&mut Event, &Step)| {
        let Action::Send(key) = action else { return Ok(()) };
        let guard = request.key.with_blocks(request.key.blocks.saturating_mul(2));
        let is_promised = pool.needs_handles_for(request.count)
            && requested.find(&requested.rewritten(&guard)).is_some();
        let landing = if is_promised { Landing::Certain } else { Landing::UpTo(pool.key.blocks) };
        *event = event.with_outcome(tuner.pin(key, landing, pool, request.count, pool.held())?);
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
