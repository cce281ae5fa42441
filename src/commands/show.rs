//! `show`, and the listings of the commands that are `rdma`'s.

use std::iter::repeat;

use super::command::{Action, Command, action};
use crate::card::{CardState, Depth, no_answer};
use crate::cli::{Flags, Options};
use crate::error::{Cause, ExitStatus, Result};
use crate::listing::device_fields::OBJECTS;
use crate::listing::field::{Object, RowSource};
use crate::listing::grammar::{self, Listing};
use crate::listing::lister::Lister;
use crate::listing::pool_table::{self, Section};
use crate::listing::style::{Form, Style};
use crate::machine::{Machine, Need};
use crate::output::Console;
use crate::rdma::FEW_DEVICES;
use crate::rdma::device::Device;
use crate::rdma::snapshot::Snapshot;

pub static COMMAND: Command = Command {
    name: "show",
    purpose: "list the pools, or other RDMA objects",
    usage: "[OBJECT] [[dev] DEV] [FIELD VALUE]...\n\n\
        'frmr help OBJECT' lists an object's fields. The objects:\n",
    examples: &[
        ("frmr show", "the pools"),
        ("frmr -t show port", "each port's rate, MTU and PCIe link"),
        ("frmr -t show mr mrlen 1M-", "regions from 1 MiB up, as a table"),
    ],
    options: Flags::LISTING,
    parse: |words, options| list(grammar::parse_show(words)?, options),
    ..Command::DEFAULT
};

pub fn list(listing: Listing, options: &Options) -> Result<Action> {
    listing.check(options)?;
    let (style, format) = (listing.style(options), options.format());
    action(move |machine, console| {
        listing.filter.warnings().iter().for_each(|warning| console.say(warning));
        let (object, devices) = subject(machine, &listing).inspect_err(|error| {
            // Outside `resource`, `rdma` has begun its list before it looks for the device.
            if !error.ends_command() && OBJECTS.iter().any(|it| std::ptr::eq(*it, listing.object)) {
                console.print_empty_list(format);
            }
        })?;
        if style.form == Form::Table
            && matches!(object.source, RowSource::Pools)
            && !devices.is_empty()
        {
            return print_pool_table(machine, console, &listing, style, devices);
        }
        let style = Style { raw: style.raw && object.table().is_some(), ..style };
        print_rows(machine, console, &listing, object, style, devices)
    })
}

/// What to list, and of which devices.
fn subject(machine: &mut Machine, listing: &Listing) -> Result<(&'static Object, Vec<Device>)> {
    let Listing { object, device, lone_word, .. } = listing;
    let need = match object.source {
        RowSource::System => return Ok((object, vec![Device::default()])),
        RowSource::Devices => Need::Description,
        RowSource::Cards | RowSource::Gids => Need::Location,
        _ => Need::Name,
    };
    match lone_word {
        Some(word) => listing.resolve(word, &machine.all_devices(&[device], need)?),
        None => Ok((object, machine.devices(device, need)?)),
    }
}

fn print_rows(
    machine: &mut Machine,
    console: &mut Console,
    listing: &Listing,
    object: &'static Object,
    style: Style,
    mut devices: Vec<Device>,
) -> Result {
    if object.asks_firmware(style.raw) {
        leave_out_silent(machine, console, &mut devices);
    }
    if devices.len() > FEW_DEVICES {
        console.output.make_room();
    }
    let mut lister = Lister::new(listing, object, style, machine.facts);
    let is_of_cards = matches!(object.source, RowSource::Cards);
    let cards = if is_of_cards { machine.read_cards(&devices, Depth::LINKS) } else { Vec::new() };
    let unread = CardState::default();
    let listed = (devices.iter().zip(cards.iter().chain(repeat(&unread))))
        .try_for_each(|(device, card)| list_device(machine, console, &mut lister, device, card));
    let rows = lister.finish(&mut console.output);
    listed?;
    if rows > 0 {
        return Ok(());
    }
    if console.status != ExitStatus::Success {
        console.abandon_output();
    } else if let Some(id) = listing.filter.single_id(object).filter(|_| style.raw) {
        return Err(failure!("the kernel has no raw dump of {} {id}", object.name));
    } else if devices.is_empty() {
        console.hint(listing.device.unknown(&devices, machine.kernel.is_exclusive()));
    } else {
        console.hint(listing.why_empty(style));
    }
    Ok(())
}

fn print_pool_table(
    machine: &mut Machine,
    console: &mut Console,
    listing: &Listing,
    style: Style,
    mut devices: Vec<Device>,
) -> Result {
    devices.sort_by(|a, b| a.name.cmp(&b.name));
    let mut sections = Vec::new();
    for device in &devices {
        let snapshot = Snapshot::read_with_pools(&mut machine.kernel, device);
        if let Some(snapshot) = console.carry_on(device, snapshot)? {
            sections.push(Section::new(device, snapshot, &listing.filter, style));
        }
    }
    pool_table::print(&mut console.output, &sections);
    Ok(())
}

/// Reports the devices whose firmware gives no answer.
pub fn leave_out_silent(machine: &mut Machine, console: &mut Console, devices: &mut Vec<Device>) {
    let silent = machine.silent_cards(&*devices);
    for device in devices.extract_if(.., |device| silent.contains(&device.index)) {
        console.fail(no_answer().at(&device));
    }
}

/// Goes on after a port that fails, unless the device has gone.
fn list_device(
    machine: &mut Machine,
    console: &mut Console,
    lister: &mut Lister,
    device: &Device,
    card: &CardState,
) -> Result {
    card.failures().for_each(|error| console.fail(error.at(device)));
    for port in console.carry_on(device, lister.ports(device))?.into_iter().flatten() {
        let listed = lister.list(&mut machine.kernel, &mut console.output, device, card, port);
        if let RowSource::System = lister.object.source {
            return listed;
        }
        let is_gone = listed.as_ref().is_err_and(|error| error.cause() == Cause::Removed);
        console.carry_on(device, listed)?;
        if is_gone {
            break;
        }
    }
    Ok(())
}
