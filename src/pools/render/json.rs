//! Reports for programs. The manual lists the words of `result` and `reason`.

use crate::output::json::{Json, JsonObject};
use crate::pools::event::{Event, Outcome, Refusal, Remedy};
use crate::pools::pass::Pass;
use crate::pools::report::{Report, RunMode};
use crate::rdma::key::PoolKey;
use crate::settings::{Change, Origin};

/// The members that every object of results starts with.
pub fn head(
    changed: bool,
    needs_reboot: bool,
    results: impl IntoIterator<Item = JsonObject>,
) -> JsonObject {
    JsonObject::new()
        .with("changed", changed)
        .with("needs_reboot", needs_reboot)
        .with("results", Json::array(results))
}

pub fn of_pass(pass: &Pass) -> JsonObject {
    let settings = pass.request.settings;
    let unbound = match pass.unknown_scope() {
        Some(_) => settings.of(0..settings.targets.len()),
        None => settings.of(pass.unknown_targets().map(|(id, _)| id)),
    };
    let unbound = unbound.into_iter().map(|setting| of_unbound(setting.change, setting.origin));
    with_more_results(pass.reports.iter(), pass.request.mode, unbound)
        .with("table_bytes", pass.table_bytes())
}

pub fn of_reports(reports: &[Report], mode: RunMode) -> JsonObject {
    with_more_results(reports.iter(), mode, [])
}

fn with_more_results<'r>(
    reports: impl Iterator<Item = &'r Report> + Clone,
    mode: RunMode,
    more: impl IntoIterator<Item = JsonObject>,
) -> JsonObject {
    // An error may have come between two strides of a pin.
    let is_half_done = reports.clone().any(|report| report.took_pins && report.error.is_some());
    let events = reports.flat_map(|report| report.events.iter().map(move |event| (report, event)));
    head(
        is_half_done || events.clone().any(|(report, event)| has_changed(report, event, mode)),
        events.clone().any(|(_, event)| needs_reboot(event)),
        events.map(|(report, event)| of_event(report, event, mode)).chain(more),
    )
}

fn has_changed(report: &Report, event: &Event, mode: RunMode) -> bool {
    match *event {
        Event::Pin { pool, outcome: Outcome::Failed { left_at, .. }, .. } => left_at != pool.pinned,
        Event::Pin { .. } => Verdict::of(report, event, mode).result == "changed",
        Event::Flush { freed, .. } => freed > 0,
        Event::Aging { .. } | Event::Stray { .. } => false,
    }
}

fn needs_reboot(event: &Event) -> bool {
    matches!(event, Event::Stray { remedy: Remedy::InUse | Remedy::OutOfReach, .. })
        || event.refusal().is_some_and(Refusal::ends_at_boot)
}

struct Verdict {
    result: &'static str,
    reason: Option<&'static str>,
}

impl Verdict {
    fn of(report: &Report, event: &Event, mode: RunMode) -> Self {
        let (result, reason) = match (event, event.refusal()) {
            (Event::Stray { .. }, _) => ("failed", Some("stray")),
            (Event::Flush { left: Some(left), .. }, _) => ("failed", Some(left.blocker.name())),
            (Event::Flush { freed: 0, .. }, _) => ("unchanged", None),
            (Event::Flush { .. }, _) => ("changed", None),
            (Event::Aging { .. }, _) if mode == RunMode::Check => ("skipped", Some("unreadable")),
            // The device may only be cold, and then `apply` would make the pin.
            (_, Some(Refusal::NoPools)) if mode == RunMode::Check => {
                (if event.differs() { "changed" } else { "unchanged" }, Some("no-pools"))
            }
            (_, Some(refusal)) if refusal.ends_at_boot() => ("deferred", Some(refusal.name())),
            (_, Some(refusal)) => ("failed", Some(refusal.name())),
            _ if event.outcome() == Some(Outcome::Skipped) => ("skipped", Some("no-pools")),
            _ if event.outcome() == Some(Outcome::Joined) => ("skipped", Some("same-pool")),
            _ if event.outcome() == Some(Outcome::Bypassed) => ("skipped", Some("bad-key")),
            _ if event.outcome() == Some(Outcome::Kept) => ("unchanged", None),
            _ if !report.has_carried_out(event, mode) => ("failed", Some("error")),
            (Event::Aging { .. }, _) => ("sent", None),
            _ if !event.differs() => ("unchanged", None),
            _ => ("changed", (event.origin() == Origin::Command).then_some("pruned")),
        };
        Self { result, reason }
    }

    fn after(self, mut result: JsonObject, origin: Origin) -> JsonObject {
        if let Origin::Line(line) = origin {
            result = result.with("line", line);
        }
        result.with("result", self.result).with("reason", self.reason)
    }
}

fn of_event(report: &Report, event: &Event, mode: RunMode) -> JsonObject {
    let name = Some(report.device.name.as_slice());
    let result = match *event {
        Event::Aging { aging, .. } => change(name, None, None, aging.seconds),
        Event::Pin { request, pool, outcome } => {
            let share = if outcome == Outcome::Joined { 0 } else { request.count };
            // After an error that came before the first listing, the old pin is unknown.
            let from = (report.has_pools || report.error.is_none()).then_some(pool.pinned);
            change(name, Some(request.key), from, request.count)
                .with("pool", Json::text(pool.key))
                .with("table_bytes", pool.key.table_bytes().saturating_mul(share.into()))
        }
        Event::Stray { pool, .. } => change(name, Some(pool), Some(0), 0),
        Event::Flush { pool, freed, left } => JsonObject::new()
            .with("ifname", name)
            .with("key", Json::text(pool))
            .with("freed", freed)
            .with("left", left.map_or(0, |left| left.handles)),
    };
    Verdict::of(report, event, mode).after(result, event.origin())
}

fn of_unbound(setting: Change, origin: Origin) -> JsonObject {
    let result = match setting {
        Change::Aging { seconds } => change(None, None, None, seconds),
        Change::Pin { key, count } => change(None, Some(key), None, count),
    };
    Verdict { result: "failed", reason: Some("no-device") }.after(result, origin)
}

/// An aging period has no key.
fn change(device: Option<&[u8]>, key: Option<PoolKey>, from: Option<u32>, to: u32) -> JsonObject {
    JsonObject::new()
        .with("ifname", device)
        .with("key", key.map(Json::text))
        .with("from", from)
        .with("to", to)
}
