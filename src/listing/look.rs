//! One look of `watch` at the devices.

use std::collections::BTreeSet;

use super::changes::{Contents, DeviceState};
use super::field::Source;
use super::grammar::Listing;
use super::owner;
use super::style::Style;
use crate::card::{Depth, no_answer};
use crate::error::{Cause, Result};
use crate::machine::Machine;
use crate::output::Console;

/// Reads the devices that are meant, and those that were so under an earlier name.
pub fn look(
    machine: &mut Machine,
    console: &mut Console,
    listing: &Listing,
    style: Style,
    before: &[DeviceState],
) -> Result<Vec<DeviceState>> {
    let mut devices = machine.devices_to_select(&listing.device)?;
    let meant: BTreeSet<u32> = listing.device.select(&devices).iter().map(|it| it.index).collect();
    devices.retain(|it| meant.contains(&it.index) || DeviceState::find(before, it).is_some());
    let cards = machine.read_cards(&devices, Depth::Ports);
    let (Machine { kernel, facts, .. }, details) = (machine, style.driver_details());
    let mut now = Vec::new();
    for (mut device, card) in devices.into_iter().zip(cards) {
        let previous = DeviceState::find(before, &device);
        device.is_silent = card.is_silent;
        if card.is_silent && previous.is_none_or(|it| !it.device.is_silent) {
            console.fail(no_answer().at(&device));
        }
        // A whole snapshot would cost a request at every look, for counts that are not shown.
        let contents = match listing.object.source {
            Source::Pools => kernel.pools(&device, details).map(|it| Some(Contents::Pools(it))),
            _ if card.is_silent => Ok(None),
            _ => {
                owner::tally(kernel, *facts, &device, details).map(|it| Some(Contents::Owners(it)))
            }
        };
        if contents.as_ref().is_err_and(|error| error.cause() == Cause::Removed) {
            continue;
        }
        let contents = console.carry_on(&device, contents)?.flatten();
        let ports = Vec::from_iter(card.ports.into_iter().map(|it| it.port));
        now.push(DeviceState::new(device, &ports, contents, previous));
    }
    Ok(now)
}
