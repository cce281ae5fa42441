//! Events for people: changes in the words of the settings file, and messages.

use std::fmt::Display;

use super::is_carried_out;
use super::reason::Why;
use crate::IS_FULL;
use crate::cli::script::Place;
use crate::error::Error;
use crate::host::input_name;
use crate::pools::cost;
use crate::pools::event::{Event, Outcome, Refusal, Report, any_event};
use crate::pools::plan::Intent;
use crate::pools::run::{Request, Run, Stage};
use crate::rdma::identity::Prospect;
use crate::rdma::selector::Selector;
use crate::text::{Size, Text, put};

const NOTEWORTHY_BYTES: u64 = 1 << 20;

pub type Say<'a> = &'a mut dyn FnMut(&dyn Display);

/// A line for each setting that changed, or would.
pub fn put_changes(text: &mut Vec<u8>, report: &Report, stage: Stage, intent: Intent) {
    let device = &report.device;
    for event in report.events.iter().filter(|event| is_listed(report, event, stage, intent)) {
        let mut separator = "  #";
        match event {
            Event::Aging { aging, .. } => put!(text, "dev {device} aging {}", aging.seconds),
            Event::Pin { wish, pool, .. } => {
                // Only sending the key would show whether the driver rewrites it.
                let is_as_written = intent == Intent::Set
                    && stage != Stage::Live
                    && pool.key.blocks == wish.key.blocks;
                let key = if is_as_written { &wish.key } else { &pool.key };
                put!(text, "dev {device} pinned {key} {}  # was {}", wish.count, pool.pinned);
                if pool.is_short() {
                    put!(text, " with only {} handles", pool.held());
                }
                separator = ";";
            }
            _ => continue,
        }
        if !report.has_pools && report.prospect != Prospect::Certain {
            put!(text, "{separator} if the device has pools");
        }
        text.put("\n");
    }
}

fn is_listed(report: &Report, event: &Event, stage: Stage, intent: Intent) -> bool {
    let is_news = match event {
        Event::Aging { .. } => stage != Stage::Check,
        _ => intent == Intent::Set || event.differs(),
    };
    is_news && is_carried_out(report, event, stage)
}

/// Tells of the pins that went to another key than was written.
pub fn say_notices(report: &Report, request: &Request, is_loose: bool, say: Say) {
    let (device, is_loose) = (&report.device, IS_FULL && is_loose);
    if report.events.is_empty()
        && request.scope.is_some()
        && report.error.is_none()
        && !request.prunes
    {
        say(&format_args!("{device}: no line of {} is for this device", input_name(request.file)));
    }
    if let Some(excess) = report.excess.as_ref().filter(|_| is_loose) {
        say(&format_args!("{device}: warning: {}", Why(excess, 0)));
    }
    let is_listed = |event: &&Event| is_listed(report, event, request.stage, request.intent);
    for event in report.events.iter().filter(is_listed) {
        let Event::Pin { wish, pool, .. } = event else { continue };
        let (key, pool) = (&wish.key, &pool.key);
        if pool.blocks == 0 && wish.count > 0 && !is_loose {
            say(&format_args!("{device}: warning: no region has 0 blocks, so {key} is of no use"));
        } else if pool.blocks != key.blocks && is_loose {
            say(&format_args!(
                "{device}: warning: the pin for {key} lands on the larger pool {pool}, and any \
                 handles that it makes are too small for that pool; 'frmr set' avoids this"
            ));
        } else if pool.blocks != key.blocks {
            say(&format_args!(
                "{device}: {key} has no pool of its own, so the pin goes to {pool}, which serves it"
            ));
        } else if pool != key && request.stage == Stage::Live {
            say(&format_args!("{device}: the driver rewrote the key {key} as {pool}"));
        }
    }
}

/// Tells what the pins cost, if that is worth a word.
pub fn say_cost(run: &Run, say: Say) {
    let bytes = cost::table_bytes(&run.reports);
    if bytes >= NOTEWORTHY_BYTES
        && any_event(&run.reports, |event| event.differs() && event.table_bytes() > 0)
    {
        say(&format_args!("the tables of the pinned handles take about {} of memory", Size(bytes)));
    }
}

