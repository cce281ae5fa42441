//! Learns from the workloads that have run, on this machine or on those in captures.

use super::advice::{self, Fleet};
use super::draft::{Audience, Draft, Policy};
use super::reading;
use crate::capture;
use crate::error::Result;
use crate::host::input_name;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;

pub struct PastRuns {
    pub devices: Selector,
    pub captures: Vec<Vec<u8>>,
    /// The one word that all the lines are to have for their devices.
    pub written_as: Option<Selector>,
}

/// `machine` is that of the last capture, if there are any. The others are read one at a time.
pub fn learn(
    machine: &mut Machine,
    console: &mut Console,
    runs: &PastRuns,
    policy: Policy,
) -> Result<Vec<Draft>> {
    let mut fleet = Fleet::default();
    let mut add = |machine: &mut Machine, console: &mut Console| -> Result {
        for reading in reading::read(machine, console, &runs.devices)? {
            let draft = advice::for_peaks(reading, policy);
            let audience = runs.written_as.clone().map_or(draft.audience, Audience::Fitting);
            fleet.add(Draft { audience, ..draft }, policy);
        }
        Ok(())
    };
    match runs.captures.as_slice() {
        [] | [_] => add(machine, console)?,
        [earlier @ .., last] => {
            for path in earlier {
                let file = capture::read(console.output.open_input(path, capture::LIMIT_MIB)?)?;
                capture::replay(machine.host, path, &file, |machine| {
                    add(machine, console).map_err(|error| error.at(input_name(path)))
                })?;
            }
            add(machine, console).map_err(|error| error.at(input_name(last)))?;
        }
    }
    Ok(fleet.into_drafts())
}
