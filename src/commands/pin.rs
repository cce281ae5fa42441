//! Carries out a plan on one device: sends, reads back, and puts back what fails.

use rustix::io::Errno;

use super::{Context, flush, refusal};
use crate::error::{Cause, Error, Result};
use crate::host::{Milliseconds, Stream};
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::text::put;
use crate::tuning::plan::{self, Action, Mode, Step};
use crate::tuning::reach::Reach;
use crate::tuning::settings::{Aging, Wish};

/// Nothing interrupts a pin, so a large one is raised by strides, which double while they are quick.
const FIRST_STRIDE: u64 = 256;
const LONGEST_STRIDE: u64 = 8192;
const QUICK: Milliseconds = 100;

/// One message that needs more new handles than this raises a kernel warning.
const MAX_NEW_HANDLES: u64 = 1 << 20;

/// What became of one device's settings.
#[derive(Default)]
pub struct Outcome {
    /// What changed, or would: lines in the words of the settings file.
    pub changes: Vec<u8>,
    /// Pins that went to another key than was written.
    pub notices: Vec<String>,
    /// Each with the line that it is about.
    pub failures: Vec<(u32, Error)>,
    /// It listed a pool, or took a setting.
    pub has_pools: bool,
    /// It listed no pool and turned down a valid setting, which is all that tells it from a cold device.
    pub lacks_pools: bool,
}