/// Tells of all that was not done. `unknown` explains a selector that means no device.
pub fn say_failures(run: &Run, unknown: &dyn Fn(&Selector) -> Error, say: Say) {
    let request = &run.request;
    let mut say_at =
        |line: u32, message: &dyn Display| say_on_line(request.file, line, message, say);
    say_reports(&run.reports, request.stage, &mut say_at);
    if let Some(scope) = run.unknown_scope() {
        say_at(0, &unknown(scope));
    }
    for (position, target) in request.settings.targets.iter().enumerate() {
        if run.is_unknown(position) {
            say_at(target.first_line, &unknown(&target.selector));
        }
    }
    if request.prunes && run.has_unknown_targets() {
        say_at(0, &"nothing is pruned while a line matches no device");
    }
}

/// The line 0 is the command line, which is not named.
#[inline(never)]
pub fn say_on_line(file: &[u8], line: u32, message: &dyn Display, say: Say) {
    match line {
        0 => say(message),
        _ => say(&format_args!("{}: {message}", Place { file, line })),
    }
}

/// Tells of what failed on each device, with the line of the setting or 0.
pub fn say_reports(reports: &[Report], stage: Stage, say_at: &mut dyn FnMut(u32, &dyn Display)) {
    let (mut is_fatal_said, mut is_general_said) = (false, false);
    for report in reports {
        // Memory is the whole run's concern.
        is_general_said &= matches!(report.excess, Some(Refusal::TooMuchMemory { .. }));
        for event in &report.events {
            let is_general = event.refusal().is_some_and(Refusal::is_general);
            if !(is_general && std::mem::replace(&mut is_general_said, true)) {
                say_failure(event, stage, &mut |message| {
                    say_at(event.line(), &format_args!("{}: {message}", report.device))
                });
            }
        }
        match &report.error {
            Some(error) if !error.ends_command() => {
                say_at(0, &format_args!("{}: {error}", report.device))
            }
            // It is the same for every device.
            Some(error) if !std::mem::replace(&mut is_fatal_said, true) => say_at(0, error),
            _ => {}
        }
    }
}

fn say_failure(event: &Event, stage: Stage, say: Say) {
    match (event, event.refusal()) {
        (_, Some(Refusal::NoPools)) if stage == Stage::Check => {
            say(&"no pools, so none of the pins is in place; try 'frmr apply'")
        }
        (Event::Pin { wish, pool, outcome }, Some(refusal)) if !refusal.is_general() => {
            let (key, count, why) = (&wish.key, wish.count, Why(refusal, wish.key.unknown_flags()));
            match outcome {
                Outcome::Failed { left_at, .. } if key.unknown_flags() == 0 => {
                    let state = if *left_at == pool.pinned { "is back" } else { "stays" };
                    say(&format_args!(
                        "cannot pin {key} to {count}: {why}; the pin of {} {state} at {left_at}",
                        pool.key
                    ))
                }
                _ => say(&format_args!("cannot pin {key} to {count}: {why}")),
            }
        }
        (_, Some(refusal @ Refusal::TooMuchMemory { .. })) => {
            say(&format_args!("{}, or give -f to pin them anyway", Why(refusal, 0)))
        }
        (_, Some(refusal)) => say(&Why(refusal, 0)),
        (Event::Stray { pool, remedy }, _) => say(&format_args!(
            "a workload created the pool {pool} just as a pin was sent, and it took handles that \
             are too small for it. {remedy}"
        )),
        (Event::Flush { pool, left: Some((left, hindrance)), .. }, _) if IS_FULL => {
            say(&format_args!(
                "could not free {left} idle handles of {pool}: {hindrance}. Aging will free them, \
             sooner after 'frmr set aging 1'"
            ))
        }
        _ => {}
    }
}

/// A line for each pool that handles were freed from.
pub fn put_freed(text: &mut Vec<u8>, report: &Report) {
    for event in &report.events {
        if let Event::Flush { pool, freed: freed @ 1.., .. } = event {
            put!(text, "dev {} key {pool} freed {freed}\n", report.device);
        }
    }
}
