//! `watch`: the pools or the owners once, and then what changes.

use super::command::{Action, Command, action};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::host::Milliseconds;
use crate::listing::grammar;
use crate::listing::objects::{OWNER, POOLS};
use crate::machine::Need;
use crate::output::{closed_pipe, time};
use crate::watch::changes::Changes;
use crate::watch::look::look;
use crate::watch::printer::WatchPrinter;

const DEFAULT_INTERVAL: Milliseconds = 1000;

pub static COMMAND: Command = Command {
    name: "watch",
    purpose: "print the pools, and then their changes",
    usage: "[owner] [[dev] DEV] [FIELD VALUE]... [--interval DURATION]\n                  \
        [--count N] [--total]\n\n\
        It looks every second or DURATION, and stops after N. With --json it\n\
        prints one document each time. --total counts the handles that it sees created.\n\
        With 'owner' it follows who holds what, and not the pools.\n",
    examples: &[
        ("frmr watch --total", "count the handles that are created"),
        ("frmr watch owner", "find who leaks objects"),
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
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let is_owners = words.take_any(&["pools", "frmr_pools", "owner"]) == Some("owner");
    let listing = grammar::parse_filters(words, if is_owners { &OWNER } else { &POOLS })?;
    if is_owners && options.has(Flag::Total) {
        return Err(usage!("--total counts handles, so it does not go with 'watch owner'"));
    }
    if options.output.is_some() && options.count.is_none() {
        return Err(usage!("--output replaces its file when watch ends, so it needs --count"));
    }
    let (style, interval) = (listing.style(options), options.interval.unwrap_or(DEFAULT_INTERVAL));
    let (count, has_total, is_for_stdout) =
        (options.count, options.has(Flag::Total), options.output.is_none());
    action(move |machine, console| {
        if !listing.device.is_wildcard() {
            machine.devices(&listing.device, Need::Name)?;
        }
        let host = machine.host;
        let mut printer = WatchPrinter::new(&listing, style, has_total, machine.facts);
        let mut before = Vec::new();
        let mut due = host.now();
        for number in 0..count.unwrap_or(u64::MAX) {
            if number > 0 {
                // After a delay, go on from now and do not catch up in a burst.
                let now = host.now();
                due = now.max(due + interval);
                host.sleep(due - now);
                // While nothing changes, no write would tell.
                if is_for_stdout && host.reader_left() {
                    return Err(closed_pipe());
                }
            }
            let time = time::timestamp(host.time());
            let now = look(machine, console, &listing, style, &before)?;
            let changes =
                if number == 0 { Changes::initial(&now) } else { Changes::between(&before, &now) };
            printer.print(&mut console.output.buffer, &time, &changes);
            console.output.flush();
            console.output.check()?;
            before = now;
        }
        Ok(())
    })
}
