//! `flush`.

use super::{Context, OutputUse, Runner, Verb, runner};
use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::{Result, Status};
use crate::pools::event::{Event, Report};
use crate::pools::run::Stage;
use crate::pools::{flush, render};
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "flush",
    spelling: Spelling::WHOLE,
    purpose: "free the idle handles above each pin now",
    usage: "[dev DEV] [key KEY]\n\nPins and the aging period stay as they are.\n",
    options: Flags::RESULTS,
    output: OutputUse::Replace,
    has_results: true,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Result<Runner> {
    let (mut device, mut key) = (None, None);
    while !words.is_empty() {
        match words.keyword("dev key")? {
            "dev" => words.device_once(&mut device)?,
            _ if key.is_some() => return Err(usage!("'key' is given twice")),
            _ => key = Some(PoolKey::parse(words.value("key")?)?),
        }
    }
    options.refuse_capture()?;
    let device = device.unwrap_or_else(Selector::all);
    runner(move |context, options| run(context, &device, key, options))
}

fn run(
    context: &mut Context,
    selector: &Selector,
    key: Option<PoolKey>,
    options: &Options,
) -> Result {
    let mut reports: Vec<Report> =
        context.some_devices(selector)?.iter().map(Report::new).collect();
    reports.iter_mut().for_each(|report| flush::execute(context.host, key, report));

    let events = || reports.iter().flat_map(|report| &report.events);
    let has_error = reports.iter().any(|report| report.error.is_some());
    if let (Some(key), None, false) = (key, events().next(), has_error) {
        return Err(failure!("there is no pool {key}; 'frmr show' lists them"));
    }
    let is_json = context.gather_errors(options);
    for report in reports.iter().filter(|_| !is_json) {
        render::text::put_freed(&mut context.output.buffer, report);
    }
    let has_freed = events().any(|event| matches!(event, Event::Flush { freed: 1.., .. }));
    context.has_changed |= has_freed;
    if has_error || events().any(render::is_failure) {
        context.status = Status::Failure;
        if !has_freed {
            context.abandon_output();
        }
    } else if !has_freed {
        context.hint(&"no pool has idle handles above its pin");
    }
    render::text::say_reports(&reports, Stage::Live, &mut |_, failure| context.complain(failure));
    if is_json {
        context.put_results(options, &mut |json| {
            render::json::put_reports(json, &reports, Stage::Live, &mut |_| {})
        });
    }
    Ok(())
}
