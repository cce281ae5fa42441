//! Settings that cannot be used, and pins that are not as they were asked for.

use crate::status::capacity::is_short_of_room;
use crate::status::finding::{Finding, Level};
use crate::status::state::{DeviceState, DifferingPins, MachineState, ShortPool};

pub fn bad_settings(machine: &MachineState) -> Option<Finding> {
    let error = machine.settings_error.as_ref()?;
    let message = format!("No boot applies the settings until this is corrected: {error}.");
    Some(Finding::new("bad-settings", Level::Problem, message))
}

/// Jobs then start slowly, but they run.
pub fn differing(state: &DeviceState) -> Option<Finding> {
    let DifferingPins { count, of, needs_handles, command } = state.differing_pins.as_ref()?;
    let finding = |rest: &'static str| {
        let message = format!("The pins differ from the settings in {count} of {of} pools{rest}.");
        Finding::new("pins-differ", Level::Advice, message).because(rest)
    };
    Some(match command {
        None => finding(
            ", and not all settings can be applied now. 'frmr apply --cmdline --dry-run' says why",
        ),
        Some(_) if *needs_handles && is_short_of_room(state) => {
            finding(", and the card may have no room for them")
        }
        Some(command) => finding("").next(command),
    })
}

pub fn short_pool(state: &DeviceState) -> Option<Finding> {
    let ShortPool { pool, cure } = state.short_pool.as_ref()?;
    let (key, held, pinned) = (pool.key, pool.held(), pool.pinned);
    let finding = |rest: &'static str| {
        let message =
            format!("The pool {key} has only {held} of its {pinned} pinned handles{rest}.");
        Finding::new("short-pool", Level::Advice, message).because(rest)
    };
    let Some(count) = *cure else { return Some(finding(", and its pin cannot be set safely now")) };
    let finding =
        finding(if count < pinned { ", and the card may have no room for more" } else { "" });
    Some(finding.next_for(state, |dev| format!("frmr set dev {dev} pinned {key} {count}")))
}
