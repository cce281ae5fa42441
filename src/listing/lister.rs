//! Streams one device's rows from the kernel, through the filter, to the printer.

use std::ops::RangeInclusive;

use rustix::io::Errno;

use super::cell::Cell;
use super::field::{FieldOrigin, Kind, List, Object, RowSource};
use super::filter::Filter;
use super::grammar::Listing;
use super::held::Held;
use super::list::{self, Narrowing};
use super::owner::{self, Parents};
use super::printer::Printer;
use super::row::{Decoder, Row};
use super::style::Style;
use super::threads::Threads;
use crate::card::CardState;
use crate::error::{Cause, Result};
use crate::host::Facts;
use crate::netlink::Attributes;
use crate::output::Output;
use crate::rdma::device::Device;
use crate::rdma::table::{self, Table};
use crate::rdma::uapi::attr;
use crate::rdma::{DumpRequest, Kernel, gids, query};

const MAX_PORTS: usize = 1024;

pub struct Lister<'a> {
    pub object: &'static Object,
    listing: &'a Listing,
    style: Style,
    decoder: Decoder,
    sink: Sink<'a>,
    facts: &'a dyn Facts,
}

/// Takes the decoded rows: it names their owners, filters them and prints them.
struct Sink<'a> {
    filter: &'a Filter,
    is_raw: bool,
    printer: Printer<'a>,
    threads: Threads<'a>,
    /// Those of the device that is being listed, if there is a filter on the process.
    parents: Parents,
    comm_column: Option<usize>,
}

/// What came of asking for one object.
enum ById {
    Answered,
    NeedsDump,
}

impl<'a> Lister<'a> {
    pub fn new(
        listing: &'a Listing,
        object: &'static Object,
        style: Style,
        facts: &'a dyn Facts,
    ) -> Self {
        Self {
            object,
            listing,
            style,
            decoder: Decoder::new(object, style.raw),
            sink: Sink {
                filter: &listing.filter,
                is_raw: style.raw,
                printer: Printer::new(style, object, &listing.filter),
                threads: Threads::new(facts),
                parents: Parents::default(),
                comm_column: object.column(attr::KERN_NAME),
            },
            facts,
        }
    }

    /// The ports to call [`Self::list`] for. Objects on ports are listed in one call.
    pub fn ports(&self, device: &Device) -> Result<RangeInclusive<u32>> {
        let ports = device.ports_of(self.listing.port)?;
        Ok(
            if matches!(
                self.object.source,
                RowSource::Ports(_) | RowSource::Cards | RowSource::Gids
            ) {
                ports
            } else {
                0..=0
            },
        )
    }

    pub fn list(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        card: &CardState,
        port: u32,
    ) -> Result {
        let source = self.object.source;
        let mut print_reply = |reply: Attributes| self.print_reply(output, device, reply);
        match source {
            RowSource::Devices => print_reply(device.description()),
            RowSource::Ports(query) => kernel.ask(query, Some(device.link(port)), &mut print_reply),
            RowSource::Cards => self.list_link(output, device, card, port),
            RowSource::Gids => self.list_gids(output, device, port),
            RowSource::System => self.list_system(kernel, output, device),
            RowSource::Entries(table) => self.list_entries(kernel, output, device, table),
            RowSource::Pools => self.list_entries(kernel, output, device, &table::POOLS),
            RowSource::Owners => self.list_owners(kernel, output, device),
            RowSource::Summary => {
                let summary = kernel.summary(device, self.style.driver_details())?;
                self.sink.printer.summary(output, device, &summary);
                Ok(())
            }
        }
    }

    /// Ends the listing, and gives the number of its rows.
    pub fn finish(&mut self, output: &mut Output) -> u64 {
        self.sink.printer.finish(output);
        self.sink.printer.rows()
    }

    fn print_reply(&mut self, output: &mut Output, device: &Device, reply: Attributes) -> Result {
        self.decoder.decode(reply, |row| {
            // A port that has no such counters gets no row.
            let lacks_counters = row.fields().any(|(field, cell)| match field.kind {
                Kind::List(list @ (List::Enabled | List::Supported)) => {
                    list::items(list, cell, &Narrowing::NONE).is_empty()
                }
                _ => false,
            });
            if lacks_counters { Ok(()) } else { self.sink.print(output, device, row) }
        })
    }

    fn list_system(&mut self, kernel: &mut Kernel, output: &mut Output, device: &Device) -> Result {
        kernel.ask(&query::SYSTEM, None, &mut |reply| {
            self.decoder.decode(reply, |row| {
                // A kernel that does not tell of these features lacks them.
                for column in
                    [attr::MONITOR_MODE, attr::COPY_ON_FORK].map(|it| self.object.column(it))
                {
                    if row.cell(column).is_absent() {
                        row.set(column, Cell::Number(0));
                    }
                }
                self.sink.print(output, device, row)
            })
        })
    }

    fn list_link(
        &mut self,
        output: &mut Output,
        device: &Device,
        card: &CardState,
        port: u32,
    ) -> Result {
        let Some(state) = card.ports.iter().find(|it| it.port.number == port) else {
            return Ok(());
        };
        let mut row = Row::on_port(self.object, port, |field| match field.origin {
            FieldOrigin::Port(cell_of) => cell_of(state),
            FieldOrigin::Slot(cell_of) => cell_of(&card.slot),
            _ => None,
        });
        self.sink.print(output, device, &mut row)
    }

    fn list_gids(&mut self, output: &mut Output, device: &Device, port: u32) -> Result {
        let entries = gids::table(self.facts, device, port);
        for entry in
            &entries.ok_or_else(|| failure!("port {port}: its GIDs cannot be read from /sys"))?
        {
            let mut row = Row::on_port(self.object, port, |field| match field.origin {
                FieldOrigin::Gid(cell_of) => cell_of(entry),
                _ => None,
            });
            self.sink.print(output, device, &mut row)?;
        }
        Ok(())
    }

