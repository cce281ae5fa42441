//! What happened to each device between two readings. It is pure.

use super::reading::{Keys, Pools, Reading};
use crate::error::{Error, Result};
use crate::rdma::device::Device;
use crate::rdma::error_counters::ErrorCount;
use crate::rdma::pool::{self, Pool};

/// The pins of `suggest` leave up to this share of a workload cold.
const NEARLY_WARM_PERCENT: u64 = 5;

pub struct Cost {
    pub device: Device,
    pub outcome: Measurement,
    /// The error counters that rose, each with its rise.
    pub risen: Vec<ErrorCount>,
    pub has_unknown_counters: bool,
    /// What could not be read.
    pub errors: Vec<Error>,
}

pub enum Measurement {
    Counted(Handles),
    /// The pools' growth is all that is known.
    AtLeast(Growth, MissingCounts),
    /// The kernel has no pools, but the driver counts its keys.
    KeysOnly(Keys),
    NoPools,
    OldKernel,
    Reloaded,
    Added,
    Removed,
    Unreadable,
}

/// Why the driver's counts are of no use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingCounts {
    NoDebugfs,
    Reset,
}

/// What the pools themselves prove.
#[derive(Clone, Copy, Default)]
pub struct Growth {
    pub handles: u64,
    /// As many of them as pins may have made.
    pub for_pins: u64,
    /// The most handles that the run can have used.
    pub used: u64,
}

impl Growth {
    /// Whether so few of the run's handles were new that tuning would gain little.
    pub fn is_small(&self, created: u64) -> bool {
        created.saturating_sub(self.for_pins).saturating_mul(100)
            <= self.used.saturating_mul(NEARLY_WARM_PERCENT)
    }
}

#[derive(Clone, Copy)]
pub struct Handles {
    pub keys: Keys,
    pub growth: Growth,
    /// The keys that may be the pools'. One that was both made and freed during the run may be
    /// a handle that aged out, or a key outside the pools.
    pub at_most: u64,
}

impl Handles {
    pub fn outside_pools(&self) -> u64 {
        self.keys.created() - self.at_most
    }
}

/// A device keeps its index when it is renamed, and gets a new one when its driver is reloaded.
pub fn costs(before: &[Reading], after: &[Reading]) -> Vec<Cost> {
    let earlier = |device: &Device| before.iter().find(|it| it.device.index == device.index);
    let is_gone = |device: &&Device| after.iter().all(|it| it.device.index != device.index);
    let mut gone = Vec::from_iter(before.iter().map(|it| &it.device).filter(is_gone));
    let mut costs = Vec::new();
    for reading @ Reading { device, .. } in after {
        costs.push(if let Some(earlier) = earlier(device) {
            Cost::between(earlier, reading)
        } else if let Some(position) = gone.iter().position(|old| is_successor(device, old)) {
            gone.remove(position);
            Cost::bare(device, Measurement::Reloaded)
        } else {
            Cost::bare(device, Measurement::Added)
        });
    }
    costs.extend(gone.into_iter().map(|device| Cost::bare(device, Measurement::Removed)));
    costs
}

fn is_successor(new: &Device, old: &Device) -> bool {
    match (&new.location.parent, &old.location.parent) {
        (Some(parent), Some(old_parent)) => {
            parent == old_parent && new.is_sub_device == old.is_sub_device
        }
        _ => new.name == old.name,
    }
}

impl Cost {
    fn bare(device: &Device, outcome: Measurement) -> Self {
        let (risen, errors) = (Vec::new(), Vec::new());
        Self { device: device.clone(), outcome, risen, has_unknown_counters: false, errors }
    }

    fn between(before: &Reading, after: &Reading) -> Self {
        let mut cost = Self::bare(&after.device, Measurement::Unreadable);
        match outcome(before, after) {
            Ok(outcome) => cost.outcome = outcome,
            Err(error) => cost.errors.push(error.clone()),
        }
        cost.errors.extend(before.card.failures().chain(after.card.failures()));
        cost.errors.dedup_by_key(|error| error.to_string());
        cost.risen = risen(&before.card.errors, &after.card.errors);
        cost.has_unknown_counters = after.card.has_unknown_counters;
        cost
    }
}

fn outcome<'a>(before: &'a Reading, after: &'a Reading) -> Result<Measurement, &'a Error> {
    let (old, new) = (before.pools.as_ref()?.listed(), after.pools.as_ref()?);
    // The outer counts cover all that the two listings can show.
    let counts = before.keys.zip(after.keys);
    let keys = counts.and_then(|([first, _], [_, last])| last.since(first));
    let new = match new {
        Pools::Listed(pools) => pools,
        Pools::NotOfThisDevice => return Ok(Measurement::NoPools),
        Pools::NotOfThisKernel => {
            return Ok(keys.map_or(Measurement::OldKernel, Measurement::KeysOnly));
        }
    };
    let growth = growth(old, new);
    let Some(([first, second], [third, last])) = counts else {
        return Ok(Measurement::AtLeast(growth, MissingCounts::NoDebugfs));
    };
    let Some(keys) = keys.filter(|keys| keys.created() >= growth.handles) else {
        return Ok(Measurement::AtLeast(growth, MissingCounts::Reset));
    };
    let held = |pools: &[Pool]| pools.iter().map(Pool::held).fold(0, u64::saturating_add);
    let room = if new.is_empty() {
        0
    } else if first == second && third == last {
        // A handle that was made is still there, or it or another has been freed.
        held(new).saturating_add(keys.destroyed).saturating_sub(held(old))
    } else {
        // The pools changed while they were listed, so their sums prove nothing.
        u64::MAX
    };
    let at_most = room.max(growth.handles).min(keys.created());
    Ok(Measurement::Counted(Handles { keys, growth, at_most }))
}

fn growth(before: &[Pool], after: &[Pool]) -> Growth {
    let mut growth = Growth::default();
    for pool in after {
        let old = pool::find(before, &pool.key).copied().unwrap_or_default();
        // At a new peak that many handles existed, even if they have aged out since.
        let peak = if pool.max_in_use > old.max_in_use { pool.max_in_use } else { 0 };
        let made = pool.held().max(peak).saturating_sub(old.held());
        let for_pin = u64::from(pool.pinned).saturating_sub(old.held()).min(made);
        growth.handles = growth.handles.saturating_add(made);
        growth.used = growth.used.saturating_add(pool.max_in_use.min(pool.held().max(peak)));
        if pool.pinned > old.pinned {
            growth.for_pins = growth.for_pins.saturating_add(for_pin);
        }
    }
    growth
}

fn risen(before: &[ErrorCount], after: &[ErrorCount]) -> Vec<ErrorCount> {
    let rise = |new: &ErrorCount| {
        let old = before.iter().find(|old| (old.port, old.name) == (new.port, new.name))?;
        (new.count > old.count).then(|| ErrorCount { count: new.count - old.count, ..*new })
    };
    after.iter().filter_map(rise).collect()
}
