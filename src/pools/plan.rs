//! What is asked of one device, and what would be sent for it.

use super::event::{Event, Outcome, Refusal};
use super::map::PoolMap;
use super::report::Report;
use super::steps::{self, Decision, Intent, Step};
use crate::error::Error;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::{PoolSupport, Snapshot};
use crate::settings::DeviceSettings;

pub struct Task {
    pub device: Device,
    pub settings: DeviceSettings,
    pub intent: Intent,
    /// Also unpin what the settings do not name.
    pub prunes: bool,
}

impl Task {
    pub fn steps(&self, map: &PoolMap) -> Vec<Step> {
        let pinnings = self.pinnings(map);
        let prunings = self.prunings(map, &pinnings);
        [pinnings, prunings].concat()
    }

    pub fn pinnings(&self, map: &PoolMap) -> Vec<Step> {
        steps::pinnings(map, &self.settings.pins, self.intent, self.prunes)
    }

    pub fn prunings(&self, map: &PoolMap, pinnings: &[Step]) -> Vec<Step> {
        if self.prunes { steps::prunings(map, pinnings) } else { Vec::new() }
    }
}

pub struct Plan {
    pub task: Task,
    pub steps: Vec<Step>,
    /// The pools that it would create only to guard the pins.
    pub guards: Vec<PoolKey>,
    /// The pools that it would pin, and for which no guard can be made.
    unguarded: Vec<PoolKey>,
    /// It rests on a guess at what the card does with some key.
    pub is_in_doubt: bool,
    pub snapshot: Snapshot,
    pub support: PoolSupport,
    /// Why the device could not be read. The steps are then those for a fresh one.
    pub error: Option<Error>,
    /// How its pins, taken together, ask too much. The safety checks decide that.
    pub excess: Option<Refusal>,
}

impl Plan {
    pub fn new(task: Task, snapshot: Snapshot, support: PoolSupport) -> Self {
        let map = PoolMap::new(snapshot.pools.clone());
        let (steps, mut guards, mut unguarded) = (task.steps(&map), Vec::new(), Vec::new());
        if task.intent != Intent::AsRdma {
            let empty_pools = steps::empty_pools(&map, &steps);
            let opened = map.with_new(empty_pools.pools);
            unguarded.extend(
                steps.iter().filter(|it| it.is_unguarded_in(&opened)).map(|it| it.pool.key),
            );
            guards = empty_pools.guards;
        }
        let is_in_doubt = steps.iter().any(|step| map.folding.is_in_doubt(&step.request.key));
        Self {
            task,
            steps,
            guards,
            unguarded,
            is_in_doubt,
            snapshot,
            support,
            error: None,
            excess: None,
        }
    }

    /// A process that has the device open could create a pool that takes an unguarded pin.
    pub fn refuse_unguarded_pins(&mut self) {
        for step in self.steps.iter_mut().filter(|_| self.snapshot.summary.is_in_use()) {
            if matches!(step.decision, Decision::Send(_)) && self.unguarded.contains(&step.pool.key)
            {
                step.decision = Decision::Refuse(Refusal::Unguarded);
            }
        }
    }

    fn sends(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| matches!(step.decision, Decision::Send(_)))
    }

    /// The steps that may make handles.
    pub fn raises(&self) -> impl Iterator<Item = &Step> {
        self.sends().filter(|step| step.pool.needs_handles_for(step.request.count))
    }

    /// What the device's pins cost now, given the cost of one handle in a pool.
    pub fn in_place(&self, cost: fn(&Pool) -> u64) -> u64 {
        let costs = self.snapshot.pools.iter().map(|it| cost(it).saturating_mul(it.pinned.into()));
        costs.fold(0, u64::saturating_add)
    }

    /// The same, once the plan has been carried out.
    pub fn total(&self, cost: fn(&Pool) -> u64) -> u64 {
        self.sends().fold(self.in_place(cost), |total, Step { pool, request, .. }| {
            let others = total.saturating_sub(cost(pool).saturating_mul(pool.pinned.into()));
            others.saturating_add(cost(pool).saturating_mul(request.count.into()))
        })
    }

    /// What a dry run reports.
    pub fn preview(&self) -> Report {
        let aging = self.task.settings.aging;
        let aging = aging.map(|aging| Event::Aging { aging, outcome: Outcome::Planned });
        // `rdma` knows no limits, so under its command an excess is only a warning.
        let refusal = self.excess.filter(|_| self.task.intent != Intent::AsRdma);
        let weighed = |event: Event| match (refusal, event.outcome()) {
            (Some(refusal), Some(Outcome::Planned)) => {
                event.with_outcome(Outcome::Refused(refusal))
            }
            _ => event,
        };
        let events = aging.into_iter().chain(self.steps.iter().map(Step::event));
        Report {
            events: events.map(weighed).collect(),
            error: self.error.clone(),
            has_pools: !self.snapshot.pools.is_empty(),
            support: self.support,
            excess: self.excess,
            guards: if refusal.is_none() { self.guards.clone() } else { Vec::new() },
            is_in_use: self.snapshot.summary.is_in_use(),
            is_in_doubt: self.is_in_doubt,
            ..Report::new(&self.task.device)
        }
    }
}
