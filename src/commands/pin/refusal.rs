//! Why a pin was not made, and what would work.

use rustix::io::Errno;

use crate::error::{Cause, Error};
use crate::rdma::key::PoolKey;
use crate::rdma::uapi::access;
use crate::tuning::plan::{Obstacle, Overlap, Step};

pub fn by_plan(step: &Step, obstacle: Obstacle) -> Error {
    let (key, count, pool) = (step.wish.key, step.wish.count, step.pool.key);
    let why = match obstacle {
        Obstacle::Shadowed(Overlap { larger, instead }) => failure!(
            "the kernel may take {pool} for the overlapping pool {larger}, and change that one or \
             give it handles that are too small. {}",
            way_out(instead)
        ),
        Obstacle::Unsure(Overlap { larger, instead }) => failure!(
            "it has no pool of its own, and it is not certain that the kernel would take it for \
             the overlapping pool {larger}. {}",
            way_out(instead)
        ),
        Obstacle::Rewritten => {
            failure!("the driver drops some of these access flags, so no key reaches this pool")
        }
        Obstacle::Conflict(other) => {
            let line =
                if other.line > 0 { failure!(" on line {}", other.line) } else { failure!("") };
            failure!(
                "it lands on the pool {pool}, and so does 'pinned {} {}'{line}; keep one of the \
                 two",
                other.key,
                other.count
            )
        }
        Obstacle::OverLimit(limit) => {
            failure!("too many handles: the device's limit on regions is {limit}")
        }
    };
    failure!("cannot pin {key} to {count}: {why}")
}

fn way_out(instead: Option<PoolKey>) -> String {
    let later = "wait for the next boot, when 'frmr apply' pins in ascending size";
    match instead {
        Some(pool) => format!("Pin {pool} instead, or {later}"),
        None => format!("This must {later}"),
    }
}

/// Whether the kernel turned the key down before it touched a pool.
pub fn is_of_key(error: &Error) -> bool {
    matches!(error.cause(), Cause::Refused(Errno::INVAL | Errno::OPNOTSUPP))
}

pub fn has_unknown_flags(key: &PoolKey) -> bool {
    key.access_flags & !access::SUPPORTED != 0
}

/// Keeps the error's cause.
pub fn by_kernel(step: &Step, error: Error) -> Error {
    let key = step.wish.key;
    let why = match error.cause() {
        _ if error.ends_command() => return error,
        Cause::Refused(Errno::OPNOTSUPP) => failure!(
            "the driver refuses this key: the card cannot serve its size, vendor key, access \
             flags or ats; 'frmr show' prints keys that it does serve"
        ),
        Cause::Refused(Errno::INVAL) if has_unknown_flags(&key) => {
            failure!(
                "the kernel does not know the access flags {:x}; leave them out",
                u64::from(key.access_flags & !access::SUPPORTED)
            )
        }
        Cause::Refused(Errno::NOMEM | Errno::NOSPC | Errno::AGAIN) => failure!(
            "too many handles: the card or the kernel has no room for more ({error}); pin fewer, \
             or free idle ones with 'frmr flush'"
        ),
        _ => failure!("{error}"),
    };
    Error::new(error.cause(), format_args!("cannot pin {key} to {}: {why}", step.wish.count))
}
