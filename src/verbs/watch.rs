//! `watch`: the pools or the owners once, and then what changes.

use std::mem::swap;

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::host::{Fact, Facts, Milliseconds};
use crate::listing::field::Names;
use crate::listing::field::Source;
use crate::listing::grammar::{self, Listing};
use crate::listing::objects::{OWNED, OWNER, POOLS};
use crate::listing::owner::{self, Amounts, Owner, Tally, Totals};
use crate::listing::printer::Printer;
use crate::listing::row::{Cell, Row};
use crate::output::{closed_pipe, time};
use crate::rdma::device::Device;
use crate::rdma::pool::{self, Pool};
use crate::rdma::question::Port;
use crate::text::{Inert, Quoting, Short, Text, put};

const DEFAULT_INTERVAL: Milliseconds = 1000;

/// The devices at one time, and what was seen of each.
#[derive(Default)]
struct Look {
    devices: Vec<Device>,
    sights: Vec<Sight>,
}

struct Sight {
    /// Cleared once the next look has found the device again.
    is_watched: bool,
    pools: Vec<Pool>,
    owners: Vec<Totals>,
    ports: Vec<Port>,
}

impl Sight {
    #[inline(never)]
    fn new() -> Self {
        Self { is_watched: false, pools: Vec::new(), owners: Vec::new(), ports: Vec::new() }
    }

    #[inline(never)]
    fn amounts_of(&self, owner: &Owner) -> Option<&Amounts> {
        Some(&self.owners.get(owner::position(&self.owners, owner)?)?.amounts)
    }
}

/// The lines or JSON objects for what one look found.
#[derive(Default)]
struct News {
    events: Vec<u8>,
    rows: Vec<u8>,
    /// How many more handles the pools that grew hold than at the last look.
    created: u64,
}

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
    let printer = &Printer::new(style, listing.object, &listing.filter);
    let (mut before, mut total) = (Look::default(), 0u64);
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
        let time = &time::timestamp(context.host.time());
        let details = style.driver_details();
        let tick = Tick { listing, printer, time, is_first: number == 0, details };
        let mut news = News::default();
        tick.look(context, &mut before, &mut news)?;
        total = total.saturating_add(news.created);
        tick.finish(&mut context.output.buffer, &news, options.has(Flag::Total).then_some(total));
        context.output.flush();
        context.output.check()?;
    }
    Ok(())
}

/// One look at the devices.
struct Tick<'a> {
    listing: &'a Listing,
    printer: &'a Printer<'a>,
    time: &'a [u8],
    is_first: bool,
    details: bool,
}

