//! Turns events into text, JSON and an exit status.

pub mod json;
mod reason;
pub mod text;

use super::event::{Event, Outcome, Report, any_event};
use super::run::{Run, Stage};
use crate::error::Status;

pub fn status(run: &Run) -> Status {
    let is_missing = run.unknown_scope().is_some() || run.has_unknown_targets();
    let falls_short = is_missing || any_event(&run.reports, is_failure);
    match run.request.stage {
        _ if run.reports.iter().any(|report| report.error.is_some()) => Status::Failure,
        Stage::Check if falls_short || any_event(&run.reports, Event::differs) => Status::Differs,
        _ if falls_short => Status::Failure,
        _ => Status::Success,
    }
}

pub fn is_failure(event: &Event) -> bool {
    matches!(event, Event::Stray { .. } | Event::Flush { left: Some(_), .. })
        || event.refusal().is_some()
}

/// Whether the event's setting was sent or, in a plan, would be.
fn is_carried_out(report: &Report, event: &Event, stage: Stage) -> bool {
    match event.outcome() {
        Some(Outcome::Planned) => stage != Stage::Live && report.error.is_none(),
        outcome => matches!(outcome, Some(Outcome::Done)),
    }
}
