//! One pool's counters. What the RDMA core calls a handle is, on mlx5, an mkey.

use super::key::PoolKey;
use super::uapi::attr;
use crate::error::Result;
use crate::netlink::{Attributes, malformed};

/// Half of the number at which the aging pass of a pinned pool warns, and frees nothing.
const MOST_FOR_A_PASS: u64 = 1 << 19;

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

/// `pools` are in the order of their keys.
pub fn find<'p>(pools: &'p [Pool], key: &PoolKey) -> Option<&'p Pool> {
    pools.get(pools.binary_search_by_key(key, |pool| pool.key).ok()?)
}

impl Pool {
    /// The pool as the kernel would first create it.
    pub fn empty(key: PoolKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn decode(mut entry: Attributes) -> Result<Self> {
        let (mut key, mut queue, mut pinned) = (None, None, None);
        let (mut in_use, mut max_in_use) = (None, None);
        while let Some(attribute) = entry.next()? {
            match attribute.kind {
                attr::POOL_KEY => key = Some(PoolKey::decode(attribute.nested())?),
                attr::QUEUE_HANDLES => queue = Some(attribute.u32()?),
                attr::IN_USE => in_use = Some(attribute.u64()?),
                attr::MAX_IN_USE => max_in_use = Some(attribute.u64()?),
                attr::PINNED_HANDLES => pinned = Some(attribute.u32()?),
                // A wrong length has swallowed the next entry.
                attr::POOL_ENTRY => return Err(malformed()),
                _ => {}
            }
        }
        Ok(Self {
            key: key.ok_or_else(malformed)?,
            queue: queue.ok_or_else(malformed)?,
            in_use: in_use.ok_or_else(malformed)?,
            max_in_use: max_in_use.ok_or_else(malformed)?,
            pinned: pinned.ok_or_else(malformed)?,
        })
    }

    /// The handles that exist.
    pub fn held(&self) -> u64 {
        self.in_use.saturating_add(self.queue.into())
    }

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
    pub fn holds(&self, count: u32) -> bool {
        self.pinned == count && !self.is_short()
    }

    /// Whether this pin may make handles. Aging may take any above the present pin first.
    pub fn needs_handles_for(&self, count: u32) -> bool {
        count > self.pinned || u64::from(count) > self.held()
    }

    /// Whether this pin leaves more reclaimable handles than one aging pass can free without a warning.
    pub fn is_too_full_for(&self, count: u32) -> bool {
        count > 0 && Self { pinned: count, ..*self }.reclaimable() > MOST_FOR_A_PASS
    }

    /// The idle handles that aging would free.
    pub fn reclaimable(&self) -> u64 {
        self.held().saturating_sub(self.pinned.into()).min(self.queue.into())
    }
}
