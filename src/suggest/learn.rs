//! Learns from the workloads that have run, on this machine or on those in captures.

use super::advice::{self, Fleet};
use super::draft::{Draft, Policy};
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
    let drafts = |machine: &mut Machine, console: &mut Console| -> Result<Vec<Draft>> {
        let readings = reading::read(machine, console, &runs.devices)?.into_iter();
        Ok(readings.map(|reading| advice::for_peaks(reading, policy)).collect())
    };
    let drafts_of = |path: &[u8], machine: &mut Machine, console: &mut Console| {
        drafts(machine, console).map_err(|error| error.at(input_name(path)))
    };
    let mut fleet = Fleet::new(runs.written_as.clone());
    match runs.captures.as_slice() {
        [] | [_] if runs.written_as.is_none() => return drafts(machine, console),
        [] | [_] => fleet.add(drafts(machine, console)?),
        [earlier @ .., last] => {
            for path in earlier {
                let file = capture::read(console.output.open_input(path, capture::LIMIT_MIB)?)?;
                fleet.add(capture::replay(machine.host, path, &file, |it| {
                    drafts_of(path, it, console)
                })?);
            }
            fleet.add(drafts_of(last, machine, console)?);
        }
    }
    Ok(fleet.into_drafts())
}
