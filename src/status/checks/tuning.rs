//! Whether more handles would save time, or fewer would save memory.

use crate::status::capacity::{is_short_of_room, reaches};
use crate::status::finding::{AT_SOME_TIME, Finding, Level};
use crate::status::state::DeviceState;
use crate::text::Size;

/// New handles count as many from this number, and this percentage of the peaks.
const MANY: u64 = 100;
const MANY_PERCENT: u64 = 5;
/// Idle handles take much memory from this percentage of the machine's.
const MUCH_MEMORY_PERCENT: u64 = 5;

/// Keeping more handles is no advice for a device that is short of room.
pub fn advice(state: &DeviceState, memory: Option<u64>) -> Vec<Finding> {
    let idle = idle_memory(state, memory);
    if is_short_of_room(state) {
        return Vec::from_iter(idle);
    }
    let aging = aging_out(state).filter(|_| idle.is_none());
    [aging, cold_start(state), idle].into_iter().flatten().collect()
}

/// Without aging, a pool makes no more handles than its peak or its pin.
fn aging_out(state: &DeviceState) -> Option<Finding> {
    let (made, usage) = (state.firmware.mkeys_created()?, state.snapshot.usage());
    let pools = state.snapshot.pools.iter();
    let needed = pools.map(|it| it.max_in_use.max(it.pinned.into())).fold(0, u64::saturating_add);
    let again = made.saturating_sub(needed);
    let message = format!(
        "Firmware has made {again} more handles than the pools' peaks and pins account for, \
         {AT_SOME_TIME}. If they aged out between jobs, a longer aging period keeps them."
    );
    (usage.cold > 0 && again >= MANY.max(needed)).then(|| {
        Finding::new("handles-age-out", Level::Advice, message)
            .next_for(state, |dev| format!("frmr set dev {dev} aging 24h"))
    })
}

/// A peak outlasts a change of the pin, so it cannot tell that a registration was cold. It does
/// tell what the same load would meet after a boot.
fn cold_start(state: &DeviceState) -> Option<Finding> {
    let usage = state.snapshot.usage();
    let cold = usage.cold;
    let time = state.cold_time().map(|time| format!(", which saves it up to {time}"));
    let message = format!(
        "Pins would have {cold} more handles ready for the first job after a boot{}.",
        time.unwrap_or_default()
    );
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
