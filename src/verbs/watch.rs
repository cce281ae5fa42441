//! `watch`: the pools or the owners once, and then what changes.

use std::collections::BTreeSet;

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::host::Milliseconds;
use crate::listing::changes::{Changes, Contents, DeviceState};
use crate::listing::field::Source;
use crate::listing::grammar::{self, Listing};
use crate::listing::objects::{OWNER, POOLS};
use crate::listing::owner;
use crate::listing::style::Style;
use crate::listing::watch_printer::WatchPrinter;
use crate::machine::Machine;
use crate::output::{Console, closed_pipe, time};
use crate::rdma::device::Device;
use crate::rdma::snapshot::Snapshot;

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
            let now = self.look(machine, console, &before)?;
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

impl Watch {
    /// Reads the devices that are meant, and those that were so under an earlier name.
    fn look(
        &self,
        machine: &mut Machine,
        console: &mut Console,
        before: &[DeviceState],
    ) -> Result<Vec<DeviceState>> {
        let selector = &self.listing.device;
        let devices = machine.devices_to_select(selector)?;
        let meant: BTreeSet<u32> = selector.select(&devices).iter().map(|it| it.index).collect();
        let mut now = Vec::new();
        for device in devices {
            let previous = DeviceState::find(before, &device);
            if previous.is_none() && !meant.contains(&device.index) {
                continue;
            }
            let ports = machine.kernel.ports(&device);
            let contents = match self.read(machine, &device) {
                Err(error) if error.cause() == Cause::Removed => continue,
                contents => console.carry_on(&device, contents)?,
            };
            now.push(DeviceState::new(device, &ports, contents, previous));
        }
        Ok(now)
    }

    fn read(&self, machine: &mut Machine, device: &Device) -> Result<Contents> {
        let details = self.style.driver_details();
        if let Source::Pools = self.listing.object.source {
            let mut pools = Snapshot::read_with_pools(&mut machine.kernel, device)?.pools;
            pools.retain(|pool| details || !pool.key.has_kernel_key());
            return Ok(Contents::of_pools(pools));
        }
        owner::tally(&mut machine.kernel, machine.facts, device, details).map(Contents::of_owners)
    }
}
