//! `watch`: the pools or the owners once, and then what changes.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::host::Milliseconds;
use crate::listing::changes::{Changes, Contents, DeviceState};
use crate::listing::field::Source;
use crate::listing::grammar::{self, Listing};
use crate::listing::objects::{OWNER, POOLS};
use crate::listing::owner;
use crate::listing::watch_printer::WatchPrinter;
use crate::output::{closed_pipe, time};
use crate::rdma::device::Device;
use crate::rdma::question::Port;

const DEFAULT_INTERVAL: Milliseconds = 1000;

pub static VERB: Verb = Verb {
    name: "watch",
    spelling: Spelling::WHOLE,
    purpose: "print the pools, and then their changes",
    usage: "[owner] [dev DEV] [FIELD VALUE]... [--interval DURATION]\n                  \
        [--count N] [--total]\n\n\
        It looks every second or DURATION, and stops after N. With --json it\n\
        prints one document each time. --total counts the handles that it sees created.\n\
        With 'owner' it follows who holds what, and not the pools.\n",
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

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    let is_owners = words.take("pools frmr_pools owner") == Some("owner");
    let listing = grammar::parse_filters(words, if is_owners { &OWNER } else { &POOLS })?;
    if is_owners && options.has(Flag::Total) {
        return Err(usage!("--total counts handles, so it does not go with 'watch owner'"));
    }
    if options.output.is_some() && options.count.is_none() {
        return Err(usage!("--output replaces its file when watch ends, so it needs --count"));
    }
    let Some(context) = context else { return Ok(()) };
    watch(context, &listing, options)
}

fn watch(context: &mut Context, listing: &Listing, options: &Options) -> Result {
    if !listing.device.is_wildcard() {
        context.devices(&listing.device, false)?;
    }
    let interval = options.interval.unwrap_or(DEFAULT_INTERVAL);
    let style = listing.style(options);
    let mut printer = WatchPrinter::new(listing, style, options.has(Flag::Total), context.facts);
    let mut before = Vec::new();
    let mut due = context.host.now();
    for number in 0..options.count.unwrap_or(u64::MAX) {
        if number > 0 {
            // After a delay, go on from now and do not catch up in a burst.
            let now = context.host.now();
            due = now.max(due + interval);
            context.host.sleep(due - now);
            // While nothing changes, no write would tell.
            if options.output.is_none() && context.host.reader_left() {
                return Err(closed_pipe());
            }
        }
        let time = time::timestamp(context.host.time());
        let now = look(context, listing, style.driver_details(), &before)?;
        let changes =
            if number == 0 { Changes::initial(&now) } else { Changes::between(&before, &now) };
        printer.print(&mut context.output.buffer, &time, &changes);
        context.output.flush();
        context.output.check()?;
        before = now;
    }
    Ok(())
}

/// Reads the devices that are meant, and those that were so under an earlier name.
fn look(
    context: &mut Context,
    listing: &Listing,
    details: bool,
    before: &[DeviceState],
) -> Result<Vec<DeviceState>> {
    let devices = listing.device.list(&mut context.kernel, context.facts, false)?;
    let meant = listing.device.positions(&devices);
    let mut now = Vec::new();
    for (position, device) in devices.into_iter().enumerate() {
        let previous = DeviceState::find(before, &device);
        if previous.is_none() && meant.binary_search(&position).is_err() {
            continue;
        }
        let (ports, contents) = read(context, listing, details, &device);
        let contents = match contents {
            Ok(contents) => Some(contents),
            Err(error) if error.cause() == Cause::Removed => continue,
            Err(error) => context.carry_on(&device, Err(error)).map(|()| None)?,
        };
        now.push(DeviceState::new(device, &ports, contents, previous));
    }
    Ok(now)
}

/// The ports that answer, and the pools or the owners.
fn read(
    context: &mut Context,
    listing: &Listing,
    details: bool,
    device: &Device,
) -> (Vec<Port>, Result<Contents>) {
    let ports = context.kernel.ports(device);
    let contents = match listing.object.source {
        Source::Pools => context.kernel.pools(device, details).map(Contents::of_pools),
        _ => owner::tally(&mut context.kernel, context.facts, device, details)
            .map(Contents::of_owners),
    };
    (ports, contents)
}
