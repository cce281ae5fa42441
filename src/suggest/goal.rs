//! The pins that a device should have, given a draft and what the file pins so far.

use std::collections::BTreeMap;

use super::cap::Cap;
use super::draft::{Draft, PinSource, Policy};
use super::ladder::{self, Sizes, clash};
use super::pin::{Pin, sort};
use super::spares::lay_out_peaks;
use crate::rdma::key::PoolKey;

/// The count for each key that some lines name.
pub type Counts = BTreeMap<PoolKey, u32>;

/// What the file gives a device so far.
#[derive(Default)]
pub struct OldPins {
    /// By the lines that the draft may take out.
    pub own: Counts,
    /// The least that the other lines' keys must keep.
    pub floors: Counts,
}

pub struct Goal {
    /// Every pin that the device should have, also old ones and those of 0, in the order of their keys.
    pub pins: Vec<Pin>,
    /// What the cap has done.
    pub cuts: Vec<String>,
}

/// `room` is what the machine and the device have for the pins, whatever the options say.
pub fn goal(draft: &Draft, old: &OldPins, room: Cap) -> Goal {
    let Some(policy) = draft.policy() else {
        let guards =
            ladder::guards(&draft.pins).into_iter().filter(|it| old.own.contains_key(&it.key));
        let pins = with_empty_pools(with_floors(draft.pins.clone(), old), guards, old);
        return Goal { pins, cuts: Vec::new() };
    };
    let cap = Cap {
        handles: policy.cap.handles.min(room.handles),
        bytes: policy.cap.bytes.min(room.bytes),
    };
    let mut cuts = Vec::new();
    let mut wished = wishes(draft, old, policy, policy.sizes);
    if !cap.allows(&wished, |pin| pin.floor) {
        cuts.push("the file's other lines already pass the cap, and stay as they are".into());
    } else if matches!(draft.source, PinSource::Peaks(_))
        && policy.sizes == Sizes::Frugal
        && !cap.allows(&wished, |pin| pin.needed.max(pin.floor))
    {
        // The ladder counts a region in each pool that it may come to.
        wished = wishes(draft, old, policy, Sizes::AsTheyAre);
        cuts.push("the cap leaves room only for the pools that this run used".into());
    }
    if room.bytes < policy.cap.bytes.min(Cap::used_by(&wished).bytes) {
        cuts.push("the cap is what keeps all pins under half of the machine's memory".into());
    }
    let mut pins = cap.trim(wished.clone());
    for (Pin { key, count, .. }, wish) in
        pins.iter().zip(wished).filter(|(pin, wish)| pin.count < wish.count)
    {
        cuts.push(format!(
            "left out {} handles of {key} to stay under the cap",
            wish.count - count
        ));
    }

    pins.retain(|pin| pin.count > 0 || old.floors.contains_key(&pin.key));
    let mut guarded = pins.clone();
    let is_on_ladder = |pin: &Pin| pin.needed > 0 && pin.key.blocks.is_power_of_two();
    guarded.retain(|pin| {
        policy.sizes != Sizes::Exact
            && (is_on_ladder(pin) || pin.count > pin.floor.max(pin.earlier))
    });
    Goal { pins: with_empty_pools(pins, ladder::guards(&guarded), old), cuts }
}

/// The pins without a cap, in the order of their keys.
fn wishes(draft: &Draft, old: &OldPins, policy: Policy, sizes: Sizes) -> Vec<Pin> {
    // The ladder cannot do away with a pool that another line names, so its regions stay there.
    let is_fixed = |pin: &Pin| {
        !pin.key.blocks.is_power_of_two()
            && pin.least_blocks > pin.key.blocks / 2
            && old.floors.contains_key(&pin.key)
    };
    let (mut pins, free): (Vec<_>, _) = draft.pins.iter().cloned().partition(is_fixed);
    pins.extend(match draft.source {
        PinSource::Fleet { .. } => free,
        PinSource::Peaks(_) if sizes != Sizes::AsTheyAre => lay_out_peaks(free, sizes),
        _ => ladder::add_up(free, sizes),
    });

    // The handles of keys that the card folds into a pool serve that pool's regions too.
    let given =
        Counts::from_iter(old.floors.iter().chain(&old.own).map(|(key, count)| (*key, *count)));
    let mut lent = Counts::new();
    for (key, &count) in given.iter().filter(|(key, _)| draft.map.folding.fold(key) != **key) {
        let pool = draft.map.folding.fold(key);
        lent.insert(pool, count.saturating_add(*lent.get(&pool).unwrap_or(&0)));
    }
    for pin in &mut pins {
        let lent = lent.get(&pin.key).map_or(0, |&count| count.into());
        let wish = |count: u64| {
            let count = count.saturating_mul(100 + policy.headroom_percent).div_ceil(100);
            count.saturating_sub(lent).min(u32::MAX.into())
        };
        (pin.count, pin.needed) = (wish(pin.count), wish(pin.needed));
    }
    // Each boot would move some spares, so pins that have proved enough get no more.
    let proven = |key| given.get(key).map_or(0, |&count| count.min(draft.map.pool(key).pinned));
    let is_enough = pins.iter().all(|pin| pin.needed <= proven(&pin.key).into());
    for pin in &mut pins {
        if is_enough || old.floors.keys().any(|other| clash(&pin.key, other)) {
            pin.count = pin.needed;
        }
    }

    let earlier = old.own.iter().filter(|(_, count)| **count > 0).map(earlier_pin);
    let [(mut fixed, free), (fixed_earlier, free_earlier)] =
        [pins, earlier.collect()].map(|pins| pins.into_iter().partition::<Vec<_>, _>(is_fixed));
    for earlier in fixed_earlier {
        match fixed.iter_mut().find(|pin| pin.key == earlier.key) {
            Some(pin) => (pin.earlier, pin.count) = (earlier.count, pin.count.max(earlier.count)),
            None => fixed.push(earlier),
        }
    }
    with_floors([fixed, ladder::keep_higher(free, free_earlier)].concat(), old)
}

fn earlier_pin((key, &count): (&PoolKey, &u32)) -> Pin {
    Pin { needed: 0, earlier: count.into(), ..Pin::new(*key, count.into(), "from an earlier run") }
}

fn with_floors(pins: Vec<Pin>, old: &OldPins) -> Vec<Pin> {
    let exceptions =
        old.floors.keys().map(|key| Pin::new(*key, 0, "an exception to an earlier line"));
    let mut pins = joined(pins, exceptions);
    for pin in &mut pins {
        pin.floor = old.floors.get(&pin.key).map_or(0, |&floor| floor.into());
        pin.count = pin.count.max(pin.floor);
    }
    pins
}

/// Adds those of the guards and of the old empty pools that are in no pin's way.
fn with_empty_pools(
    pins: Vec<Pin>,
    guards: impl IntoIterator<Item = Pin>,
    old: &OldPins,
) -> Vec<Pin> {
    let old = old.own.iter().filter(|(_, count)| **count == 0).map(earlier_pin);
    let mut empty = Vec::from_iter(guards.into_iter().chain(old));
    empty.retain(|pool| !pins.iter().any(|pin| clash(&pin.key, &pool.key)));
    joined(pins, empty)
}

/// In the order of their keys. Of several for one pool, the first counts.
fn joined(mut pins: Vec<Pin>, more: impl IntoIterator<Item = Pin>) -> Vec<Pin> {
    pins.extend(more);
    sort(&mut pins);
    pins.dedup_by_key(|pin| pin.key);
    pins
}
