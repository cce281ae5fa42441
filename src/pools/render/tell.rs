//! Puts reports on the console.

use super::json;
use super::text::{self, Complaint};
use crate::error::ExitStatus;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::pools::event::{Event, Outcome, Refusal};
use crate::pools::pass::{Pass, Request};
use crate::pools::report::{Report, RunMode};
use crate::pools::steps::Intent;
use crate::rdma::address::Function;

/// Tells what the latest pass of `apply` has changed.
pub fn pass(console: &mut Console, pass: &Pass, format: Format) {
    for report in &pass.reports {
        notices(console, &pass.request, report);
        if format == Format::Text {
            for change in text::changes(report, pass.request.mode, pass.request.intent) {
                console.print_line(change);
            }
        }
    }
}

pub fn notices(console: &mut Console, request: &Request, report: &Report) {
    console.has_changed |= report.has_sent();
    warn_if_unlocked(console, report);
    guards(console, report, request.mode);
    for notice in text::notices(report, request) {
        console.say(notice);
    }
}

/// `late` is a function that was waited for in vain.
pub fn end_of_apply(
    machine: &mut Machine,
    console: &mut Console,
    pass: &Pass,
    late: Option<Function>,
) {
    if let Some(function) = late {
        console
            .say(format_args!("the card at {function} has no RDMA device yet, so it is left out"));
    }
    let mode = pass.request.mode;
    if mode != RunMode::Check {
        text::cost(pass).into_iter().for_each(|cost| console.say(cost));
        if pass.exit_status() == ExitStatus::Failure {
            console.say(if mode == RunMode::Live { "not done:" } else { "would not be done:" });
        }
    }
    conclusion(machine, console, pass);
}

/// Tells of what was not done, and sets the exit status.
pub fn conclusion(machine: &mut Machine, console: &mut Console, pass: &Pass) {
    console.status = pass.exit_status();
    let has_failed = console.status != ExitStatus::Success;
    let is_result =
        |event: &Event| event.refusal().is_none() && event.outcome() != Some(Outcome::Skipped);
    if has_failed
        && !pass.reports.iter().any(|report| report.error.is_none() && report.has(is_result))
    {
        console.abandon_output();
    }
    let failures = text::failures(pass, has_failed && machine.kernel.is_exclusive());
    complaints(console, &pass.request.settings.file, &failures);
}

/// `file` is that of the settings.
pub fn complaints(console: &mut Console, file: &[u8], complaints: &[Complaint]) {
    for Complaint { origin, message, refusal } in complaints {
        let message = origin.label(file, message);
        match refusal {
            // Scripts search for the words of the kernel's error, so those stay on one line.
            None | Some(Refusal::Kernel(_) | Refusal::NoPools) => console.complain(message),
            Some(_) => console.complain_at_length(&message),
        }
    }
    if complaints.iter().any(|complaint| complaint.refusal.is_some_and(Refusal::ends_at_boot)) {
        console.say_at_length(text::WAYS_OUT);
    }
}

/// Beside a job a guard matters at once. On an idle device it is routine, and scripts get silence.
fn guards(console: &mut Console, report: &Report, mode: RunMode) {
    match text::guards(report, mode) {
        Some(notice) if report.is_in_use => console.say(notice),
        Some(notice) => console.hint(notice),
        None => {}
    }
}

fn warn_if_unlocked(console: &mut Console, report: &Report) {
    if report.was_unlocked && report.took_pins {
        console.say_once(
            "warning: cannot lock the device, so another run at the same time could make each \
             handle twice. The lock needs root and a writable /run, or CAP_NET_BIND_SERVICE",
        );
    }
}

/// Tells all that `flush` has to tell, and sets the exit status.
pub fn flush(console: &mut Console, reports: &[Report], mode: RunMode, format: Format) {
    let any = |test: fn(&Report) -> bool| reports.iter().any(test);
    console.begin_results(format);
    for report in reports.iter().filter(|_| format == Format::Text) {
        let lines = text::changes(report, mode, Intent::Apply).chain(text::freed(report));
        lines.for_each(|line| console.print_line(line));
    }
    let has_freed = any(|report| report.has(|event| event.has_freed() || event.differs()));
    console.has_changed |= any(Report::has_sent);
    let is_freeing = any(|report| report.is_freeing);
    if is_freeing {
        console.say(
            "handles have left their pools, but freeing may still go on: the driver's counters in \
             debugfs do not show that it has ended",
        );
    }
    if any(Report::has_failed) {
        console.status = ExitStatus::Failure;
        if !has_freed {
            console.abandon_output();
        }
    } else if !has_freed {
        console.hint("no pool has idle handles above its pin");
    }
    for report in reports {
        warn_if_unlocked(console, report);
        guards(console, report, mode);
    }
    complaints(console, b"", &text::complaints(reports, mode));
    if let Format::Json { pretty } = format {
        console.print_results(json::of_reports(reports, mode).with("freeing", is_freeing), pretty);
    }
}
