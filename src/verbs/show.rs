//! `show`, and the listings of the verbs that are `rdma`'s.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flags, Options, Spelling};
use crate::error::{Cause, Result, Status};
use crate::listing::field::{Object, Source};
use crate::listing::grammar::{self, Listing};
use crate::listing::lister::Lister;
use crate::listing::machine;
use crate::listing::pool_table::{self, Section};
use crate::listing::style::{Form, Style};
use crate::rdma::device::{Device, FEW_DEVICES};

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

pub fn prepare(listing: Listing, options: &Options, context: Option<&mut Context>) -> Result {
    listing.check(options)?;
    let Some(context) = context else { return Ok(()) };
    show(context, &listing, options)
}

fn show(context: &mut Context, listing: &Listing, options: &Options) -> Result {
    for warning in listing.filter.warnings() {
        context.say(&warning);
    }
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
        return show_pool_table(context, listing, devices, style);
    }

    let mut lister = Lister::new(listing, object, style, context.facts);
    if devices.len() > FEW_DEVICES {
        context.output.make_room();
    }
    let listed = devices.iter().try_for_each(|device| list_device(context, &mut lister, device));
    let rows = lister.finish(&mut context.output);
    listed?;
    if rows > 0 {
        return Ok(());
    }
    if context.status != Status::Success {
        context.abandon_output();
    } else if let Some(id) = listing.filter.single_id(object).filter(|_| style.raw) {
        return Err(failure!("the kernel has no raw dump of {} {id}", object.name));
    } else if devices.is_empty() {
        let is_exclusive = context.kernel.is_exclusive();
        context.hint(&listing.device.unknown(&devices, is_exclusive));
    } else {
        context.hint(&listing.why_empty(style));
    }
    Ok(())
}

/// What to list, and of which devices.
fn subject(context: &mut Context, listing: &Listing) -> Result<(&'static Object, Vec<Device>)> {
    let object = listing.object;
    match (object.source, &listing.lone_word) {
        (Source::System, _) => Ok((object, vec![Device::default()])),
        (_, Some(word)) => {
            listing.resolve(word, &listing.device.list(&mut context.kernel, context.facts, false)?)
        }
        (source, None) => {
            Ok((object, context.devices(&listing.device, matches!(source, Source::Devices))?))
        }
    }
}

/// Goes on after a port that fails, unless the device has gone.
fn list_device(context: &mut Context, lister: &mut Lister, device: &Device) -> Result {
    let ports = match lister.ports(device) {
        Ok(ports) => ports,
        Err(error) => return context.carry_on(device, Err(error)),
    };
    for port in ports {
        let listed = lister.list(&mut context.kernel, &mut context.output, device, port);
        if let Source::System = lister.object.source {
            return listed;
        }
        let is_gone = listed.as_ref().is_err_and(|error| error.cause() == Cause::Removed);
        context.carry_on(device, listed)?;
        if is_gone {
            break;
        }
    }
    Ok(())
}

fn show_pool_table(
    context: &mut Context,
    listing: &Listing,
    mut devices: Vec<Device>,
    style: Style,
) -> Result {
    devices.sort_by_key(|device| device.name.to_vec());
    let mut sections = Vec::new();
    for device in &devices {
        let read = context.kernel.list_pools(device, true).and_then(|pools| {
            let summary = context.kernel.summary(device, false)?;
            sections.push(Section::new(device, &summary, pools, &listing.filter, style));
            Ok(())
        });
        context.carry_on(device, read)?;
    }
    pool_table::print(&mut context.output, &sections);
    Ok(())
}
