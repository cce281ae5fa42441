//! Limits on locked memory, and objects without a creator.

use crate::host::MemlockUser;
use crate::status::capacity::is_near;
use crate::status::finding::{Finding, Level, Subject, some_of};
use crate::status::state::{DeviceState, MachineState, Process};
use crate::text::Size;

/// The kernel's default. Below it, little more than a device's queues can be locked.
const USUAL_LIMIT: u64 = 8 << 20;
/// Up to this, a limit suits only small jobs.
const SMALL_LIMIT: u64 = 64 << 20;

const RAISE: &str = "Raise it in limits.conf, with LimitMEMLOCK= or with --ulimit memlock=-1";

pub fn locked_memory(machine: &MachineState) -> impl Iterator<Item = Finding> {
    let of_caller = machine.own_memlock.filter(|_| !machine.devices.is_empty()).and_then(|limit| {
        let message = format!(
            "A job started from here may lock only {} of memory, and gets \"Cannot allocate \
             memory\" beyond that limit. {RAISE}.",
            Size(limit)
        );
        Some(Finding::new("locked-memory", level(0, limit)?, message).because("caller"))
    });
    let of_process = |(process, MemlockUser { pinned, limit, .. }): &(Process, MemlockUser)| {
        let message = format!(
            "{process} uses {} of its {} of locked memory, and gets \"Cannot allocate memory\" \
             beyond that limit. {RAISE}, and restart it.",
            Size(*pinned),
            Size(*limit)
        );
        let finding = Finding::new("locked-memory", level(*pinned, *limit)?, message);
        Some(finding.about(Subject::Other(process.to_string())))
    };
    of_caller.into_iter().chain(machine.memlock_users.iter().filter_map(of_process))
}

fn level(pinned: u64, limit: u64) -> Option<Level> {
    if limit < USUAL_LIMIT || is_near(pinned, limit) {
        Some(Level::Problem)
    } else {
        (limit <= SMALL_LIMIT).then_some(Level::Advice)
    }
}

/// It is only advice: NCCL opens its devices on a thread that then ends.
pub fn orphans(state: &DeviceState) -> Option<Finding> {
    let keepers = match state.keepers_of_orphans.as_deref()? {
        [] => "an unknown process".to_string(),
        keepers => some_of(keepers),
    };
    let message = format!(
        "Some objects have outlived the thread that made them, and are kept by {keepers}. That \
         is usual while a job runs."
    );
    let finding = Finding::new("orphans", Level::Advice, message);
    Some(finding.next_for(state, |dev| format!("frmr -t show owner dev {dev}")))
}
