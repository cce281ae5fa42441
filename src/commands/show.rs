//! `show`, and `resource show`.

use rustix::io::Errno;

use super::Context;
use crate::cli::{Listing, Options};
use crate::error::{Cause, Result, Status};
use crate::host::Fact;
use crate::netlink::Attributes;
use crate::output::pool_table::PoolTable;
use crate::output::{Form, Output, Printer, Style};
use crate::rdma::device::Device;
use crate::rdma::field::Object;
use crate::rdma::objects::{OWNED, OWNER, POOLS, SUMMARY};
use crate::rdma::owner::{Tally, ThreadCache};
use crate::rdma::row::{Cell, Decoder, Row};
use crate::rdma::selector::{self, NO_DEVICES};
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query};

const MAX_PORTS: usize = 1024;

pub fn show(context: &mut Context, listing: &Listing, options: &Options) -> Result {
    let (object, mut devices) = subject(context, listing)?;
    let style = Style {
        raw: listing.is_raw(options) && !object.is(&SUMMARY),
        as_rdma: listing.as_rdma,
        ..options.style()
    };
    if style.form == Form::Table && object.is(&POOLS) && !devices.is_empty() {
        devices.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        return pool_table(context, listing, &devices, style);
    }

    let mut lister = Lister {
        listing,
        object,
        style,
        printer: Printer::new(style, object, &listing.filter),
        names: ThreadCache::new(context.facts, Fact::Comm),
        comm_column: object.column(attr::KERN_NAME).unwrap_or(usize::MAX),
    };
    if style.form == Form::Table {
        // Listing twice keeps the memory flat. The second time reports what fails.
        lister.printer.measuring = true;
        for device in &devices {
            let _ = lister.list(context, device);
        }
        lister.printer.measuring = false;
    }
    let listed = devices.iter().try_for_each(|device| {
        let listed = lister.list(context, device);
        context.carry_on(device, listed)
    });
    let rows = lister.printer.rows;
    if listed.is_ok() || rows > 0 {
        lister.printer.finish(&mut context.output.buffer);
    }
    if listed.is_ok() && rows == 0 && context.status == Status::Success {
        explain_silence(context, listing, &devices);
    }
    listed
}

/// What to list, and of which devices.
fn subject(context: &mut Context, listing: &Listing) -> Result<(&'static Object, Vec<Device>)> {
    let mut devices = context.kernel.devices()?;
    let Some(word) = &listing.lone_word else {
        return Ok((listing.object, listing.device.select(devices, context.facts)?));
    };
    if devices.iter().any(|device| device.name == *word) {
        devices.retain(|device| device.name == *word);
        return Ok((&SUMMARY, devices));
    }
    let names = selector::names(&devices);
    let devices =
        listing.device.select(devices, context.facts).map_err(|_| listing.unknown_word(&names))?;
    Ok((listing.object, devices))
}

fn explain_silence(context: &mut Context, listing: &Listing, devices: &[Device]) {
    if devices.is_empty() {
        context.hint(&NO_DEVICES);
    } else if !listing.filter.is_empty() {
        context.hint(&"nothing matches the filter");
    } else if listing.object.is(&POOLS) {
        context.hint(&"no pools: either nothing has registered memory yet, or the driver has no FRMR pools (so far only mlx5 has)");
    } else {
        context.hint(&format_args!("no {}", listing.object.help));
    }
}

struct Lister<'a> {
    listing: &'a Listing,
    object: &'static Object,
    style: Style,
    printer: Printer<'a>,
    names: ThreadCache<'a>,
    comm_column: usize,
}

