//! Streams one device's rows from the kernel, through the filter, to the printer.

use rustix::io::Errno;

use super::field::{Field, Kind, List, Object, Source};
use super::grammar::Listing;
use super::held::Held;
use super::list::each_item;
use super::objects::{OWNED, PROCESS};
use super::owner::{Tally, ThreadCache};
use super::printer::{Printer, Style};
use super::row::{Cell, Decoder, Row, counter_mode};
use crate::error::{Cause, Result};
use crate::host::{Fact, Facts};
use crate::netlink::Attributes;
use crate::output::Output;
use crate::rdma::device::Device;
use crate::rdma::table::{self, Table};
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query, question};

const MAX_PORTS: usize = 1024;

pub struct Lister<'a> {
    listing: &'a Listing,
    object: &'static Object,
    decoder: &'a Decoder,
    style: Style,
    pub printer: Printer<'a>,
    facts: &'a dyn Facts,
    names: ThreadCache<'a>,
    processes: ThreadCache<'a>,
    comm_column: usize,
}

impl<'a> Lister<'a> {
    pub fn new(
        listing: &'a Listing,
        decoder: &'a Decoder,
        style: Style,
        facts: &'a dyn Facts,
    ) -> Self {
        let object = decoder.object;
        Self {
            listing,
            object,
            decoder,
            style,
            printer: Printer::new(style, object, &listing.filter),
            facts,
            names: ThreadCache::new(facts, Fact::Comm),
            processes: ThreadCache::new(facts, Fact::Process),
            comm_column: object.column(attr::KERN_NAME).unwrap_or(usize::MAX),
        }
    }

    /// `port` is that of [`Source::Ports`].
    #[inline(never)]
    pub fn list(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        port: u32,
    ) -> Result {
        let source = self.object.source;
        let mut print_reply = |reply: Attributes| self.print_reply(output, device, reply);
        match source {
            Source::Devices => print_reply(device.description()),
            Source::Ports(question) => {
                kernel.ask(question, Some((device.index, port)), &mut print_reply)
            }
            Source::System => kernel.ask(&question::SYSTEM, None, &mut print_reply),
            Source::Entries(table) => self.list_entries(kernel, output, device, table),
            Source::Pools => self.list_entries(kernel, output, device, &table::POOLS),
            Source::Owners => self.list_owners(kernel, output, device),
            Source::Summary => {
                let summary = kernel.summary(device, self.style.driver_details())?;
                self.printer.summary(output, device, &summary);
                Ok(())
            }
        }
    }

    fn print_reply(&mut self, output: &mut Output, device: &Device, reply: Attributes) -> Result {
        self.decoder.decode(reply, &mut |row| {
            let (mut is_listed, [cell, ..]) = (true, &mut row.cells);
            match self.object.fields {
                [Field { kind: Kind::CounterMode, .. }] => {
                    *cell = Cell::Number(counter_mode(reply)?)
                }
                // A port that has no such counters gets no row.
                [Field { kind: Kind::List(list @ (List::Enabled | List::Supported)), .. }] => {
                    is_listed = false;
                    each_item(*list, cell, &mut |_, _| is_listed = true);
                }
                _ => {}
            }
            if is_listed { self.print(output, device, row) } else { Ok(()) }
        })
    }

    fn list_entries(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        table: &'static Table,
    ) -> Result {
        let details = self.style.driver_details();
        let query = Query { raw: self.style.raw, ..Query::new(table, device, details) };
        if self.list_by_id(kernel, output, device, query)? {
            return Ok(());
        }

        // `rdma` lists port by port, starting with what is on none. Each queue pair in a dump costs
        // a firmware command, so the others are held back, and asked for again only if too many.
        let (mut held, mut ports) = (Held::default(), Vec::new());
        let mut next_port = Some(self.listing.port.unwrap_or(0));
        while let Some(port) = next_port {
            let is_first = ports.is_empty();
            let mut later = Held::default();
            let visit = &mut |entry: Attributes| {
                self.decoder.decode(entry, &mut |row| {
                    if row.port == port || query.raw {
                        return self.print(output, device, row);
                    }
                    if self.listing.port.is_none() && is_first {
                        later.add(entry);
                        if !ports.contains(&row.port) {
                            if ports.len() == MAX_PORTS {
                                return Err(failure!("more than {MAX_PORTS} ports"));
                            }
                            ports.push(row.port);
                        }
                    }
                    Ok(())
                })
            };
            if is_first || held.has_overflowed {
                kernel.dump(Query { port, ..query }, visit)?;
            } else {
                held.each(visit)?;
            }
            if is_first {
                std::mem::swap(&mut held, &mut later);
            }
            next_port = ports.iter().copied().filter(|&other| other > port).min();
        }
        Ok(())
    }

