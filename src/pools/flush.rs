//! Frees one device's idle handles above each pin, or all of them.

use super::event::{Event, FlushBlocker, Left, Outcome};
use super::execute::carry_out;
use super::map::PoolMap;
use super::report::Report;
use super::steps::{self, Decision, EmptyPools, Intent, Step};
use super::tuner::{Landing, Tuner};
use crate::error::Result;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::Snapshot;

#[derive(Clone, Copy)]
pub struct Flush {
    /// Keep to the pools with this key.
    pub key: Option<PoolKey>,
    pub unpins: bool,
}

impl Flush {
    /// Reports what [`Self::execute`] would do.
    pub fn preview(&self, kernel: &mut Kernel, device: &Device) -> Report {
        let (map, is_in_use) = match Snapshot::read_with_pools(kernel, device) {
            Ok(snapshot) => (PoolMap::new(snapshot.pools), snapshot.summary.is_in_use()),
            Err(error) => return Report { error: Some(error), ..Report::new(device) },
        };
        let guards = guards(&map, self.chosen(&map).filter(|_| !self.unpins)).guards;
        let opened = map.with_new(guards.iter().copied());
        let foresee = |pool: &Pool| {
            let unpinning = steps::unpinning(&map, pool);
            let is_unpinned = self.unpins
                && matches!(unpinning.decision, Decision::Send(_))
                && unpinning.pool.key == pool.key;
            let pool = Pool { pinned: if is_unpinned { 0 } else { pool.pinned }, ..*pool };
            let blocker = blocker(&opened, &pool, is_in_use);
            flushed(
                &pool,
                if blocker == FlushBlocker::Busy { 0 } else { pool.reclaimable() },
                blocker,
            )
        };
        let unpinnings = self.unpinnings(&map);
        let events = unpinnings.iter().map(Step::event).chain(self.chosen(&map).map(foresee));
        Report {
            events: events.collect(),
            has_pools: !map.pools().is_empty(),
            guards,
            is_in_use,
            ..Report::new(device)
        }
    }

    /// Reports an event for each chosen pool.
    pub fn execute(&self, host: &dyn Host, device: &Device) -> Report {
        let mut is_in_use = false;
        let (report, is_freeing) = Tuner::work_on(host, device, |tuner| {
            is_in_use = tuner.is_in_use()?;
            self.free(tuner, is_in_use)
        });
        Report { is_freeing: is_freeing == Some(true), is_in_use, ..report }
    }

    /// Tells whether the card may still be freeing the handles.
    fn free(&self, tuner: &mut Tuner, is_in_use: bool) -> Result<bool> {
        let mut pools: Vec<Pool> = self.chosen(&tuner.map).copied().collect();
        carry_out(tuner, &self.unpinnings(&tuner.map), Intent::Set)?;
        tuner.create_empty(guards(&tuner.map, self.chosen(&tuner.map)))?;
        for pool in &mut pools {
            pool.pinned = tuner.map.pool(&pool.key).pinned;
            if pool.is_too_full_for(pool.pinned)
                && let Ok(key) = tuner.map.unambiguous_key(pool, pool.pinned)
                && tuner.pin(
                    &key,
                    Landing::UpTo(pool.key.blocks),
                    pool,
                    pool.pinned,
                    pool.held(),
                )? != Outcome::Done
            {
                return Err(failure!("the driver has not freed the handles of {}", pool.key));
            }
        }
        let drained = tuner.drain(&pools)?;
        let events = drained.pools.iter().map(|pool| {
            flushed(&pool.before, pool.left, blocker(&tuner.map, &pool.before, is_in_use))
        });
        tuner.events.extend(events);
        let has_freed = tuner.events.iter().any(Event::has_freed);
        let is_unconfirmed =
            has_freed && !drained.counter_when_done.is_some_and(|it| tuner.await_freeing(it));
        Ok(is_unconfirmed || tuner.is_driver_freeing())
    }

    fn chosen<'m>(&self, map: &'m PoolMap) -> impl Iterator<Item = &'m Pool> + use<'m> {
        let key = self.key.map(|key| map.folding.fold(&key));
        map.pools().iter().filter(move |pool| key.is_none_or(|key| pool.key.public() == key))
    }

    fn unpinnings(&self, map: &PoolMap) -> Vec<Step> {
        let pinned = self.chosen(map).filter(|pool| self.unpins && pool.pinned > 0);
        pinned.map(|pool| steps::unpinning(map, pool)).collect()
    }
}

/// Freeing a pool's handles takes sending its pin again, which needs a guard like any other.
fn guards<'p>(map: &PoolMap, pools: impl Iterator<Item = &'p Pool>) -> EmptyPools {
    let pinned =
        pools.filter(|it| it.pinned > 0 && it.reclaimable() > 0 && !it.key.has_kernel_key());
    let guards = Vec::from_iter(pinned.filter_map(|pool| map.missing_guard(&pool.key)));
    EmptyPools { pools: guards.clone(), guards }
}

fn flushed(pool: &Pool, left: u64, blocker: FlushBlocker) -> Event {
    Event::Flush {
        pool: pool.key,
        freed: pool.reclaimable() - left,
        left: (left > 0).then_some(Left { handles: left, blocker }),
    }
}

/// Why handles of `pool` would be left.
fn blocker(map: &PoolMap, pool: &Pool, is_in_use: bool) -> FlushBlocker {
    match map.unambiguous_key(pool, pool.pinned) {
        _ if pool.key.has_kernel_key() => FlushBlocker::Unnameable,
        Err(larger) => FlushBlocker::Overlap(larger.key),
        Ok(key) if is_in_use && pool.pinned > 0 && !map.is_guarded(&key) => FlushBlocker::Unguarded,
        Ok(_) => FlushBlocker::Busy,
    }
}
