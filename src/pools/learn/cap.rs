//! Cuts pins down to a number of handles and an amount of memory.

use super::Pin;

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
    pub fn trim(self, pins: &mut [Pin], cuts_needed: bool) {
        let mut used = Self::used_by(pins);
        let mut parts = Vec::new();
        for (position, pin) in pins.iter().enumerate() {
            let bytes = pin.key.table_bytes().max(1);
            parts.push([bytes.saturating_mul(SPARE_ODDS), position as u64, pin.needed]);
            if cuts_needed {
                parts.push([bytes, position as u64, 0]);
            }
        }
        parts.sort_unstable();
        while let Some([_, position, floor]) = parts.pop()
            && let Some(pin) = pins.get_mut(position as usize)
        {
            let bytes = pin.key.table_bytes();
            let for_memory = used.bytes.saturating_sub(self.bytes).div_ceil(bytes.max(1));
            let excess = for_memory.max(used.handles.saturating_sub(self.handles));
            let cut = excess.min(pin.count.saturating_sub(floor));
            pin.count -= cut;
            pin.needed = pin.needed.min(pin.count);
            used.handles = used.handles.saturating_sub(cut);
            used.bytes = used.bytes.saturating_sub(bytes.saturating_mul(cut));
        }
    }
}
