//! Carries out one device's settings.

mod outcome;
mod progress;
mod read_back;
mod refusal;
mod send;

pub use outcome::Outcome;

use rustix::io::Errno;

use super::Context;
use crate::error::{Cause, Error, Result};
use crate::host::Milliseconds;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::tuning::plan::{self, Action, Mode, Step};
use crate::tuning::reach::Reach;
use crate::tuning::settings::{Aging, Wish};

pub struct Pinner<'a, 'c> {
    context: &'a mut Context<'c>,
    device: &'a Device,
    mode: Mode,
    is_dry: bool,
    /// The pools as they were before the pins in hand.
    reach: Reach,
    limit: Option<u64>,
    /// The latest listing since then, and when it was taken.
    latest: Vec<Pool>,
    listed: Milliseconds,
    /// No pin has outdated `latest`.
    is_current: bool,
    /// `latest` is fresh enough to go by.
    is_trusted: bool,
    outcome: &'a mut Outcome,
}

impl<'a, 'c> Pinner<'a, 'c> {
    pub fn new(
        context: &'a mut Context<'c>,
        device: &'a Device,
        mode: Mode,
        is_dry: bool,
        outcome: &'a mut Outcome,
    ) -> Result<Self> {
        let (reach, latest) = Default::default();
        let mut pinner = Self {
            context,
            device,
            mode,
            is_dry,
            reach,
            limit: None,
            latest,
            listed: 0,
            is_current: false,
            is_trusted: false,
            outcome,
        };
        pinner.list()?;
        pinner.reach.update(pinner.latest.clone());
        pinner.outcome.has_pools = !pinner.latest.is_empty();
        pinner.limit = pinner.context.kernel.summary(device, false)?.region_limit();
        Ok(pinner)
    }

    pub fn set_aging(&mut self, Aging { seconds, line }: Aging) -> Result {
        if !self.is_dry {
            if let Err(error) = self.context.kernel.set_aging(self.device, seconds) {
                return self.fail(line, error, true);
            }
            self.outcome.has_pools = true;
        }
        self.outcome.add_aging(self.device, seconds);
        Ok(())
    }

    /// Unpins what none of `wishes` is for. Only the last pass reports what is out of reach.
    pub fn prune(&mut self, wishes: &[Wish], is_last_pass: bool) -> Result {
        let prunings = plan::prunings(&self.reach, &self.plan(wishes));
        let failures = self.outcome.failures.len();
        self.pin(&prunings)?;
        if !is_last_pass {
            self.outcome.failures.truncate(failures);
        }
        Ok(())
    }

    pub fn pin(&mut self, wishes: &[Wish]) -> Result {
        let mut steps = self.plan(wishes);
        let mut sent = Vec::new();
        for position in 0..steps.len() {
            let Some(mut step) = steps.get(position).copied() else { break };
            let pinned = match step.action {
                _ if self.outcome.lacks_pools => break,
                Action::Refuse(obstacle) => Err(refusal::by_plan(&step, obstacle)),
                Action::Keep => continue,
                _ if self.is_dry => {
                    self.outcome.add_pin(self.device, &step, self.mode, true);
                    continue;
                }
                Action::Send(key) => self.raise(&step, key, step.pool.held()),
                Action::Probe(key) => {
                    let probed = self.probe(&mut step, key);
                    // What the driver has shown of itself may change this step and later ones.
                    if self.mode != Mode::Loose && self.reach.open_flags(&key) == 0 {
                        steps = self.plan(wishes);
                    }
                    probed.and_then(|now| match steps.get(position) {
                        Some(replanned @ &Step { action: Action::Refuse(obstacle), .. }) => {
                            let error = refusal::by_plan(replanned, obstacle);
                            Err(self.put_back(&step, key, now.held(), error))
                        }
                        _ if now.holds(step.wish.count) => Ok(()),
                        _ => self.raise(&step, key, now.held()),
                    })
                }
            };
            match pinned {
                Ok(()) => {
                    self.outcome.has_pools = true;
                    sent.push((step, None));
                }
                Err(error) if error.cause() == Cause::Overtaken => sent.push((step, Some(error))),
                Err(error) => {
                    let is_valid = !refusal::has_unknown_flags(&step.wish.key);
                    self.fail(step.wish.line, error, is_valid)?;
                }
            }
        }
        self.read_back(sent)
    }

    fn plan(&self, wishes: &[Wish]) -> Vec<Step> {
        plan::plan(&self.reach, wishes, self.mode, self.limit)
    }

    fn list(&mut self) -> Result {
        self.latest = self.context.kernel.pools(self.device, true)?;
        self.listed = self.context.host.uptime();
        (self.is_current, self.is_trusted) = (true, true);
        Ok(())
    }

    fn list_if_outdated(&mut self) -> Result {
        if self.is_current { Ok(()) } else { self.list() }
    }

    /// `is_valid` tells that a device with pools would have taken the setting.
    fn fail(&mut self, line: u32, error: Error, is_valid: bool) -> Result {
        if error.ends_command() {
            return Err(error);
        }
        if error.cause() == Cause::Refused(Errno::INVAL) && is_valid {
            // The kernel answers the same for a device that has gone, and then this fails.
            self.list()?;
            self.outcome.has_pools |= !self.latest.is_empty();
            self.outcome.lacks_pools = !self.outcome.has_pools;
        }
        self.outcome.failures.push((line, error));
        Ok(())
    }
}
