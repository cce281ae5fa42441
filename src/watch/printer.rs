//! The changes that `watch` has found, as lines or as one JSON document for each look.

use super::changes::{Changes, DeviceEvent, RowChange};
use crate::host::Facts;
use crate::listing::cell::Cell;
use crate::listing::field::RowSource;
use crate::listing::grammar::Listing;
use crate::listing::names::Names;
use crate::listing::objects::{OWNER, POOLS};
use crate::listing::printer::FieldWriter;
use crate::listing::row::Row;
use crate::listing::style::Style;
use crate::listing::threads::Threads;
use crate::output::json::{Json, JsonObject};
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::uapi::attr;
use crate::text::{Inert, put};

pub struct WatchPrinter<'a> {
    listing: &'a Listing,
    style: Style,
    facts: &'a dyn Facts,
    /// The handles that it has seen created, if that was asked for.
    total: Option<u64>,
}

/// A row that is shown.
struct ShownRow<'a> {
    device: &'a Device,
    row: Row<'a>,
    /// What its numbers are compared with, except at the first look.
    old: Option<Row<'a>>,
}

/// An event in words.
struct EventWords<'a> {
    port: Option<u32>,
    event: &'static str,
    from: Option<&'a [u8]>,
}

impl<'a> WatchPrinter<'a> {
    pub fn new(listing: &'a Listing, style: Style, has_total: bool, facts: &'a dyn Facts) -> Self {
        Self { listing, style, facts, total: has_total.then_some(0) }
    }

    pub fn print(&mut self, text: &mut Vec<u8>, time: &str, changes: &Changes) {
        self.total = self.total.map(|total| total.saturating_add(changes.created()));
        if self.style.is_json() {
            self.document(time, changes).put_line(text, false);
        } else {
            self.put_lines(text, time, changes);
        }
    }

    /// A row that leaves the filter is shown doing so.
    fn shown<'c>(&'c self, changes: &'c Changes) -> impl Iterator<Item = ShownRow<'c>> {
        // Names are read anew at each look, since pids are used again.
        let mut threads = Threads::new(self.facts);
        changes.rows.iter().filter_map(move |(device, change)| {
            let (mut row, mut old, existed) = match change {
                RowChange::Pool { old, new } => {
                    let old_row = Row::of_pool(&POOLS, &old.unwrap_or(Pool::empty(new.key)));
                    (Row::of_pool(&POOLS, new), old_row, old.is_some())
                }
                RowChange::Owner { owner, old, new } => {
                    (owner.row(new), owner.row(&old.unwrap_or(new.emptied())), old.is_some())
                }
            };
            if let Some(name) = row.pid.and_then(|pid| threads.name(pid)) {
                row.set(OWNER.column(attr::KERN_NAME), Cell::Comm(name));
                old.set(OWNER.column(attr::KERN_NAME), Cell::Comm(name));
            }
            let filter = &self.listing.filter;
            let is_shown = filter.matches(&row) || existed && filter.matches(&old);
            is_shown.then_some(ShownRow { device, row, old: (!changes.is_initial).then_some(old) })
        })
    }

    fn put_lines(&self, text: &mut Vec<u8>, time: &str, changes: &Changes) {
        let writer = FieldWriter::new(self.style, self.listing.object, &self.listing.filter);
        for (device, event) in &changes.events {
            let EventWords { port, event, from } = EventWords::new(event);
            put!(text, "{time} ");
            writer.put_head(text, device, port);
            match from {
                Some(from) => put!(text, "{event} from {}\n", Inert(from)),
                None => put!(text, "{event}\n"),
            }
        }
        for shown in self.shown(changes) {
            put!(text, "{time} ");
            writer.put_head(text, shown.device, None);
            for (column, (field, cell)) in shown.row.fields().enumerate() {
                writer.put_field(text, column, field, cell);
                if let Some(difference) = shown.difference(column) {
                    put!(text, "({difference:+}) ");
                }
            }
            text.push(b'\n');
        }
        if let (Some(total), created @ 1..) = (self.total, changes.created()) {
            put!(text, "{time} created {total} (+{created})\n");
        }
    }

    fn document(&self, time: &str, changes: &Changes) -> JsonObject {
        let events =
            changes.events.iter().map(|(device, event)| EventWords::new(event).object(device));
        let rows = self.shown(changes).map(|shown| shown.object(self.style));
        let is_pools = matches!(self.listing.object.source, RowSource::Pools);
        let document = JsonObject::new()
            .with("time", time)
            .with("devices", Json::array(events))
            .with(if is_pools { "pools" } else { "owners" }, Json::array(rows));
        match self.total {
            Some(total) => document.with("created", total),
            None => document,
        }
    }
}

impl ShownRow<'_> {
    /// By how much the number in this column has changed, if it has.
    fn difference(&self, column: usize) -> Option<i128> {
        match (self.row.cells.get(column)?, self.old.as_ref()?.cells.get(column)?) {
            (&Cell::Number(new), &Cell::Number(old)) if new != old => {
                Some(i128::from(new) - i128::from(old))
            }
            _ => None,
        }
    }

    fn object(&self, style: Style) -> JsonObject {
        let mut object = head(self.device);
        for (column, (field, cell)) in self.row.fields().enumerate() {
            let value = match cell {
                _ if !style.shows(field) => continue,
                &Cell::Number(number) => number.into(),
                Cell::Key(key) => Json::text(key.public()),
                Cell::Comm(name) => Json::from(&**name),
                &Cell::Module(name) => name.into(),
                // Pools and owners have no other kind of value.
                _ => continue,
            };
            object = object.with(field.name, value);
            if let Some(difference) = self.difference(column) {
                object = object.with(format!("{}_change", field.name), Json::Number(difference));
            }
        }
        object
    }
}

impl<'a> EventWords<'a> {
    fn new(event: &DeviceEvent<'a>) -> Self {
        let state = |state: u8| Names::PortState.name(state.into());
        match *event {
            DeviceEvent::Added => Self { port: None, event: "added", from: None },
            DeviceEvent::Removed => Self { port: None, event: "removed", from: None },
            DeviceEvent::Renamed { from } => {
                Self { port: None, event: "renamed", from: Some(from) }
            }
            DeviceEvent::Port { number, from, to } => {
                Self { port: Some(number), event: state(to), from: Some(state(from).as_bytes()) }
            }
        }
    }

    fn object(&self, device: &Device) -> JsonObject {
        let mut object = head(device);
        if let Some(port) = self.port {
            object = object.with("port", port);
        }
        object = object.with("event", self.event);
        match self.from {
            Some(from) => object.with("from", from),
            None => object,
        }
    }
}

fn head(device: &Device) -> JsonObject {
    JsonObject::new().with("ifindex", device.index).with("ifname", &*device.name)
}
