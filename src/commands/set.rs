//! `set`: the pipeline for one line.

use super::command::{Action, Command, change_if};
use crate::cli::{Flag, Flags, Options, Tool, Words};
use crate::error::{ExitStatus, Result};
use crate::pools::pass::Request;
use crate::pools::pipeline;
use crate::pools::render::{tell, text};
use crate::pools::report::RunMode;
use crate::pools::steps::Intent;
use crate::settings::Settings;
use crate::settings::parse::parse_set;

pub const OPTIONS: Flags = Flags::RDMA.and(&[Flag::DryRun, Flag::From, Flag::Output, Flag::Force]);

pub static COMMAND: Command = Command {
    name: "set",
    purpose: "set the aging period, or pin a pool's handles",
    usage: "[[dev] DEV] { aging DURATION | pinned KEY COUNT }... [--dry-run]\n\n\
        Idle handles go after one to two aging periods, down to the pool's pin.\n\
        KEY is as 'frmr show' prints it. With several devices a pin needs DEV.\n\
        --force pins even if the tables take more than half of the memory.\n",
    examples: &[
        ("frmr set aging 120", "keep idle handles for 120 s or more"),
        ("frmr set dev pf pinned 0:10:0:0 500", "keep 500 handles of 16 blocks"),
    ],
    options: OPTIONS,
    parse,
    ..Command::DEFAULT
};

pub fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let (statement, mut settings) = (parse_set(words)?, Settings::new(b""));
    words.check_is_named(statement.device.as_ref())?;
    settings.add(&statement)?;
    let (mode, is_forced, format) =
        (RunMode::of(options)?, options.is_given(Flag::Force), options.format());
    if mode == RunMode::Live && options.output.is_some() {
        return Err(usage!(
            "set prints nothing for --output; 'frmr save --output FILE' keeps the pins"
        ));
    }
    let intent = if words.dialect.command == Tool::Rdma { Intent::AsRdma } else { Intent::Set };
    change_if(mode == RunMode::Live, move |machine, console| {
        if intent == Intent::AsRdma && mode == RunMode::Live {
            console.print_empty_list(format);
        }
        let request =
            Request { settings: &settings, scope: None, intent, mode, prunes: false, is_forced };
        let pass = pipeline::single_pass(machine, request)?;

        pass.reports.iter().for_each(|report| tell::notices(console, &request, report));
        let changes = pass.reports.iter().flat_map(|report| text::changes(report, mode, intent));
        if mode == RunMode::DryRun {
            changes.for_each(|change| console.print_line(change));
            text::cost(&pass).into_iter().for_each(|cost| console.say(cost));
        } else if pass.exit_status() != ExitStatus::Success {
            changes.for_each(|change| console.say(format_args!("done: {change}")));
        }
        tell::conclusion(machine, console, &pass);
        Ok(())
    })
}
