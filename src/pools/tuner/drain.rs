//! Frees reclaimable handles now.
//!
//! Each pin makes the kernel run an aging pass at once, and a handle goes in its second pass.
//! So sending a pool's own count twice frees its reclaimable handles. The passes of a device run one
//! after the other, in the background, and a handle leaves its pool before the card frees it.

use super::{Landing, Tuner, trigger};
use crate::error::Result;
use crate::host::Milliseconds;
use crate::rdma::debugfs;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

/// The pause between rounds doubles while they free nothing.
const FIRST_PAUSE: Milliseconds = 2;
const LONGEST_PAUSE: Milliseconds = 256;

/// How long to go on without a sign of progress.
const PATIENCE: Milliseconds = 4000;
/// The same, for pools that our keys may never reach.
const PATIENCE_IF_UNSURE: Milliseconds = 500;
/// Mkeys that the driver frees may be a workload's, so they count as progress only for this long.
const LONGEST_BACKLOG: Milliseconds = 60_000;

/// Far longer than the card takes to free one handle.
const QUIET: Milliseconds = 100;

pub struct Drained {
    pub pools: Vec<DrainedPool>,
    /// What the driver's counter will read once the card has the handles back.
    pub counter_when_done: Option<u64>,
}

pub struct DrainedPool {
    pub before: Pool,
    /// The fewest reclaimable handles that it was seen to have left.
    pub left: u64,
}

impl Tuner<'_> {
    /// Tells whether the pool is left without reclaimable handles.
    pub fn drain_one(&mut self, key: &PoolKey) -> Result<bool> {
        Ok(self.drain(&[self.map.pool(key)])?.pools.iter().all(|pool| pool.left == 0))
    }

    pub fn drain(&mut self, pools: &[Pool]) -> Result<Drained> {
        let undrained = |&before: &Pool| DrainedPool { before, left: before.reclaimable() };
        let mut pools: Vec<_> = pools.iter().map(undrained).collect();
        let (mut pause, mut freed) = (FIRST_PAUSE, 0);
        let (mut progressed, mut dropped) = (self.now(), self.now());
        let mut counter = self.mkeys_destroyed();
        let mut counter_at_start = counter;
        loop {
            // Without the counter, allow a millisecond for each handle that is on its way.
            let patience =
                self.trigger(&pools)?.map(|it| it + if counter.is_none() { freed } else { 0 });
            let counter_when_done = counter_at_start.map(|first| first.saturating_add(freed));
            if patience.is_none_or(|patience| self.now() - progressed > patience) {
                return Ok(Drained { pools, counter_when_done });
            }
            self.host.sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);

            let counted = self.mkeys_destroyed();
            self.list()?;
            let now = self.now();
            let is_ours = counted < counter_when_done || now - dropped < LONGEST_BACKLOG;
            if counted > counter && is_ours {
                progressed = now;
            }
            for DrainedPool { before, left } in &mut pools {
                let reclaimable = self.map.pool(&before.key).reclaimable();
                if reclaimable < *left {
                    freed += *left - reclaimable;
                    (*left, pause, progressed, dropped) = (reclaimable, FIRST_PAUSE, now, now);
                }
            }
            counter = counted;
            // What the driver has freed up to now was not ours.
            if freed == 0 {
                counter_at_start = counted;
            }
        }
    }

    /// Starts a pass for each of `pools` that has handles left. Gives how long to wait for them,
    /// if any was started.
    fn trigger(&mut self, pools: &[DrainedPool]) -> Result<Option<Milliseconds>> {
        let pending =
            pools.iter().filter(|pool| pool.left > 0 && !pool.before.key.has_kernel_key());
        let pending: Vec<Pool> = pending.map(|pool| self.map.pool(&pool.before.key)).collect();
        let mut patience = None;
        for trigger in &trigger::plan(&self.map, &pending) {
            // What is refused shows as handles left.
            if self.send(&trigger.key, Landing::UpTo(trigger.most_blocks), trigger.count)?.is_ok() {
                patience =
                    patience.max(Some(if trigger.is_sure { PATIENCE } else { PATIENCE_IF_UNSURE }));
            }
        }
        Ok(patience)
    }

    /// Waits while the driver's counter rises, and tells whether it has reached `counter_when_done`.
    pub fn await_freeing(&self, counter_when_done: u64) -> bool {
        let (mut counter, mut progressed) = (self.mkeys_destroyed(), self.now());
        while counter < Some(counter_when_done) && self.now() - progressed <= PATIENCE {
            self.host.sleep(10);
            let counted = self.mkeys_destroyed();
            if counted > counter {
                (counter, progressed) = (counted, self.now());
            }
        }
        counter >= Some(counter_when_done)
    }

    /// Whether the driver's counter is rising, as it does for the handles of a run that was
    /// interrupted, or of an aging pass.
    pub fn is_driver_freeing(&self) -> bool {
        self.mkeys_destroyed().is_some_and(|before| {
            self.host.sleep(QUIET);
            self.mkeys_destroyed() > Some(before)
        })
    }

    fn mkeys_destroyed(&self) -> Option<u64> {
        debugfs::mkeys_destroyed(self.host, self.device)
    }
}
