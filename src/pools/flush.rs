//! Frees one device's idle handles above each pin, or all of them.

use super::drain::Drained;
use super::event::{Event, Hindrance, Report};
use super::job::{add_events, carry_out};
use super::map::PoolMap;
use super::plan::{self, Action, Step};
use super::tuner::{Care, Tuner};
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
    pub fn plan(&self, kernel: &mut Kernel, report: &mut Report) {
        let mut map = PoolMap::default();
        report.survey(kernel, &mut map);
        add_events(report, &self.unpinnings(&map));
        for pool in &mut self.choose(&map) {
            if self.unpins
                && pool.pinned > 0
                && let Step { pool: reached, action: Action::Send(_), .. } =
                    &plan::unpinning(&map, pool)
                && reached.key == pool.key
            {
                pool.pinned = 0;
            }
            let is_busy = matches!(hindrance(&map, pool), Hindrance::Busy);
            report.events.push(flushed(&map, pool, if is_busy { 0 } else { pool.spare() }));
        }
    }

    /// Reports an event for each chosen pool.
    pub fn execute(&self, report: &mut Report, host: &dyn Host) {
        Tuner::work_on(host, report, &mut |tuner| {
            let mut pools = self.choose(&tuner.map);
            carry_out(tuner, &self.unpinnings(&tuner.map))?;
            for pool in &mut pools {
                pool.pinned = tuner.map.pool(&pool.key).pinned;
                if pool.is_too_full_for(pool.pinned)
                    && let Ok(key) = tuner.map.sure_key(pool, pool.pinned)
                {
                    tuner.pin(&key, Care::UpTo(pool.key.blocks), pool, pool.pinned, pool.held())?;
                }
            }
            let mut drained = Drained::default();
            tuner.drain(&pools, &mut drained)?;
            for (pool, &left) in pools.iter().zip(&drained.left) {
                tuner.report.events.push(flushed(&tuner.map, pool, left));
            }
            if tuner.report.has(Event::has_freed) {
                tuner.report.is_freeing =
                    !drained.last_key.is_some_and(|it| tuner.await_freeing(it));
            }
            Ok(())
        });
    }

    fn choose(&self, map: &PoolMap) -> Vec<Pool> {
        let mut chosen = Vec::new();
        for pool in map.pools() {
            if self.key.as_ref().is_none_or(|key| pool.key.public() == map.rewritten(key)) {
                chosen.push(*pool);
            }
        }
        chosen
    }

    fn unpinnings(&self, map: &PoolMap) -> Vec<Step> {
        let mut steps = Vec::new();
        for pool in self.choose(map).iter().filter(|pool| self.unpins && pool.pinned > 0) {
            steps.push(plan::unpinning(map, pool));
        }
        steps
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
        Err(larger) => Hindrance::Overlap(larger.key),
        Ok(_) => Hindrance::Busy,
    }
}