impl Lister<'_> {
    fn list(&mut self, context: &mut Context, device: &Device) -> Result {
        let details = self.style.driver_details();
        if self.object.is(&SUMMARY) {
            let summary = context.kernel.summary(device, details)?;
            self.printer.summary(&mut context.output.buffer, device, &summary);
            return Ok(());
        }
        if self.object.is(&OWNER) {
            return self.list_owners(context, device);
        }
        let (kernel, output) = (&mut context.kernel, &mut context.output);
        let query = Query { raw: self.style.raw, ..Query::new(self.object, device, details) };
        if let Some(port) = self.listing.port.filter(|&port| port > device.ports) {
            return Err(failure!("there is no port {port}; the last is {}", device.ports));
        }
        if self.list_by_id(kernel, output, device, query)? {
            return Ok(());
        }

        // `rdma` lists port by port, starting with what is on none. The first dump shows which ports have any.
        let mut next_port = Some(self.listing.port.unwrap_or(0));
        let mut ports = Vec::new();
        while let Some(port) = next_port {
            let decoder = Decoder::new(self.object, query.raw);
            kernel.dump(Query { port, ..query }, &mut |entry| {
                decoder.decode(entry, &mut |row| {
                    if row.port == port || query.raw {
                        return self.print(output, device, row);
                    }
                    if self.listing.port.is_none() && port == 0 && !ports.contains(&row.port) {
                        if ports.len() == MAX_PORTS {
                            return Err(failure!("more than {MAX_PORTS} ports"));
                        }
                        ports.push(row.port);
                    }
                    Ok(())
                })
            })?;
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
        let port = match (self.object.on_port, self.listing.port) {
            (false, _) => 0,
            (true, Some(port @ 1..)) => port,
            (true, None) if device.ports == 1 || query.raw => 1,
            (true, _) if query.raw => {
                return Err(failure!("a raw dump of one queue pair needs its port"));
            }
            (true, _) => return Ok(false),
        };
        let decoder = Decoder::new(self.object, query.raw);
        let mut is_listed = false;
        let asked = kernel.single(Query { port, ..query }, id, &mut |message: Attributes| {
            decoder.decode(message, &mut |row| {
                // A dump hides the driver's own queue pairs without -dd, and this request does not.
                is_listed = query.details || query.raw || !row.is_drivers_own();
                if is_listed { self.print(output, device, row) } else { Ok(()) }
            })
        });
        match asked {
            // Raw entries carry no id, so a dump could not stand in.
            Err(error) if query.raw && error.cause() == Cause::Refused(Errno::NOENT) => Ok(true),
            Err(error) if !query.raw && !is_listed && !error.ends_command() => Ok(false),
            asked => asked.map(|()| is_listed),
        }
    }

    fn list_owners(&mut self, context: &mut Context, device: &Device) -> Result {
        let mut tally = Tally::new(context.facts);
        for object in OWNED {
            let decoder = Decoder::new(object, false);
            context.kernel.dump(
                Query::new(object, device, self.style.driver_details()),
                &mut |entry| {
                    decoder.decode(entry, &mut |row| {
                        tally.add(row);
                        Ok(())
                    })
                },
            )?;
        }
        tally
            .totals
            .iter()
            .try_for_each(|totals| self.print(&mut context.output, device, &mut totals.row()))
    }

    #[inline(never)]
    #[cfg_attr(for_size, optimize(speed))]
    fn print(&mut self, output: &mut Output, device: &Device, row: &mut Row) -> Result {
        let filter = &self.listing.filter;
        let is_filtered = !filter.is_empty() && !self.style.raw;
        if is_filtered && !filter.may_match(row) {
            return Ok(());
        }
        if let Some(comm) = row.pid.and_then(|thread| self.names.get(thread))
            && let Some(cell) = row.cells.get_mut(self.comm_column)
        {
            *cell = Cell::Comm(*comm);
        }
        if !is_filtered || filter.matches(row) {
            self.printer.row(&mut output.buffer, device, row);
            output.spill();
        }
        output.check()
    }
}

fn pool_table(
    context: &mut Context,
    listing: &Listing,
    devices: &[Device],
    style: Style,
) -> Result {
    let mut table = PoolTable::new();
    for device in devices {
        let read = context.kernel.pools(device, true).and_then(|mut pools| {
            let summary = context.kernel.summary(device, false)?;
            table.add_device(
                device,
                summary.regions(),
                pools.iter().map(|pool| u64::from(pool.queue)).sum(),
            );
            pools.sort_unstable_by_key(|pool| (pool.key.blocks, pool.key));
            for pool in &pools {
                if (style.driver_details() || !pool.key.is_kernel_only())
                    && listing.filter.matches(&pool.row())
                {
                    table.add_pool(pool);
                }
            }
            Ok(())
        });
        context.carry_on(device, read)?;
    }
    table.finish(&mut context.output.buffer);
    Ok(())
}
