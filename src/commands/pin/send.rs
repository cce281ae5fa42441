//! Sends one pin: in strides, looking where it lands, and putting it back if it fails.

use super::progress::Progress;
use super::{Pinner, refusal};
use crate::commands::flush;
use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::tuning::plan::{Mode, Step};

/// Nothing interrupts a pin, so a large one is raised by strides. They double while they are quick.
const FIRST_STRIDE: u64 = 256;
const LONGEST_STRIDE: u64 = 8192;
const QUICK_STRIDE: Milliseconds = 100;

/// How long a listing is trusted to show every pool that a key may reach.
const LISTING_LIFE: Milliseconds = 500;

/// One message that needs more new handles than this raises a kernel warning.
const MAX_NEW_HANDLES: u64 = 1 << 20;

impl Pinner<'_, '_> {
    pub(super) fn send(&mut self, key: PoolKey, count: u64) -> Result {
        let sent = self.context.kernel.set_pinned(self.device, key, count as u32);
        self.is_current &= sent.as_ref().is_err_and(refusal::is_of_key);
        sent
    }

    /// Sends the first stride and looks where it went. That pool, as it was, becomes the
    /// step's; the result is how it is now.
    pub(super) fn probe(&mut self, step: &mut Step, key: PoolKey) -> Result<Pool> {
        let stride = step.pool.held().saturating_add(FIRST_STRIDE).min(MAX_NEW_HANDLES);
        let count = stride.min(step.wish.count.into());
        self.list_if_outdated()?;
        self.check_for_newcomer(key)?;
        let sent = self.send(key, count).map_err(|error| refusal::by_kernel(step, error));
        let sent = match sent {
            Err(error) if refusal::is_of_key(&error) || error.ends_command() => return Err(error),
            sent => sent,
        };
        let before = std::mem::take(&mut self.latest);
        self.list()?;

        // If no pool has changed, the one that was hit had this pin already.
        let rank = |now: &&Pool| {
            let old = pool::find(&before, &now.key);
            let is_same =
                old.is_some_and(|old| old.pinned == now.pinned && old.is_short() == now.is_short());
            (!is_same, now.key == step.pool.key)
        };
        let reachable = self.reach.reachable_among(&self.latest, &key);
        let Some(&now) = reachable.filter(|pool| u64::from(pool.pinned) == count).max_by_key(rank)
        else {
            return sent
                .and(Err(failure!("the kernel took the pin of {key}, but no pool shows it")));
        };
        step.pool = pool::find(&before, &now.key).copied().unwrap_or(Pool::empty(now.key));
        sent.map(|()| now).map_err(|error| self.put_back(step, key, now.held(), error))
    }

    /// Takes the pin to the wish, in a pool that has `held` handles.
    pub(super) fn raise(&mut self, step: &Step, key: PoolKey, mut held: u64) -> Result {
        let host = self.context.host;
        let goal = u64::from(step.wish.count);
        let mut progress = Progress::new(host);
        let mut stride = FIRST_STRIDE;
        loop {
            let count = goal.min(held.saturating_add(stride));
            if count > held {
                self.check_for_newcomer(key).map_err(|error| {
                    failure!("stopped pinning {key} at {held} of {goal} handles: {error}")
                })?;
            }
            let start = host.uptime();
            if let Err(error) = self.send(key, count) {
                let is_untouched = refusal::is_of_key(&error) && held == step.pool.held();
                let error = refusal::by_kernel(step, error);
                if is_untouched || error.ends_command() {
                    return Err(error);
                }
                return Err(self.put_back(step, key, held, error));
            }
            if count == goal {
                return Ok(());
            }
            held = count;
            let (device, pool) = (self.device, step.pool.key);
            progress.show(format_args!("{device}: {pool}: {held} of {goal} handles"));
            if host.uptime() - start < QUICK_STRIDE {
                stride = LONGEST_STRIDE.min(stride * 2);
            }
        }
    }

    /// While a long run goes on, a workload may create a larger pool that the plan never saw.
    fn check_for_newcomer(&mut self, key: PoolKey) -> Result {
        if self.mode == Mode::Loose {
            return Ok(());
        }
        if self.context.host.uptime() - self.listed >= LISTING_LIFE {
            self.list()?;
        }
        let mut reachable = self.reach.reachable_among(&self.latest, &key);
        match reachable.find(|pool| pool.key.blocks > key.blocks) {
            Some(larger) => {
                Err(failure!("the pool {} has appeared, and overlaps {key}", larger.key))
            }
            None => Ok(()),
        }
    }

    /// The kernel keeps a count even if it fails to make the handles. `held` exist by now.
    pub(super) fn put_back(&mut self, step: &Step, key: PoolKey, held: u64, error: Error) -> Error {
        let old = &step.pool;
        let pinned = u64::from(old.pinned);
        // If the pool was short before, this fails again, and again the count is kept.
        let _ = self
            .send(key, if pinned > held.saturating_add(MAX_NEW_HANDLES) { held } else { pinned });
        let (Ok(()), Some(&now)) = (self.list(), pool::find(&self.latest, &old.key)) else {
            return error;
        };
        if held > old.held() {
            // The strides that did succeed may have used up the card.
            let mut reach = self.reach.clone();
            reach.update(self.latest.clone());
            let _ = flush::drain(self.context, self.device, &mut reach, &[now]);
        }
        failure!("{error}; the pin of {} is back at {}", old.key, now.pinned)
    }
}
