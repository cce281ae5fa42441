//! One device's pools, as Linux 7.3 keeps them.
//!
//! Of the pools that match a key, the real kernel takes the one that its tree meets
//! first. This model takes any of them, by its seed.

use std::collections::BTreeMap;
use std::fmt;

use rustix::io::Errno;

use super::random::Random;

pub const LOCAL_WRITE: u32 = 1;
pub const REMOTE_WRITE: u32 = 2;
pub const REMOTE_ATOMIC: u32 = 8;
pub const RELAXED_ORDERING: u32 = 1 << 20;
pub const UNORDERED: u32 = 1 << 21;
const KNOWN_FLAGS: u32 = 0x3ff0_03ff;

/// The fields are in the order in which the kernel compares them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub ats: u8,
    pub flags: u32,
    pub vendor: u64,
    pub kernel_vendor: u64,
    pub blocks: u64,
}

/// As frmr shows it, with a kernel vendor key as the fifth part.
pub fn key(text: &str) -> Key {
    let mut parts = text.split(':').map(|part| u64::from_str_radix(part, 16).unwrap());
    let [vendor, blocks, flags, ats, kernel_vendor] = [(); 5].map(|()| parts.next().unwrap_or(0));
    Key { ats: ats as u8, flags: flags as u32, vendor, kernel_vendor, blocks }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:x}:{:x}:{:x}:{:x}", self.vendor, self.blocks, self.flags, self.ats)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    pub fresh: u32,
    /// Idle handles that have been through an aging pass, and go in the next.
    pub stale: u32,
    pub in_use: u64,
    pub max_in_use: u64,
    pub pinned: u32,
}

impl Pool {
    pub fn idle(&self) -> u32 {
        self.fresh + self.stale
    }

    pub fn held(&self) -> u64 {
        self.in_use + u64::from(self.idle())
    }

    /// Gives how many handles it freed.
    fn age(&mut self) -> u64 {
        let spare = self.held().saturating_sub(self.pinned.into());
        let freed = spare.min(self.stale.into());
        if spare > 0 {
            self.stale = self.stale - freed as u32 + std::mem::take(&mut self.fresh);
        }
        freed
    }
}

pub struct Pools {
    pub all: BTreeMap<Key, Pool>,
    pub random: Random,
    pub aging_period: u32,
    /// The access flags that the driver leaves in a key.
    pub kept_flags: u32,
    /// The driver refuses keys from this size on.
    pub too_many_blocks: u64,
    pub has_ats: bool,
    /// How many handles may exist at once.
    pub budget: Option<u64>,
    pub created: u64,
    pub freed: u64,
    /// Handles that were made for fewer blocks than their pool serves.
    pub undersized: u64,
    /// The most handles that one message has made.
    pub longest_stride: u64,
    /// A pin's aging pass runs in the background, and two that are due count as one.
    due: Vec<Key>,
}

impl Pools {
    pub fn new(seed: u64) -> Self {
        Self {
            all: BTreeMap::new(),
            random: Random(seed),
            aging_period: 60,
            kept_flags: REMOTE_ATOMIC | RELAXED_ORDERING,
            too_many_blocks: 1 << 19,
            has_ats: true,
            budget: None,
            created: 0,
            freed: 0,
            undersized: 0,
            longest_stride: 0,
            due: Vec::new(),
        }
    }

    pub fn live(&self) -> u64 {
        self.all.values().map(Pool::held).sum()
    }

    /// The pools whose count is not 0.
    pub fn pins(&self) -> BTreeMap<Key, u32> {
        let pinned = self.all.iter().filter(|(_, pool)| pool.pinned > 0);
        pinned.map(|(key, pool)| (*key, pool.pinned)).collect()
    }

    /// A pool of N blocks serves more than N/2, and at most N.
    pub fn matching(&self, key: Key) -> Vec<Key> {
        let largest = key.blocks.saturating_add(key.blocks.saturating_sub(1));
        self.all.range(key..=Key { blocks: largest, ..key }).map(|(key, _)| *key).collect()
    }

    fn find_or_create(&mut self, key: Key) -> Key {
        let matching = self.matching(key);
        if matching.is_empty() {
            self.all.insert(key, Pool::default());
            return key;
        }
        self.random.pick(&matching)
    }

    fn create_handles(&mut self, count: u64) -> Result<(), Errno> {
        if count > 0 && self.budget.is_some_and(|budget| self.live() + count > budget) {
            return Err(Errno::NOMEM);
        }
        self.created += count;
        Ok(())
    }

    pub fn pin(&mut self, mut key: Key, count: u32) -> Result<(), Errno> {
        let needs_local_write = key.flags & (REMOTE_WRITE | REMOTE_ATOMIC) != 0;
        if key.flags & !KNOWN_FLAGS != 0 || needs_local_write && key.flags & LOCAL_WRITE == 0 {
            return Err(Errno::INVAL);
        }
        if key.vendor > 1 || key.blocks >= self.too_many_blocks || key.ats > 0 && !self.has_ats {
            return Err(Errno::OPNOTSUPP);
        }
        key.flags &= self.kept_flags;
        let landed = self.find_or_create(key);
        // The count stays even if the handles cannot be made.
        self.pool(landed).pinned = count;
        let needed = u64::from(count).saturating_sub(self.pool(landed).held());
        self.longest_stride = self.longest_stride.max(needed);
        self.create_handles(needed)?;
        self.pool(landed).fresh += needed as u32;
        if landed != key {
            self.undersized += needed;
        }
        if !self.due.contains(&landed) {
            self.due.push(landed);
        }
        Ok(())
    }

    /// Registers a region, and gives the pool that served it.
    pub fn register(&mut self, key: Key) -> Key {
        let landed = self.find_or_create(key);
        match self.pool(landed) {
            pool if pool.fresh > 0 => pool.fresh -= 1,
            pool if pool.stale > 0 => pool.stale -= 1,
            _ => self.create_handles(1).unwrap(),
        }
        let pool = self.pool(landed);
        pool.in_use += 1;
        pool.max_in_use = pool.max_in_use.max(pool.in_use);
        landed
    }

    pub fn deregister(&mut self, pool: Key) {
        self.pool(pool).in_use -= 1;
        self.pool(pool).fresh += 1;
    }

    pub fn run_due_passes(&mut self) {
        for key in std::mem::take(&mut self.due) {
            self.freed += self.pool(key).age();
        }
    }

    /// An aging period goes by.
    pub fn age(&mut self) {
        self.freed += self.all.values_mut().map(Pool::age).sum::<u64>();
    }

    pub fn pool(&mut self, key: Key) -> &mut Pool {
        self.all.get_mut(&key).unwrap_or_else(|| panic!("there is no pool {key}"))
    }
}
