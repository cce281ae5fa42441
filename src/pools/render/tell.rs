//! Puts reports on the console.

use super::{json, text};
use crate::error::ExitStatus;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::pools::event::{Event, Outcome};
use crate::pools::report::{Report, Stage};
use crate::pools::run::Run;
use crate::pools::steps::Intent;
use crate::rdma::address::Function;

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

/// `late` is a function that was waited for in vain.
pub fn end_of_apply(
    machine: &mut Machine,
    console: &mut Console,
    run: &Run,
    late: Option<Function>,
) {
    if let Some(function) = late {
        console
            .say(format_args!("the card at {function} has no RDMA device yet, so it is left out"));
    }
    let stage = run.request.stage;
    if stage != Stage::Check {
        text::cost(run).into_iter().for_each(|cost| console.say(cost));
        if run.exit_status() == ExitStatus::Failure {
            console.say(if stage == Stage::Live { "not done:" } else { "would not be done:" });
        }
    }
    conclusion(machine, console, run);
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

/// Tells all that `flush` has to tell, and sets the exit status.
pub fn flush(console: &mut Console, reports: &[Report], stage: Stage, format: Format) {
    let any = |test: fn(&Report) -> bool| reports.iter().any(test);
    console.begin_results(format);
    for report in reports.iter().filter(|_| format == Format::Text) {
        let lines = text::changes(report, stage, Intent::Apply).chain(text::freed(report));
        lines.for_each(|line| console.print_line(line));
    }
    let has_freed = any(|report| report.has(|event| event.has_freed() || event.differs()));
    console.has_changed |= has_freed && stage == Stage::Live;
    let is_freeing = any(|report| report.is_freeing);
    if is_freeing {
        console.say(
            "the handles have left their pools, but freeing may still go on: the driver's \
                 counters in debugfs do not show that it has ended",
        );
    }
    if any(|report| report.error.is_some() || report.has(Event::is_failure)) {
        console.status = ExitStatus::Failure;
        if !has_freed {
            console.abandon_output();
        }
    } else if !has_freed {
        console.hint("no pool has idle handles above its pin");
    }
    for complaint in text::complaints(reports, stage) {
        console.complain(complaint.message);
    }
    if let Format::Json { pretty } = format {
        console.print_results(json::of_reports(reports, stage).with("freeing", is_freeing), pretty);
    }
}