impl Tick<'_> {
    /// Puts a new look in the place of the one `before`.
    #[inline(never)]
    fn look(&self, context: &mut Context, before: &mut Look, news: &mut News) -> Result {
        let devices = self.listing.device.list(&mut context.kernel, context.facts, false)?;
        let mut now = Look { devices, sights: Vec::new() };
        let meant = self.listing.device.positions(&now.devices);
        for (position, device) in now.devices.iter().enumerate() {
            let (mut new, mut unseen) = (Sight::new(), Sight::new());
            // The index outlasts a change of name.
            let mut known = before.devices.iter().zip(&mut before.sights);
            let known = known.find(|(old, sight)| sight.is_watched && old.index == device.index);
            if known.is_some() || meant.binary_search(&position).is_ok() {
                let (old_device, old) = known.unwrap_or((device, &mut unseen));
                self.follow(context, (old_device, old), (device, &mut new), news)?;
            }
            now.sights.push(new);
        }
        // First, since a device that was reloaded comes back under the same name.
        let mut events = Vec::new();
        for (device, sight) in before.devices.iter().zip(&before.sights) {
            if sight.is_watched {
                self.put_event(&mut events, device, None, b"removed", b"");
            }
        }
        events.extend_from_slice(&news.events);
        swap(&mut news.events, &mut events);
        swap(before, &mut now);
        Ok(())
    }

    #[inline(never)]
    fn follow(
        &self,
        context: &mut Context,
        (old_device, old): (&Device, &mut Sight),
        (device, new): (&Device, &mut Sight),
        news: &mut News,
    ) -> Result {
        let read = self.read(context, device, new);
        if read.as_ref().is_err_and(|error| error.cause() == Cause::Removed) {
            return Ok(());
        }
        if !old.is_watched && !self.is_first {
            self.put_event(&mut news.events, device, None, b"added", b"");
        } else if old_device.name != device.name {
            self.put_event(&mut news.events, device, None, b"renamed", &old_device.name);
        }
        (old.is_watched, new.is_watched) = (false, true);
        if read.is_err() {
            swap(&mut new.pools, &mut old.pools);
            swap(&mut new.owners, &mut old.owners);
        } else {
            self.compare_pools(news, device, &old.pools, &new.pools);
            self.compare_owners(&mut news.rows, device, old, new, context.facts);
        }
        let state = |port: &Port| Names::PortState.name(port.state.into());
        for old in &old.ports {
            match new.ports.iter().find(|port| port.number == old.number) {
                Some(port) if port.state == old.state => {}
                Some(port) => self.put_event(
                    &mut news.events,
                    device,
                    Some(port.number),
                    state(port),
                    state(old),
                ),
                // A port that cannot be queried keeps the state in which it was last seen.
                None => new.ports.push(Port { interface: Vec::new(), ..*old }),
            }
        }
        context.carry_on(device, read)
    }

    fn read(&self, context: &mut Context, device: &Device, new: &mut Sight) -> Result {
        new.ports = context.kernel.ports(device);
        if let Source::Pools = self.listing.object.source {
            return context.kernel.pools(device, self.details).map(|pools| new.pools = pools);
        }
        let mut tally = Tally::new(context.facts);
        tally.count(&mut context.kernel, device, &OWNED, self.details)?;
        swap(&mut new.owners, &mut tally.totals);
        Ok(())
    }

    #[inline(never)]
    fn compare_pools(&self, news: &mut News, device: &Device, before: &[Pool], now: &[Pool]) {
        for new in now {
            let (found, empty) = (pool::find(before, &new.key), Pool::empty(new.key));
            let old = found.unwrap_or(&empty);
            if found != Some(new) {
                let growth = if self.is_first { 0 } else { new.held().saturating_sub(old.held()) };
                news.created = news.created.saturating_add(growth);
                let (old, new) = (&Row::of_pool(old), &Row::of_pool(new));
                self.put_change(&mut news.rows, device, old, found.is_some(), new);
            }
        }
    }

    /// An owner that has gone is shown with nothing left.
    fn compare_owners(
        &self,
        text: &mut Vec<u8>,
        device: &Device,
        before: &Sight,
        now: &Sight,
        facts: &dyn Facts,
    ) {
        let mut put = |owner: &Owner, old: Option<&Amounts>, new: &Amounts| {
            let mut old_row = owner.row(old.unwrap_or(&[0; _]));
            let mut row = owner.row(new);
            let name = row.pid.and_then(|pid| Short::new(&facts.look_up(Fact::Comm(pid))?));
            if let Some(name) = name {
                row.cells[1] = Cell::Comm(name);
                old_row.cells[1] = Cell::Comm(name);
            }
            self.put_change(text, device, &old_row, old.is_some(), &row);
        };
        for old in &before.owners {
            if now.amounts_of(&old.owner).is_none() {
                put(&old.owner, Some(&old.amounts), &[0; _]);
            }
        }
        for new in &now.owners {
            let old = before.amounts_of(&new.owner);
            if old != Some(&new.amounts) {
                put(&new.owner, old, &new.amounts);
            }
        }
    }

    fn begin(&self, text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
        if self.printer.is_json() {
            text.push(b',');
        } else {
            text.extend_from_slice(self.time);
            text.push(b' ');
        }
        self.printer.put_head(text, device, port);
    }

    #[inline(never)]
    fn put_event(
        &self,
        text: &mut Vec<u8>,
        device: &Device,
        port: Option<u32>,
        event: &[u8],
        from: &[u8],
    ) {
        self.begin(text, device, port);
        let (before, between, end, quoting) = match self.printer.is_json() {
            true => (",\"event\":\"", "\",\"from\":\"", "\"}", Quoting::Json),
            false => ("", " from ", "\n", Quoting::Plain),
        };
        text.put(before);
        text.extend_from_slice(event);
        text.put(if from.is_empty() { "" } else { between });
        text.put_name(from, quoting);
        text.put(end);
    }

    /// A row that leaves the filter is shown doing so.
    fn put_change(
        &self,
        text: &mut Vec<u8>,
        device: &Device,
        old_row: &Row,
        existed: bool,
        row: &Row,
    ) {
        let filter = &self.listing.filter;
        if !(filter.matches(row) || existed && filter.matches(old_row)) {
            return;
        }
        self.begin(text, device, None);
        for (column, ((field, cell), old_cell)) in row.fields().zip(&old_row.cells).enumerate() {
            self.printer.put_field(text, row, column);
            if let (&Cell::Number(new), &Cell::Number(old), false) = (cell, old_cell, self.is_first)
                && new != old
            {
                let (plus, end) = if self.printer.is_json() {
                    put!(text, ",\"{}_change\":", field.name());
                    ("", "")
                } else {
                    text.push(b'(');
                    ("+", ") ")
                };
                text.put(if new < old { "-" } else { plus });
                text.put_decimal(new.abs_diff(old));
                text.put(end);
            }
        }
        text.push(if self.printer.is_json() { b'}' } else { b'\n' });
    }

    #[inline(never)]
    fn finish(&self, text: &mut Vec<u8>, news: &News, total: Option<u64>) {
        if !self.printer.is_json() {
            text.extend_from_slice(&news.events);
            text.extend_from_slice(&news.rows);
            if let Some(total) = total.filter(|_| news.created > 0) {
                put!(text, "{} created {total} (+{})\n", Inert(self.time), news.created);
            }
            return;
        }
        // Every object has a comma before it, the first one too.
        put!(text, "{{\"time\":\"{}\",\"devices\":[", Inert(self.time));
        text.extend_from_slice(news.events.get(1..).unwrap_or_default());
        let is_pools = matches!(self.listing.object.source, Source::Pools);
        text.put(if is_pools { "],\"pools\":[" } else { "],\"owners\":[" });
        text.extend_from_slice(news.rows.get(1..).unwrap_or_default());
        text.push(b']');
        total.iter().for_each(|total| put!(text, ",\"created\":{total}"));
        text.put("}\n");
    }
}
