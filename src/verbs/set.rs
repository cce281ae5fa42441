//! `set`: the pipeline for one line, which sends nothing unless all of it can be sent.

use super::{Context, OutputUse, Verb, apply};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Result, Status};
use crate::pools::job::{CAREFUL, Manner};
pub use crate::pools::loose::AS_RDMA;
use crate::pools::plan::Intent;
use crate::pools::render;
use crate::pools::run::{Request, Run, Stage};
use crate::settings::Settings;
use crate::settings::parse::parse_set;
use crate::text::{Inert, parts};

pub const OPTIONS: Flags = Flags::RDMA.and(&[Flag::DryRun, Flag::From, Flag::Output, Flag::Force]);

pub static VERB: Verb = Verb {
    name: "set",
    spelling: Spelling::WHOLE,
    purpose: "set the aging period, or pin a pool's handles",
    usage: "[dev DEV] { aging DURATION | pinned KEY COUNT }... [--dry-run]\n\n\
        Idle handles go after one to two aging periods, down to the pool's pin.\n\
        KEY is as 'frmr show' prints it. With several devices a pin needs dev.\n\
        --force pins even if the tables take more than half of the memory.\n",
    options: OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse: |words, options, context| parse(words, options, context, &CAREFUL),
};

pub fn parse(
    words: &mut Words,
    options: &Options,
    context: Option<&mut Context>,
    manner: &Manner,
) -> Result {
    let mut settings = Settings::default();
    parse_set(words, &mut settings)?;
    if !options.has(Flag::DryRun) {
        options.refuse_capture()?;
        if crate::IS_FULL && options.output.is_some() {
            return Err(usage!(
                "set prints nothing for --output; 'frmr save --output FILE' keeps the pins"
            ));
        }
    }
    let Some(context) = context else { return Ok(()) };
    set(context, &settings, manner, options)
}

fn set(context: &mut Context, settings: &Settings, manner: &Manner, options: &Options) -> Result {
    let stage = if options.has(Flag::DryRun) { Stage::DryRun } else { Stage::Live };
    if manner.is_loose && stage == Stage::Live {
        context.put_empty_list(options);
    }
    let intent = Intent::Set;
    let mut run =
        Run::new(&Request { settings, file: b"", scope: None, intent, stage, prunes: false });
    let devices = apply::devices(context, &run)?;
    apply::advance(context, &mut run, devices, manner, options)?;

    let mut changes = Vec::new();
    for report in &run.reports {
        render::text::say_notices(report, &run.request, manner.is_loose, &mut |it| context.say(it));
        render::text::put_changes(&mut changes, report, stage, intent);
    }
    if stage == Stage::DryRun {
        context.output.buffer.append(&mut changes);
        render::text::say_cost(&run, &mut |cost| context.say(cost));
    } else if render::status(&run) != Status::Success {
        for change in parts(&changes, b'\n').filter(|line| !line.is_empty()) {
            context.say(&format_args!("done: {}", Inert(change)));
        }
    }
    apply::conclude(context, &run);
    Ok(())
}
