//! Pins that are not as they were asked for. Jobs then start slowly, but they run.

use crate::pools::map::PoolMap;
use crate::pools::steps::{self, Decision, Intent, Step};
use crate::rdma::pool::Pool;
use crate::settings::{Origin, PinRequest};
use crate::status::capacity::{is_full, is_near};
use crate::status::finding::{Finding, Level};
use crate::status::state::{DeviceState, MachineState};

pub fn bad_settings(machine: &MachineState) -> Option<Finding> {
    let error = machine.settings_error.as_ref()?;
    let message = format!("The settings cannot be applied until this is corrected: {error}.");
    Some(Finding::new("bad-settings", Level::Advice, message))
}

pub fn differing(state: &DeviceState, memory: Option<u64>) -> Option<Finding> {
    let mut steps = plan(state, &state.requested_pins, Intent::Apply);
    steps.retain(|step| step.decision != Decision::Join);
    let differing = steps.iter().filter(|step| step.pool.pinned != step.request.count).count();
    if differing == 0 {
        return None;
    }
    let differ =
        format!("The pins differ from the settings in {differing} of {} pools", steps.len());
    let finding = |rest| Finding::new("pins-differ", Level::Advice, format!("{differ}{rest}."));
    Some(if steps.iter().any(is_refused) {
        finding(
            ", and some cannot be set safely now. They must wait until the driver is reloaded, \
             unless 'frmr apply --cmdline --dry-run' names another way",
        )
        .because("refused")
    } else if lacks_room(state, &steps, memory) {
        finding(", and there is no room for them. Lower them in the settings").because("room")
    } else {
        finding("").next_for(state, |dev| format!("frmr apply --cmdline dev {dev}"))
    })
}

fn lacks_room(state: &DeviceState, steps: &[Step], memory: Option<u64>) -> bool {
    let handles = steps.iter().map(|step| u64::from(step.request.count)).sum();
    let bytes = steps.iter().map(|step| step.event().table_bytes()).fold(0, u64::saturating_add);
    let raises = steps.iter().any(|step| step.pool.needs_handles_for(step.request.count));
    raises
        && (is_full(&state.snapshot, &state.firmware)
            || state.snapshot.usage().limit.is_some_and(|limit| is_near(handles, limit))
            || memory.is_some_and(|memory| bytes > memory / 2))
}

pub fn short_pool(state: &DeviceState) -> Option<Finding> {
    let pool @ &Pool { key, pinned, .. } = state.snapshot.pools.iter().find(|it| it.is_short())?;
    let held = u32::try_from(pool.held()).ok()?;
    let finding = |rest: &str| {
        let message =
            format!("The pool {key} has only {held} of its {pinned} pinned handles{rest}.");
        Finding::new("short-pool", Level::Advice, message)
    };
    let (count, finding) = if is_full(&state.snapshot, &state.firmware) {
        (held, finding(", and the card has had no room for more").because("room"))
    } else {
        (pinned, finding(""))
    };
    let request = PinRequest { key, count, origin: Origin::Command };
    if plan(state, &[request], Intent::Set).iter().any(is_refused) {
        let message = format!(
            "{} Its pin cannot be set safely until the driver is reloaded.",
            finding.message
        );
        return Some(Finding { message, ..finding }.because("refused"));
    }
    Some(finding.next_for(state, |dev| format!("frmr set dev {dev} pinned {key} {count}")))
}

fn plan(state: &DeviceState, requests: &[PinRequest], intent: Intent) -> Vec<Step> {
    steps::pinnings(&PoolMap::new(state.snapshot.pools.clone()), requests, intent, false)
}

fn is_refused(step: &Step) -> bool {
    matches!(step.decision, Decision::Refuse(_))
}
