//! The pins for a workload, from the peaks that it has left in the pools.
//!
//! Pinning each pool's peak is not enough. Pools overlap, so next time the kernel may send a
//! region to another. And mlx5 picks a region's block size by how its memory lies, so next time
//! the region may have another number of blocks.

pub mod cap;
pub mod ladder;
pub mod regions;

use cap::Cap;
use ladder::{LARGEST_SMALL, Sizes};

use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

/// The eighths of a peak that go to the power of two above it, to its own, and to those below.
/// Regions move down more often than up, and smaller handles cost less.
const EIGHTHS: [u64; 5] = [4, 12, 4, 2, 1];

/// Spare handles take the totals to at most these multiples of what the workload used.
const HANDLE_BUDGET: u64 = 3;
const MEMORY_BUDGET: u64 = 4;

/// Handles for regions of `least_blocks` to `key.blocks` blocks.
pub struct Pin {
    pub key: PoolKey,
    pub least_blocks: u64,
    pub count: u64,
    /// The part of `count` that regions are known to need. The rest is spare.
    pub needed: u64,
    /// Why it has this count.
    pub note: String,
}

impl Pin {
    /// For every size that the pool with this key serves.
    pub fn new(key: PoolKey, count: u64, needed: u64, note: String) -> Self {
        Self { key, least_blocks: key.blocks.min(key.blocks / 2 + 1), count, needed, note }
    }
}

/// Whether a pin can do anything for the regions that this pool served.
pub fn can_pin(pool: &Pool) -> bool {
    !pool.key.has_kernel_key() && pool.key.blocks.checked_next_power_of_two().is_some()
}

pub fn peaks(pools: &[Pool]) -> Vec<Pin> {
    let mut peaks = Vec::new();
    for &Pool { key, max_in_use: peak, .. } in pools.iter().filter(|pool| can_pin(pool)) {
        if peak > 0 {
            peaks.push(Pin::new(key, peak, peak, format!("peak {peak} in {key}")));
        }
    }
    peaks
}

/// The pins for `peaks`, with spare handles for the regions that may move.
pub fn with_spares(mut peaks: Vec<Pin>) -> Vec<Pin> {
    let used = Cap::used_by(&peaks);
    let mut spares = Vec::new();
    for kind in ladder::kinds(&mut peaks) {
        for order in 0..=LARGEST_SMALL.ilog2() {
            spares.extend(spare(kind, order));
        }
    }
    let mut pins = ladder::add_up(peaks, Sizes::Frugal);
    ladder::keep_higher(&mut pins, spares, Sizes::Frugal);
    let budget = Cap {
        handles: used.handles.saturating_mul(HANDLE_BUDGET),
        bytes: used.bytes.saturating_mul(MEMORY_BUDGET),
    };
    budget.trim(&mut pins, false, &mut |_, _| {});
    for Pin { count, needed, note, .. } in pins.iter_mut().filter(|pin| pin.count > pin.needed) {
        let and = if note.is_empty() { "" } else { ", and " };
        *note = format!("{note}{and}{} spare", *count - *needed);
    }
    pins
}

/// The share of one kind's small peaks that the pool of 2^`order` blocks gets.
fn spare(peaks: &[Pin], order: u32) -> Option<Pin> {
    let (mut eighths, mut regions) = (0u64, 0u64);
    for peak in peaks.iter().filter(|peak| (1..=LARGEST_SMALL).contains(&peak.key.blocks)) {
        let rank = (peak.key.blocks.next_power_of_two().ilog2() + 1).wrapping_sub(order);
        let share = EIGHTHS.get(rank as usize).unwrap_or(&0);
        eighths = eighths.saturating_add(peak.count.saturating_mul(*share));
        regions = regions.saturating_add(peak.count);
    }
    let count = regions.min(eighths.saturating_add(4) / 8);
    let key = PoolKey { blocks: 1 << order, ..peaks.first()?.key };
    (count > 0).then(|| Pin::new(key, count, 0, String::new()))
}
