//! Frees one device's idle handles above each pin.

use super::event::{Event, Hindrance, Report};
use super::map::PoolMap;
use super::tuner::Tuner;
use crate::host::Host;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

/// The pools that `key` names, or all of them.
fn choose(map: &PoolMap, key: Option<PoolKey>) -> Vec<Pool> {
    let key = key.map(|key| map.rewritten(&key));
    let is_chosen = |pool: &&Pool| key.is_none_or(|key| pool.key.public() == key);
    map.pools().iter().filter(is_chosen).copied().collect()
}

/// Reports an event for each chosen pool.
pub fn execute(host: &dyn Host, key: Option<PoolKey>, report: &mut Report) {
    Tuner::work_on(host, report, &mut |tuner| {
        let pools = choose(&tuner.map, key);
        for (pool, left) in pools.iter().zip(tuner.drain(&pools)?) {
            let hindrance = match tuner.map.sure_key(pool, pool.pinned) {
                _ if pool.key.is_kernel_only() => Hindrance::Unnameable,
                Err(larger) => Hindrance::Overlap(larger),
                Ok(_) => Hindrance::Busy,
            };
            let (freed, left) = (pool.spare() - left, (left > 0).then_some((left, hindrance)));
            tuner.report.events.push(Event::Flush { pool: pool.key, freed, left });
        }
        Ok(())
    });
}
