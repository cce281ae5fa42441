//! One look of `watch` at the devices.

use std::collections::BTreeSet;

use super::changes::{Contents, DeviceState};
use super::field::Source;
use super::grammar::Listing;
use super::owner;
use super::style::Style;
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
    let devices = machine.devices_to_select(&listing.device)?;
    let meant: BTreeSet<u32> = listing.device.select(&devices).iter().map(|it| it.index).collect();
    let (Machine { kernel, facts, .. }, details) = (machine, style.driver_details());
    let mut now = Vec::new();
    for device in devices {
        let previous = DeviceState::find(before, &device);
        if previous.is_none() && !meant.contains(&device.index) {
            continue;
        }
        let ports = kernel.ports(&device);
        // A whole snapshot would cost a request at every look, for counts that are not shown.
        let contents = match listing.object.source {
            Source::Pools => kernel.pools(&device, details).map(Contents::Pools),
            _ => owner::tally(kernel, *facts, &device, details).map(Contents::Owners),
        };
        if contents.as_ref().is_err_and(|error| error.cause() == Cause::Removed) {
            continue;
        }
        let contents = console.carry_on(&device, contents)?;
        now.push(DeviceState::new(device, &ports, contents, previous));
    }
    Ok(now)
}
