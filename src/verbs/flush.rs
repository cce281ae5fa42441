//! `flush`.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Result, Status};
use crate::gather::Gather;
use crate::host;
use crate::pools::event::{Report, any_event};
use crate::pools::flush::Flush;
use crate::pools::plan::Intent;
use crate::pools::render;
use crate::pools::run::Stage;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "flush",
    spelling: Spelling::WHOLE,
    purpose: "free the idle handles above each pin now",
    usage: "[dev DEV] [key KEY] [--dry-run] [--unpin]\n\n\
        Pins and the aging period stay as they are. With --unpin the pins go too,\n\
        and so every idle handle is freed.\n",
    options: Flags::RESULTS.and(&[Flag::DryRun, Flag::Unpin, Flag::From]),
    output: OutputUse::Replace,
    has_results: true,
    parse,
};

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    let (mut device, mut key) = (None, None);
    while !words.is_empty() {
        match words.keyword("dev key")? {
            "dev" => words.device_once(&mut device)?,
            _ if key.is_some() => return Err(usage!("'key' is given twice")),
            _ => key = Some(PoolKey::parse(words.value("key")?)?),
        }
    }
    let stage = match options.has(Flag::DryRun) {
        true => Stage::DryRun,
        false => options.refuse_capture().map(|()| Stage::Live)?,
    };
    let device = device.unwrap_or_else(Selector::all);
    let flush = Flush { key, unpins: options.has(Flag::Unpin) };
    let Some(context) = context else { return Ok(()) };
    run(context, &device, &flush, stage, options)
}

fn run(
    context: &mut Context,
    selector: &Selector,
    flush: &Flush,
    stage: Stage,
    options: &Options,
) -> Result {
    let mut reports = context.targets(selector)?.iter().map(Report::new).gather();
    if stage == Stage::Live {
        host::for_each(context.host, &mut reports, &|report, host| flush.execute(report, host));
    } else {
        reports.iter_mut().for_each(|report| flush.plan(&mut context.kernel, report));
    }

    let has_error = reports.iter().any(|report| report.error.is_some());
    if let (Some(key), false, false) = (&flush.key, any_event(&reports, |_| true), has_error) {
        return Err(failure!("there is no pool {key}; 'frmr show' lists them"));
    }
    let is_json = context.gather_errors(options);
    for report in reports.iter().filter(|_| !is_json) {
        render::text::put_changes(&mut context.output.buffer, report, stage, Intent::Apply);
        render::text::put_freed(&mut context.output.buffer, report);
    }
    let has_freed = any_event(&reports, |event| event.has_freed() || event.differs());
    context.has_changed |= has_freed && stage == Stage::Live;
    let is_freeing = reports.iter().any(|report| report.is_freeing);
    if is_freeing {
        context.say(
            &"the handles have left their pools, but freeing may still go on: the driver's \
              counters in debugfs do not show that it has ended",
        );
    }
    if has_error || any_event(&reports, render::is_failure) {
        context.status = Status::Failure;
        if !has_freed {
            context.abandon_output();
        }
    } else if !has_freed {
        context.hint(&"no pool has idle handles above its pin");
    }
    render::text::say_reports(&reports, stage, &mut |_, failure| context.complain(failure));
    if is_json {
        context.put_results(options, &mut |json| {
            render::json::put_reports(json, &reports, stage, &mut |_| {});
            json.boolean("freeing", is_freeing);
        });
    }
    Ok(())
}
