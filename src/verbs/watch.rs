//! `watch`: the pools or the owners once, and then what changes.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::host::Milliseconds;
use crate::listing::changes::Changes;
use crate::listing::grammar::{self, Listing};
use crate::listing::look::look;
use crate::listing::objects::{OWNER, POOLS};
use crate::listing::style::Style;
use crate::listing::watch_printer::WatchPrinter;
use crate::machine::Machine;
use crate::output::{Console, closed_pipe, time};

const DEFAULT_INTERVAL: Milliseconds = 1000;

pub static VERB: Verb = Verb {
    name: "watch",
    spelling: Spelling::WHOLE,
    purpose: "print the pools, and then their changes",
    usage: "[owner] [[dev] DEV] [FIELD VALUE]... [--interval DURATION]\n                  \
        [--count N] [--total]\n\n\
        It looks every second or DURATION, and stops after N. With --json it\n\
        prints one document each time. --total counts the handles that it sees created.\n\
        With 'owner' it follows who holds what, and not the pools.\n",
    examples: &[
        example("frmr watch --total", "count the handles that are created"),
        example("frmr watch owner", "find who leaks objects"),
    ],
    options: Flags::of(&[
        Flag::Json,
        Flag::Details,
        Flag::OneLine,
        Flag::Interval,
        Flag::Count,
        Flag::Total,
        Flag::Output,
    ]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

struct Watch {
    listing: Listing,
    style: Style,
    interval: Milliseconds,
    count: Option<u64>,
    has_total: bool,
    is_for_stdout: bool,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let is_owners = words.take_any(&["pools", "frmr_pools", "owner"]) == Some("owner");
    let listing = grammar::parse_filters(words, if is_owners { &OWNER } else { &POOLS })?;
    if is_owners && options.has(Flag::Total) {
        return Err(usage!("--total counts handles, so it does not go with 'watch owner'"));
    }
    if options.output.is_some() && options.count.is_none() {
        return Err(usage!("--output replaces its file when watch ends, so it needs --count"));
    }
    Ok(Box::new(Watch {
        style: listing.style(options),
        listing,
        interval: options.interval.unwrap_or(DEFAULT_INTERVAL),
        count: options.count,
        has_total: options.has(Flag::Total),
        is_for_stdout: options.output.is_none(),
    }))
}

impl Command for Watch {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        if !self.listing.device.is_wildcard() {
            machine.devices_to_list(&self.listing.device)?;
        }
        let host = machine.host;
        let mut printer =
            WatchPrinter::new(&self.listing, self.style, self.has_total, machine.facts);
        let mut before = Vec::new();
        let mut due = host.now();
        for number in 0..self.count.unwrap_or(u64::MAX) {
            if number > 0 {
                // After a delay, go on from now and do not catch up in a burst.
                let now = host.now();
                due = now.max(due + self.interval);
                host.sleep(due - now);
                // While nothing changes, no write would tell.
                if self.is_for_stdout && host.reader_left() {
                    return Err(closed_pipe());
                }
            }
            let time = time::timestamp(host.time());
            let now = look(machine, console, &self.listing, self.style, &before)?;
            let changes =
                if number == 0 { Changes::initial(&now) } else { Changes::between(&before, &now) };
            printer.print(&mut console.output.buffer, &time, &changes);
            console.output.flush();
            console.output.check()?;
            before = now;
        }
        Ok(())
    }
}
