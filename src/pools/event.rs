//! What became of one setting or one pool, or would.

use rustix::io::Errno;

use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::settings::{Aging, Origin, PinRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Aging {
        outcome: Outcome,
        aging: Aging,
    },
    /// `pool` is as it was before.
    Pin {
        outcome: Outcome,
        request: PinRequest,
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
        left: Option<Left>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// There is nothing to send.
    Kept,
    /// Another pin is for the same pool, and has this one's count in it.
    Joined,
    /// The card keeps no pools for regions this large.
    Bypassed,
    Planned,
    Done,
    /// The device has no pools, and the line is content with its other devices.
    Skipped,
    /// frmr or the kernel has refused it, and nothing has changed.
    Refused(Refusal),
    /// It was begun and given up, and the pool now has the pin `left_at`.
    Failed {
        refusal: Refusal,
        left_at: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A pin for the pool `smaller` may reach `larger`. The pool `instead` serves the key too, and
    /// can be pinned.
    Overlap {
        smaller: PoolKey,
        larger: PoolKey,
        instead: Option<PoolKey>,
    },
    /// This larger pool appeared while the pin was under way.
    Overtaken(PoolKey),
    /// No guard can be made for the pool, and a process has the device open.
    Unguarded,
    /// The device's pins would add up to more than its limit on regions.
    OverLimit {
        total: u64,
        limit: u64,
        costliest: PinRequest,
    },
    /// The tables of the machine's pins would take more than half of its memory.
    TooMuchMemory {
        bytes: u64,
        memory: u64,
        costliest: PinRequest,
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

/// The idle handles that could not be freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Left {
    pub handles: u64,
    pub blocker: FlushBlocker,
}

/// Why idle handles could not be freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlushBlocker {
    /// The pool has a kernel vendor key, which netlink cannot name.
    Unnameable,
    Overlap(PoolKey),
    Unguarded,
    Busy,
}

impl Event {
    pub fn outcome(&self) -> Option<Outcome> {
        match *self {
            Self::Aging { outcome, .. } | Self::Pin { outcome, .. } => Some(outcome),
            Self::Stray { .. } | Self::Flush { .. } => None,
        }
    }

    pub fn with_outcome(self, outcome: Outcome) -> Self {
        match self {
            Self::Aging { aging, .. } => Self::Aging { outcome, aging },
            Self::Pin { request, pool, .. } => Self::Pin { outcome, request, pool },
            Self::Stray { .. } | Self::Flush { .. } => self,
        }
    }

    pub fn origin(&self) -> Origin {
        match self {
            Self::Aging { aging, .. } => aging.origin,
            Self::Pin { request, .. } => request.origin,
            Self::Stray { .. } | Self::Flush { .. } => Origin::Command,
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Stray { .. } | Self::Flush { left: Some(_), .. })
            || self.refusal().is_some()
    }

    /// Whether it is a pin that was not yet in place.
    pub fn differs(&self) -> bool {
        matches!(self, Self::Pin { request, pool, outcome }
            if !matches!(outcome, Outcome::Kept | Outcome::Joined | Outcome::Bypassed | Outcome::Skipped) && !pool.holds(request.count))
    }

    pub fn has_freed(&self) -> bool {
        matches!(self, Self::Flush { freed: 1.., .. })
    }

    /// The estimated memory of the tables of a pin that is in place, or is to be.
    pub fn table_bytes(&self) -> u64 {
        match self {
            Self::Pin {
                request,
                pool,
                outcome: Outcome::Kept | Outcome::Planned | Outcome::Done,
            } => pool.key.table_bytes().saturating_mul(request.count.into()),
            _ => 0,
        }
    }

    pub fn refusal(&self) -> Option<Refusal> {
        match self.outcome()? {
            Outcome::Refused(refusal) | Outcome::Failed { refusal, .. } => Some(refusal),
            _ => None,
        }
    }
}
