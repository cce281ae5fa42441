//! What became of one device's settings, or would.

use super::event::{Event, Outcome, Refusal};
use crate::cli::{Flag, Options};
use crate::error::{Cause, Error, Result};
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::Aging;

/// How far the pipeline goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    Check,
    DryRun,
    Live,
}

impl RunMode {
    pub fn of(options: &Options) -> Result<Self> {
        match (options.has(Flag::Check), options.has(Flag::DryRun)) {
            (true, _) => Ok(Self::Check),
            (false, true) => Ok(Self::DryRun),
            (false, false) => options.refuse_capture().map(|()| Self::Live),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub device: Device,
    pub events: Vec<Event>,
    /// What stopped the work. Events that are still `Planned` were not reached.
    pub error: Option<Error>,
    /// It listed a pool, or took a setting. Nothing else tells a cold device from one without.
    pub has_pools: bool,
    pub support: PoolSupport,
    /// How its pins, taken together, ask too much.
    pub excess: Option<Refusal>,
    /// The empty pools that were created to guard the pins, or would be.
    pub guards: Vec<PoolKey>,
    /// A process had the device open.
    pub is_in_use: bool,
    /// It is a plan, which rests on a guess at what the card does with some key.
    pub is_in_doubt: bool,
    /// The card is not known to have the freed handles back.
    pub is_freeing: bool,
    /// The kernel took some message for a pin, if only one of its strides.
    pub took_pins: bool,
    /// It was changed without a lock, since none could be had.
    pub was_unlocked: bool,
}

impl Report {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), ..Self::default() }
    }

    pub fn has(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.events.iter().any(test)
    }

    pub fn lacks_pools(&self) -> bool {
        self.has(|event| event.refusal() == Some(Refusal::NoPools))
    }

    pub fn has_reached_pools(&self) -> bool {
        !self.lacks_pools() && !self.was_skipped() && !self.is_out_of_reach()
    }

    pub fn was_skipped(&self) -> bool {
        self.has(|event| event.outcome() == Some(Outcome::Skipped))
    }

    pub fn failed_by(&self, cause: Cause) -> bool {
        self.error.as_ref().is_some_and(|error| error.cause() == cause)
    }

    /// Whether the device has gone, or gave no answer. Either may pass.
    pub fn is_out_of_reach(&self) -> bool {
        self.failed_by(Cause::Removed) || self.failed_by(Cause::Silent)
    }

    /// Whether the kernel took any setting, if only for a while.
    pub fn has_sent(&self) -> bool {
        self.took_pins
            || self.has(|event| {
                matches!(event.outcome(), Some(Outcome::Done | Outcome::Failed { .. }))
            })
    }

    pub fn aging_given(&self) -> Option<Aging> {
        self.events.iter().find_map(|event| match *event {
            Event::Aging { aging, outcome: Outcome::Done | Outcome::Kept } => Some(aging),
            _ => None,
        })
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.has(Event::is_failure)
    }

    /// Whether another try may go better, and would make no handles that were given up before.
    pub fn is_worth_retrying(&self) -> bool {
        let may_pass =
            self.error.is_some() || self.has(|it| it.refusal() == Some(Refusal::Unguarded));
        may_pass && !self.has(|it| matches!(it.outcome(), Some(Outcome::Failed { .. })))
    }

    /// Whether the event's setting was sent or, in a plan, would be.
    pub fn has_carried_out(&self, event: &Event, mode: RunMode) -> bool {
        match event.outcome() {
            Some(Outcome::Planned) => mode != RunMode::Live && self.error.is_none(),
            outcome => outcome == Some(Outcome::Done),
        }
    }

    /// The estimated memory of the handles' tables, once its pins are in place.
    pub fn table_bytes(&self) -> u64 {
        self.events.iter().map(Event::table_bytes).fold(0, u64::saturating_add)
    }

    /// The same report, with this outcome for every setting.
    pub fn with_outcomes(self, outcome: Outcome) -> Self {
        let events = self.events.iter().map(|event| event.with_outcome(outcome)).collect();
        Self { events, guards: Vec::new(), ..self }
    }

    pub fn keep_only_changes(&mut self) {
        self.events.retain(|event| matches!(event.outcome(), None | Some(Outcome::Done)));
        self.error = None;
    }

    /// Forgets the pins that are only in place because `earlier` made them.
    pub fn drop_repeats_of(&mut self, earlier: &Self) {
        let setting = |event: &Event| match event {
            Event::Pin { request, .. } => Some(*request),
            _ => None,
        };
        let is_made = |event: &Event| earlier.has(|it| setting(it) == setting(event));
        self.events.retain(|event| event.outcome() != Some(Outcome::Kept) || !is_made(event));
    }
}
