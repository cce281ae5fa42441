//! The pins for a workload, from the peaks that it has left in the pools.
//!
//! Pinning each pool's peak is not enough. Pools overlap, so next time the kernel may send a
//! region to another. And mlx5 picks a region's block size by how its memory lies, so next time
//! the region may have another number of blocks.

pub mod cap;
pub mod ladder;
pub mod regions;

use std::fmt::{self, Arguments};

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
    #[inline(never)]
    fn extend_note(&mut self, separator: &str, more: Arguments) {
        let separator = if self.note.is_empty() { "" } else { separator };
        self.note = format!("{}{separator}{more}", self.note);
    }
}

/// Adds a pin for every size that the pool with this key serves.
#[inline(never)]
pub fn add(pins: &mut Vec<Pin>, key: &PoolKey, count: u64, needed: u64, note: Arguments) {
    let least_blocks = key.blocks.min(key.blocks / 2 + 1);
    pins.push(Pin { key: *key, least_blocks, count, needed, note: fmt::format(note) });
}

/// Whether a pin can do anything for the regions that this pool served.
pub fn can_pin(pool: &Pool) -> bool {
    !pool.key.has_kernel_key() && pool.key.blocks.checked_next_power_of_two().is_some()
}

/// Lays `peaks` out, with spare handles for the regions that may move.
pub fn add_up_with_spares(peaks: &mut Vec<Pin>) {
    let used = Cap::used_by(peaks);
    let mut spares = Vec::new();
    ladder::each_kind(peaks, &mut |kind| {
        for order in 0..LARGEST_SMALL.ilog2() + 1 {
            add_spare(&mut spares, kind, order);
        }
    });
    ladder::add_up(peaks, Sizes::Frugal);
    ladder::keep_higher(peaks, &mut spares, Sizes::Frugal);
    let budget = Cap {
        handles: used.handles.saturating_mul(HANDLE_BUDGET),
        bytes: used.bytes.saturating_mul(MEMORY_BUDGET),
    };
    budget.trim(peaks, false);
    for pin in peaks {
        if pin.count > pin.needed {
            pin.extend_note(", and ", format_args!("{} spare", pin.count - pin.needed));
        }
    }
}

/// The share of one kind's small peaks that the pool of 2^`order` blocks gets.
fn add_spare(spares: &mut Vec<Pin>, peaks: &[Pin], order: u32) {
    let (mut eighths, mut regions) = (0u64, 0u64);
    for peak in peaks.iter().filter(|peak| (1..=LARGEST_SMALL).contains(&peak.key.blocks)) {
        let rank = (peak.key.blocks.next_power_of_two().ilog2() + 1).wrapping_sub(order);
        let share = EIGHTHS.get(rank as usize).unwrap_or(&0);
        eighths = eighths.saturating_add(peak.count.saturating_mul(*share));
        regions = regions.saturating_add(peak.count);
    }
    let count = regions.min(eighths.saturating_add(4) / 8);
    if let ([first, ..], 1..) = (peaks, count) {
        add(spares, &first.key.with_blocks(1 << order), count, 0, format_args!(""));
    }
}
