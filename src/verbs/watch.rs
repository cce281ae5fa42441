//! `watch`: the pools or the owners once, and then what changes.

use super::{Context, OutputUse, Runner, Verb, runner};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::host::{Fact, Facts, Milliseconds};
use crate::listing::field::Names;
use crate::listing::field::Source;
use crate::listing::grammar::{self, Listing};
use crate::listing::objects::{OWNED, OWNER, POOLS};
use crate::listing::owner::{Tally, Totals};
use crate::listing::printer::Printer;
use crate::listing::row::{Cell, Row};
use crate::output::{closed_pipe, time};
use crate::rdma::device::Device;
use crate::rdma::pool::{self, Pool};
use crate::rdma::question::Port;
use crate::text::{Inert, Quoting, Short, Text, put};

const DEFAULT_INTERVAL: Milliseconds = 1000;

#[derive(Default)]
struct Watched {
    device: Device,
    pools: Vec<Pool>,
    owners: Vec<Totals>,
    ports: Vec<Port>,
}

pub static VERB: Verb = Verb {
    name: "watch",
    spelling: Spelling::WHOLE,
    purpose: "print the pools, and then their changes",
    usage: "[owner] [dev DEV] [FIELD VALUE]... [--interval DURATION]\n                  \
        [--count N] [--total]\n\n\
        Looks every second unless told otherwise, N times in all. With --json it\n\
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

fn parse(words: &mut Words, options: &Options) -> Result<Runner> {
    let is_owners = words.take("pools frmr_pools owner") == Some("owner");
    let listing = grammar::parse_filters(words, if is_owners { &OWNER } else { &POOLS })?;
    if is_owners && options.has(Flag::Total) {
        return Err(usage!("--total counts handles, so it does not go with 'watch owner'"));
    }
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
    let printer = Printer::new(listing.style(options), listing.object, &listing.filter);
    let (mut watched, mut total) = (Vec::new(), 0u64);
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
            rows: Vec::new(),
            created: 0,
        };
        watched = tick.look(context, watched, listing.style(options).driver_details())?;
        total = total.saturating_add(tick.created);
        tick.finish(&mut context.output.buffer, options.has(Flag::Total).then_some(total));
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
    rows: Vec<u8>,
    /// How many more handles the pools that grew hold than at the last look.
    created: u64,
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
            let mut new = Watched { device, ..Watched::default() };
            let read = self.read(context, &mut new, details);
            if read.as_ref().is_err_and(|error| error.cause() == Cause::Removed) {
                continue;
            }
            let old = known.map(|position| before.swap_remove(position));
            match &old {
                None if !self.is_first => self.event(&new.device, "added", b""),
                Some(old) if old.device.name != new.device.name => {
                    self.event(&new.device, "renamed", &old.device.name)
                }
                _ => {}
            }
            let old = old.unwrap_or_default();
            if read.is_err() {
                (new.pools, new.owners) = (old.pools, old.owners);
            } else {
                self.compare_pools(&old, &new);
                self.compare_owners(&old, &new, context.facts);
            }
            for old in old.ports {
                match new.ports.iter().find(|port| port.number == old.number) {
                    Some(port) if port.state == old.state => {}
                    Some(port) => self.port_event(&new.device, port, &old),
                    // A port that cannot be queried keeps the state in which it was last seen.
                    None => new.ports.push(old),
                }
            }
            context.carry_on(&new.device, read)?;
            now.push(new);
        }
        // First, since a device that was reloaded comes back under the same name.
        let later_events = std::mem::take(&mut self.events);
        for gone in &before {
            self.event(&gone.device, "removed", b"");
        }
        self.events.extend_from_slice(&later_events);
        Ok(now)
    }

    fn read(&self, context: &mut Context, new: &mut Watched, details: bool) -> Result {
        new.ports = context.kernel.ports(&new.device);
        if let Source::Pools = self.listing.object.source {
            return context.kernel.pools(&new.device, details).map(|pools| new.pools = pools);
        }
        let mut tally = Tally::new(context.facts);
        tally.count(&mut context.kernel, &new.device, &OWNED, details)?;
        new.owners = tally.totals;
        Ok(())
    }

    fn compare_pools(&mut self, before: &Watched, now: &Watched) {
        for new in &now.pools {
            let old = pool::find(&before.pools, &new.key);
            if old != Some(new) {
                let old_or_empty = old.copied().unwrap_or(Pool::empty(new.key));
                let growth =
                    if self.is_first { 0 } else { new.held().saturating_sub(old_or_empty.held()) };
                self.created = self.created.saturating_add(growth);
                self.put_change(
                    &now.device,
                    &Row::of_pool(&old_or_empty),
                    old.is_some(),
                    &Row::of_pool(new),
                );
            }
        }
    }

    /// An owner that has gone is shown with nothing left.
    fn compare_owners(&mut self, before: &Watched, now: &Watched, facts: &dyn Facts) {
        for (position, totals) in before.owners.iter().chain(&now.owners).enumerate() {
            let [old, new] = [before, now].map(|it| {
                let found = it.owners.binary_search_by(|other| other.owner.cmp(&totals.owner));
                it.owners.get(found.ok()?)
            });
            if old == new || position < before.owners.len() && new.is_some() {
                continue;
            }
            let empty = Totals::empty(totals.owner.clone());
            let mut rows = [old, new].map(|it| it.unwrap_or(&empty).row());
            for Row { cells: [_, comm, ..], pid, .. } in &mut rows {
                let name = pid.and_then(|pid| Short::new(&facts.look_up(Fact::Comm(pid))?));
                name.into_iter().for_each(|name| *comm = Cell::Comm(name));
            }
            self.put_change(&now.device, &rows[0], old.is_some(), &rows[1]);
        }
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

    /// A row that leaves the filter is shown doing so.
    fn put_change(&mut self, device: &Device, old_row: &Row, existed: bool, row: &Row) {
        let filter = &self.listing.filter;
        if !(filter.matches(row) || existed && filter.matches(old_row)) {
            return;
        }
        let mut text = std::mem::take(&mut self.rows);
        self.begin(&mut text, device, None);
        for (column, ((field, cell), old_cell)) in row.fields().zip(&old_row.cells).enumerate() {
            self.printer.put_field(&mut text, row, column);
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
        self.rows = text;
    }

    fn finish(&self, text: &mut Vec<u8>, total: Option<u64>) {
        if !self.printer.is_json() {
            text.extend_from_slice(&self.events);
            text.extend_from_slice(&self.rows);
            if let Some(total) = total.filter(|_| self.created > 0) {
                put!(text, "{} created {total} (+{})\n", Inert(&self.time), self.created);
            }
            return;
        }
        // Every object has a comma before it, the first one too.
        put!(text, "{{\"time\":\"{}\",\"devices\":[", Inert(&self.time));
        text.extend_from_slice(self.events.get(1..).unwrap_or_default());
        let is_pools = matches!(self.listing.object.source, Source::Pools);
        text.put(if is_pools { "],\"pools\":[" } else { "],\"owners\":[" });
        text.extend_from_slice(self.rows.get(1..).unwrap_or_default());
        text.push(b']');
        total.iter().for_each(|total| put!(text, ",\"created\":{total}"));
        text.put("}\n");
    }
}
