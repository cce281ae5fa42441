//! Gives one device its settings: creates the missing pools empty, lists them, and fills them.

use super::cost;
use super::event::{Event, Outcome, Refusal, Report};
use super::map::PoolMap;
use super::plan::{self, Action, Intent, Step};
use super::tuner::{Care, Tuner};
use crate::error::Result;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::settings::{DeviceSettings, Wish};

/// What is asked of one device.
pub struct Task {
    pub settings: DeviceSettings,
    pub intent: Intent,
    /// Also unpin what the settings do not name.
    pub prunes: bool,
}

/// How the pins are planned and sent.
pub struct Manner {
    /// Gives the steps that `execute` would take on these pools.
    pub plan: fn(&Task, &PoolMap) -> Vec<Step>,
    /// Counts the planned events whose place it has taken with its own.
    pub execute: fn(&Task, &mut Tuner, &mut usize) -> Result,
    pub is_loose: bool,
}

pub static CAREFUL: Manner = Manner { plan: steps, execute, is_loose: false };

impl Report {
    /// Reads the device, and reports what [`Self::execute`] would do.
    pub fn plan(&mut self, kernel: &mut Kernel, manner: &Manner) {
        let mut map = PoolMap::default();
        let limit = self.survey(kernel, &mut map);
        let Some(task) = &self.task else { return };
        let steps = (manner.plan)(task, &map);
        if let Some(aging) = task.settings.aging {
            self.events.push(Event::Aging { aging, outcome: Outcome::Planned });
        }
        add_events(self, &steps);
        cost::weigh_handles(self, &map, limit);
    }

    pub fn execute(&mut self, host: &dyn Host, manner: &Manner) {
        let Some(task) = &self.task.take() else { return };
        let is_idle = self.error.is_some() || self.events.is_empty() || self.excess.is_some();
        if is_idle && !manner.is_loose {
            return;
        }
        let planned = std::mem::take(&mut self.events);
        let mut reached = 0;
        Tuner::work_on(host, self, &mut |tuner| {
            if let Some(aging) = task.settings.aging {
                tuner.give_aging(aging)?;
                reached += 1;
            }
            (manner.execute)(task, tuner, &mut reached)
        });
        for event in planned.get(reached..).unwrap_or_default() {
            self.events.push(*event);
        }
    }
}

/// Plans again under the device's lock, since the pools may have changed.
fn execute(task: &Task, tuner: &mut Tuner, reached: &mut usize) -> Result {
    let wishes = &task.settings.wishes;
    let first_steps = steps(task, &tuner.map);
    let (pins, prunings) = first_steps.split_at(wishes.len());
    // The new pools may put an old one out of reach, so that is unpinned first.
    let mut doubtful = Vec::new();
    for wish in wishes {
        tuner.map.fallbacks(&wish.key).for_each(|pool| doubtful.push(*pool));
    }
    pool::sort(&mut doubtful);
    let mut sure = Vec::new();
    for step in prunings {
        if matches!(step.action, Action::Send(_)) && pool::find(&doubtful, &step.pool.key).is_none()
        {
            sure.push(*step);
        }
    }
    carry_out(tuner, &sure)?;
    open(tuner, pins)?;

    *reached = usize::MAX;
    carry_out(tuner, &steps(task, &tuner.map))
}

/// A step for each wish, and then those for pruning.
fn steps(task: &Task, map: &PoolMap) -> Vec<Step> {
    let mut steps = plan::plan(map, &task.settings.wishes, task.intent);
    if task.prunes {
        plan::add_prunings(map, &mut steps);
    }
    steps
}

#[inline(never)]
pub fn add_events(report: &mut Report, steps: &[Step]) {
    steps.iter().for_each(|step| report.events.push(step.event()));
}

/// Creates the missing pools. A key that fails here is reported when it fails to be filled.
fn open(tuner: &mut Tuner, steps: &[Step]) -> Result {
    for Step { wish: Wish { key, .. }, pool, .. } in &plan::openings(&tuner.map, steps) {
        let care = Care::UpTo(pool.key.blocks);
        if tuner.map.is_in_doubt(key) {
            try_flags(tuner, key, care, pool.pinned)?;
        } else if tuner.map.reachable(key).next().is_none() {
            let _ = tuner.send(key, care, 0)?;
        }
    }
    tuner.list_if_outdated()
}

/// Learns which flags the driver keeps. If that is not as presumed, a pin must be put back.
fn try_flags(tuner: &mut Tuner, key: &PoolKey, care: Care, count: u32) -> Result {
    let before = tuner.map.clone();
    let is_taken = tuner.send(key, care, count)?.is_ok();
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

/// Sends the steps, and reads them all back with one listing.
pub fn carry_out(tuner: &mut Tuner, steps: &[Step]) -> Result {
    let wished = plan::wished_pools(&tuner.map, steps, |_| true);
    let first = tuner.report.events.len();
    add_events(tuner.report, steps);
    for (position, Step { wish, pool, action }) in (first..).zip(steps) {
        let Action::Send(key) = action else { continue };
        let guard = wish.key.with_blocks(wish.key.blocks.saturating_mul(2));
        let is_promised =
            pool.needs_handles_for(wish.count) && wished.find(&wished.rewritten(&guard)).is_some();
        let care = if is_promised { Care::Certain } else { Care::UpTo(pool.key.blocks) };
        let outcome = tuner.pin(key, care, pool, wish.count, pool.held())?;
        if let Some(event) = tuner.report.events.get_mut(position) {
            event.set_outcome(&outcome);
        }
    }
    tuner.list_if_outdated()?;
    for event in tuner.report.events.get_mut(first..).unwrap_or_default() {
        read_back(&tuner.map, event);
    }
    Ok(())
}

/// Only the pool itself tells whether a pin holds.
pub fn read_back(map: &PoolMap, event: &mut Event) {
    let Event::Pin { wish, pool, outcome } = event else { return };
    let unborn = Pool::empty(pool.key);
    let now = map.find(&map.rewritten(&pool.key)).unwrap_or(&unborn);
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
