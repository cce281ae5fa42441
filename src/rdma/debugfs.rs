//! The counters that mlx5 keeps in debugfs. That is no stable interface, so any may be missing.

use super::device::Device;
use crate::host::Facts;
use crate::text::{Inert, parse_number};

const FIRMWARE_PAGE: u64 = 4096;

/// What firmware has done for a device since its driver was loaded. Each handle is an mkey, and
/// some mkeys are made outside the pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FirmwareCounters {
    /// The commands to make one, with those that failed.
    pub mkeys_asked_for: Option<u64>,
    pub mean_nanoseconds: Option<u64>,
    pub failures: Option<u64>,
    /// The latest failure: the kernel's error number, and firmware's status and syndrome.
    pub last_failed_errno: Option<u64>,
    pub last_failed_status: Option<u64>,
    pub last_failed_syndrome: Option<u64>,
    /// The host's memory that firmware holds.
    pub held_bytes: Option<u64>,
}

impl FirmwareCounters {
    pub fn read(facts: &dyn Facts, device: &Device) -> Self {
        let pages = counter(facts, device, "pages/fw_pages_total");
        Self {
            mkeys_asked_for: counter(facts, device, "commands/CREATE_MKEY/n"),
            mean_nanoseconds: counter(facts, device, "commands/CREATE_MKEY/average"),
            failures: counter(facts, device, "commands/CREATE_MKEY/failed"),
            last_failed_errno: counter(facts, device, "commands/CREATE_MKEY/last_failed_errno"),
            last_failed_status: counter(
                facts,
                device,
                "commands/CREATE_MKEY/last_failed_mbox_status",
            ),
            last_failed_syndrome: counter(
                facts,
                device,
                "commands/CREATE_MKEY/last_failed_syndrome",
            ),
            held_bytes: pages.map(|pages| pages.saturating_mul(FIRMWARE_PAGE)),
        }
    }

    /// The time that all those commands took. The mean is rounded down, so this may fall short
    /// by a nanosecond for each.
    pub fn wait_nanoseconds(&self) -> Option<u64> {
        Some(self.mkeys_asked_for?.saturating_mul(self.mean_nanoseconds?))
    }

    pub fn mkeys_created(&self) -> Option<u64> {
        Some(self.mkeys_asked_for?.saturating_sub(self.failures.unwrap_or(0)))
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
