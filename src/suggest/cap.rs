//! Cuts pins down to a number of handles and an amount of memory.

use super::pin::Pin;

/// A spare handle is reckoned this many times less likely to be used than a needed one.
const SPARE_ODDS: u64 = 8;

#[derive(Clone, Copy)]
pub struct Cap {
    pub handles: u64,
    /// Of the handles' tables.
    pub bytes: u64,
}

impl Cap {
    pub fn used_by(pins: &[Pin]) -> Self {
        let mut used = Self { handles: 0, bytes: 0 };
        for pin in pins {
            used.handles = used.handles.saturating_add(pin.count);
            used.bytes = used.bytes.saturating_add(pin.key.table_bytes().saturating_mul(pin.count));
        }
        used
    }

    /// Leaves out first what saves least for its memory.
    pub fn trim(self, pins: Vec<Pin>) -> Vec<Pin> {
        self.leave_out(pins, &[Part::Spare, Part::Needed])
    }

    /// The same, but what is needed stays, even above the cap.
    pub fn trim_spares(self, pins: Vec<Pin>) -> Vec<Pin> {
        self.leave_out(pins, &[Part::Spare])
    }

    fn leave_out(self, mut pins: Vec<Pin>, parts: &[Part]) -> Vec<Pin> {
        let mut used = Self::used_by(&pins);
        let mut candidates = Vec::new();
        for (position, pin) in pins.iter().enumerate() {
            candidates.extend(parts.iter().map(|&part| Candidate::new(pin, position, part)));
        }
        candidates.sort();
        for Candidate { position, floor, .. } in candidates.into_iter().rev() {
            let Some(pin) = pins.get_mut(position) else { continue };
            let bytes = pin.key.table_bytes();
            let for_memory = used.bytes.saturating_sub(self.bytes).div_ceil(bytes.max(1));
            let excess = for_memory.max(used.handles.saturating_sub(self.handles));
            let cut = excess.min(pin.count.saturating_sub(floor));
            pin.count -= cut;
            pin.needed = pin.needed.min(pin.count);
            used.handles = used.handles.saturating_sub(cut);
            used.bytes = used.bytes.saturating_sub(bytes.saturating_mul(cut));
        }
        pins
    }
}

#[derive(Clone, Copy)]
enum Part {
    Spare,
    Needed,
}

/// The handles of one pin above `floor`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    bytes_for_a_use: u64,
    position: usize,
    floor: u64,
}

impl Candidate {
    fn new(pin: &Pin, position: usize, part: Part) -> Self {
        let (odds, floor) = match part {
            Part::Spare => (SPARE_ODDS, pin.needed),
            Part::Needed => (1, 0),
        };
        Self { bytes_for_a_use: pin.key.table_bytes().max(1).saturating_mul(odds), position, floor }
    }
}
