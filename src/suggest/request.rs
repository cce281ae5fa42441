//! What `suggest` and `save` ask for, and the drafts that answer it.

use super::advice::{self, Fleet};
use super::deliver::{Destination, deliver};
use super::draft::{Audience, Draft, Policy};
use super::reading;
use super::regions::{Pages, Regions};
use crate::capture;
use crate::error::Result;
use crate::host::input_name;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;

pub struct DraftRequest {
    pub topic: DraftTopic,
    pub destination: Destination,
}

pub enum DraftTopic {
    PresentPins(Selector),
    Regions { id: Selector, regions: Vec<Regions>, pages: Pages, policy: Policy },
    Peaks(PastRuns, Policy),
}

impl DraftRequest {
    /// Also gives the drafts, since a batch may have a file to store them in.
    pub fn run(self, machine: &mut Machine, console: &mut Console) -> Result<Vec<Draft>> {
        console.begin_results(self.destination.format);
        let drafts = match self.topic {
            DraftTopic::PresentPins(devices) => reading::read(machine, console, &devices)?
                .into_iter()
                .map(advice::present_pins)
                .collect(),
            DraftTopic::Regions { id, regions, pages, policy } => {
                let warnings = regions.iter().flat_map(Regions::warnings);
                warnings.chain(pages.warning(&regions)).for_each(|it| console.say_at_length(&it));
                vec![advice::for_regions(id, &regions, pages, policy)]
            }
            DraftTopic::Peaks(runs, policy) => learn(machine, console, &runs, policy)?,
        };
        deliver(machine, console, &drafts, &self.destination).map(|()| drafts)
    }
}

pub struct PastRuns {
    pub devices: Selector,
    pub captures: Vec<Vec<u8>>,
    /// The one word that all the lines are to have for their devices.
    pub written_as: Option<Selector>,
}

/// `machine` is that of the last capture, if there are any. The others are read one at a time.
fn learn(
    machine: &mut Machine,
    console: &mut Console,
    runs: &PastRuns,
    policy: Policy,
) -> Result<Vec<Draft>> {
    let mut fleet = Fleet::default();
    let mut add = |machine: &mut Machine, console: &mut Console| -> Result {
        for reading in reading::read(machine, console, &runs.devices)? {
            let draft = advice::for_peaks(reading, policy);
            let audience = runs.written_as.clone().map_or(draft.audience, Audience::Selected);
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
