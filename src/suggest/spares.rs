//! Spare handles, for regions that may come to another pool at the next boot.
//!
//! Pinning each pool's peak is not enough. Pools overlap, so next time the kernel may send a
//! region to another. And mlx5 picks a region's block size by how its memory lies, so next time
//! the region may have another number of blocks.

use super::cap::Cap;
use super::ladder::{self, LARGEST_SMALL, Sizes};
use super::pin::Pin;

/// The eighths of a peak that go to the power of two above it, to its own, and to those below.
/// Regions move down more often than up, and smaller handles cost less.
const EIGHTHS: [u64; 5] = [4, 12, 4, 2, 1];

/// Spare handles take the totals to at most these multiples of what the workload used.
const HANDLE_BUDGET: u64 = 3;
const MEMORY_BUDGET: u64 = 4;

/// Lays `peaks` out, with spare handles for the regions that may move, unless the sizes are exact.
pub fn lay_out_peaks(peaks: Vec<Pin>, sizes: Sizes) -> Vec<Pin> {
    if sizes == Sizes::Exact {
        return ladder::add_up(peaks, sizes);
    }
    let used = Cap::used_by(&peaks);
    let mut spares = Vec::new();
    for (base_key, kind) in ladder::kinds(peaks.clone()) {
        for order in 0..=LARGEST_SMALL.ilog2() {
            let pin = Pin::new(base_key.with_blocks(1 << order), share(&kind, order), "");
            spares.push(Pin { needed: 0, ..pin });
        }
    }
    let pins = ladder::keep_higher(ladder::add_up(peaks, sizes), spares);
    let budget = Cap {
        handles: used.handles.saturating_mul(HANDLE_BUDGET),
        bytes: used.bytes.saturating_mul(MEMORY_BUDGET),
    };
    let mut pins = budget.trim_spares(pins);
    for pin in pins.iter_mut().filter(|pin| pin.count > pin.needed) {
        pin.extend_note(", and ", &format!("{} spare", pin.count - pin.needed));
    }
    pins
}

/// The share of one kind's small peaks that the pool of 2^`order` blocks gets.
fn share(peaks: &[Pin], order: u32) -> u64 {
    let (mut eighths, mut regions) = (0u64, 0u64);
    for peak in peaks.iter().filter(|peak| (1..=LARGEST_SMALL).contains(&peak.key.blocks)) {
        let order_above = peak.key.blocks.next_power_of_two().ilog2() + 1;
        if let Some(share) = order_above.checked_sub(order).and_then(|it| EIGHTHS.get(it as usize))
        {
            eighths = eighths.saturating_add(peak.count.saturating_mul(*share));
        }
        regions = regions.saturating_add(peak.count);
    }
    regions.min(eighths.saturating_add(4) / 8)
}
