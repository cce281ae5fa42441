//! A pin that is being worked out.

use crate::rdma::key::PoolKey;

/// Handles for regions of `least_blocks` to `key.blocks` blocks.
#[derive(Clone, Debug)]
pub struct Pin {
    pub key: PoolKey,
    pub least_blocks: u64,
    pub count: u64,
    /// The part of `count` that regions are known to need. The rest is spare.
    pub needed: u64,
    /// What frmr's lines for the device have pinned so far.
    pub earlier: u64,
    /// What the file's other lines give it. No cap takes that away.
    pub floor: u64,
    /// Why it has this count.
    pub note: String,
}

impl Pin {
    /// For every size that the pool with this key serves. All of `count` is needed.
    pub fn new(key: PoolKey, count: u64, note: &str) -> Self {
        let least_blocks = key.blocks.min(key.blocks / 2 + 1);
        Self {
            key,
            least_blocks,
            count,
            needed: count,
            earlier: 0,
            floor: 0,
            note: note.to_string(),
        }
    }

    pub fn extend_note(&mut self, separator: &str, more: &str) {
        if !self.note.is_empty() {
            self.note.push_str(separator);
        }
        self.note.push_str(more);
    }
}

/// By their keys.
pub fn sort(pins: &mut [Pin]) {
    pins.sort_by_key(|pin| pin.key);
}
