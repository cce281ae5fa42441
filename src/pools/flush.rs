//! Frees one device's idle handles above each pin, or all of them.

use super::event::{Event, Hindrance, Outcome, Report};
use super::job::carry_out;
use super::map::PoolMap;
use super::plan::{self, Action, Step};
use super::tuner::{Aim, Care, Tuner};
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

#[derive(Clone, Copy)]
pub struct Flush {
    /// Keep to the pools with this key.
    pub key: Option<PoolKey>,
    pub unpins: bool,
}

impl Flush {
    /// Reports what [`Self::execute`] would do.
    pub fn plan(self, kernel: &mut Kernel, report: &mut Report) {
        let (map, _) = report.survey(kernel);
        let unpinnings = self.unpinnings(&map);
        report.events.extend(unpinnings.iter().map(Step::event));
        for mut pool in self.choose(&map) {
            let step = unpinnings.binary_search_by_key(&pool.key, |step| step.pool.key).ok();
            if let Some(Step { action: Action::Send(_), .. }) =
                step.and_then(|at| unpinnings.get(at))
            {
                pool.pinned = 0;
            }
            let left = if hindrance(&map, &pool) == Hindrance::Busy { 0 } else { pool.spare() };
            report.events.push(flushed(&map, &pool, left));
        }
    }

    /// Reports an event for each chosen pool.
    pub fn execute(self, report: &mut Report, host: &dyn Host) {
        Tuner::work_on(host, report, &mut |tuner| {
            let mut pools = self.choose(&tuner.map);
            carry_out(tuner, &self.unpinnings(&tuner.map))?;
            for pool in &mut pools {
                pool.pinned = tuner.pool(&pool.key).pinned;
                if pool.is_too_full_for(pool.pinned)
                    && let Ok(key) = tuner.map.sure_key(pool, pool.pinned)
                {
                    let aim = Aim { key, care: Care::UpTo(pool.key.blocks) };
                    let _: Outcome = tuner.pin(aim, pool, pool.pinned, pool.held())?;
                }
            }
            let drained = tuner.drain(&pools)?;
            for (pool, left) in pools.iter().zip(drained.left) {
                tuner.report.events.push(flushed(&tuner.map, pool, left));
            }
            if tuner.report.events.iter().any(Event::has_freed) {
                tuner.report.is_freeing =
                    !drained.last_key.is_some_and(|it| tuner.await_freeing(it));
            }
            Ok(())
        });
    }

    fn choose(self, map: &PoolMap) -> Vec<Pool> {
        let key = self.key.map(|key| map.rewritten(&key));
        let is_chosen = |pool: &&Pool| key.is_none_or(|key| pool.key.public() == key);
        map.pools().iter().filter(is_chosen).copied().collect()
    }

    fn unpinnings(self, map: &PoolMap) -> Vec<Step> {
        let pinned = self.choose(map).into_iter().filter(|pool| self.unpins && pool.pinned > 0);
        pinned.map(|pool| plan::unpinning(map, &pool)).collect()
    }
}

fn flushed(map: &PoolMap, pool: &Pool, left: u64) -> Event {
    let freed = pool.spare() - left;
    Event::Flush { pool: pool.key, freed, left: (left > 0).then(|| (left, hindrance(map, pool))) }
}

/// Why handles of `pool` would be left.
fn hindrance(map: &PoolMap, pool: &Pool) -> Hindrance {
    match map.sure_key(pool, pool.pinned) {
        _ if pool.key.has_kernel_key() => Hindrance::Unnameable,
        Err(larger) => Hindrance::Overlap(larger),
        Ok(_) => Hindrance::Busy,
    }
}
