//! Which pools a key can reach.
//!
//! The driver first drops some of a key's access flags. The kernel then takes any pool with
//! those flags that has at least the key's blocks and fewer than twice as many. Of several, the
//! shape of its tree picks one. It makes the handles for the size that was sent, so in a larger
//! pool they are too small.

use crate::rdma::access;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

/// One device's pools, and what they show of its driver.
#[derive(Clone, Default)]
pub struct PoolMap {
    /// In the order of their keys.
    pools: Vec<Pool>,
    /// The access flags that some pool has.
    seen: u32,
    /// Those that were sent, and that no pool has.
    dropped: u32,
}

impl PoolMap {
    pub fn new(pools: Vec<Pool>) -> Self {
        Self::default().relisted(pools)
    }

    /// A later listing of the same device.
    pub fn relisted(&self, pools: Vec<Pool>) -> Self {
        let seen = pools.iter().fold(self.seen, |seen, pool| seen | pool.key.access_flags);
        Self { seen, ..self.with_pools(pools) }
    }

    /// Other pools under the same driver, which tell nothing about it.
    pub fn with_pools(&self, mut pools: Vec<Pool>) -> Self {
        pools.sort_by_key(|pool| pool.key);
        Self { pools, ..*self }
    }

    /// Notes that the kernel took this key before the latest listing.
    pub fn learn(&mut self, sent: &PoolKey) {
        self.dropped |= sent.flags_to_send() & !self.seen;
    }

    /// What will be known once `sent` has been sent, if the driver does as presumed.
    pub fn expecting(mut self, sent: &PoolKey) -> Self {
        self.seen |= self.rewritten(sent).access_flags;
        self
    }

    /// Real cards keep the flags for ordering and no others, so that is presumed.
    fn kept(&self) -> u32 {
        self.seen | access::ORDERING & !self.dropped
    }

    pub fn pools(&self) -> &[Pool] {
        &self.pools
    }

    pub fn find(&self, key: &PoolKey) -> Option<&Pool> {
        self.pools_from(key).first().filter(|pool| pool.key == *key)
    }

    fn pools_from(&self, key: &PoolKey) -> &[Pool] {
        self.pools.split_at(self.pools.partition_point(|pool| pool.key < *key)).1
    }

    /// As it was listed, or else empty.
    pub fn pool(&self, key: &PoolKey) -> Pool {
        self.find(key).copied().unwrap_or(Pool::empty(*key))
    }

    /// The flags of `key` that the driver is presumed, but not known, to drop.
    pub fn untried_flags(&self, key: &PoolKey) -> u32 {
        key.access_flags & !(self.kept() | self.dropped)
    }

    /// Whether the driver has yet to show what it does with some flag of `key`.
    pub fn is_in_doubt(&self, key: &PoolKey) -> bool {
        key.access_flags & !(self.seen | self.dropped) != 0
    }

    /// The key of the pool that `key` is presumed to create.
    pub fn rewritten(&self, key: &PoolKey) -> PoolKey {
        key.with_flags(key.flags_to_send() & self.kept())
    }

    /// Every pool that a pin for `key` may land on, smallest first.
    pub fn reachable(&self, key: &PoolKey) -> impl Iterator<Item = &Pool> + Clone + use<'_> {
        let key = self.rewritten(key);
        let near =
            self.pools_from(&key).iter().take_while(move |pool| serves_size(&pool.key, &key));
        near.filter(move |pool| pool.key.access_flags == key.access_flags)
    }

    /// The pools that `key` lands on if, against the presumption, the card has no relaxed ordering.
    pub fn fallbacks(&self, key: &PoolKey) -> impl Iterator<Item = &Pool> + use<'_> {
        let unseen = self.rewritten(key).access_flags & !self.seen;
        let without = key.with_flags(key.access_flags & !unseen);
        (unseen != 0).then(|| self.reachable(&without)).into_iter().flatten()
    }

    pub fn may_reach(&self, key: &PoolKey, pool: &PoolKey) -> bool {
        serves_size(pool, key) && pool.access_flags == self.rewritten(key).access_flags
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
    pub fn sure_key(&self, pool: &Pool, count: u32) -> Result<PoolKey, &Pool> {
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

/// Whether `pool` would serve `key`, if their access flags were the same.
fn serves_size(pool: &PoolKey, key: &PoolKey) -> bool {
    pool.family() == key.family()
        && pool.blocks.checked_sub(key.blocks).is_some_and(|surplus| surplus < key.blocks.max(1))
}
