//! The pins for a workload that has run.
//!
//! Pinning each pool's peak is not enough: a pool of N blocks served any region of more
//! than N/2, and next time the kernel may send that region to an overlapping pool. Pools
//! whose sizes are powers of two never overlap, and every region has exactly one. So each
//! peak goes to the one or two of those that its pool's range touches.

use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

pub struct Suggestion<'a> {
    pub key: PoolKey,
    pub count: u64,
    /// The pools whose peaks it adds up.
    pub evidence: Vec<&'a Pool>,
}

/// Whether a pin can do anything for the regions that this pool served.
pub fn can_pin(pool: &Pool) -> bool {
    !pool.key.has_kernel_key() && pool.key.blocks.checked_next_power_of_two().is_some()
}

/// In the order of their keys.
pub fn suggest(pools: &[Pool], headroom_percent: u64) -> Vec<Suggestion<'_>> {
    let mut shares = Vec::new();
    for (position, pool) in pools.iter().enumerate() {
        if pool.max_in_use == 0 || !can_pin(pool) {
            continue;
        }
        let blocks = pool.key.blocks;
        let below = blocks.checked_ilog2().map_or(0, |order| 1 << order);
        shares.push((PoolKey { blocks: below, ..pool.key }, position));
        if below != blocks {
            shares.push((PoolKey { blocks: below * 2, ..pool.key }, position));
        }
    }
    shares.sort_unstable();

    let mut suggestions = Vec::<Suggestion>::new();
    for (key, position) in shares {
        if suggestions.last().is_none_or(|last| last.key != key) {
            suggestions.push(Suggestion { key, count: 0, evidence: Vec::new() });
        }
        if let (Some(last), Some(pool)) = (suggestions.last_mut(), pools.get(position)) {
            last.count = last.count.saturating_add(pool.max_in_use);
            last.evidence.push(pool);
        }
    }
    for suggestion in &mut suggestions {
        suggestion.count = suggestion.count.saturating_mul(100 + headroom_percent).div_ceil(100);
    }
    suggestions
}
