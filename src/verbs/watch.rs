//! `watch`: the pools once, and then what changes.

use super::{Context, OutputUse, Runner, Verb, runner};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::host::Milliseconds;
use crate::listing::field::Names;
use crate::listing::grammar::{self, Listing};
use crate::listing::objects::POOLS;
use crate::listing::printer::Printer;
use crate::listing::row::{Cell, Row};
use crate::output::{closed_pipe, time};
use crate::rdma::device::Device;
use crate::rdma::pool::{self, Pool};
use crate::rdma::question::Port;
use crate::text::{Inert, Quoting, Text, put};

const DEFAULT_INTERVAL: Milliseconds = 1000;

struct Watched {
    device: Device,
    pools: Vec<Pool>,
    ports: Vec<Port>,
}

pub static VERB: Verb = Verb {
    name: "watch",
    spelling: Spelling::WHOLE,
    purpose: "print the pools, and then their changes",
    usage: "[dev DEV] [FIELD VALUE]... [--interval DURATION] [--count N]\n\n\
        Looks every second unless told otherwise, N times in all. With --json it\n\
        prints one document each time. 'frmr help pools' lists the fields.\n",
    options: Flags::of(&[
        Flag::Json,
        Flag::Details,
        Flag::OneLine,
        Flag::Interval,
        Flag::Count,
        Flag::Output,
    ]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Result<Runner> {
    words.take("pools frmr_pools");
    let listing = grammar::parse_filters(words, &POOLS)?;
    if options.output.is_some() && options.count.is_none() {
        return Err(usage!("--output replaces its file when watch ends, so it needs --count"));
    }
    runner(move |context, options| watch(context, &listing, options))
}

fn watch(context: &mut Context, listing: &Listing, options: &Options) -> Result {
    if !listing.device.is_wildcard() {
        context.devices(&listing.device)?;
    }
    let interval = options.interval.unwrap_or(DEFAULT_INTERVAL);
    let printer = Printer::new(listing.style(options), &POOLS, &listing.filter);
    let mut watched = Vec::new();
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
        let mut tick = Tick {
            listing,
            printer: &printer,
            time,
            is_first: number == 0,
            events: Vec::new(),
            pools: Vec::new(),
        };
        watched = tick.look(context, watched, listing.style(options).driver_details())?;
        tick.finish(&mut context.output.buffer);
        context.output.flush();
        context.output.check()?;
    }
    Ok(())
}

/// One look at the devices, and the lines or JSON objects for what it found.
struct Tick<'a> {
    listing: &'a Listing,
    printer: &'a Printer<'a>,
    time: Vec<u8>,
    is_first: bool,
    events: Vec<u8>,
    pools: Vec<u8>,
}

