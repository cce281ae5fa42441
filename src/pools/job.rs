//! Gives one device its settings: creates the missing pools empty, lists them, and fills them.

use super::cost;
use super::event::{Event, Outcome, Refusal, Report};
use super::map::PoolMap;
use super::plan::{self, Action, Intent, Step};
use super::tuner::{Aim, Care, Tuner};
use crate::error::Result;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::settings::{DeviceSettings, Wish};

/// One device's way through the pipeline.
pub struct Job {
    pub settings: DeviceSettings,
    pub intent: Intent,
    /// Also unpin what the settings do not name.
    pub prunes: bool,
    pub report: Report,
}

impl Job {
    /// Reads the device, and reports what [`Self::execute`] would do.
    pub fn plan(&mut self, kernel: &mut Kernel) {
        let (map, limit) = self.report.survey(kernel);
        let (mut steps, prunings) = steps(&map, &self.settings, self.intent, self.prunes);
        steps.extend(prunings);
        self.report_plan(&steps);
        cost::weigh_handles(&mut self.report, &map, limit);
    }

    pub fn report_plan(&mut self, steps: &[Step]) {
        let aging =
            self.settings.aging.map(|aging| Event::Aging { aging, outcome: Outcome::Planned });
        self.report.events = aging.into_iter().chain(steps.iter().map(Step::event)).collect();
    }

    /// Plans again under the device's lock, since the pools may have changed.
    pub fn execute(&mut self, host: &dyn Host) {
        let Self { settings, intent, prunes, report } = self;
        if report.error.is_some() || report.events.is_empty() || report.excess.is_some() {
            return;
        }
        let mut planned = std::mem::take(&mut report.events);
        Tuner::work_on(host, report, &mut |tuner| {
            if let Some(aging) = settings.aging {
                tuner.give_aging(aging)?;
                planned.retain(|event| !matches!(event, Event::Aging { .. }));
            }
            // The new pools may put an old one out of reach, so that is unpinned first.
            let (first_steps, mut prunings) = steps(&tuner.map, settings, *intent, *prunes);
            let fallbacks = settings.wishes.iter().flat_map(|wish| tuner.map.fallbacks(&wish.key));
            let doubtful: Vec<PoolKey> = fallbacks.map(|pool| pool.key).collect();
            prunings.retain(|step| {
                matches!(step.action, Action::Send(_)) && !doubtful.contains(&step.pool.key)
            });
            carry_out(tuner, &prunings)?;
            open(tuner, &first_steps)?;

            let (mut steps, prunings) = steps(&tuner.map, settings, *intent, *prunes);
            steps.extend(prunings);
            planned.clear();
            carry_out(tuner, &steps)
        });
        report.events.append(&mut planned);
    }
}

/// The steps for the pins, and those for pruning.
fn steps(
    map: &PoolMap,
    settings: &DeviceSettings,
    intent: Intent,
    prunes: bool,
) -> (Vec<Step>, Vec<Step>) {
    let steps = plan::plan(map, &settings.wishes, intent);
    let prunings = if prunes { plan::prunings(map, &steps) } else { Vec::new() };
    (steps, prunings)
}

/// Creates the missing pools. A key that fails here is reported when it fails to be filled.
fn open(tuner: &mut Tuner, steps: &[Step]) -> Result {
    for Step { wish: Wish { key, .. }, pool, .. } in plan::openings(&tuner.map, steps) {
        let aim = Aim { key, care: Care::UpTo(pool.key.blocks) };
        if tuner.map.is_in_doubt(&key) {
            try_flags(tuner, aim, pool.pinned)?;
        } else if tuner.map.reachable(&key).next().is_none() {
            let _ = tuner.send(aim, 0)?;
        }
    }
    tuner.list_if_outdated()
}

/// Learns which flags the driver keeps. If that is not as presumed, a pin must be put back.
fn try_flags(tuner: &mut Tuner, aim: Aim, count: u32) -> Result {
    let before = tuner.map.clone();
    let sent = tuner.send(aim, count)?;
    tuner.list_if_outdated()?;
    if sent.is_ok() {
        tuner.map.learn(&aim.key);
    }
    for now in tuner.map.reachable(&aim.key).copied().collect::<Vec<_>>() {
        let old = before.find(&now.key).copied().unwrap_or(Pool::empty(now.key));
        if now.pinned != old.pinned {
            tuner.restore(&old, false)?;
        }
    }
    Ok(())
}

/// Sends the steps, and reads them all back with one listing.
pub fn carry_out(tuner: &mut Tuner, steps: &[Step]) -> Result {
    let wished = plan::wished_pools(&tuner.map, steps);
    let first = tuner.report.events.len();
    tuner.report.events.extend(steps.iter().map(Step::event));
    for (position, step) in (first..).zip(steps) {
        let Action::Send(key) = step.action else { continue };
        let guard = PoolKey { blocks: step.wish.key.blocks.saturating_mul(2), ..step.wish.key };
        let is_promised = step.pool.needs_handles_for(step.wish.count)
            && wished.find(&wished.rewritten(&guard)).is_some();
        let care = if is_promised { Care::Certain } else { Care::UpTo(step.pool.key.blocks) };
        let result = tuner.pin(Aim { key, care }, &step.pool, step.wish.count, step.pool.held())?;
        if let Some(event) = tuner.report.events.get_mut(position) {
            event.set_outcome(result);
        }
    }
    tuner.list_if_outdated()?;
    for event in tuner.report.events.iter_mut().skip(first) {
        read_back(&tuner.map, event);
    }
    Ok(())
}

/// Only the pool itself tells whether a pin holds.
pub fn read_back(map: &PoolMap, event: &mut Event) {
    let Event::Pin { wish, pool, outcome } = event else { return };
    let found = map.find(&map.rewritten(&pool.key));
    let now = found.copied().unwrap_or(Pool::empty(pool.key));
    match outcome {
        Outcome::Done if now.holds(wish.count) => pool.key = now.key,
        Outcome::Done => {
            let overtaken = map.shadow(&pool.key).map(|larger| Refusal::Overtaken(larger.key));
            let did_not_hold = Refusal::DidNotHold { pinned: now.pinned, held: now.held() };
            let refusal = overtaken.unwrap_or(did_not_hold);
            *outcome = Outcome::Failed { refusal, left_at: now.pinned };
        }
        Outcome::Failed { left_at, .. } => *left_at = now.pinned,
        _ => {}
    }
}
