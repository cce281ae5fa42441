//! What became of a device's settings, or would.

use rustix::io::Errno;

use super::job::Task;
use super::map::PoolMap;
use crate::error::{Cause, Error};
use crate::gather::Gather;
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::identity::{self, Prospect};
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::settings::{Aging, Wish};

#[repr(C)]
pub struct Report {
    pub events: Vec<Event>,
    /// What stopped the work. Events that are still `Planned` were not reached.
    pub error: Option<Error>,
    /// What is asked of it and has yet to be done.
    pub task: Option<Box<Task>>,
    /// It listed a pool, or took a setting. Nothing else tells a cold device from one without.
    pub has_pools: bool,
    /// Asked only of a device that listed no pool.
    pub prospect: Prospect,
    /// The card is not known to have the freed handles back.
    pub is_freeing: bool,
    pub device: Device,
    /// How its pins, taken together, ask too much.
    pub excess: Option<Refusal>,
}

// A tag of its own is less code to test than one that hides in a field.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Aging {
        outcome: Outcome,
        aging: Aging,
    },
    /// `pool` is as it was before.
    Pin {
        outcome: Outcome,
        wish: Wish,
        pool: Pool,
    },
    /// A workload created `pool` just before a send, and it took handles that are too small.
    Stray {
        pool: PoolKey,
        remedy: Remedy,
    },
    Flush {
        pool: PoolKey,
        freed: u64,
        left: Option<(u64, Hindrance)>,
    },
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// There is nothing to send.
    Kept,
    Planned,
    Done,
    /// The device has no pools, and the line is content with its other devices.
    Skipped,
    /// Nothing was sent.
    Refused(Refusal),
    /// It was begun and given up, and the pool now has the pin `left_at`.
    Failed {
        refusal: Refusal,
        left_at: u32,
    },
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The key may reach the pool `larger`. The pool `instead` serves it too, and can be pinned.
    Overlap {
        larger: PoolKey,
        instead: Option<PoolKey>,
    },
    /// This larger pool appeared while the pin was under way.
    Overtaken(PoolKey),
    /// The pool of twice the size is in the file but does not exist, and the device is in use.
    Unguarded,
    /// This wish asks another count of the same pool.
    Conflict(Wish),
    /// The device's pins would add up to more than its limit on regions.
    OverLimit {
        total: u64,
        limit: u64,
    },
    /// The run's tables would take more than half of the machine's memory.
    TooMuchMemory {
        bytes: u64,
        memory: u64,
    },
    /// The driver would cut the handles' size to 32 bits.
    TooLarge,
    NoPools,
    Kernel(Errno),
    /// The kernel took the pin, but the pool reads back otherwise.
    DidNotHold {
        pinned: u32,
        held: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Emptied,
    /// It is unpinned, but a region may hold one of the handles.
    InUse,
    OutOfReach,
}

/// Why idle handles could not be freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hindrance {
    /// The pool has a kernel vendor key, which netlink cannot name.
    Unnameable,
    Overlap(PoolKey),
    Busy,
}

impl Report {
    #[inline(never)]
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            task: None,
            events: Vec::new(),
            has_pools: false,
            prospect: Prospect::Unknown,
            excess: None,
            is_freeing: false,
            error: None,
        }
    }

    /// Reads the device's pools into an empty `map`, and gives its limit on regions.
    pub fn survey(&mut self, kernel: &mut Kernel, map: &mut PoolMap) -> Option<u64> {
        let mut limit = None;
        let surveyed = kernel.pools(&self.device, true).and_then(|pools| {
            self.has_pools = !pools.is_empty();
            if !self.has_pools {
                self.prospect = identity::prospect(kernel, &self.device);
            }
            limit = kernel.summary(&self.device, false)?.region_limit();
            map.update(pools);
            Ok(())
        });
        self.error = surveyed.err();
        limit
    }

    #[inline(never)]
    pub fn has(&self, test: fn(&Event) -> bool) -> bool {
        self.events.iter().any(test)
    }

    #[inline(never)]
    fn retain(&mut self, keeps: &dyn Fn(&Event) -> bool) {
        self.events.retain(keeps);
    }

    pub fn set_outcomes(&mut self, outcome: &Outcome) {
        self.events.iter_mut().for_each(|event| event.set_outcome(outcome));
    }

    pub fn lacks_pools(&self) -> bool {
        matches!(self.events.first().and_then(Event::refusal), Some(Refusal::NoPools))
    }

    pub fn was_skipped(&self) -> bool {
        matches!(self.events.first().and_then(Event::outcome), Some(Outcome::Skipped))
    }

    pub fn has_deeds(&self) -> bool {
        self.has(|event| matches!(event.outcome(), Some(Outcome::Done | Outcome::Failed { .. })))
    }

    /// Forgets all but what was done to the device.
    pub fn keep_only_deeds(&mut self) {
        self.retain(&|event| matches!(event.outcome(), None | Some(Outcome::Done)));
        self.error = None;
    }

    /// Forgets the pins that are only in place because `earlier` made them.
    pub fn drop_repeats_of(&mut self, earlier: &Self) {
        let mut lines = earlier.events.iter().map(Event::line).gather();
        lines.sort_unstable();
        self.retain(&|event| {
            !matches!(event.outcome(), Some(Outcome::Kept))
                || lines.binary_search(&event.line()).is_err()
        });
    }

    pub fn failed_by(&self, cause: Cause) -> bool {
        self.error.as_ref().is_some_and(|error| error.cause() == cause)
    }
}

/// Whether some event of some report passes `test`.
#[inline(never)]
pub fn any_event(reports: &[Report], test: fn(&Event) -> bool) -> bool {
    reports.iter().any(|report| report.has(test))
}

impl Event {
    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Aging { outcome, .. } | Self::Pin { outcome, .. } => Some(outcome),
            _ => None,
        }
    }

    #[inline(never)]
    pub fn set_outcome(&mut self, new: &Outcome) {
        if let Self::Aging { outcome, .. } | Self::Pin { outcome, .. } = self {
            *outcome = *new;
        }
    }

    #[inline(never)]
    pub fn line(&self) -> u32 {
        match self {
            Self::Aging { aging, .. } => aging.line,
            Self::Pin { wish, .. } => wish.line,
            _ => 0,
        }
    }

    /// Whether it is a pin that was not yet in place.
    pub fn differs(&self) -> bool {
        matches!(self, Self::Pin { wish, pool, outcome }
            if !matches!(outcome, Outcome::Kept | Outcome::Skipped) && !pool.holds(wish.count))
    }

    pub fn has_freed(&self) -> bool {
        matches!(self, Self::Flush { freed: 1.., .. })
    }

    /// The estimated memory of the tables of a pin that is in place, or is to be.
    pub fn table_bytes(&self) -> u64 {
        match self {
            Self::Pin { wish, pool, outcome: Outcome::Kept | Outcome::Planned | Outcome::Done } => {
                pool.key.table_bytes().saturating_mul(wish.count.into())
            }
            _ => 0,
        }
    }

    #[inline(never)]
    pub fn refusal(&self) -> Option<&Refusal> {
        match self.outcome()? {
            Outcome::Refused(refusal) | Outcome::Failed { refusal, .. } => Some(refusal),
            _ => None,
        }
    }
}
