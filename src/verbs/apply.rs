//! `apply`: the whole pipeline, again and again while it waits for devices.

use super::{Context, OutputUse, Verb, follow};
use rustix::io::Errno;

use crate::cli::script::Lines;
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Result, Status};
use crate::host::{self, Fact, Milliseconds};
use crate::pools::event::{Event, Outcome, Report, any_event};
use crate::pools::job::{CAREFUL, Manner};
use crate::pools::plan::Intent;
use crate::pools::run::{Request, Run, Stage};
use crate::pools::{cost, render};
use crate::rdma::device::Device;
use crate::rdma::identity::{Function, function_to_come};
use crate::rdma::selector::Selector;
use crate::settings::parse::parse_file;
use crate::settings::{DEFAULT_FILE, LIMIT_MIB, Settings, cmdline};

pub const POLL: Milliseconds = 50;

macro_rules! usage_of_both_builds {
    () => {
        "[FILE | -] [dev DEV] [--dry-run] [--check] [--prune]\n                  \
        [--wait DURATION] [--cmdline] [--follow]\n\n\
        FILE is /etc/rdma/frmr.conf unless given, with one 'set' on each line.\n  \
        dev DEV     leave the other devices, and the lines for them, alone\n  \
        --dry-run   print the plan\n  \
        --check     change nothing, and exit 3 if the pins differ\n  \
        --prune     also unpin what the file does not name\n  \
        --wait      wait this long, at most, for devices and their pools\n  \
        --cmdline   also take frmr.set= and frmr.off from the kernel's command line\n  \
        --follow    stay, and give each device its settings whenever it appears\n  \
        --force     pin even if the tables take more than half of the memory\n"
    };
}

pub static VERB: Verb = Verb {
    name: "apply",
    spelling: Spelling::WHOLE,
    purpose: "make the pools match a settings file",
    usage: match crate::IS_FULL {
        true => concat!(
            usage_of_both_builds!(),
            "  --json      print the results as one object\n",
            "  --from      with --dry-run or --check, read the pools from a capture\n"
        ),
        false => usage_of_both_builds!(),
    },
    options: Flags::RESULTS.and(&[
        Flag::From,
        Flag::DryRun,
        Flag::Check,
        Flag::Prune,
        Flag::Wait,
        Flag::Force,
        Flag::Cmdline,
        Flag::Follow,
    ]),
    output: OutputUse::Replace,
    has_results: true,
    parse,
};

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    let has_file = !words.is_empty() && words.peek("dev").is_none();
    let file = if has_file { words.value("apply")? } else { DEFAULT_FILE.as_bytes() };
    let scope = words.device()?;
    let stage = match (options.has(Flag::Check), options.has(Flag::DryRun)) {
        (true, _) => Stage::Check,
        (false, true) => Stage::DryRun,
        (false, false) => options.refuse_capture().map(|()| Stage::Live)?,
    };
    if options.has(Flag::Follow) {
        options.allow(
            "--follow",
            const { Flags::of(&[Flag::Follow, Flag::Cmdline, Flag::Prune, Flag::Wait, Flag::Force]) },
        )?;
    }
    let Some(context) = context else { return Ok(()) };
    apply(context, file, scope.as_ref(), stage, options)
}

fn apply(
    context: &mut Context,
    file: &[u8],
    scope: Option<&Selector>,
    stage: Stage,
    options: &Options,
) -> Result {
    let settings = &mut Settings::default();
    if !read_settings(context, file, options, settings)? {
        return match options {
            // An init that restarts it must not do so again and again.
            _ if options.has(Flag::Follow) => loop {
                context.host.sleep(u32::MAX.into());
            },
            _ if options.is_given(Flag::Json) => {
                context.put_results(options, &mut |json| {
                    render::json::put_reports(json, &[], stage, &mut |_| {})
                });
                Ok(())
            }
            _ => Ok(()),
        };
    }
    let prunes = options.has(Flag::Prune);
    let mut run =
        Run::new(&Request { settings, file, scope, intent: Intent::Apply, stage, prunes });
    if options.has(Flag::Follow) {
        return follow::follow(context, &mut run, options);
    }
    let is_json = options.is_given(Flag::Json) && context.gather_errors(options);
    // Nothing ever appears in a capture.
    let deadline = context.host.now() + if options.has(Flag::From) { 0 } else { options.wait };
    let ended = loop {
        let time_left = deadline.saturating_sub(context.host.now());
        match devices(context, &run) {
            Ok(devices) => match pass(context, &mut run, devices, options) {
                Ok(())
                    if time_left > 0 && (run.is_incomplete() || late(context, &run).is_some()) => {}
                ended => break ended,
            },
            // The RDMA core itself may not be loaded yet.
            Err(_) if time_left > 0 => {}
            Err(error) => break Err(error),
        }
        // Whoever gives up on the wait should know what is done.
        context.output.flush();
        context.host.sleep(POLL.min(time_left));
    };
    if run.reports.is_empty() && ended.is_err() {
        return ended;
    }

    if options.wait > 0
        && !run.is_incomplete()
        && let Some(function) = late(context, &run)
    {
        context
            .say(&format_args!("the card at {function} has no RDMA device yet, so it is left out"));
    }
    if stage != Stage::Check {
        render::text::say_cost(&run, &mut |cost| context.say(cost));
    }
    if render::status(&run) == Status::Failure && stage != Stage::Check {
        context.say(&if stage == Stage::Live { "not done:" } else { "would not be done:" });
    }
    conclude(context, &run);
    ended.unwrap_or_else(|error| context.fail(error));
    if is_json {
        context.put_results(options, &mut |json| render::json::put_run(json, &run));
    }
    Ok(())
}

