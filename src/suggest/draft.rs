//! What a command has learned for one device, or for all that a word means, before it meets a file.

use std::fmt;

use super::cap::Cap;
use super::ladder::Sizes;
use super::pin::Pin;
use crate::pools::map::PoolMap;
use crate::rdma::selector::Selector;
use crate::text::Inert;

#[derive(Clone)]
pub struct Draft {
    pub audience: Audience,
    pub source: PinSource,
    pub pins: Vec<Pin>,
    pub comments: Vec<String>,
    /// The pools that were seen, if any were.
    pub map: PoolMap,
    pub region_limit: Option<u64>,
}

/// Whom the lines are for.
#[derive(Clone)]
pub enum Audience {
    /// A device that was read, and that the lines call `id`.
    Device { id: Selector, name: Vec<u8>, is_pf: bool },
    /// Whatever this word means, on any machine.
    Selected(Selector),
}

/// Where the pins come from.
#[derive(Clone, Copy)]
pub enum PinSource {
    /// They are in place, and are written as they are.
    Saved,
    /// One device has had these peaks, in just these pools.
    Peaks(Policy),
    /// They are laid out for the peaks of several devices, the busiest of which had this many `regions`.
    Fleet { policy: Policy, regions: u64 },
    /// They are for regions that a person has described, with pages of this size.
    Described { policy: Policy, page_size: u64 },
}

/// The options of `suggest`.
#[derive(Clone, Copy)]
pub struct Policy {
    pub sizes: Sizes,
    pub keeps_old_pins: bool,
    pub cap: Cap,
    pub headroom_percent: u64,
}

impl Draft {
    pub fn new(audience: Audience, source: PinSource) -> Self {
        let (pins, comments) = (Vec::new(), Vec::new());
        Self { audience, source, pins, comments, map: PoolMap::default(), region_limit: None }
    }

    pub fn policy(&self) -> Option<Policy> {
        match self.source {
            PinSource::Saved => None,
            PinSource::Peaks(policy)
            | PinSource::Fleet { policy, .. }
            | PinSource::Described { policy, .. } => Some(policy),
        }
    }

    /// How many regions its pins are for.
    pub fn regions(&self) -> u64 {
        match self.source {
            PinSource::Fleet { regions, .. } => regions,
            _ => Cap::used_by(&self.pins).handles,
        }
    }

    /// Whether it takes the place of the old pins, a person's too.
    pub fn replaces(&self) -> bool {
        self.policy().is_none_or(|policy| !policy.keeps_old_pins)
    }

    /// A device that has shown nothing keeps its lines.
    pub fn is_blank(&self) -> bool {
        match self.source {
            PinSource::Saved => self.map.pools().is_empty(),
            _ => self.pins.is_empty(),
        }
    }
}

impl Audience {
    pub fn id(&self) -> &Selector {
        match self {
            Self::Device { id, .. } | Self::Selected(id) => id,
        }
    }

    pub fn name(&self) -> Option<&[u8]> {
        match self {
            Self::Device { name, .. } => Some(name),
            Self::Selected(_) => None,
        }
    }

    pub fn is_group(&self) -> bool {
        matches!(self, Self::Selected(id) if id.is_wildcard())
    }

    /// Whether a line for `selector` is for all of it, as far as the words alone tell. A device
    /// that is only named is presumed to be a physical function.
    pub fn is_within(&self, selector: &Selector) -> bool {
        selector == self.id()
            || selector.is_all()
            || match self {
                Self::Device { is_pf, .. } if selector.is_pf() => *is_pf,
                Self::Device { name, .. } => selector.is_wildcard() && selector.fits_name(name),
                Self::Selected(id) => {
                    !id.is_wildcard() && (selector.is_pf() || selector.fits_name(id.word()))
                }
            }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(self.name().unwrap_or(self.id().word())).fmt(f)
    }
}
