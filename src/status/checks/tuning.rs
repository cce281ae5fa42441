//! Whether more handles would save time, or fewer would save memory.

use crate::status::capacity::{is_full, reaches};
use crate::status::finding::{Finding, Level};
use crate::status::state::DeviceState;
use crate::status::waiting::Waiting;
use crate::text::Size;

/// New handles count as many from this number, and this percentage of the peaks.
const MANY: u64 = 100;
const MANY_PERCENT: u64 = 5;
/// Idle handles take much memory from this percentage of the machine's.
const MUCH_MEMORY_PERCENT: u64 = 5;

/// Keeping more handles is no advice for a device that is short of room.
pub fn advice(state: &DeviceState, memory: Option<u64>) -> Vec<Finding> {
    let idle = idle_memory(state, memory);
    if is_full(&state.snapshot, &state.firmware) {
        return Vec::from_iter(idle);
    }
    let aging = aging_out(state).filter(|_| idle.is_none());
    let cold = cold_start(state, Waiting::of(&state.firmware).filter(|_| aging.is_none()));
    [aging, cold, idle].into_iter().flatten().collect()
}

/// Without aging, a pool makes no more handles than its peak or its pin.
fn aging_out(state: &DeviceState) -> Option<Finding> {
    let (waiting, usage) = (Waiting::of(&state.firmware)?, state.snapshot.usage());
    let pools = state.snapshot.pools.iter();
    let needed = pools.map(|it| it.max_in_use.max(it.pinned.into())).fold(0, u64::saturating_add);
    let again = waiting.handles.saturating_sub(needed);
    let message = format!(
        "{waiting}, though the pools never needed more than {needed} at once; if they aged out \
         between jobs, a longer aging period keeps them, and pins serve the first job after a boot."
    );
    (usage.cold > 0 && again >= MANY.max(needed)).then(|| {
        Finding::new("handles-age-out", Level::Advice, message)
            .next_for(state, |dev| format!("frmr set dev {dev} aging 24h"))
    })
}

/// A peak outlasts a change of the pin, so it cannot tell that a registration was cold. It does
/// tell what the same load would meet after a boot.
fn cold_start(state: &DeviceState, waiting: Option<Waiting>) -> Option<Finding> {
    let usage = state.snapshot.usage();
    let cold = usage.cold;
    let message = match waiting {
        Some(waiting) => {
            format!(
                "{waiting}, and pins would have {cold} more ready for the first job after a boot."
            )
        }
        None => {
            format!("Pins would have {cold} more handles ready for the first job after a boot.")
        }
    };
    (cold >= MANY && reaches(cold, MANY_PERCENT, usage.peaks)).then(|| {
        Finding::new("cold-registrations", Level::Advice, message)
            .next_for(state, |dev| format!("frmr suggest dev {dev}"))
    })
}

fn idle_memory(state: &DeviceState, memory: Option<u64>) -> Option<Finding> {
    let bytes = state.snapshot.usage().idle_bytes;
    let pools = state.snapshot.pools.iter();
    let spare = pools.map(|it| it.key.table_bytes().saturating_mul(it.reclaimable()));
    let (rest, command) = if spare.fold(0, u64::saturating_add) > bytes / 2 {
        ("", "frmr flush")
    } else {
        (" Pins keep most of them; lower those that are far above their peak.", "frmr -t show")
    };
    let message = format!("Idle handles take about {} of memory.{rest}", Size(bytes));
    reaches(bytes, MUCH_MEMORY_PERCENT, memory?).then(|| {
        let finding = Finding::new("idle-memory", Level::Advice, message).because(command);
        finding.next_for(state, |dev| format!("{command} dev {dev}"))
    })
}