/// False if the kernel's command line leaves nothing to do.
fn read_settings(
    context: &mut Context,
    file: &[u8],
    options: &Options,
    settings: &mut Settings,
) -> Result<bool> {
    let mut parameters = Vec::new();
    if options.has(Flag::Cmdline) {
        match context.facts.look_up(Fact::Cmdline) {
            Some(own) => parameters = own,
            None => context.say(&"warning: cannot read /proc/cmdline, so only the file counts"),
        }
    }
    if cmdline::is_off(&parameters) {
        context.say(&"frmr.off is on the kernel's command line, so nothing is applied");
        return Ok(false);
    }
    // A network boot may have no file.
    let has_file = match context.open(file, LIMIT_MIB) {
        Err(_)
            if options.has(Flag::Cmdline)
                && matches!(context.host.open(file), Err(Errno::NOENT)) =>
        {
            false
        }
        input => {
            parse_file(&mut Lines::new(input?, true), settings, &mut |_, _| {})?;
            true
        }
    };
    cmdline::add(&parameters, settings)?;
    Ok(has_file || !settings.list.is_empty())
}

/// Every device, with all that the run's lines may call it.
#[inline(never)]
pub fn devices(context: &mut Context, run: &Run) -> Result<Vec<Device>> {
    let (mut selectors, mut scope) = (run.request.settings.selectors(), run.request.scope);
    context
        .identified_devices(&mut std::iter::from_fn(|| selectors.next().or_else(|| scope.take())))
}

/// A function on the bus that has no device yet, and that a line may be for.
fn late(context: &Context, run: &Run) -> Option<Function> {
    function_to_come(context.facts, run.devices(), &|function| run.may_be_for(function))
}

/// Gives its settings to each of `devices` that has not had them.
pub fn advance(
    context: &mut Context,
    run: &mut Run,
    devices: Vec<Device>,
    manner: &Manner,
    options: &Options,
) -> Result {
    let Request { stage, intent, .. } = run.request;
    run.bind(devices)?;
    run.latest_mut().iter_mut().for_each(|report| report.plan(&mut context.kernel, manner));
    let bytes = cost::table_bytes(&run.reports);
    let plans = run.latest_mut();
    if stage != Stage::Check && !options.is_given(Flag::Force) {
        cost::weigh_tables(plans, bytes, context.memory());
    }
    if !manner.is_loose {
        plans.iter_mut().for_each(cost::refuse_excess);
    }
    // `set` sends nothing unless all of it can be sent.
    let is_refused = intent == Intent::Set && any_event(plans, render::is_failure);
    if stage == Stage::Live && !is_refused {
        host::for_each(context.host, plans, &|report, host| report.execute(host, manner));
    }
    run.settle();
    context.has_changed |= run.reports.iter().any(Report::has_deeds);
    Ok(())
}

/// Like [`advance`], and prints the changes.
pub fn pass(
    context: &mut Context,
    run: &mut Run,
    devices: Vec<Device>,
    options: &Options,
) -> Result {
    advance(context, run, devices, &CAREFUL, options)?;
    for report in run.latest() {
        render::text::say_notices(report, &run.request, false, &mut |notice| context.say(notice));
        if !options.is_given(Flag::Json) {
            render::text::put_changes(
                &mut context.output.buffer,
                report,
                run.request.stage,
                Intent::Apply,
            );
        }
    }
    Ok(())
}

/// Tells of what was not done, and sets the exit status.
pub fn conclude(context: &mut Context, run: &Run) {
    context.status = render::status(run);
    let is_result = |event: &Event| {
        event.refusal().is_none() && !matches!(event.outcome(), Some(Outcome::Skipped))
    };
    let has_result =
        run.reports.iter().any(|report| report.error.is_none() && report.has(is_result));
    if context.status != Status::Success && !has_result {
        context.abandon_output();
    }
    let is_exclusive = context.status != Status::Success && context.kernel.is_exclusive();
    let unknown = |selector: &Selector| selector.unknown(run.devices(), is_exclusive);
    render::text::say_failures(run, &unknown, &mut |failure| context.complain(failure));
}