impl Tick<'_> {
    fn look(
        &mut self,
        context: &mut Context,
        mut before: Vec<Watched>,
        details: bool,
    ) -> Result<Vec<Watched>> {
        let devices = self.listing.device.list(&mut context.kernel, context.facts)?;
        let meant = self.listing.device.positions(&devices);
        let mut now = Vec::new();
        for (position, device) in devices.into_iter().enumerate() {
            // The index outlasts a change of name.
            let known = before.iter().position(|old| old.device.index == device.index);
            if known.is_none() && meant.binary_search(&position).is_err() {
                continue;
            }
            let pools = match context.kernel.pools(&device, details) {
                Err(error) if error.cause() == Cause::Removed => continue,
                pools => pools,
            };
            let old = known.map(|position| before.swap_remove(position));
            match &old {
                None if !self.is_first => self.event(&device, "added", b""),
                Some(old) if old.device.name != device.name => {
                    self.event(&device, "renamed", &old.device.name)
                }
                _ => {}
            }
            // A port that cannot be queried keeps the state in which it was last seen.
            let (old_pools, mut ports) = old.map(|old| (old.pools, old.ports)).unwrap_or_default();
            for port in context.kernel.ports(&device) {
                match ports.iter_mut().find(|old| old.number == port.number) {
                    Some(old) if old.state == port.state => {}
                    Some(old) => {
                        self.port_event(&device, &port, old);
                        old.state = port.state;
                    }
                    None => ports.push(port),
                }
            }
            let mut watched = Watched { device, pools: old_pools, ports };
            let read = pools.map(|pools| {
                for pool in &pools {
                    self.compare(&watched.device, pool::find(&watched.pools, &pool.key), pool);
                }
                watched.pools = pools;
            });
            context.carry_on(&watched.device, read)?;
            now.push(watched);
        }
        // First, since a device that was reloaded comes back under the same name.
        let later_events = std::mem::take(&mut self.events);
        for gone in &before {
            self.event(&gone.device, "removed", b"");
        }
        self.events.extend_from_slice(&later_events);
        Ok(now)
    }

    fn begin(&self, text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
        if self.printer.is_json() {
            text.push(b',');
        } else {
            text.extend_from_slice(&self.time);
            text.push(b' ');
        }
        self.printer.put_head(text, device, port);
    }

    fn event(&mut self, device: &Device, event: &str, from: &[u8]) {
        self.put_event(device, None, event.as_bytes(), from);
    }

    fn port_event(&mut self, device: &Device, port: &Port, old: &Port) {
        let [state, from] = [port, old].map(|port| Names::PortState.name(port.state.into()));
        self.put_event(device, Some(port.number), state, from);
    }

    fn put_event(&mut self, device: &Device, port: Option<u32>, event: &[u8], from: &[u8]) {
        let mut text = std::mem::take(&mut self.events);
        self.begin(&mut text, device, port);
        let (before, between, end, quoting) = match self.printer.is_json() {
            true => (",\"event\":\"", "\",\"from\":\"", "\"}", Quoting::Json),
            false => ("", " from ", "\n", Quoting::Plain),
        };
        put!(&mut text, "{before}{}{}", Inert(event), if from.is_empty() { "" } else { between });
        text.put_name(from, quoting);
        text.put(end);
        self.events = text;
    }

    /// A pool that leaves the filter is shown doing so.
    fn compare(&mut self, device: &Device, old: Option<&Pool>, new: &Pool) {
        if old == Some(new) {
            return;
        }
        let (row, old_row) =
            (Row::of_pool(new), Row::of_pool(old.unwrap_or(&Pool::empty(new.key))));
        let filter = &self.listing.filter;
        if !(filter.matches(&row) || old.is_some() && filter.matches(&old_row)) {
            return;
        }
        let mut text = std::mem::take(&mut self.pools);
        self.begin(&mut text, device, None);
        for (column, ((field, cell), old_cell)) in row.fields().zip(&old_row.cells).enumerate() {
            self.printer.put_field(&mut text, &row, column);
            if let (&Cell::Number(new), &Cell::Number(old), false) = (cell, old_cell, self.is_first)
                && new != old
            {
                let (sign, change) = (if new < old { "-" } else { "" }, new.abs_diff(old));
                if self.printer.is_json() {
                    put!(&mut text, ",\"{}_change\":{sign}{change}", field.name);
                } else {
                    put!(&mut text, "({}{change}) ", if new < old { sign } else { "+" });
                }
            }
        }
        text.push(if self.printer.is_json() { b'}' } else { b'\n' });
        self.pools = text;
    }

    fn finish(&self, text: &mut Vec<u8>) {
        if !self.printer.is_json() {
            text.extend_from_slice(&self.events);
            return text.extend_from_slice(&self.pools);
        }
        // Every object has a comma before it, the first one too.
        put!(text, "{{\"time\":\"{}\",\"devices\":[", Inert(&self.time));
        text.extend_from_slice(self.events.get(1..).unwrap_or_default());
        text.put("],\"pools\":[");
        text.extend_from_slice(self.pools.get(1..).unwrap_or_default());
        text.put("]}\n");
    }
}
