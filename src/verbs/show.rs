//! `show`, and the listings of the verbs that are `rdma`'s.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flags, Options, Spelling};
use crate::error::{Cause, Result, Status};
use crate::gather::sorted;
use crate::listing::field::{Object, Source};
use crate::listing::grammar::{self, Listing};
use crate::listing::lister::Lister;
use crate::listing::machine;
use crate::listing::objects::SUMMARY;
use crate::listing::pool_table::PoolTable;
use crate::listing::printer::{Form, Style};
use crate::listing::row::{Decoder, Row};
use crate::rdma::device::{Device, FEW_DEVICES};
use crate::rdma::pool::Pool;
use crate::rdma::selector;
use crate::rdma::usage::Usage;

pub static VERB: Verb = Verb {
    name: "show",
    spelling: Spelling::WHOLE,
    purpose: "list the pools, or other RDMA objects",
    usage: "[OBJECT] [dev DEV] [FIELD VALUE]...\n\n\
        'frmr help OBJECT' lists an object's fields. The objects:\n",
    options: Flags::LISTING,
    output: OutputUse::Replace,
    has_results: false,
    parse: |words, options, context| prepare(grammar::parse_show(words)?, options, context),
};

pub fn prepare(listing: Box<Listing>, options: &Options, context: Option<&mut Context>) -> Result {
    listing.check(options)?;
    let Some(context) = context else { return Ok(()) };
    show(context, &listing, options)
}

fn show(context: &mut Context, listing: &Listing, options: &Options) -> Result {
    listing.filter.warn(&mut |warning| context.say(warning));
    let (object, devices) = subject(context, listing).inspect_err(|error| {
        // Outside `resource`, `rdma` has begun its list before it looks for the device.
        if !error.ends_command()
            && machine::OBJECTS.iter().any(|it| std::ptr::eq(*it, listing.object))
        {
            context.put_empty_list(options);
        }
    })?;
    let mut style = listing.style(options);
    style.raw &= object.table().is_some();
    if style.form == Form::Table && matches!(object.source, Source::Pools) && !devices.is_empty() {
        return pool_table(context, listing, &devices, style);
    }

    let decoder = Decoder::new(object, style.raw);
    let mut lister = Lister::new(listing, &decoder, style, context.facts);
    if devices.len() > FEW_DEVICES {
        context.output.make_room();
    }
    let listed = devices.iter().try_for_each(|device| {
        let ports = match device.ports_of(listing.port) {
            Ok(ports) if matches!(object.source, Source::Ports(_)) => ports,
            Ok(_) => 0..1,
            Err(error) => return context.carry_on(device, Err(error)),
        };
        for port in ports {
            let listed = lister.list(&mut context.kernel, &mut context.output, device, port);
            let is_gone = listed.as_ref().is_err_and(|error| error.cause() == Cause::Removed);
            match object.source {
                Source::System => listed?,
                _ => context.carry_on(device, listed)?,
            }
            if is_gone {
                break;
            }
        }
        Ok(())
    });
    lister.printer.finish(&mut context.output);
    if listed.is_ok() && lister.printer.rows == 0 {
        if context.status != Status::Success {
            context.abandon_output();
        } else if let Some(id) = listing.filter.single_id(object).filter(|_| style.raw) {
            return Err(failure!("the kernel has no raw dump of {} {id}", object.name));
        } else {
            explain_silence(context, listing, &devices, style);
        }
    }
    listed
}

/// What to list, and of which devices.
fn subject(context: &mut Context, listing: &Listing) -> Result<(&'static Object, Vec<Device>)> {
    if let Source::System = listing.object.source {
        return Ok((listing.object, vec![Device::default()]));
    }
    let Some(word) = &listing.lone_word else {
        let is_described = matches!(listing.object.source, Source::Devices);
        return Ok((listing.object, context.devices(&listing.device, is_described)?));
    };
    let devices = listing.device.list(&mut context.kernel, context.facts, false)?;
    if let Some(named) = devices.iter().find(|device| *device.name == *word) {
        return Ok((&SUMMARY, vec![named.clone()]));
    }
    let meant = listing.device.select(&devices);
    if meant.is_empty() && !listing.device.is_all() {
        return Err(listing.unknown_word(&selector::names(&devices)));
    }
    Ok((listing.object, meant))
}

fn explain_silence(context: &mut Context, listing: &Listing, devices: &[Device], style: Style) {
    if devices.is_empty() {
        let is_exclusive = context.kernel.is_exclusive();
        context.hint(&listing.device.unknown(devices, is_exclusive));
    } else if !listing.filter.is_empty() {
        let may_hide =
            !style.driver_details() && listing.object.table().is_some_and(|it| it.hides_entries);
        let hidden = if may_hide { "; -dd lists the driver's own too" } else { "" };
        context.hint(&format_args!("nothing matches the filter{hidden}"));
    } else if matches!(listing.object.source, Source::Pools) {
        context.hint(
            &"no pools: either nothing has registered memory yet, or the driver has no FRMR pools \
             (so far only mlx5 has)",
        );
    } else {
        context.hint(&format_args!("no {}", listing.object.help));
    }
}

#[inline(never)]
fn pool_table(
    context: &mut Context,
    listing: &Listing,
    devices: &[Device],
    style: Style,
) -> Result {
    let mut table = PoolTable::new();
    for device in &sorted(devices.iter(), &|a, b| a.name.cmp(&b.name)) {
        let read = context.kernel.list_pools(device, true).and_then(|pools| {
            table.ensure_room(pools.len())?;
            let summary = context.kernel.summary(device, false)?;
            table.add_device(device, &Usage::new(&summary, &pools));
            let by_size =
                |a: &&Pool, b: &&Pool| a.key.blocks.cmp(&b.key.blocks).then(a.key.cmp(&b.key));
            for pool in &sorted(pools.iter(), &by_size) {
                if (style.driver_details() || !pool.key.has_kernel_key())
                    && listing.filter.matches(&Row::of_pool(pool))
                {
                    table.add_pool(pool);
                }
            }
            Ok(())
        });
        context.carry_on(device, read)?;
    }
    table.finish(&mut context.output);
    Ok(())
}
