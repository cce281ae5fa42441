//! The drafts for a device's present pins, for its peaks, and for described regions.

use std::collections::BTreeMap;

use super::draft::{Audience, Draft, PinSource, Policy};
use super::ladder;
use super::pin::Pin;
use super::reading::NamedDevice;
use super::regions::{Pages, Regions};
use super::spares::lay_out_peaks;
use crate::pools::map::PoolMap;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;

fn for_device(NamedDevice { device, snapshot, id }: NamedDevice, source: PinSource) -> Draft {
    let audience = Audience::Device { id, is_pf: device.is_pf(), name: device.name };
    let region_limit = snapshot.summary.region_limit();
    Draft { map: PoolMap::new(snapshot.pools), region_limit, ..Draft::new(audience, source) }
}

pub fn present_pins(reading: NamedDevice) -> Draft {
    let draft = for_device(reading, PinSource::Saved);
    let pin = |pool: &Pool| {
        let note =
            if pool.is_short() { format!("holds only {} now", pool.held()) } else { String::new() };
        Pin::new(pool.key, pool.pinned.into(), &note)
    };
    let pins: Vec<Pin> = draft.map.pools().iter().filter(|it| it.pinned > 0).map(pin).collect();
    let none = pins.is_empty().then_some("no pool is pinned");
    let comments =
        none.into_iter().chain(["the aging period cannot be read back, so it is not saved"]);
    Draft { pins, comments: comments.map(String::from).collect(), ..draft }
}

pub fn for_peaks(reading: NamedDevice, policy: Policy) -> Draft {
    let mut draft = for_device(reading, PinSource::Peaks(policy));
    for &Pool { key, max_in_use: peak, .. } in
        draft.map.pools().iter().filter(|it| it.max_in_use > 0)
    {
        let warning = |why| format!("warning: cannot pin {key} (peak {peak}): {why}");
        if key.has_kernel_key() {
            draft.comments.push(warning("netlink cannot name it"));
        } else if key.blocks > 1 << 31 {
            draft.comments.push(warning("it is too large"));
        } else {
            draft.pins.push(Pin::new(key, peak, &format!("peak {peak} in {key}")));
        }
    }
    draft
}

pub fn for_regions(id: Selector, regions: &[Regions], pages: Pages, policy: Policy) -> Draft {
    let source = PinSource::Described { policy, page_size: pages.size() };
    let pins = regions.iter().map(|regions| regions.pin(pages)).collect();
    Draft { pins, comments: pages.comments(regions), ..Draft::new(Audience::Selected(id), source) }
}

/// The peaks of several machines or devices, as one draft for each id. It holds no more than that,
/// so a fleet takes no more memory than a machine.
#[derive(Default)]
pub struct Fleet {
    drafts: Vec<Draft>,
    positions: BTreeMap<Selector, usize>,
}

impl Fleet {
    pub fn add(&mut self, draft: Draft, policy: Policy) {
        let position =
            *self.positions.entry(draft.audience.id().clone()).or_insert(self.drafts.len());
        match self.drafts.get_mut(position) {
            Some(known) => absorb(known, draft, policy),
            None => self.drafts.push(draft),
        }
    }

    pub fn into_drafts(self) -> Vec<Draft> {
        self.drafts
    }
}

/// Makes `known` serve the workload of `other` too.
fn absorb(known: &mut Draft, other: Draft, policy: Policy) {
    if known.is_blank() {
        (known.pins, known.map) = (other.pins, other.map);
    } else if !other.is_blank() {
        // The pools of different devices overlap in ways that only the ladder sorts out.
        let laid_out = |draft: &Draft| match draft.source {
            PinSource::Peaks(_) => lay_out_peaks(draft.pins.clone(), policy.sizes),
            _ => draft.pins.clone(),
        };
        let regions = known.regions().max(other.regions());
        known.pins = ladder::keep_higher(laid_out(known), laid_out(&other));
        known.source = PinSource::Fleet { policy, regions };
        let folding = known.map.folding.with(other.map.folding);
        known.map = other.map;
        known.map.folding = folding;
    }
    known.region_limit = known.region_limit.into_iter().chain(other.region_limit).min();
    if known.comments.is_empty() {
        known.comments = other.comments;
    }
}
