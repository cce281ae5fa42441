//! Puts a run's text on the console.

use super::text;
use crate::error::ExitStatus;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::pools::event::{Event, Outcome};
use crate::pools::report::Report;
use crate::pools::run::Run;

/// Tells what the latest pass of `apply` has changed.
pub fn pass(console: &mut Console, run: &Run, format: Format) {
    for report in run.latest() {
        notices(console, run, report);
        if format == Format::Text {
            for change in text::changes(report, run.request.stage, run.request.intent) {
                console.print_line(change);
            }
        }
    }
}

pub fn notices(console: &mut Console, run: &Run, report: &Report) {
    console.has_changed |= report.has_sent();
    for notice in text::notices(report, &run.request) {
        console.say(notice);
    }
}

/// Tells of what was not done, and sets the exit status.
pub fn conclusion(machine: &mut Machine, console: &mut Console, run: &Run) {
    console.status = run.exit_status();
    let has_failed = console.status != ExitStatus::Success;
    let is_result =
        |event: &Event| event.refusal().is_none() && event.outcome() != Some(Outcome::Skipped);
    if has_failed && !run.reports().any(|report| report.error.is_none() && report.has(is_result)) {
        console.abandon_output();
    }
    for failure in text::failures(run, has_failed && machine.kernel.is_exclusive()) {
        console.complain(failure);
    }
}
