//! What became of one device's settings.

use crate::error::Error;
use crate::rdma::device::Device;
use crate::text::put;
use crate::tuning::plan::{Mode, Step};

#[derive(Default)]
pub struct Outcome {
    /// What changed, or would: lines in the words of the settings file.
    pub changes: Vec<u8>,
    /// What would change if the card keeps access flags that it may drop.
    pub guesses: Vec<u8>,
    /// Pins that went to another key than was written.
    pub notices: Vec<String>,
    /// Each with the line that it is about.
    pub failures: Vec<(u32, Error)>,
    /// It listed a pool, or took a setting.
    pub has_pools: bool,
    /// It listed no pool and turned down a valid setting. Nothing else tells it from a cold device.
    pub lacks_pools: bool,
}

impl Outcome {
    pub fn add_aging(&mut self, device: &Device, seconds: u32) {
        put!(&mut self.changes, "dev {device} aging {seconds}");
        self.end_change("  #");
    }

    pub fn add_pin(&mut self, device: &Device, step: &Step, mode: Mode, is_dry: bool) {
        let (key, pool, count) = (&step.wish.key, &step.pool.key, step.wish.count);
        if mode == Mode::Apply && !step.differs() {
            if step.is_guess {
                put!(
                    &mut self.guesses,
                    "dev {device} pinned {key} {count}  # unless the driver rewrites it as {pool}\n"
                );
            }
            return;
        }
        if pool.blocks != key.blocks && mode == Mode::Loose {
            self.notices.push(format!(
                "warning: the pin for {key} lands on the larger pool {pool}, and any handles that \
                 it makes are too small for that pool; 'frmr set' does not do this"
            ));
        } else if pool.blocks != key.blocks {
            self.notices.push(format!(
                "{key} has no pool of its own, so the pin goes to {pool}, which serves it"
            ));
        } else if pool != key && !is_dry {
            self.notices.push(format!("the driver rewrote the key {key} as {pool}"));
        }
        let shown = if is_dry { step.claim() } else { *pool };
        put!(&mut self.changes, "dev {device} pinned {shown} {count}  # was {}", step.pool.pinned);
        if step.pool.is_short() {
            put!(&mut self.changes, " with only {} handles", step.pool.held());
        }
        self.end_change(";");
    }

    fn end_change(&mut self, separator: &str) {
        if !self.has_pools {
            put!(&mut self.changes, "{separator} if the device has pools");
        }
        self.changes.push(b'\n');
    }
}
