//! Sends one pin: in strides, looking where it lands, and putting it back if it fails.

use super::progress::Progress;
use super::{Pinner, refusal};
use crate::error::{Cause, Error, Result};
use crate::host::Milliseconds;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::tuning::plan::{Mode, Step};

/// Nothing interrupts a pin, so a large one goes in strides. They double while they are quick.
const FIRST_STRIDE: u64 = 256;
const LONGEST_STRIDE: u64 = 8192;
const QUICK_STRIDE: Milliseconds = 100;

/// A listing is trusted to show every pool for this long, or until one send has taken its time.
const LISTING_LIFE: Milliseconds = 500;
const SLOW_SEND: Milliseconds = 10;

/// One message that needs more new handles than this raises a kernel warning.
const MAX_NEW_HANDLES: u64 = 1 << 20;

impl Pinner<'_, '_> {
    /// Gives the time that it took.
    pub(super) fn send(&mut self, key: PoolKey, count: u64) -> Result<Milliseconds> {
        let start = self.context.host.uptime();
        let sent = self.context.kernel.set_pinned(self.device, key, count as u32);
        let end = self.context.host.uptime();
        self.is_current &= sent.as_ref().is_err_and(refusal::is_of_key);
        self.is_trusted &= end - start < SLOW_SEND && end - self.listed < LISTING_LIFE;
        sent.map(|()| end - start)
    }

    /// Sends the first stride and looks where it went. That pool, as it was, becomes the
    /// step's; the result is how it is now.
    pub(super) fn probe(&mut self, step: &mut Step, key: PoolKey) -> Result<Pool> {
        let stride = step.pool.held().saturating_add(FIRST_STRIDE).min(MAX_NEW_HANDLES);
        let count = stride.min(step.wish.count.into());
        self.list_if_outdated()?;
        self.check_for_newcomer(step, key)?;
        let sent = match self.send(key, count).map_err(|error| refusal::by_kernel(step, error)) {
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
        self.reach.learn(&key, &now.key);
        step.pool = pool::find(&before, &now.key).copied().unwrap_or(Pool::empty(now.key));
        sent.map(|_| now).map_err(|error| self.put_back(step, key, now.held(), error))
    }

    /// Takes the pin to the wish, in a pool that has `held` handles.
    pub(super) fn raise(&mut self, step: &Step, key: PoolKey, mut held: u64) -> Result {
        let goal = u64::from(step.wish.count);
        let mut progress = Progress::new(self.context.host);
        let mut stride = FIRST_STRIDE;
        loop {
            self.check_for_newcomer(step, key)?;
            let count = goal.min(held.saturating_add(stride));
            match self.send(key, count) {
                Ok(_) if count == goal => return Ok(()),
                Ok(..QUICK_STRIDE) => stride = LONGEST_STRIDE.min(stride * 2),
                Ok(_) => {}
                Err(error) => {
                    let is_untouched = refusal::is_of_key(&error) && held == step.pool.held();
                    let error = refusal::by_kernel(step, error);
                    if is_untouched || error.ends_command() {
                        return Err(error);
                    }
                    return Err(self.put_back(step, key, held, error));
                }
            }
            held = count;
            let (device, pool) = (self.device, step.pool.key);
            progress.show(format_args!("{device}: {pool}: {held} of {goal} handles"));
        }
    }

    /// While a long run goes on, a workload may create a larger pool that the plan never saw.
    fn check_for_newcomer(&mut self, step: &Step, key: PoolKey) -> Result {
        if self.mode == Mode::Loose {
            return Ok(());
        }
        if !self.is_trusted {
            self.list()?;
        }
        let is_newcomer = |pool: &&Pool| pool.key.blocks > key.blocks && pool.key != step.pool.key;
        match self.reach.reachable_among(&self.latest, &key).find(is_newcomer) {
            None => Ok(()),
            Some(larger) => Err(Error::new(
                Cause::Overtaken,
                format_args!(
                    "cannot pin {} to {}: the overlapping pool {} has just appeared",
                    step.wish.key, step.wish.count, larger.key
                ),
            )),
        }
    }

    /// The kernel keeps a count even if it fails to make the handles. `held` exist by now.
    pub(super) fn put_back(&mut self, step: &Step, key: PoolKey, held: u64, error: Error) -> Error {
        let old = &step.pool;
        let pinned = u64::from(old.pinned);
        let count = if pinned > held.saturating_add(MAX_NEW_HANDLES) { held } else { pinned };
        match self.send(key, count) {
            Ok(_) => {}
            // The pool was short before, and again the count is kept.
            Err(again) if count > held && matches!(again.cause(), Cause::Refused(_)) => {}
            Err(_) => return error,
        }
        // The strides that did succeed may have used up the card. Handles that were idle
        // before would go with them, so then aging has to do.
        if held > old.held() && old.spare() == 0 {
            self.free_spare(&old.key);
        }
        failure!("{error}; the pin of {} is back at {count}", old.key)
    }
}
