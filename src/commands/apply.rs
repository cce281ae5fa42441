//! `apply`, and `set`, which is an `apply` of one line.

use super::Context;
use super::job::{Job, Purpose};
use super::lines::read_settings;
use crate::cli::{Flag, Options};
use crate::error::{Result, Status};
use crate::rdma::selector::Selector;
use crate::text::{Inert, Text, parts};
use crate::tuning::plan::Mode;
use crate::tuning::settings::Settings;

pub fn set(context: &mut Context, settings: &Settings, mode: Mode, options: &Options) -> Result {
    let purpose = if options.has(Flag::DryRun) { Purpose::DryRun } else { Purpose::Rehearsal };
    let job = Job { settings, file: b"", only: None, mode, purpose, prune: false, wait: 0 };
    // `rdma` prints an empty list, whatever happens.
    if mode == Mode::Loose && purpose != Purpose::DryRun && options.has(Flag::Json) {
        context.output.buffer.put(if options.has(Flag::Pretty) { "[ ]\n" } else { "[]\n" });
    }
    // Every setting is checked before the first is sent.
    let mut report = job.run(context)?;
    if purpose == Purpose::DryRun {
        context.output.buffer.append(&mut report.changes);
    } else if report.not_done.is_empty() {
        report = Job { purpose: Purpose::Change, ..job }.run(context)?;
    } else {
        report.changes.clear();
    }
    if !report.not_done.is_empty() {
        for change in parts(&report.changes, b'\n').filter(|line| !line.is_empty()) {
            context.say(&format_args!("done: {}", Inert(change)));
        }
    }
    report.not_done.into_iter().for_each(|error| context.fail(error));
    Ok(())
}

pub fn apply(
    context: &mut Context,
    file: &[u8],
    only: Option<&Selector>,
    options: &Options,
) -> Result {
    let settings = &read_settings(file, &mut drop)?;
    let purpose = match (options.has(Flag::Check), options.has(Flag::DryRun)) {
        (true, _) => Purpose::Check,
        (false, true) => Purpose::DryRun,
        (false, false) => Purpose::Change,
    };
    // Nothing ever appears in a capture.
    let wait = if options.has(Flag::From) { 0 } else { options.wait };
    let job = Job {
        settings,
        file,
        only,
        mode: Mode::Apply,
        purpose,
        prune: options.has(Flag::Prune),
        wait,
    };
    let mut report = job.run(context)?;
    let differs = !report.is_empty();
    context.output.buffer.append(&mut report.changes);

    let was_read = context.status == Status::Success;
    if !report.not_done.is_empty() && purpose != Purpose::Check {
        context.say(&if purpose == Purpose::Change { "not done:" } else { "cannot be done now:" });
    }
    report.not_done.into_iter().for_each(|error| context.fail(error));
    if purpose == Purpose::Check && differs && was_read {
        context.status = Status::Differs;
    }
    Ok(())
}
