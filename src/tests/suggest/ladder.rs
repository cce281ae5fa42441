//! Laying pins out.

use crate::rdma::key::PoolKey;
use crate::suggest::ladder::*;
use crate::suggest::pin::Pin;

/// Each pin as its blocks and its count.
type Peaks = &'static [(u64, u64)];

fn pins(counts: Peaks) -> Vec<Pin> {
    let pin = |&(blocks, count)| Pin::new(PoolKey { blocks, ..PoolKey::default() }, count, "");
    counts.iter().map(pin).collect()
}

fn counts(pins: Vec<Pin>) -> Vec<(u64, u64)> {
    pins.iter().map(|pin| (pin.key.blocks, pin.count)).collect()
}

#[test]
fn a_peak_counts_in_every_pool_that_may_serve_its_regions() {
    let table: [(Peaks, Sizes, Peaks); 5] = [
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
