//! Which pools a key can reach.
//!
//! The kernel takes any pool that has at least the key's blocks and fewer than twice as many, and
//! is otherwise the same. Of several, the shape of its tree picks one. It makes the handles for the
//! size that was sent, so in a larger pool they are too small.

use super::folding::Folding;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};

/// One device's pools, and what they show of its card.
#[derive(Clone, Default)]
pub struct PoolMap {
    /// In the order of their keys.
    pools: Vec<Pool>,
    pub folding: Folding,
}

impl PoolMap {
    pub fn new(pools: Vec<Pool>) -> Self {
        Self::default().relisted(pools)
    }

    /// A later listing of the same device.
    pub fn relisted(&self, mut pools: Vec<Pool>) -> Self {
        pools.sort_by_key(|pool| pool.key);
        Self { folding: self.folding.seeing(&pools), pools }
    }

    /// As it would be once these pools have been created too.
    pub fn with_new(&self, keys: impl IntoIterator<Item = PoolKey>) -> Self {
        self.relisted(self.pools.iter().copied().chain(keys.into_iter().map(Pool::empty)).collect())
    }

    pub fn pools(&self) -> &[Pool] {
        &self.pools
    }

    pub fn find(&self, key: &PoolKey) -> Option<&Pool> {
        pool::find(&self.pools, key)
    }

    fn pools_from(&self, key: &PoolKey) -> &[Pool] {
        self.pools.split_at(self.pools.partition_point(|pool| pool.key < *key)).1
    }

    /// As it was listed, or else empty.
    pub fn pool(&self, key: &PoolKey) -> Pool {
        self.find(key).copied().unwrap_or(Pool::empty(*key))
    }

    /// Every pool that a pin for `key` may land on, smallest first. The key is already folded.
    pub fn reachable(&self, &key: &PoolKey) -> impl Iterator<Item = &Pool> + Clone + use<'_> {
        let near =
            self.pools_from(&key).iter().take_while(move |pool| serves_size(&pool.key, &key));
        near.filter(move |pool| pool.key.access_flags == key.access_flags)
    }

    /// Whether a pool serves every larger size that could overlap `key`. No workload can then
    /// create a pool that takes its pin.
    pub fn is_guarded(&self, key: &PoolKey) -> bool {
        let mut served = key.blocks;
        while served - key.blocks + 1 < key.blocks {
            match self.reachable(&key.with_blocks(served.saturating_add(1))).last() {
                Some(pool) if pool.key.blocks > served => served = pool.key.blocks,
                _ => return false,
            }
        }
        true
    }

    /// The pool of twice the size, if `key` needs it as a guard and it can be created without harm.
    pub fn missing_guard(&self, key: &PoolKey) -> Option<PoolKey> {
        let guard = key.with_blocks(key.blocks.checked_mul(2)?);
        let is_free = self.reachable(&guard).next().is_none() && !self.would_shadow(&guard);
        (is_free && !self.is_guarded(key)).then_some(guard)
    }

    /// The smallest of the larger pools that `key` may reach.
    pub fn shadow(&self, key: &PoolKey) -> Option<&Pool> {
        self.reachable(key).find(|pool| pool.key.blocks > key.blocks)
    }

    /// The largest pool that `key` may reach, unless a still larger one overlaps that.
    pub fn stand_in(&self, key: &PoolKey) -> Option<&Pool> {
        self.reachable(key).last().filter(|largest| self.shadow(&largest.key).is_none())
    }

    /// Whether a new pool with `key` would overlap a smaller one.
    pub fn would_shadow(&self, key: &PoolKey) -> bool {
        let smallest_served = key.with_blocks(key.blocks / 2 + 1);
        self.reachable(&smallest_served).next().is_some_and(|pool| pool.key.blocks < key.blocks)
    }

    /// A key that lands on `pool` and no other, or else the pool that is in the way.
    pub fn unambiguous_key(&self, pool: &Pool, count: u32) -> Result<PoolKey, &Pool> {
        let Some(larger) = self.shadow(&pool.key) else {
            return Ok(pool.key);
        };
        // The largest size that the larger pool does not serve best avoids smaller pools.
        let alias = pool.key.with_blocks(larger.key.blocks / 2);
        let mut reached = self.reachable(&alias);
        let is_alone =
            reached.next().is_some_and(|first| first.key == pool.key) && reached.next().is_none();
        // Handles made for the alias would be too small.
        if is_alone && !pool.needs_handles_for(count) { Ok(alias) } else { Err(larger) }
    }
}

pub fn serves(pool: &PoolKey, key: &PoolKey) -> bool {
    serves_size(pool, key) && pool.access_flags == key.access_flags
}

/// Whether `pool` would serve `key`, if their access flags were the same.
fn serves_size(pool: &PoolKey, key: &PoolKey) -> bool {
    pool.family() == key.family()
        && pool.blocks.checked_sub(key.blocks).is_some_and(|surplus| surplus < key.blocks.max(1))
}
