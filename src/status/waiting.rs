//! How long registrations have waited for firmware.

use std::fmt;

use crate::rdma::debugfs::FirmwareCounters;

/// The handles that firmware has made since the driver was loaded. Pins and the kernel's own users
/// have asked for some of them, so the time is an upper bound on the waiting.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub handles: u64,
    pub time: Nanoseconds,
}

impl Waiting {
    pub fn of(firmware: &FirmwareCounters) -> Option<Self> {
        Some(Self {
            handles: firmware.mkeys_created()?,
            time: Nanoseconds(firmware.wait_nanoseconds()?),
        })
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { handles, time } = self;
        write!(f, "Registrations have waited at most {time} for {handles} new handles")
    }
}

/// Such as `89 us`, `36 ms` or `6.3 s`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanoseconds(pub u64);

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 / 1_000_000 {
            0 => write!(f, "{} us", self.0 / 1000),
            milliseconds @ ..1000 => write!(f, "{milliseconds} ms"),
            milliseconds => write!(f, "{}.{} s", milliseconds / 1000, milliseconds % 1000 / 100),
        }
    }
}
