//! The pins that change nothing, and only make the kernel run a pool's aging pass.

use super::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};

/// Bounds the time that one key takes to check.
const MAX_OVERLAP: usize = 256;

pub struct Nudge {
    pub key: PoolKey,
    pub count: u32,
    /// The size of the largest pool that it may land on.
    pub most_blocks: u64,
    /// It is certain to land on one of the pools asked for.
    pub is_sure: bool,
}

/// Reaches as many of `pools`, which are in the order of their keys, as can be reached safely.
pub fn plan(map: &PoolMap, pools: &[Pool]) -> Vec<Nudge> {
    let nudge = |key: PoolKey, count, is_sure| {
        let most_blocks = map.reachable(&key).last().map_or(0, |pool| pool.key.blocks);
        Nudge { key, count, most_blocks, is_sure }
    };
    let mut nudges = Vec::new();
    let mut hidden = Vec::new();
    for pool in pools {
        match map.sure_key(pool, pool.pinned) {
            Ok(key) => nudges.push(nudge(key, pool.pinned, true)),
            Err(_) => hidden.push(*pool),
        }
    }
    // Which pools a key reaches changes only just above a pool's size, and just above half of
    // it. So if any key wins a hidden pool in the kernel's tree, one of these does.
    for neighbour in map.pools().iter().filter(|_| !hidden.is_empty()) {
        for edge in [neighbour.key.blocks / 2, neighbour.key.blocks] {
            let key = PoolKey { blocks: edge.saturating_add(1), ..neighbour.key };
            let mut reachable = map.reachable(&key);
            let Some(wanted) = reachable
                .clone()
                .take(MAX_OVERLAP)
                .find(|pool| pool::find(&hidden, &pool.key).is_some())
            else {
                continue;
            };
            let is_harmless = |pool: &Pool| {
                pool.holds(wanted.pinned)
                    && (pool.spare() == 0 || pool::find(pools, &pool.key).is_some())
            };
            if reachable.by_ref().take(MAX_OVERLAP).all(is_harmless) && reachable.next().is_none() {
                nudges.push(nudge(key, wanted.pinned, false));
            }
        }
    }
    nudges
}
