//! Lays pins out on pools that do not overlap.
//!
//! A pool of N blocks serves more than N/2. So pools whose sizes are powers of two never overlap,
//! and every region has exactly one of them.

use super::{Pin, add};
use crate::rdma::key::PoolKey;

/// Up to this many blocks, a handle's table is cheap.
pub const LARGEST_SMALL: u64 = 4096;

/// The largest power of two that every card takes.
const LARGEST_SURE: u64 = 1 << 16;

/// A note stops listing its evidence at about this length.
const NOTE_LENGTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    PowersOfTwo,
    /// The same, but a large pool that overlaps no other keeps its size.
    Frugal,
}

/// For regions that are all there at once: each pin counts in every pool that may serve it.
pub fn add_up(pins: &mut Vec<Pin>, sizes: Sizes) {
    lay_out(pins, sizes, |sum, pin| {
        sum.count = sum.count.saturating_add(pin.count);
        sum.needed = sum.count;
        if sum.note.len() < NOTE_LENGTH {
            sum.extend_note(" + ", format_args!("{}", pin.note));
        } else if !sum.note.ends_with(" + more") {
            sum.extend_note(" + ", format_args!("more"));
        }
    })
}

/// For regions of different boots or machines: each pool gets the highest count of either.
pub fn keep_higher(pins: &mut Vec<Pin>, others: &mut Vec<Pin>, sizes: Sizes) {
    std::mem::swap(pins, others);
    pins.append(others);
    drop_empty(pins);
    lay_out(pins, sizes, |best, pin| {
        let is_higher = (pin.count, pin.needed) > (best.count, best.needed);
        if is_higher && !pin.note.is_empty() || best.note.is_empty() {
            best.note = pin.note.clone();
        }
        (best.count, best.needed) = (best.count.max(pin.count), best.needed.max(pin.needed));
    });
}

#[inline(never)]
pub fn drop_empty(pins: &mut Vec<Pin>) {
    pins.retain(|pin| pin.count > 0);
}

/// Names every power of two from 1 to one above the largest small pin. No workload can then
/// create a pool that overlaps one of them.
pub fn add_guards(pins: &mut Vec<Pin>) {
    let mut guards = Vec::new();
    each_kind(pins, &mut |kind| {
        let Some(first) = kind.first() else { return };
        let mut key = first.key.with_blocks(top_guard(kind));
        while key.blocks > 0 {
            if kind.iter().all(|pin| pin.key.blocks != key.blocks) {
                add(
                    &mut guards,
                    &key,
                    0,
                    0,
                    format_args!("keeps overlapping pools from appearing"),
                );
            }
            key.blocks /= 2;
        }
    });
    pins.append(&mut guards);
    sort(pins, |key| *key);
}

/// Visits the pins whose keys differ only in size, each group in ascending size.
#[inline(never)]
pub fn each_kind(pins: &mut [Pin], visit: &mut dyn FnMut(&[Pin])) {
    let kind = |key: &PoolKey| key.with_blocks(0);
    sort(pins, kind);
    pins.chunk_by(|a, b| kind(&a.key) == kind(&b.key)).for_each(visit);
}

#[inline(never)]
fn sort(pins: &mut [Pin], rank: fn(&PoolKey) -> PoolKey) {
    pins.sort_unstable_by(|a, b| rank(&a.key).cmp(&rank(&b.key)).then(a.key.cmp(&b.key)));
}

/// 0 if no pin is small.
fn top_guard(kind: &[Pin]) -> u64 {
    let largest = kind.iter().rfind(|pin| (1..=LARGEST_SMALL).contains(&pin.key.blocks));
    largest.map_or(0, |pin| pin.key.blocks.next_power_of_two() * 2)
}

/// In the order of their keys.
fn lay_out(pins: &mut Vec<Pin>, sizes: Sizes, combine: fn(&mut Pin, &Pin)) {
    let mut laid_out = Vec::new();
    each_kind(pins, &mut |kind| {
        let Some(last) = kind.last() else { return };
        for &blocks in &pool_sizes(kind, last.key.blocks, sizes) {
            add(&mut laid_out, &last.key.with_blocks(blocks), 0, 0, format_args!(""));
            let Some(pool) = laid_out.last_mut() else { return };
            for pin in kind {
                if pin.least_blocks <= blocks && pool.least_blocks <= pin.key.blocks {
                    combine(pool, pin);
                }
            }
        }
    });
    sort(&mut laid_out, |key| *key);
    *pins = laid_out;
}

fn pool_sizes(kind: &[Pin], largest: u64, sizes: Sizes) -> Vec<u64> {
    let is_frugal = sizes == Sizes::Frugal;
    let guard = top_guard(kind);
    // A card may refuse any size above the largest that it has served.
    let ceiling = if is_frugal { largest.max(LARGEST_SURE) } else { u64::MAX };
    let mut pools = Vec::new();
    let mut add_size = |size| {
        if !pools.contains(&size) {
            pools.push(size);
        }
    };
    for Pin { key: PoolKey { blocks, .. }, least_blocks, .. } in kind {
        let (blocks, half) = (*blocks, blocks / 2);
        let is_large = blocks > LARGEST_SMALL && *least_blocks > half && half >= guard;
        if blocks == 0 || is_frugal && is_large && overlaps_no_other(kind, blocks) {
            add_size(blocks);
            continue;
        }
        let mut size = least_blocks.next_power_of_two();
        while size < blocks {
            add_size(size);
            size = size.saturating_mul(2);
        }
        add_size(size.min(ceiling));
    }
    pools
}

fn overlaps_no_other(kind: &[Pin], blocks: u64) -> bool {
    let first_above = |size: u64| {
        kind.get(kind.partition_point(|pin| pin.key.blocks <= size)).map(|pin| pin.key.blocks)
    };
    first_above(blocks / 2) == Some(blocks)
        && first_above(blocks).is_none_or(|larger| larger / 2 >= blocks)
}
