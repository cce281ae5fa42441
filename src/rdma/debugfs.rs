//! The counters that mlx5 keeps in debugfs. That is no stable interface, so any may be missing.

use super::device::Device;
use crate::host::Facts;
use crate::text::{Inert, parse_number};

const FIRMWARE_PAGE: u64 = 4096;
/// Firmware's statuses for a limit that is reached, and for a lack of resources.
const NO_ROOM: [u64; 2] = [0x8, 0xf];

/// What firmware has done for a device since its driver was loaded. Each handle is an mkey, and
/// some mkeys are made outside the pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FirmwareCounters {
    /// The commands to make one that firmware has answered, with those that it refused.
    pub mkeys_asked_for: Option<u64>,
    pub mean_nanoseconds: Option<u64>,
    /// The commands that were refused, not answered or not sent.
    pub failures: Option<u64>,
    pub refusals: u64,
    /// Firmware's codes for the latest refusal.
    pub last_failed_status: Option<u64>,
    pub last_failed_syndrome: Option<u64>,
    /// The host's memory that firmware holds.
    pub held_bytes: Option<u64>,
}

impl FirmwareCounters {
    pub fn read(facts: &dyn Facts, device: &Device) -> Self {
        let of_command = |name| counter(facts, device, &format!("commands/CREATE_MKEY/{name}"));
        let (pages, failures) =
            (counter(facts, device, "pages/fw_pages_total"), of_command("failed"));
        let mut counters = Self {
            mkeys_asked_for: of_command("n"),
            mean_nanoseconds: of_command("average"),
            failures,
            held_bytes: pages.map(|pages| pages.saturating_mul(FIRMWARE_PAGE)),
            ..Self::default()
        };
        if let Some(failures @ 1..) = failures {
            counters.refusals = of_command("failed_mbox_status").unwrap_or(failures);
            counters.last_failed_status = of_command("last_failed_mbox_status");
            counters.last_failed_syndrome = of_command("last_failed_syndrome");
        }
        counters
    }

    pub fn unanswered(&self) -> u64 {
        self.failures.unwrap_or(0).saturating_sub(self.refusals)
    }

    /// Whether the latest refusal was for lack of room. Programs that use DEVX provoke others.
    pub fn has_lacked_room(&self) -> Option<bool> {
        if self.refusals == 0 {
            return Some(false);
        }
        Some(NO_ROOM.contains(&self.last_failed_status?))
    }

    /// The time that all those commands took. The mean is rounded down, so this may fall short
    /// by a nanosecond for each.
    pub fn wait_nanoseconds(&self) -> Option<u64> {
        Some(self.mkeys_asked_for?.saturating_mul(self.mean_nanoseconds?))
    }

    pub fn mkeys_created(&self) -> Option<u64> {
        Some(self.mkeys_asked_for?.saturating_sub(self.refusals))
    }
}

pub fn mkeys_destroyed(facts: &dyn Facts, device: &Device) -> Option<u64> {
    counter(facts, device, "commands/DESTROY_MKEY/n")
}

/// Firmware's codes are in hexadecimal after `0x`, and the rest is decimal. A sub-device has its
/// parent's directory, and makes no mkeys.
fn counter(facts: &dyn Facts, device: &Device, name: &str) -> Option<u64> {
    let parent = device.location.parent.as_ref().filter(|_| !device.is_sub_device)?;
    parse_number(&facts.line(&format!("/sys/kernel/debug/mlx5/{}/{name}", Inert(parent)))?, 10).ok()
}
