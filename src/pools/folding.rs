//! Which parts of a key a card keeps.
//!
//! The driver drops the access flags that a card can change in a live handle, and a card without
//! ATS has no use for that part. Keys that differ only in those are folded into one pool.
//!
//! No request tells which they are. So frmr creates a probe: a pool of 0 blocks, whose key asks
//! for all of them. It serves no region and overlaps no pool, and its key shows what was kept,
//! also to later runs and in a capture.

use crate::rdma::access;
use crate::rdma::key::{PoolKey, VENDOR_KEY_KSM};
use crate::rdma::pool::Pool;

/// Stands for ATS among the access flags.
const ATS: u64 = 1 << 32;

/// What differs between cards. Every probe asks for these.
const PROBED: u64 = access::ORDERING as u64 | ATS;

/// What counts as kept until a probe says otherwise. That includes the flags of newer kernels.
const PRESUMED: u64 = PROBED | !access::SUPPORTED as u64;

#[derive(Clone, Copy, Default)]
pub struct Folding {
    /// What some pool has.
    kept: u64,
    /// What a probe has asked for.
    tried: u64,
}

fn parts(key: &PoolKey) -> u64 {
    u64::from(key.access_flags) | if key.ats == 0 { 0 } else { ATS }
}

/// The key of a probe for these flags too.
pub fn probe(access_flags: u32, ats: u8) -> PoolKey {
    let access_flags = access_flags | access::ORDERING;
    PoolKey { vendor_key: VENDOR_KEY_KSM, access_flags, ats, ..PoolKey::default() }
}

impl Folding {
    /// With what these pools of the same card show.
    pub fn seeing(self, pools: &[Pool]) -> Self {
        let is_probe = |pool: &Pool| pool.key.blocks == 0 && pool.key.vendor_key == VENDOR_KEY_KSM;
        Self {
            kept: pools.iter().fold(self.kept, |kept, pool| kept | parts(&pool.key)),
            tried: self.tried | if pools.iter().any(is_probe) { PROBED } else { 0 },
        }
    }

    /// Once the kernel has taken this probe.
    pub fn after(self, probe: &PoolKey) -> Self {
        Self { tried: self.tried | parts(probe), ..self }
    }

    /// For several cards: it folds only what all of them do.
    pub fn with(self, other: Self) -> Self {
        Self { kept: self.kept | other.kept, tried: self.tried & other.tried }
    }

    /// Whether the card has shown what it does with every part of `key`.
    pub fn is_known(self, key: &PoolKey) -> bool {
        parts(key) & !(self.kept | self.tried) == 0
    }

    /// Whether cards differ in a part of `key`, and this one has not shown what it does.
    pub fn is_in_doubt(self, key: &PoolKey) -> bool {
        parts(key) & PROBED & !(self.kept | self.tried) != 0
    }

    /// The key of the pool that `key` leads to, or is presumed to.
    pub fn fold(self, key: &PoolKey) -> PoolKey {
        let kept = self.kept | PRESUMED & !self.tried;
        let ats = if kept & ATS == 0 { 0 } else { key.ats };
        PoolKey { access_flags: key.flags_to_send() & kept as u32, ats, ..*key }
    }
}
