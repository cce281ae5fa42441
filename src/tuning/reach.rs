//! Which pools a key can reach.
//!
//! The driver first drops some of a key's access flags; which ones depends on the card.
//! The kernel then takes any pool with those flags that has at least the key's blocks and
//! fewer than twice as many. Of several, the shape of its tree picks one. It makes the
//! handles for the size that was sent, so in a larger pool they are too small.

use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::rdma::uapi::access;

/// The flags that some card keeps in its keys.
pub const CARD_FLAGS: u32 = access::REMOTE_ATOMIC | access::RELAXED_ORDERING;

/// One device's pools, and what is known of its driver.
#[derive(Clone, Default)]
pub struct Reach {
    /// In the order of their keys.
    pools: Vec<Pool>,
    kept: u32,
    dropped: u32,
}

/// How to pin a pool, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Its own key reaches no pool of another size.
    Direct,
    /// This smaller key reaches it alone, and the pin makes no handles.
    Alias(PoolKey),
    /// Its key may reach this larger pool.
    Shadowed(PoolKey),
}

impl Reach {
    /// Takes the latest listing, in the order of its keys.
    pub fn update(&mut self, pools: Vec<Pool>) {
        for pool in pools.iter().filter(|pool| !pool.key.is_kernel_only()) {
            // A pinned pool's key has been through the driver.
            let proven = if pool.pinned > 0 { u32::MAX } else { CARD_FLAGS };
            self.kept |= pool.key.access_flags & proven & !self.dropped;
        }
        self.pools = pools;
    }

    /// Notes that a pin for `sent` was seen to land on the pool `landed`.
    pub fn learn(&mut self, sent: &PoolKey, landed: &PoolKey) {
        self.kept |= landed.access_flags;
        self.dropped |= sent.flags_to_send() & !landed.access_flags;
    }

    pub fn pools(&self) -> &[Pool] {
        &self.pools
    }

    pub fn find(&self, key: &PoolKey) -> Option<&Pool> {
        pool::find(&self.pools, key)
    }

    /// The flags of `key` that the driver may either keep or drop.
    pub fn open_flags(&self, key: &PoolKey) -> u32 {
        key.flags_to_send() & !(self.kept | self.dropped)
    }

    /// The key of the pool that `key` would create, as far as is known.
    pub fn rewritten(&self, key: &PoolKey) -> PoolKey {
        let added = key.flags_to_send() & self.kept;
        PoolKey { access_flags: key.access_flags & !self.dropped | added, ..*key }
    }

    /// Every pool that a pin for `key` may land on, smallest first.
    pub fn reachable(&self, key: &PoolKey) -> Reachable<'_> {
        self.reachable_among(&self.pools, key)
    }

    /// The same, among the pools of another listing.
    pub fn reachable_among<'a>(&self, pools: &'a [Pool], key: &PoolKey) -> Reachable<'a> {
        let sent = key.flags_to_send();
        Reachable {
            rest: pool::from_key(pools, &PoolKey { access_flags: 0, ..*key }).iter(),
            key: *key,
            required_flags: sent & self.kept,
            allowed_flags: sent & !self.dropped,
        }
    }

    pub fn may_reach(&self, key: &PoolKey, pool: &Pool) -> bool {
        self.reachable_among(std::slice::from_ref(pool), key).next().is_some()
    }

    /// The smallest of the larger pools that `key` may reach.
    pub fn shadow(&self, key: &PoolKey) -> Option<&Pool> {
        self.reachable(key).find(|pool| pool.key.blocks > key.blocks)
    }

    /// The largest pool that `key` may reach, unless a still larger one overlaps that.
    pub fn stand_in(&self, key: &PoolKey) -> Option<PoolKey> {
        let beyond = PoolKey { blocks: key.blocks.saturating_mul(2), ..*key };
        let end = self.pools.partition_point(|pool| pool.key < beyond);
        let largest = self.pools.get(..end)?.iter().rfind(|pool| self.may_reach(key, pool))?.key;
        self.shadow(&largest).is_none().then_some(largest)
    }

    /// Whether a new pool with `key` would overlap a smaller one.
    pub fn would_shadow(&self, key: &PoolKey) -> bool {
        let smallest_served = PoolKey { blocks: key.blocks / 2 + 1, ..*key };
        self.reachable(&smallest_served).next().is_some_and(|pool| pool.key.blocks < key.blocks)
    }

    pub fn route(&self, pool: &Pool, count: u32) -> Route {
        let Some(larger) = self.shadow(&pool.key) else {
            return Route::Direct;
        };
        // The largest size that the larger pool does not serve best avoids smaller pools.
        let alias = PoolKey { blocks: larger.key.blocks / 2, ..pool.key };
        let mut reached = self.reachable(&alias);
        let is_alone =
            reached.next().is_some_and(|first| first.key == pool.key) && reached.next().is_none();
        // Aging may take any handle above the pin before our message arrives.
        let makes_no_handles = count <= pool.pinned && u64::from(count) <= pool.held();
        if is_alone && makes_no_handles { Route::Alias(alias) } else { Route::Shadowed(larger.key) }
    }

    /// A key that lands on `pool` and no other, without waiting to see where it went.
    pub fn sure_key(&self, pool: &Pool, count: u32) -> Result<PoolKey, PoolKey> {
        match self.route(pool, count) {
            Route::Direct => self
                .reachable(&pool.key)
                .find(|other| other.key != pool.key)
                .map_or(Ok(pool.key), |other| Err(other.key)),
            Route::Alias(alias) => Ok(alias),
            Route::Shadowed(larger) => Err(larger),
        }
    }
}

#[derive(Clone)]
pub struct Reachable<'a> {
    rest: std::slice::Iter<'a, Pool>,
    key: PoolKey,
    required_flags: u32,
    allowed_flags: u32,
}

impl<'a> Iterator for Reachable<'a> {
    type Item = &'a Pool;

    #[inline(never)]
    fn next(&mut self) -> Option<&'a Pool> {
        loop {
            let pool = self.rest.next()?;
            let surplus = pool.key.blocks.wrapping_sub(self.key.blocks);
            if pool.key.family() != self.key.family() || surplus >= self.key.blocks.max(1) {
                self.rest = [].iter();
                return None;
            }
            let flags = pool.key.access_flags;
            if flags & !self.allowed_flags == 0 && self.required_flags & !flags == 0 {
                return Some(pool);
            }
        }
    }
}
