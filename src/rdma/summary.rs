//! How many objects of each kind a device has, and may have.

use super::table::each_entry;
use super::uapi::attr;
use crate::error::Result;
use crate::netlink::{Attributes, malformed};

#[derive(Clone, Debug)]
pub struct Count {
    /// The kernel's word for the kind; newer kernels add more.
    pub name: Vec<u8>,
    pub current: u64,
    /// Since Linux 7.3, and for some kinds only.
    pub limit: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub counts: Vec<Count>,
}

impl Summary {
    pub fn decode(message: Attributes) -> Result<Self> {
        let mut summary = Self::default();
        each_entry(message, attr::SUMMARY, attr::SUMMARY_ENTRY, &mut |entry| {
            let name = entry.require(attr::SUMMARY_NAME)?.string()?;
            if entry.find(attr::SUMMARY_ENTRY)?.is_some() || summary.count(name).is_some() {
                return Err(malformed());
            }
            summary.counts.push(Count {
                current: entry.number(attr::SUMMARY_CURR, 8)?,
                limit: entry.optional_number(attr::SUMMARY_MAX, 8)?,
                name: name.to_vec(),
            });
            Ok(())
        })?;
        Ok(summary)
    }

    pub fn count(&self, name: &[u8]) -> Option<&Count> {
        self.counts.iter().find(|count| count.name == name)
    }

    /// Idle handles use up the same limit, but are not in this count.
    pub fn regions(&self) -> Option<&Count> {
        self.count(b"mr")
    }

    /// Whether a process has the device open. Only such a process can create a pool.
    pub fn is_in_use(&self) -> bool {
        self.count(b"ctx").is_none_or(|contexts| contexts.current > 0)
    }

    pub fn region_limit(&self) -> Option<u64> {
        self.regions()?.limit
    }
}
