//! What is asked of one device, and what would be sent for it.

use super::event::{Event, Outcome, Refusal};
use super::map::PoolMap;
use super::report::Report;
use super::steps::{self, Action, Intent, Step};
use crate::error::Error;
use crate::machine::Machine;
use crate::rdma::device::Device;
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
        steps::pinnings(map, &self.settings.pins, self.intent)
    }

    pub fn prunings(&self, map: &PoolMap, pinnings: &[Step]) -> Vec<Step> {
        if self.prunes { steps::prunings(map, pinnings) } else { Vec::new() }
    }
}

pub struct Plan {
    pub task: Task,
    pub steps: Vec<Step>,
    pub snapshot: Snapshot,
    pub support: PoolSupport,
    /// Why the device could not be read. The steps are then those for a fresh one.
    pub error: Option<Error>,
    /// How its pins, taken together, ask too much. The safety checks decide that.
    pub excess: Option<Refusal>,
}

impl Plan {
    pub fn new(task: Task, snapshot: Snapshot, support: PoolSupport) -> Self {
        // A run decides what to fill only after its openings have shown the driver's flags.
        let listed = PoolMap::new(snapshot.pools.clone());
        let pinnings = task.pinnings(&listed);
        let opened = steps::openings(&listed, &pinnings).into_iter().map(|step| &step.request.key);
        let steps = task.steps(&opened.fold(listed, PoolMap::expecting));
        Self { task, steps, snapshot, support, error: None, excess: None }
    }

    /// Reads the device, and plans for what it shows.
    pub fn for_device_now(Machine { kernel, facts, .. }: &mut Machine, task: Task) -> Self {
        match Snapshot::read_with_pools(kernel, &task.device) {
            Ok(snapshot) => {
                let support = PoolSupport::of(kernel, *facts, &task.device, &snapshot.pools);
                Self::new(task, snapshot, support)
            }
            Err(error) => Self {
                error: Some(error),
                ..Self::new(task, Snapshot::default(), PoolSupport::Unknown)
            },
        }
    }

    pub fn sends(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| matches!(step.action, Action::Send(_)))
    }

    /// Whether it may make handles.
    pub fn raises(&self) -> bool {
        self.sends().any(|step| step.pool.needs_handles_for(step.request.count))
    }

    /// What a dry run reports.
    pub fn preview(&self) -> Report {
        let aging = self.task.settings.aging;
        let aging = aging.map(|aging| Event::Aging { aging, outcome: Outcome::Planned });
        // `rdma` knows no limits, so under its verb an excess is only a warning.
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
            ..Report::new(&self.task.device)
        }
    }
}