    /// Asks for just the object that the filter names. False if it takes a dump after all.
    fn list_by_id(
        &mut self,
        kernel: &mut Kernel,
        output: &mut Output,
        device: &Device,
        query: Query,
    ) -> Result<bool> {
        let Some(id) = self.listing.filter.single_id(self.object) else {
            return Ok(false);
        };
        let port = match (query.table.on_port, self.listing.port) {
            (false, _) => 0,
            (true, Some(port @ 1..)) => port,
            (true, None) if device.ports == 1 => 1,
            (true, _) if query.raw => {
                return Err(failure!("a raw dump of one queue pair needs its port"));
            }
            (true, _) => return Ok(false),
        };
        let (rows, mut is_listed) = (self.printer.rows, false);
        let mut ask = |by_id: bool, is_listed: &mut bool| {
            let visit = &mut |entry: Attributes| {
                *is_listed = true;
                self.decoder.decode(entry, &mut |row| {
                    if by_id || row.port == port { self.print(output, device, row) } else { Ok(()) }
                })
            };
            match by_id {
                true => kernel.single(Query { port, ..query }, id, visit),
                false => kernel.dump(Query { details: true, ..query }, visit),
            }
        };
        let Err(error) = ask(true, &mut is_listed) else { return Ok(true) };
        match error.cause() {
            _ if is_listed || error.ends_command() => Err(error),
            // A capture cannot be asked by id, which finds the driver's own on that port too.
            Cause::Failure if !query.raw => {
                ask(false, &mut is_listed).map(|()| self.printer.rows > rows)
            }
            _ if !query.raw => Ok(false),
            // Raw entries carry no id, so a dump could not stand in. Another device may have it.
            Cause::Refused(Errno::NOENT | Errno::AGAIN) => Ok(true),
            _ => Err(kernel.explain(query, error)),
        }
    }

    fn list_owners(&mut self, kernel: &mut Kernel, output: &mut Output, device: &Device) -> Result {
        let mut tally = Tally::new(self.facts);
        tally.count(kernel, device, &OWNED, self.style.driver_details())?;
        tally.totals.iter().try_for_each(|totals| {
            self.print(output, device, &mut totals.owner.row(&totals.amounts))
        })
    }

    /// A row's process is looked up only for a filter on it.
    #[inline(never)]
    fn may_match(&mut self, row: &mut Row) -> bool {
        let filter = &self.listing.filter;
        if let (Some(column), Some(thread)) = (filter.column_of(&PROCESS), row.pid)
            && let Some(cell) = row.cells.get_mut(column)
        {
            *cell = Cell::Number(self.processes.process_of(thread).into());
        }
        filter.may_match(row)
    }

    #[inline(never)]
    #[cfg_attr(for_size, optimize(speed))]
    fn print(&mut self, output: &mut Output, device: &Device, row: &mut Row) -> Result {
        let filter = &self.listing.filter;
        let is_filtered = !filter.is_empty() && !self.style.raw;
        if is_filtered && !self.may_match(row) {
            return Ok(());
        }
        if let Some(comm) = row.pid.and_then(|thread| self.names.get(thread))
            && let Some(cell) = row.cells.get_mut(self.comm_column)
        {
            *cell = Cell::Comm(*comm);
        }
        if !is_filtered || filter.matches(row) {
            self.printer.row(output, device, row);
            output.spill();
        }
        if output.has_failed() { output.check() } else { Ok(()) }
    }
}