pub struct Pinner<'a, 'c> {
    context: &'a mut Context<'c>,
    device: &'a Device,
    mode: Mode,
    is_dry: bool,
    reach: Reach,
    limit: Option<u64>,
    /// A listing that no pin has outdated, so that a run of refused keys costs one.
    listing: Option<Vec<Pool>>,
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
        let mut reach = Reach::default();
        reach.update(context.kernel.pools(device, true)?);
        outcome.has_pools = !reach.pools().is_empty();
        let limit = context.kernel.summary(device, false)?.region_limit();
        Ok(Self { context, device, mode, is_dry, reach, limit, listing: None, outcome })
    }

    pub fn set_aging(&mut self, Aging { seconds, line }: Aging) -> Result {
        if !self.is_dry
            && let Err(error) = self.context.kernel.set_aging(self.device, seconds)
        {
            return self.fail(line, error, true);
        }
        self.outcome.has_pools |= !self.is_dry;
        put!(&mut self.outcome.changes, "dev {} aging {seconds}", self.device);
        self.end_change("  #");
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
        let mut is_stale = false;
        for position in 0..steps.len() {
            let Some(mut step) = steps.get(position).copied().filter(|_| !self.outcome.lacks_pools)
            else {
                break;
            };
            let pinned = match step.action {
                Action::Refuse(obstacle) => Err(refusal::by_plan(&step, obstacle)),
                Action::Keep => continue,
                _ if self.is_dry => {
                    self.report(&step);
                    continue;
                }
                Action::Send(key) => self.raise(&step, key, &step.pool),
                Action::Probe(key) => self.probe(&mut step, key).and_then(|now| {
                    if self.mode != Mode::Loose {
                        self.reach.learn(&key, &now.key);
                        steps = self.plan(wishes);
                    }
                    match steps.get(position) {
                        Some(replanned @ &Step { action: Action::Refuse(obstacle), .. }) => {
                            Err(self.put_back(
                                &step,
                                key,
                                now.held(),
                                refusal::by_plan(replanned, obstacle),
                            ))
                        }
                        _ if now.holds(step.wish.count) => Ok(()),
                        _ => self.raise(&step, key, &now),
                    }
                }),
            };
            is_stale |= !matches!(step.action, Action::Refuse(_));
            match pinned {
                Ok(()) => {
                    self.outcome.has_pools = true;
                    sent.push(step);
                }
                Err(error) => {
                    self.fail(step.wish.line, error, !refusal::has_unknown_flags(&step.wish.key))?
                }
            }
        }
        if is_stale { self.read_back(&sent) } else { Ok(()) }
    }

    fn plan(&self, wishes: &[Wish]) -> Vec<Step> {
        plan::plan(&self.reach, wishes, self.mode, self.limit)
    }

    fn list(&mut self) -> Result<Vec<Pool>> {
        self.context.kernel.pools(self.device, true)
    }

    fn send(&mut self, key: PoolKey, count: u64) -> Result {
        self.listing = None;
        self.context.kernel.set_pinned(self.device, key, count as u32)
    }

    /// Sends the first stride and looks where it went. Makes that the step's pool, and gives its present state.
    fn probe(&mut self, step: &mut Step, key: PoolKey) -> Result<Pool> {
        let stride = step.pool.held().saturating_add(FIRST_STRIDE).min(MAX_NEW_HANDLES);
        let count = stride.min(step.wish.count.into());
        let before = match self.listing.take() {
            Some(listing) => listing,
            None => self.list()?,
        };
        let sent = match self.send(key, count) {
            Err(error) if refusal::is_of_key(&error) || error.ends_command() => {
                self.listing = Some(before);
                return Err(refusal::by_kernel(step, error));
            }
            sent => sent,
        };
        let after = self.list()?;
        let mut landed: Option<((bool, bool), Pool, Pool)> = None;
        for pool in
            self.reach.reachable_among(&after, &key).filter(|pool| u64::from(pool.pinned) == count)
        {
            let old = pool::find(&before, &pool.key);
            let has_changed = old
                .is_none_or(|old| old.pinned != pool.pinned || old.is_short() != pool.is_short());
            // If no pool has changed, the one that was hit had this pin already.
            let rank = (has_changed, pool.key == step.pool.key);
            if landed.is_none_or(|(best, ..)| rank >= best) {
                landed = Some((rank, old.copied().unwrap_or(Pool::empty(pool.key)), *pool));
            }
        }
        let Some((_, old, now)) = landed else {
            let error = sent
                .err()
                .unwrap_or_else(|| failure!("the kernel took the pin, but no pool shows it"));
            return Err(refusal::by_kernel(step, error));
        };
        step.pool = old;
        sent.map(|()| now)
            .map_err(|error| self.put_back(step, key, now.held(), refusal::by_kernel(step, error)))
    }

    /// Takes the pin from the state `now` to the wish.
    fn raise(&mut self, step: &Step, key: PoolKey, now: &Pool) -> Result {
        let host = self.context.host;
        let goal = u64::from(step.wish.count);
        let (mut held, mut stride) = (now.held(), FIRST_STRIDE);
        let mut progress = Progress::new(host, goal > held.saturating_add(stride));
        let mut listed = host.uptime();
        loop {
            let count = goal.min(held.saturating_add(stride));
            let start = host.uptime();
            if let Err(error) = self.send(key, count) {
                drop(progress);
                let error = refusal::by_kernel(step, error);
                let is_untouched =
                    refusal::is_of_key(&error) && held == step.pool.held() || error.ends_command();
                return Err(if is_untouched {
                    error
                } else {
                    self.put_back(step, key, held, error)
                });
            }
            if count == goal {
                return Ok(());
            }
            held = count;
            progress.show(&format_args!(
                "{}: {}: {held} of {goal} handles",
                self.device, step.pool.key
            ));
            if host.uptime() - start < QUICK {
                stride = LONGEST_STRIDE.min(stride * 2);
            }
            // A workload may create a larger pool at any time.
            if self.mode != Mode::Loose && host.uptime() - listed >= QUICK {
                let pools = self.list()?;
                if let Some(larger) = self
                    .reach
                    .reachable_among(&pools, &key)
                    .find(|pool| pool.key.blocks > key.blocks)
                {
                    return Err(failure!(
                        "stopped pinning {key} at {held} of {goal}: the overlapping pool {} has appeared",
                        larger.key
                    ));
                }
                listed = host.uptime();
            }
        }
    }

    /// The kernel keeps a count even if it fails to make the handles. `held` is how many exist by now.
    fn put_back(&mut self, step: &Step, key: PoolKey, held: u64, error: Error) -> Error {
        let old = step.pool;
        let count = match u64::from(old.pinned) {
            pinned if pinned > held.saturating_add(MAX_NEW_HANDLES) => held,
            pinned => pinned,
        };
        // If the pool was short before, this fails again, and again the count is kept.
        let _ = self.send(key, count);
        let Ok(pools) = self.list() else { return error };
        let Some(&now) = pool::find(&pools, &old.key) else { return error };
        if held > old.held() {
            // The strides that did succeed may have used up the card.
            let mut reach = self.reach.clone();
            reach.update(pools);
            let _ = flush::drain(self.context, self.device, &mut reach, &[now]);
        }
        failure!("{error}; the pin of {} is back at {}", old.key, now.pinned)
    }

    /// One listing checks every pin that was sent.
    fn read_back(&mut self, sent: &[Step]) -> Result {
        let pools = self.list()?;
        let before = self.reach.clone();
        self.reach.update(pools);
        for step in sent {
            let now = self.reach.find(&step.pool.key).copied().unwrap_or_default();
            if now.holds(step.wish.count) {
                self.report(step);
                continue;
            }
            let mut error = failure!(
                "the pin of {} did not hold: it reads back as pinned {} with {} handles",
                step.pool.key,
                now.pinned,
                now.held()
            );
            // A pool that appeared after the plan was made may have taken the pin.
            let is_bystander = |pool: &&Pool| {
                pool.pinned != 0
                    && before.find(&pool.key).is_none()
                    && sent.iter().all(|step| step.pool.key != pool.key)
            };
            if let Some(&bystander) = self.reach.reachable(&step.pool.key).find(is_bystander) {
                let is_undone =
                    self.reach.sure_key(&bystander, 0).is_ok_and(|key| self.send(key, 0).is_ok());
                let state = if is_undone { "has been unpinned again" } else { "is out of reach" };
                error =
                    failure!("{error}; the new pool {} took the pin, and {state}", bystander.key);
            }
            self.outcome.failures.push((step.wish.line, error));
        }
        Ok(())
    }

    fn report(&mut self, step: &Step) {
        let (device, key, pool) = (self.device, step.wish.key, step.pool);
        if self.mode == Mode::Apply && !step.differs() {
            return;
        }
        if pool.key.blocks != key.blocks && self.mode == Mode::Loose {
            self.outcome.notices.push(format!(
                "warning: the pin for {key} lands on the larger pool {}, and any handles that it makes \
                 are too small for that pool; 'frmr set' does not do this",
                pool.key
            ));
        } else if pool.key.blocks != key.blocks {
            self.outcome.notices.push(format!(
                "{key} has no pool of its own, so the pin goes to {}, which serves it",
                pool.key
            ));
        } else if pool.key != key && !self.is_dry {
            self.outcome.notices.push(format!("the driver rewrote the key {key} as {}", pool.key));
        }
        let shown = if self.is_dry { step.claim() } else { pool.key };
        put!(
            &mut self.outcome.changes,
            "dev {device} pinned {shown} {}  # was {}",
            step.wish.count,
            pool.pinned
        );
        if pool.is_short() {
            put!(&mut self.outcome.changes, " with only {} handles", pool.held());
        }
        self.end_change(";");
    }

    fn end_change(&mut self, separator: &str) {
        if !self.outcome.has_pools {
            put!(&mut self.outcome.changes, "{separator} if the device has pools");
        }
        self.outcome.changes.push(b'\n');
    }

    fn fail(&mut self, line: u32, error: Error, is_valid: bool) -> Result {
        if error.ends_command() {
            return Err(error);
        }
        if error.cause() == Cause::Refused(Errno::INVAL) && is_valid {
            // The kernel answers the same for a device that has gone, and then this fails.
            self.outcome.has_pools |= !self.list()?.is_empty();
            self.outcome.lacks_pools = !self.outcome.has_pools;
        }
        self.outcome.failures.push((line, error));
        Ok(())
    }
}

/// A line on a terminal that is written over, and wiped at the end.
struct Progress<'a> {
    terminal: Option<&'a dyn crate::host::Host>,
    width: usize,
}

impl<'a> Progress<'a> {
    fn new(host: &'a dyn crate::host::Host, is_long: bool) -> Self {
        Self { terminal: (is_long && host.is_terminal(Stream::Stderr)).then_some(host), width: 0 }
    }

    fn show(&mut self, state: &dyn std::fmt::Display) {
        if let Some(terminal) = self.terminal {
            let mut line = Vec::new();
            put!(&mut line, "{state}");
            self.width = self.width.max(line.len());
            line.resize(self.width, b' ');
            line.push(b'\r');
            let _ = terminal.write(Stream::Stderr, &line);
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.width > 0 {
            self.show(&"");
        }
    }
}
