//! Lays pins out on pools that do not overlap.
//!
//! A pool of N blocks serves more than N/2. So pools whose sizes are powers of two never overlap,
//! and every region has exactly one of them.

use std::collections::{BTreeMap, BTreeSet};

use super::pin::Pin;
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

/// The pins whose keys differ only in size, in ascending size, under their key with 0 blocks.
pub fn kinds(mut pins: Vec<Pin>) -> BTreeMap<PoolKey, Vec<Pin>> {
    pins.sort_by_key(|pin| pin.key);
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for pin in pins {
        kinds.entry(pin.key.with_blocks(0)).or_default().push(pin);
    }
    kinds
}

/// 0 if no pin is small.
fn top_guard(kind: &[Pin]) -> u64 {
    let largest = kind.iter().rfind(|pin| (1..=LARGEST_SMALL).contains(&pin.key.blocks));
    largest.map_or(0, |pin| pin.key.blocks.next_power_of_two() * 2)
}

/// In the order of their keys.
fn lay_out(pins: Vec<Pin>, sizes: Sizes, combine: impl Fn(&mut Pin, &Pin)) -> Vec<Pin> {
    let mut pools =
        Vec::from_iter(pool_keys(&pins, sizes).into_iter().map(|key| Pin::new(key, 0, "")));
    let kinds = kinds(pins);
    for pool in &mut pools {
        for pin in kinds.get(&pool.key.with_blocks(0)).into_iter().flatten() {
            if pin.least_blocks <= pool.key.blocks && pool.least_blocks <= pin.key.blocks {
                combine(pool, pin);
            }
        }
    }
    pools
}

fn pool_keys(pins: &[Pin], sizes: Sizes) -> BTreeSet<PoolKey> {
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
    let largest = pins.iter().map(|pin| pin.key.blocks).max().unwrap_or(0);
    let is_top = |size: u64| sizes != Sizes::Exact && size >= LARGEST_SURE && size + 1 == largest;
    loop {
        let mut pools = BTreeSet::from_iter(kept.iter().map(|pin| pin.key));
        for Pin { key, least_blocks, .. } in &moved {
            // The pool of 0 blocks serves no other size.
            let mut size = least_blocks.next_power_of_two() * key.blocks.min(1);
            while size < key.blocks && !is_top(size) {
                pools.insert(key.with_blocks(size));
                size *= 2;
            }
            pools.insert(key.with_blocks(if is_top(size) || is_top(size / 2) {
                largest
            } else {
                size
            }));
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pin as its blocks and its count.
    type Counts = &'static [(u64, u64)];

    fn pins(counts: Counts) -> Vec<Pin> {
        let pin = |&(blocks, count)| Pin::new(PoolKey { blocks, ..PoolKey::default() }, count, "");
        counts.iter().map(pin).collect()
    }

    fn counts(pins: Vec<Pin>) -> Vec<(u64, u64)> {
        pins.iter().map(|pin| (pin.key.blocks, pin.count)).collect()
    }

    #[test]
    fn a_peak_counts_in_every_pool_that_may_serve_its_regions() {
        let table: [(Counts, Sizes, Counts); 5] = [
            (&[(16, 5)], Sizes::Frugal, &[(16, 5)]),
            // A pool of 12 blocks has served regions of 7 to 12.
            (&[(12, 5)], Sizes::Frugal, &[(8, 5), (16, 5)]),
            (&[(12, 5), (16, 2)], Sizes::Frugal, &[(8, 5), (16, 7)]),
            (&[(5000, 3)], Sizes::Frugal, &[(5000, 3)]),
            (&[(5000, 3)], Sizes::Exact, &[(4096, 3), (8192, 3)]),
        ];
        for (peaks, sizes, expected) in table {
            assert_eq!(counts(add_up(pins(peaks), sizes)), expected, "{peaks:?}");
        }
    }

    #[test]
    fn other_boots_do_not_add_up_and_guards_fill_the_gaps() {
        let both = keep_higher(pins(&[(2, 5), (8, 1)]), pins(&[(2, 3), (8, 4)]));
        assert_eq!(counts(guards(&both)), [(16, 0), (4, 0), (1, 0)]);
        assert_eq!(counts(both), [(2, 5), (8, 4)]);
    }
}
