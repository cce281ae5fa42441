//! Events for programs. The manual lists the words of `result` and `reason`.

use super::is_carried_out;
use crate::cli::script::FIRST_PARAMETER;
use crate::output::json_writer::Json;
use crate::pools::cost;
use crate::pools::event::{Event, Outcome, Refusal, Remedy, Report, any_event};
use crate::pools::run::{Run, Stage};
use crate::rdma::key::PoolKey;
use crate::settings::{Change, Setting};

/// The members that every object of results starts with.
pub fn put_head(json: &mut Json, changed: bool, needs_reboot: bool) {
    json.boolean("changed", changed);
    json.boolean("needs_reboot", needs_reboot);
}

pub fn put_run(json: &mut Json, run: &Run) {
    put_reports(json, &run.reports, run.request.stage, &mut |json| {
        let is_unknown = |target| run.unknown_scope().is_some() || run.is_unknown(target);
        for setting in run.request.settings.list.iter().filter(|it| is_unknown(it.target)) {
            json.object("", &mut |json| put_unbound(json, setting));
        }
    });
    json.number("table_bytes", Some(cost::table_bytes(&run.reports)));
}

/// `more` adds to the results.
pub fn put_reports(
    json: &mut Json,
    reports: &[Report],
    stage: Stage,
    more: &mut dyn FnMut(&mut Json),
) {
    let changed =
        |report: &Report| report.events.iter().any(|event| has_changed(report, event, stage));
    put_head(json, reports.iter().any(changed), any_event(reports, needs_reboot));
    json.array("results", &mut |json| {
        for report in reports {
            for event in &report.events {
                json.object("", &mut |json| put_event(json, report, event, stage));
            }
        }
        more(json);
    });
}

fn has_changed(report: &Report, event: &Event, stage: Stage) -> bool {
    match *event {
        Event::Pin { pool, outcome: Outcome::Failed { left_at, .. }, .. } => left_at != pool.pinned,
        Event::Pin { .. } => verdict(report, event, stage).0 == "changed",
        Event::Flush { freed, .. } => freed > 0,
        _ => false,
    }
}

fn needs_reboot(event: &Event) -> bool {
    matches!(event, Event::Stray { remedy: Remedy::InUse | Remedy::OutOfReach, .. })
        || event.refusal().is_some_and(Refusal::ends_at_boot)
}

/// The `result` and the `reason`.
fn verdict(report: &Report, event: &Event, stage: Stage) -> (&'static str, Option<&'static str>) {
    match (event, event.refusal()) {
        (Event::Stray { .. }, _) => ("failed", Some("stray")),
        (Event::Flush { left: Some((_, hindrance)), .. }, _) => ("failed", Some(hindrance.name())),
        (Event::Flush { freed: 0, .. }, _) => ("unchanged", None),
        (Event::Flush { .. }, _) => ("changed", None),
        (Event::Aging { .. }, _) if stage == Stage::Check => ("skipped", Some("unreadable")),
        // The device may only be cold, and then `apply` would make the pin.
        (_, Some(Refusal::NoPools)) if stage == Stage::Check => {
            (if event.differs() { "changed" } else { "unchanged" }, Some("no-pools"))
        }
        (_, Some(refusal)) if refusal.ends_at_boot() => ("deferred", Some(refusal.name())),
        (_, Some(refusal)) => ("failed", Some(refusal.name())),
        _ if matches!(event.outcome(), Some(Outcome::Skipped)) => ("skipped", Some("no-pools")),
        _ if matches!(event.outcome(), Some(Outcome::Kept)) => ("unchanged", None),
        _ if !is_carried_out(report, event, stage) => ("failed", Some("error")),
        (Event::Aging { .. }, _) => ("sent", None),
        _ if !event.differs() => ("unchanged", None),
        _ => ("changed", (event.line() == 0).then_some("pruned")),
    }
}

fn put_event(json: &mut Json, report: &Report, event: &Event, stage: Stage) {
    json.string("ifname", Some(&report.device.name));
    match event {
        Event::Aging { aging, .. } => put_change(json, None, None, aging.seconds),
        Event::Pin { wish, pool, .. } => {
            // After an error that came before the first listing, the old pin is unknown.
            let from = (report.has_pools || report.error.is_none()).then_some(pool.pinned.into());
            put_change(json, Some(&wish.key), from, wish.count);
            json.display("pool", &pool.key);
            json.number(
                "table_bytes",
                Some(pool.key.table_bytes().saturating_mul(wish.count.into())),
            );
        }
        Event::Stray { pool, .. } => put_change(json, Some(pool), Some(0), 0),
        Event::Flush { pool, freed, left } => {
            json.display("key", pool);
            json.number("freed", Some(*freed));
            json.number("left", Some(left.as_ref().map_or(0, |left| left.0)));
        }
    }
    put_verdict(json, event.line(), verdict(report, event, stage));
}

fn put_unbound(json: &mut Json, setting: &Setting) {
    json.string("ifname", None);
    match &setting.change {
        Change::Aging { seconds } => put_change(json, None, None, *seconds),
        Change::Pin { key, count } => put_change(json, Some(key), None, *count),
    }
    put_verdict(json, setting.line, ("failed", Some("no-device")));
}

/// An aging period has no key.
fn put_change(json: &mut Json, key: Option<&PoolKey>, from: Option<u64>, to: u32) {
    match key {
        Some(key) => json.display("key", key),
        None => json.string("key", None),
    }
    json.number("from", from);
    json.number("to", Some(to.into()));
}

fn put_verdict(json: &mut Json, line: u32, (result, reason): (&str, Option<&str>)) {
    if (1..FIRST_PARAMETER).contains(&line) {
        json.number("line", Some(line.into()));
    }
    json.string("result", Some(result.as_bytes()));
    json.string("reason", reason.map(str::as_bytes));
}
