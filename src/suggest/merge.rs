//! Puts the drafts of `suggest` and `save` into the text of a settings file.

use std::collections::BTreeMap;

use super::draft::{Draft, Suggestion};
use super::ladder;
use super::old_pins::Coverage;
use super::pin::Pin;
use crate::error::Result;
use crate::pools::map::PoolMap;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::settings::edit::Document;
use crate::settings::{Binding, PinRequest};

pub struct Merged {
    pub text: Vec<u8>,
    /// The drafts, with the old pins that they have taken in.
    pub drafts: Vec<Draft>,
    pub changed: bool,
    pub notices: Vec<String>,
}

pub fn merge(old: &Document, drafts: &[Draft], devices: &[Device]) -> Result<Merged> {
    let (settings, coverage) = (&old.settings, Coverage::new(drafts, devices));
    let unbound = coverage.unbound_pins(settings);
    let binding = Binding::new(settings.selectors(), devices);
    let (mut finished, mut notices, mut changed) = (Vec::new(), Vec::new(), false);
    for (draft, old_pins) in drafts.iter().zip(coverage.old_pins(settings, &binding, drafts)) {
        if !draft.replaces {
            finished.push(draft.clone());
            continue;
        }
        let before = highest(&draft.map, old_pins.all.iter().map(|pin| (pin.key, pin.count)));
        let (draft, cuts) = with_old_pins(draft.clone(), &before).finished();
        let after = highest(&draft.map, draft.pins.iter().map(|pin| (pin.key, pin.count as u32)));
        changed |= before.pools() != after.pools();
        let moves = draft.suggestion.into_iter().flat_map(|_| differences(&before, &after));
        notices.extend(cuts.into_iter().chain(moves).map(|notice| format!("{draft}: {notice}")));
        for pin in &old_pins.shared {
            notices.extend(check_shared(pin, &draft, &after, &settings.file)?);
        }
        for pin in unbound.iter().filter(|pin| overlaps(pin, &after)) {
            let warning = format!(
                "warning: this line may apply to {draft} at boot, when devices have other names, \
                 and its key {} overlaps a new pin",
                pin.key
            );
            notices.push(pin.origin.label(&settings.file, warning));
        }
        finished.push(draft);
    }
    for target in settings.targets.iter().filter(|target| coverage.is_dropped(target)) {
        let notice = format!(
            "the pins for '{}' are dropped, so its unused devices now have none",
            target.selector
        );
        notices.push(target.first.label(&settings.file, notice));
    }
    let new_lines: String = finished.iter().filter(|it| it.replaces).map(Draft::text).collect();
    let mut known = BTreeMap::new();
    let is_replaced =
        |it: &Selector| *known.entry(it.clone()).or_insert_with(|| coverage.is_replaced(it));
    let text = old.edited(is_replaced, new_lines.as_bytes())?;
    Ok(Merged { text, drafts: finished, changed, notices })
}

/// The pools that `pins` stand for, each with its highest count.
fn highest(map: &PoolMap, pins: impl Iterator<Item = (PoolKey, u32)>) -> PoolMap {
    let mut counts = BTreeMap::<PoolKey, u32>::new();
    for (key, count) in pins {
        let highest = counts.entry(map.rewritten(&key)).or_default();
        *highest = count.max(*highest);
    }
    map.with_pools(
        counts.into_iter().map(|(key, pinned)| Pool { pinned, ..Pool::empty(key) }).collect(),
    )
}

fn with_old_pins(mut draft: Draft, old: &PoolMap) -> Draft {
    let Some(Suggestion { policy, .. }) = draft.suggestion.filter(|it| it.policy.keeps_old_pins)
    else {
        return draft;
    };
    // Each boot would move some spares, so pins that have proved enough get no more.
    let is_enough = |pin: &Pin| {
        pin.needed <= old.pool(&pin.key).pinned.min(draft.map.pool(&pin.key).pinned).into()
    };
    if draft.pins.iter().all(is_enough) {
        draft.pins.iter_mut().for_each(|pin| pin.count = pin.needed);
    }
    let earlier = |pool: &Pool| Pin {
        needed: 0,
        ..Pin::new(pool.key, pool.pinned.into(), "from an earlier run")
    };
    let pins =
        ladder::keep_higher(draft.pins, old.pools().iter().map(earlier).collect(), policy.sizes);
    Draft { pins, ..draft }
}

fn differences(before: &PoolMap, after: &PoolMap) -> Vec<String> {
    let gone = before.pools().iter().filter(|pool| after.find(&pool.key).is_none());
    let difference = |Pool { key, .. }: &Pool| {
        let (from, to) = (before.pool(key).pinned, after.pool(key).pinned);
        (from != to).then(|| format!("{key} goes from {from} to {to} handles"))
    };
    after.pools().iter().chain(gone).filter_map(difference).collect()
}

/// Whether an old pin that stays would upset the `new` ones. One with the same key overrides it.
fn overlaps(PinRequest { key, count, .. }: &PinRequest, new: &PoolMap) -> bool {
    let is_upset = |pool: &Pool| pool.key.blocks != key.blocks || pool.pinned != *count;
    new.find(key).is_none() && (new.would_shadow(key) || new.reachable(key).any(is_upset))
}

/// Gives a notice if a pin that other devices need adds to the draft's, and fails if it upsets them.
fn check_shared(
    pin: &PinRequest,
    draft: &Draft,
    new: &PoolMap,
    file: &[u8],
) -> Result<Option<String>> {
    let label = |message: String| pin.origin.label(file, message);
    let key = &pin.key;
    if overlaps(pin, new) {
        let why = format!(
            "other devices need this line, but its key {key} overlaps a new pin of {draft}; limit \
             it to those devices, or remove it. The file is left as it was"
        );
        return Err(failure!("{}", label(why)));
    }
    let adds = pin.count > 0 && new.find(key).is_none() && new.reachable(key).next().is_none();
    Ok(adds
        .then(|| label(format!("other devices need this line, and it pins {key} on {draft} too"))))
}
