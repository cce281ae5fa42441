//! One pool's counters.

use super::key::PoolKey;
use super::uapi::attr;
use crate::error::Result;
use crate::netlink::{Attributes, malformed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    pub key: PoolKey,
    /// Idle handles.
    pub queue: u32,
    pub in_use: u64,
    pub max_in_use: u64,
    /// What was asked for. The kernel stores it first, and keeps it if making the handles fails.
    pub pinned: u32,
}

impl Pool {
    /// The pool as the kernel would first create it.
    #[inline(never)]
    pub fn empty(key: PoolKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn decode(mut entry: Attributes) -> Result<Self> {
        let (mut pool, mut found) = (Self::default(), 0);
        while let Some(attribute) = entry.next()? {
            let bit;
            match attribute.kind {
                attr::POOL_KEY => (pool.key, bit) = (PoolKey::decode(attribute.nested())?, 1),
                attr::QUEUE_HANDLES => (pool.queue, bit) = (attribute.u32()?, 2),
                attr::IN_USE => (pool.in_use, bit) = (attribute.u64()?, 4),
                attr::MAX_IN_USE => (pool.max_in_use, bit) = (attribute.u64()?, 8),
                attr::PINNED_HANDLES => (pool.pinned, bit) = (attribute.u32()?, 16),
                // A wrong length has swallowed the next entry.
                attr::POOL_ENTRY => return Err(malformed()),
                _ => continue,
            }
            found |= bit;
        }
        if found == 0b11111 { Ok(pool) } else { Err(malformed()) }
    }

    /// The handles that exist.
    #[inline(never)]
    pub fn held(&self) -> u64 {
        self.in_use.saturating_add(self.queue.into())
    }

    #[inline(never)]
    /// An estimate of the memory that its handles' tables take.
    pub fn table_bytes(&self) -> u64 {
        self.key.table_bytes().saturating_mul(self.held())
    }

    /// At least this many registrations have found no handle waiting, unless the pin was lowered.
    pub fn cold(&self) -> u64 {
        self.max_in_use.saturating_sub(self.pinned.into())
    }

    pub fn is_short(&self) -> bool {
        self.held() < self.pinned.into()
    }

    /// Whether it has this pin, and the handles for it.
    #[inline(never)]
    pub fn holds(&self, count: u32) -> bool {
        self.pinned == count && !self.is_short()
    }

    /// Whether this pin may make handles. Aging may take any above the present pin first.
    #[inline(never)]
    pub fn needs_handles_for(&self, count: u32) -> bool {
        count > self.pinned || u64::from(count) > self.held()
    }

    /// Whether this pin leaves more spare handles than one aging pass can free without a warning.
    #[inline(never)]
    pub fn is_too_full_for(&self, count: u32) -> bool {
        count > 0 && Self { pinned: count, ..*self }.spare() > 1 << 19
    }

    /// The idle handles that aging would free.
    #[inline(never)]
    pub fn spare(&self) -> u64 {
        self.held().saturating_sub(self.pinned.into()).min(self.queue.into())
    }
}

/// Puts pools in the order of their keys.
#[inline(never)]
pub fn sort(pools: &mut [Pool]) {
    pools.sort_unstable_by_key(|pool| pool.key);
}

/// The pools from `key` on, out of pools in the order of their keys.
#[inline(never)]
pub fn from_key<'a>(pools: &'a [Pool], key: &PoolKey) -> &'a [Pool] {
    pools.get(pools.partition_point(|pool| pool.key < *key)..).unwrap_or_default()
}

/// The pool with exactly this key, out of pools in the order of their keys.
#[inline(never)]
pub fn find<'a>(pools: &'a [Pool], key: &PoolKey) -> Option<&'a Pool> {
    from_key(pools, key).first().filter(|pool| pool.key == *key)
}
