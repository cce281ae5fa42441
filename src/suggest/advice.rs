//! The pins for a device: its present ones, those for its peaks, or those for described regions.

use std::collections::BTreeMap;

use super::cap::Cap;
use super::draft::{Draft, Policy, Suggestion};
use super::ladder::{self, Sizes};
use super::pin::Pin;
use super::reading::Reading;
use super::regions::{Pages, Regions};
use super::spares::add_up_with_spares;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;

pub fn present_pins(reading: Reading) -> Draft {
    let draft = Draft::for_device(reading);
    let pin = |pool: &Pool| {
        let note =
            if pool.is_short() { format!("holds only {} now", pool.held()) } else { String::new() };
        Pin::new(pool.key, pool.pinned.into(), &note)
    };
    let pins: Vec<Pin> = draft.map.pools().iter().filter(|it| it.pinned > 0).map(pin).collect();
    let none = pins.is_empty().then_some("no pool is pinned");
    let comments =
        none.into_iter().chain(["the aging period cannot be read back, so it is not saved"]);
    let replaces = !draft.map.pools().is_empty();
    Draft { pins, comments: comments.map(String::from).collect(), replaces, ..draft }
}

pub fn for_peaks(reading: Reading, policy: Policy) -> Draft {
    let mut draft = Draft::for_device(reading);
    let mut peaks = Vec::new();
    for &Pool { key, max_in_use: peak, .. } in
        draft.map.pools().iter().filter(|it| it.max_in_use > 0)
    {
        let warning = |why| format!("warning: cannot pin {key} (peak {peak}): {why}");
        if key.has_kernel_key() {
            draft.comments.push(warning("netlink cannot name it"));
        } else if key.blocks.checked_next_power_of_two().is_none() {
            draft.comments.push(warning("it is too large"));
        } else {
            peaks.push(Pin::new(key, peak, &format!("peak {peak} in {key}")));
        }
    }
    if policy.sizes == Sizes::Frugal {
        draft.peaks = peaks.iter().map(|peak| with_headroom(peak.clone(), policy)).collect();
    }
    advise(draft, peaks, policy, |peaks| match policy.sizes {
        Sizes::Frugal => add_up_with_spares(peaks),
        Sizes::Exact => ladder::add_up(peaks, policy.sizes),
    })
}

/// Each pin of `regions` covers every pool that its regions can come to, so it needs no spares.
pub fn for_regions(id: Selector, regions: &[Regions], pages: Pages, policy: Policy) -> Draft {
    let (page_size, comments) = (pages.size(), pages.comments(regions));
    let draft = Draft { is_described: true, page_size, comments, ..Draft::for_id(id) };
    let pins = regions.iter().map(|regions| regions.pin(pages)).collect();
    advise(draft, pins, policy, |pins| ladder::add_up(pins, policy.sizes))
}

fn advise(
    draft: Draft,
    regions: Vec<Pin>,
    policy: Policy,
    lay_out: impl FnOnce(Vec<Pin>) -> Vec<Pin>,
) -> Draft {
    let suggestion = Some(Suggestion { policy, regions: Cap::used_by(&regions).handles });
    let replaces = !regions.is_empty();
    let pins = lay_out(regions).into_iter().map(|pin| with_headroom(pin, policy)).collect();
    Draft { pins, replaces, suggestion, ..draft }
}

fn with_headroom(pin: Pin, policy: Policy) -> Pin {
    let raise = |count: u64| count.saturating_mul(100 + policy.headroom_percent).div_ceil(100);
    Pin { count: raise(pin.count), needed: raise(pin.needed), ..pin }
}

/// The suggestions for several machines or devices, as one for each id. It holds no more than that,
/// so a fleet takes no more memory than a machine.
pub struct Fleet {
    drafts: Vec<Draft>,
    positions: BTreeMap<Selector, usize>,
    /// The one id that is to serve every device.
    common_id: Option<Selector>,
}

impl Fleet {
    pub fn new(common_id: Option<Selector>) -> Self {
        let drafts = Vec::from_iter(common_id.clone().map(Draft::for_id));
        let positions = common_id.iter().map(|id| (id.clone(), 0)).collect();
        Self { drafts, positions, common_id }
    }

    pub fn add(&mut self, drafts: Vec<Draft>) {
        drafts.into_iter().for_each(|draft| self.add_one(draft));
    }

    fn add_one(&mut self, draft: Draft) {
        let id = self.common_id.as_ref().unwrap_or(&draft.id);
        match self.positions.get(id).and_then(|&position| self.drafts.get_mut(position)) {
            Some(known) => absorb(known, draft),
            None => {
                self.positions.insert(id.clone(), self.drafts.len());
                self.drafts.push(Draft { index: None, ..draft });
            }
        }
    }

    pub fn into_drafts(self) -> Vec<Draft> {
        self.drafts
    }
}

/// Makes `known` serve the workload of `other` too.
fn absorb(known: &mut Draft, other: Draft) {
    let Some(Suggestion { policy, regions }) = other.suggestion else { return };
    let regions = known.suggestion.map_or(regions, |known| known.regions.max(regions));
    known.suggestion = Some(Suggestion { policy, regions });
    if other.replaces {
        // The pools of different devices overlap in ways that only the ladder sorts out.
        known.peaks = if known.replaces { Vec::new() } else { other.peaks };
        known.replaces = true;
    }
    if !other.map.pools().is_empty() {
        known.map = other.map;
    }
    known.region_limit = known.region_limit.into_iter().chain(other.region_limit).min();
    known.pins = ladder::keep_higher(std::mem::take(&mut known.pins), other.pins, policy.sizes);
    if known.comments.is_empty() {
        known.comments = other.comments;
    }
}
