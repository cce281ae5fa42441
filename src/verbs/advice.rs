//! The last steps of `suggest`, which come after the old pins of a file have been taken in.

use super::draft::{self, Draft};
use crate::pools::learn::Pin;
use crate::pools::learn::cap::Cap;
use crate::pools::learn::ladder::{self, Sizes};
use crate::pools::render::text::Say;
use crate::text::Size;

/// A total beyond this share of the device's limit on regions gets a warning.
const NEAR_LIMIT_PERCENT: u64 = 80;

#[derive(Clone, Copy)]
pub struct Advice {
    pub sizes: Sizes,
    pub keeps_old_pins: bool,
    pub cap: Cap,
    pub headroom_percent: u64,
    /// How many regions this run has counted. Old pins may be for others.
    pub regions: u64,
}

/// Holds the draft's pins to their cap, tells `say` what that left out, and adds the guards.
pub fn settle(draft: &mut Draft, say: Say) {
    let Some(Advice { sizes, mut cap, .. }) = draft.advice else { return };
    let limit = draft.region_limit.unwrap_or(u64::MAX);
    let mut uncapped = Vec::new();
    for pin in &mut draft.pins {
        pin.count = pin.count.min(limit).min(u32::MAX.into());
        uncapped.push(pin.count);
    }
    if sizes == Sizes::Frugal {
        // `apply` would refuse them all.
        cap.handles = cap.handles.min(limit);
    }
    cap.trim(&mut draft.pins, true);
    for (Pin { key, count, .. }, &uncapped) in draft.pins.iter().zip(&uncapped) {
        let cut = uncapped - count;
        if cut > 0 {
            let comment = format_args!("left out {cut} handles of {key} to stay under the cap");
            say(&comment);
            draft::comment(&mut draft.comments, comment);
        }
    }
    ladder::drop_empty(&mut draft.pins);
    if sizes == Sizes::Frugal {
        ladder::add_guards(&mut draft.pins);
    }
}

impl Advice {
    pub fn explain(&self, draft: &Draft, say: Say) {
        if !draft.replaces {
            return say(&"no pool that can be pinned has been used");
        }
        let Cap { handles, bytes } = Cap::used_by(&draft.pins);
        say(&format_args!(
            "total {handles} handles with about {} of tables; this run counted {} regions and \
             {}% headroom",
            Size(bytes),
            self.regions,
            self.headroom_percent
        ));
        if handles > self.regions {
            say(&"a region's pool can differ at each boot, so it counts in several");
        }
        if let Some(limit) = draft.region_limit
            && handles.saturating_mul(100) >= limit.saturating_mul(NEAR_LIMIT_PERCENT)
        {
            say(&format_args!(
                "warning: that is near or above the device's limit of {limit} regions, which idle \
                 handles count towards"
            ));
        }
    }
}