    fn list_owners(&mut self, kernel: &mut Kernel, output: &mut Output, device: &Device) -> Result {
        for (owner, holdings) in
            &owner::tally(kernel, self.facts, device, self.style.driver_details())?
        {
            self.sink.print(output, device, &mut owner.row(holdings))?;
        }
        Ok(())
    }

    fn list_entries(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        table: &'static Table,
    ) -> Result {
        if self.listing.filter.process_column().is_some() {
            self.sink.parents = Parents::read(kernel, device)?;
        }
        let details = self.style.driver_details();
        let query = DumpRequest { raw: self.style.raw, ..DumpRequest::new(table, device, details) };
        if let Some(id) = self.listing.filter.single_id(self.object)
            && let Some(port) = self.port_for_id(device, query)?
            && let ById::Answered =
                self.list_by_id(kernel, output, device, DumpRequest { port, ..query }, id)?
        {
            return Ok(());
        }
        match self.listing.port {
            Some(port) => self.list_port(kernel, output, device, DumpRequest { port, ..query }),
            None => self.list_port_by_port(kernel, output, device, query),
        }
    }

    /// A request by id must name the object's port, if it has one. `None` if that is not known.
    fn port_for_id(&self, device: &Device, query: DumpRequest) -> Result<Option<u32>> {
        match self.listing.port {
            _ if !query.table.on_port => Ok(Some(0)),
            Some(port @ 1..) => Ok(Some(port)),
            None if device.ports == 1 => Ok(Some(1)),
            _ if query.raw => Err(failure!("a raw dump of one queue pair needs its port")),
            _ => Ok(None),
        }
    }

    /// Asks for just the object that the filter names.
    fn list_by_id(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        query: DumpRequest,
        id: u32,
    ) -> Result<ById> {
        let mut has_entry = false;
        let asked = kernel.single(query, id, &mut |entry| {
            has_entry = true;
            self.decoder.decode(entry, |row| self.sink.print(output, device, row))
        });
        let Err(error) = asked else { return Ok(ById::Answered) };
        match error.cause() {
            _ if has_entry || error.ends_command() => Err(error),
            Cause::Failure if !query.raw => self.search_capture(kernel, output, device, query),
            _ if !query.raw => Ok(ById::NeedsDump),
            // Raw entries carry no id, so a dump could not stand in. Another device may have it.
            Cause::Refused(Errno::NOENT | Errno::AGAIN) => Ok(ById::Answered),
            _ => Err(kernel.explain(DumpRequest { port: 0, ..query }, error)),
        }
    }

    /// A capture cannot be asked by id, which would find the driver's own on that port too.
    fn search_capture(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        query: DumpRequest,
    ) -> Result<ById> {
        let rows = self.sink.printer.rows();
        kernel.dump(DumpRequest { port: 0, details: true, ..query }, &mut |entry| {
            self.print_if_on_port(output, device, entry, query.port)
        })?;
        Ok(if self.sink.printer.rows() > rows { ById::Answered } else { ById::NeedsDump })
    }

    fn list_port(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        query: DumpRequest,
    ) -> Result {
        kernel.dump(query, &mut |entry| self.print_if_on_port(output, device, entry, query.port))
    }

    /// `rdma` lists port by port, starting with what is on none. Each queue pair in a dump costs
    /// a firmware command, so the others are held back, and asked for again only if too many.
    fn list_port_by_port(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        query: DumpRequest,
    ) -> Result {
        let (mut held, mut ports) = (Held::default(), Vec::new());
        kernel.dump(query, &mut |entry| {
            self.decoder.decode(entry, |row| {
                if row.port == 0 || query.raw {
                    return self.sink.print(output, device, row);
                }
                held.add(entry);
                if let Err(position) = ports.binary_search(&row.port) {
                    ports.insert(position, row.port);
                }
                if ports.len() > MAX_PORTS {
                    Err(failure!("more than {MAX_PORTS} ports"))
                } else {
                    Ok(())
                }
            })
        })?;
        for port in ports {
            match held.entries() {
                Some(mut entries) => entries
                    .try_for_each(|entry| self.print_if_on_port(output, device, entry, port))?,
                None => self.list_port(kernel, output, device, DumpRequest { port, ..query })?,
            }
        }
        Ok(())
    }

    /// A raw entry does not tell its port, and is always printed.
    fn print_if_on_port(
        &mut self,
        output: &mut Output,
        device: &Device,
        entry: Attributes,
        port: u32,
    ) -> Result {
        self.decoder.decode(entry, |row| {
            if row.port == port || self.style.raw {
                self.sink.print(output, device, row)
            } else {
                Ok(())
            }
        })
    }
}

impl Sink<'_> {
    /// Looks up a row's process only for a filter on it, and its name only if it may be printed.
    fn print(&mut self, output: &mut Output, device: &Device, row: &mut Row) -> Result {
        let filter = self.filter;
        let is_filtered = !filter.is_empty() && !self.is_raw;
        if is_filtered {
            if let column @ Some(_) = filter.process_column()
                && let Some(thread) = self.parents.thread_of(row)
            {
                row.set(column, Cell::number(self.threads.process(thread)));
            }
            if !filter.may_match(row) {
                return Ok(());
            }
        }
        if let Some(comm) = row.pid.and_then(|thread| self.threads.name(thread)) {
            row.set(self.comm_column, Cell::Comm(comm));
        }
        if !is_filtered || filter.matches(row) {
            self.printer.row(output, device, row);
            output.spill();
        }
        output.check()
    }
}
