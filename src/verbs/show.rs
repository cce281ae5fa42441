//! `show`, and the listings of the verbs that are `rdma`'s.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::card::no_answer;
use crate::cli::{Flags, Options, Spelling};
use crate::error::{Cause, ExitStatus, Result};
use crate::listing::device_fields::OBJECTS;
use crate::listing::field::{Object, Source};
use crate::listing::grammar::{self, Listing};
use crate::listing::lister::Lister;
use crate::listing::pool_table::{self, Section};
use crate::listing::style::{Form, Style};
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::FEW_DEVICES;
use crate::rdma::device::Device;
use crate::rdma::snapshot::Snapshot;

pub static VERB: Verb = Verb {
    name: "show",
    spelling: Spelling::WHOLE,
    purpose: "list the pools, or other RDMA objects",
    usage: "[OBJECT] [[dev] DEV] [FIELD VALUE]...\n\n\
        'frmr help OBJECT' lists an object's fields. The objects:\n",
    examples: &[
        example("frmr show", "the pools"),
        example("frmr -t show mr mrlen 1M-", "regions from 1 MiB up, as a table"),
    ],
    options: Flags::LISTING,
    output: OutputUse::Replace,
    has_results: false,
    parse: |words, options| command(grammar::parse_show(words)?, options),
};

struct Show {
    listing: Listing,
    style: Style,
    format: Format,
}

pub fn command(listing: Listing, options: &Options) -> Parsed {
    listing.check(options)?;
    Ok(Box::new(Show { style: listing.style(options), format: options.format(), listing }))
}

impl Command for Show {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let listing = &self.listing;
        listing.filter.warnings().iter().for_each(|warning| console.say(warning));
        let (object, mut devices) = self.subject(machine).inspect_err(|error| {
            // Outside `resource`, `rdma` has begun its list before it looks for the device.
            if !error.ends_command() && OBJECTS.iter().any(|it| std::ptr::eq(*it, listing.object)) {
                console.print_empty_list(self.format);
            }
        })?;
        let style = Style { raw: self.style.raw && object.table().is_some(), ..self.style };
        if style.form == Form::Table
            && matches!(object.source, Source::Pools)
            && !devices.is_empty()
        {
            return self.show_pool_table(machine, console, devices);
        }

        if object.asks_firmware(style.raw) {
            leave_out_silent(machine, console, &mut devices);
        }
        if devices.len() > FEW_DEVICES {
            console.output.make_room();
        }
        let mut lister = Lister::new(listing, object, style, machine.facts);
        let listed = devices
            .iter()
            .try_for_each(|device| list_device(machine, console, &mut lister, device));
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
}

impl Show {
    /// What to list, and of which devices.
    fn subject(&self, machine: &mut Machine) -> Result<(&'static Object, Vec<Device>)> {
        let Listing { object, device, lone_word, .. } = &self.listing;
        match (object.source, lone_word) {
            (Source::System, _) => Ok((object, vec![Device::default()])),
            (_, Some(word)) => self.listing.resolve(word, &machine.devices_to_select(device)?),
            (Source::Devices, None) => Ok((object, machine.devices_to_describe(device)?)),
            (_, None) => Ok((object, machine.devices_to_list(device)?)),
        }
    }

    fn show_pool_table(
        &self,
        machine: &mut Machine,
        console: &mut Console,
        mut devices: Vec<Device>,
    ) -> Result {
        devices.sort_by(|a, b| a.name.cmp(&b.name));
        let mut sections = Vec::new();
        for device in &devices {
            let snapshot = Snapshot::read_with_pools(&mut machine.kernel, device);
            if let Some(snapshot) = console.carry_on(device, snapshot)? {
                sections.push(Section::new(device, snapshot, &self.listing.filter, self.style));
            }
        }
        pool_table::print(&mut console.output, &sections);
        Ok(())
    }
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
) -> Result {
    for port in console.carry_on(device, lister.ports(device))?.into_iter().flatten() {
        let listed = lister.list(&mut machine.kernel, &mut console.output, device, port);
        if let Source::System = lister.object.source {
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
