//! Why something was not done, and what would work.

use std::fmt::{self, Display, Formatter};

use rustix::io::Errno;

use crate::error::Strerror;
use crate::pools::event::{FlushBlocker, Refusal, Remedy};
use crate::settings::PinRequest;
use crate::text::Size;

pub struct Why {
    pub refusal: Refusal,
    /// The access flags of the pin's key that the kernel does not know.
    pub unknown_flags: u32,
}

impl Why {
    pub fn new(refusal: Refusal) -> Self {
        Self { refusal, unknown_flags: 0 }
    }
}

impl Refusal {
    /// Its word in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap { .. } | Self::Overtaken(_) => "overlap",
            Self::Unguarded => "in-use",
            Self::OverLimit { .. } => "over-limit",
            Self::TooMuchMemory { .. } => "memory",
            Self::NoPools => "no-pools",
            Self::TooLarge | Self::Kernel(Errno::OPNOTSUPP) => "bad-key",
            Self::Kernel(Errno::NOMEM | Errno::NOSPC | Errno::AGAIN) => "no-room",
            Self::Kernel(_) | Self::DidNotHold { .. } => "error",
        }
    }

    /// Whether the same pin works on a fresh device.
    pub fn ends_at_boot(self) -> bool {
        matches!(self, Self::Overlap { .. } | Self::Overtaken(_) | Self::Unguarded)
    }

    /// Whether it holds for all of a device's settings, and so is said once.
    pub fn is_general(self) -> bool {
        matches!(self, Self::OverLimit { .. } | Self::TooMuchMemory { .. } | Self::NoPools)
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { refusal, unknown_flags } = *self;
        match refusal {
            Refusal::Overlap { smaller, larger, instead } => {
                write!(
                    f,
                    "the pools {smaller} and {larger} overlap, so the kernel may give the larger \
                     one handles that are too small for it."
                )?;
                instead.map_or(Ok(()), |pool| write!(f, " Pin {pool} instead."))
            }
            Refusal::Overtaken(larger) => {
                write!(f, "the overlapping pool {larger} has just appeared and could take the pin")
            }
            Refusal::Unguarded => f.write_str(
                "no guard can be made for this pool, and a process that has the device open could \
                 create an overlapping one at any moment. Stop the workload, and try again.",
            ),
            Refusal::OverLimit { total, limit, costliest: PinRequest { key, count, .. } } => write!(
                f,
                "too many handles: the pins add up to {total}, and the device's limit on regions \
                 is {limit}. The largest is 'pinned {key} {count}'"
            ),
            Refusal::TooMuchMemory { bytes, memory, costliest: PinRequest { key, count, .. } } => write!(
                f,
                "the tables of the pins on all devices would take about {}, which is more than \
                 half of the machine's {} of memory. 'pinned {key} {count}' costs most, and its key \
                 is hexadecimal. Lower the pins",
                Size(bytes),
                Size(memory)
            ),
            Refusal::TooLarge => f.write_str(
                "the driver cuts a handle's size to 32 bits, so these handles would be too small \
                 for their pool",
            ),
            Refusal::NoPools => f.write_str(
                "no FRMR pools: the driver does not use them (so far only mlx5 does), or has not \
                 set them up yet (Invalid argument)",
            ),
            Refusal::Kernel(Errno::OPNOTSUPP) => f.write_str(
                "the driver refuses this key: the card cannot serve its size, vendor key, access \
                 flags or ats; 'frmr show' prints keys that it does serve (Operation not supported)",
            ),
            Refusal::Kernel(Errno::INVAL) if unknown_flags != 0 => write!(
                f,
                "the kernel does not know the access flags {unknown_flags:x}; leave them out \
                 (Invalid argument)"
            ),
            Refusal::Kernel(errno @ (Errno::NOMEM | Errno::NOSPC | Errno::AGAIN)) => write!(
                f,
                "too many handles: the card or the kernel has no room for more ({}); pin fewer, \
                 or let a shorter aging period free the idle ones",
                Strerror(errno)
            ),
            Refusal::Kernel(errno) => write!(f, "the kernel answered: {}", Strerror(errno)),
            Refusal::DidNotHold { pinned, held } => write!(
                f,
                "the pin did not hold: the kernel shows a pin of {pinned} and {held} handles"
            ),
        }
    }
}

impl Display for Remedy {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Emptied => "It has been unpinned and emptied",
            Self::InUse => {
                "It has been unpinned, but a region may already hold such a handle. Only a \
                 reload of the driver is sure to clear that"
            }
            Self::OutOfReach => "It cannot be emptied; only a reload of the driver removes them",
        })
    }
}

impl FlushBlocker {
    /// Its word in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unnameable => "bad-key",
            Self::Overlap(_) => "overlap",
            Self::Unguarded | Self::Busy => "in-use",
        }
    }
}

impl Display for FlushBlocker {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unnameable => f.write_str("netlink cannot name a pool with a kernel vendor key"),
            Self::Overlap(larger) => write!(
                f,
                "the kernel may apply the request to an overlapping pool, such as {larger}"
            ),
            Self::Unguarded => {
                f.write_str("no guard can be made for the pool, and a process has the device open")
            }
            Self::Busy => f.write_str("they are being reused, or the driver is slow"),
        }
    }
}
