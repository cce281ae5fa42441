//! The pins that change nothing, and only make the kernel run a pool's aging pass.

use crate::pools::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

/// Bounds the time that one key takes to check.
const MAX_OVERLAP: usize = 256;

pub struct AgingTrigger {
    pub key: PoolKey,
    pub count: u32,
    /// The size of the largest pool that it may land on.
    pub most_blocks: u64,
    /// It is certain to land on one of the pools asked for.
    pub is_sure: bool,
}

/// Reaches as many of `pools` as can be reached safely.
pub fn plan(map: &PoolMap, pools: &[Pool]) -> Vec<AgingTrigger> {
    let mut triggers = Vec::new();
    let mut trigger = |key: &PoolKey, count, is_sure| {
        let most_blocks = map.reachable(key).last().map_or(0, |pool| pool.key.blocks);
        triggers.push(AgingTrigger { key: *key, count, most_blocks, is_sure });
    };
    let (asked, mut hidden) = (PoolMap::new(pools.to_vec()), Vec::new());
    for pool in pools {
        match &map.unambiguous_key(pool, pool.pinned) {
            Ok(key) => trigger(key, pool.pinned, true),
            Err(_) => hidden.push(*pool),
        }
    }
    let hidden = PoolMap::new(hidden);
    // Which pools a key reaches changes only just above a pool's size, and just above half of
    // it. So if any key wins a hidden pool in the kernel's tree, one of these does.
    for neighbour in map.pools().iter().filter(|_| !hidden.pools().is_empty()) {
        for edge in [neighbour.key.blocks / 2, neighbour.key.blocks] {
            let key = neighbour.key.with_blocks(edge.saturating_add(1));
            let reachable = map.reachable(&key);
            if reachable.clone().nth(MAX_OVERLAP).is_some() {
                continue;
            }
            let is_hidden = |pool: &&Pool| hidden.find(&pool.key).is_some();
            let Some(wanted) = reachable.clone().find(is_hidden) else { continue };
            let is_harmless = |pool: &Pool| {
                pool.holds(wanted.pinned)
                    && (pool.reclaimable() == 0 || asked.find(&pool.key).is_some())
            };
            if reachable.clone().all(is_harmless) {
                trigger(&key, wanted.pinned, false);
            }
        }
    }
    triggers
}
