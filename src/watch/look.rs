//! One look of `watch` at the devices.

use super::changes::{Contents, WatchedDevice};
use crate::card::{Depth, no_answer};
use crate::error::{Cause, Result};
use crate::listing::field::RowSource;
use crate::listing::grammar::Listing;
use crate::listing::owner;
use crate::listing::style::Style;
use crate::machine::{Machine, Need};
use crate::output::Console;

/// Reads the devices that are meant, and those that were so under an earlier name.
pub fn look(
    machine: &mut Machine,
    console: &mut Console,
    listing: &Listing,
    style: Style,
    before: &[WatchedDevice],
) -> Result<Vec<WatchedDevice>> {
    let mut devices = machine.all_devices(&[&listing.device], Need::Name)?;
    let meant: Vec<u32> = listing.device.select(&devices).iter().map(|it| it.index).collect();
    devices.retain(|it| meant.contains(&it.index) || WatchedDevice::find(before, it).is_some());
    let cards = machine.read_cards(&devices, Depth::PORTS);
    let (Machine { kernel, facts, .. }, details) = (machine, style.driver_details());
    let mut now = Vec::new();
    for (mut device, card) in devices.into_iter().zip(cards) {
        let previous = WatchedDevice::find(before, &device);
        device.is_silent = card.is_silent;
        if card.is_silent && previous.is_none_or(|it| !it.device.is_silent) {
            console.fail(no_answer().at(&device));
        }
        // A whole snapshot would cost a request at every look, for counts that are not shown.
        let contents = match listing.object.source {
            RowSource::Pools => kernel.pools(&device, details).map(|it| Some(Contents::Pools(it))),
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
        now.push(WatchedDevice::new(device, &ports, contents, previous));
    }
    Ok(now)
}
