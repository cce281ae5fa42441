//! Lays pins out on pools that do not overlap.
//!
//! A pool of N blocks serves more than N/2. So pools whose sizes are powers of two never overlap,
//! and every region has exactly one of them.

use super::pin::{Pin, sort};
use crate::rdma::key::PoolKey;

/// Up to this many blocks, a handle's table is cheap.
pub const LARGEST_SMALL: u64 = 4096;

/// The largest power of two that every card takes.
const LARGEST_SURE: u64 = 1 << 16;

/// A note stops listing its evidence at about this length.
const NOTE_LENGTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    /// Powers of two only, as `--exact` asks.
    Exact,
    /// The default: the same, but a large pool that clashes with no other keeps its size.
    Frugal,
    /// Any pool that clashes with no other keeps its size.
    AsTheyAre,
}

/// For regions that are all there at once: each pin counts in every pool that may serve it.
pub fn add_up(pins: Vec<Pin>, sizes: Sizes) -> Vec<Pin> {
    lay_out(pins, sizes, |sum, pin| {
        sum.count = sum.count.saturating_add(pin.count);
        sum.needed = sum.count;
        if sum.note.len() < NOTE_LENGTH {
            sum.extend_note(" + ", &pin.note);
        } else if !sum.note.ends_with(" + more") {
            sum.extend_note(" + ", "more");
        }
    })
}

/// For regions of different boots or machines: each pool gets the highest count of either.
pub fn keep_higher(pins: Vec<Pin>, others: Vec<Pin>) -> Vec<Pin> {
    let all = others.into_iter().chain(pins).filter(|pin| pin.count > 0);
    lay_out(all.collect(), Sizes::AsTheyAre, |best, pin| {
        let is_higher = (pin.count, pin.needed) > (best.count, best.needed);
        if is_higher && !pin.note.is_empty() || best.note.is_empty() {
            best.note = pin.note.clone();
        }
        (best.count, best.needed) = (best.count.max(pin.count), best.needed.max(pin.needed));
        best.earlier = best.earlier.max(pin.earlier);
    })
}

/// Empty pools for the powers of two that the pins lack, from 1 to one above the largest small pin.
/// No workload can then create a pool that overlaps one of them.
pub fn guards(pins: &[Pin]) -> Vec<Pin> {
    let mut guards = Vec::new();
    for (base_key, kind) in kinds(pins.to_vec()) {
        let powers = std::iter::successors(Some(top_guard(&kind)), |blocks| Some(blocks / 2));
        let powers = powers.take_while(|&blocks| blocks > 0);
        let missing = powers.filter(|&blocks| kind.iter().all(|pin| pin.key.blocks != blocks));
        let note = "keeps overlapping pools from appearing";
        guards.extend(missing.map(|blocks| Pin::new(base_key.with_blocks(blocks), 0, note)));
    }
    guards
}

/// Each list has the pins whose keys differ only in size, in ascending size, and their key with 0 blocks.
pub fn kinds(mut pins: Vec<Pin>) -> Vec<(PoolKey, Vec<Pin>)> {
    sort(&mut pins);
    let mut kinds = Vec::<(PoolKey, Vec<Pin>)>::new();
    for pin in pins {
        match kinds.iter_mut().rfind(|(base_key, _)| *base_key == pin.key.with_blocks(0)) {
            Some((_, kind)) => kind.push(pin),
            None => kinds.push((pin.key.with_blocks(0), vec![pin])),
        }
    }
    kinds
}

/// 0 if no pin is small.
fn top_guard(kind: &[Pin]) -> u64 {
    let largest = kind.iter().rfind(|pin| (1..=LARGEST_SMALL).contains(&pin.key.blocks));
    largest.map_or(0, |pin| pin.key.blocks.next_power_of_two() * 2)
}

/// In the order of their keys.
fn lay_out(mut pins: Vec<Pin>, sizes: Sizes, combine: fn(&mut Pin, &Pin)) -> Vec<Pin> {
    sort(&mut pins);
    let mut pools =
        Vec::from_iter(pool_keys(&pins, sizes).into_iter().map(|key| Pin::new(key, 0, "")));
    for pool in &mut pools {
        for pin in &pins {
            let meets = pin.least_blocks <= pool.key.blocks && pool.least_blocks <= pin.key.blocks;
            if meets && pin.key.with_blocks(0) == pool.key.with_blocks(0) {
                combine(pool, pin);
            }
        }
    }
    pools
}

fn pool_keys(pins: &[Pin], sizes: Sizes) -> Vec<PoolKey> {
    let may_keep_its_size = |pin: &&Pin| {
        pin.least_blocks > pin.key.blocks / 2
            && match sizes {
                Sizes::Exact => false,
                Sizes::Frugal => pin.key.blocks > LARGEST_SMALL,
                Sizes::AsTheyAre => true,
            }
    };
    let (mut kept, mut moved): (Vec<_>, Vec<_>) = pins.iter().partition(may_keep_its_size);
    // A card may refuse any size above the largest that it has served. A pool of 2^n + 1 blocks
    // serves all that the pool of 2^n does, so it can take that one's place.
    let largest = pins.iter().map(|pin| pin.key.blocks).fold(1, u64::max);
    let is_top = |size: u64| sizes != Sizes::Exact && size >= LARGEST_SURE && size == largest - 1;
    loop {
        let mut pools = Vec::from_iter(kept.iter().map(|pin| pin.key));
        for Pin { key, least_blocks, .. } in &moved {
            // The pool of 0 blocks serves no other size.
            let mut size =
                least_blocks.checked_next_power_of_two().unwrap_or(u64::MAX) * key.blocks.min(1);
            while size < key.blocks && !is_top(size) {
                pools.push(key.with_blocks(size));
                size = size.saturating_mul(2);
            }
            pools.push(key.with_blocks(if is_top(size) || is_top(size / 2) {
                largest
            } else {
                size
            }));
        }
        pools.sort();
        pools.dedup();
        let before = moved.len();
        moved.extend(kept.extract_if(.., |pin| pools.iter().any(|pool| clash(&pin.key, pool))));
        if moved.len() == before {
            return pools;
        }
    }
}

/// Whether two pools overlap, or leave no room for the guard of the smaller one, on some card.
/// A card may fold keys that differ in anything but their vendor key and size.
pub fn clash(one: &PoolKey, other: &PoolKey) -> bool {
    let (smaller, larger) = (one.blocks.min(other.blocks), one.blocks.max(other.blocks));
    one.vendor_key == other.vendor_key
        && smaller > larger / 4
        && ![larger, larger / 2].contains(&smaller)
}
