//! The file of `--state`: a capture that holds only the totals of the last run.

use super::state::MachineState;
use super::totals::Totals;
use crate::capture;
use crate::error::Result;
use crate::host::{Host, Input};
use crate::output::{Console, Output};
use crate::text::Inert;

pub struct StateFile<'a> {
    host: &'a dyn Host,
    path: &'a [u8],
    output: Output<'a>,
}

impl<'a> StateFile<'a> {
    /// Waits until no other run has the file.
    pub fn lock(host: &'a dyn Host, path: &'a [u8]) -> Result<Self> {
        let mut output = Output::new(host);
        output.redirect(path, false).map(|()| Self { host, path, output })
    }

    /// Notes in `state` what has risen since the last run, and prepares the file for the next.
    pub fn compare(&mut self, state: &mut MachineState, console: &mut Console) {
        let mut earlier = self.read(state).unwrap_or_else(|_| {
            let path = Inert(self.path);
            console
                .say(format_args!("warning: {path} holds no earlier reading, and is written anew"));
            Vec::new()
        });
        earlier.resize(state.all.len(), None);
        let mut latest = Vec::new();
        for (device, earlier) in state.all.iter().zip(earlier) {
            let mut totals = earlier.clone().unwrap_or_default();
            if let Some(read) = state.devices.iter_mut().find(|it| it.device.index == device.index)
            {
                if let Some(earlier) = &earlier {
                    read.rises = read.totals.since(earlier).or(read.rises.clone());
                    read.has_earlier_run = true;
                }
                // What could not be read this time is compared the next time.
                totals = read.totals.clone().or(totals);
            }
            latest.push(totals);
        }
        let notes = state.all.iter().zip(latest).filter_map(|(it, totals)| totals.note(state, it));
        capture::write_notes(&mut self.output, self.host, &Vec::from_iter(notes));
    }

    /// The totals of each device. On a first run there are none.
    fn read(&self, state: &MachineState) -> Result<Vec<Option<Totals>>> {
        if !self.output.replaces_file() {
            return Ok(Vec::new());
        }
        let file = capture::read(Input::open(self.host, self.path, capture::LIMIT_MIB)?)?;
        if file.is_empty() {
            return Ok(Vec::new());
        }
        capture::replay(self.host, self.path, &file, |stored| {
            Ok(state.all.iter().map(|it| Totals::stored(stored.facts, state, it)).collect())
        })
    }

    pub fn commit(mut self) -> Result {
        self.output.commit()
    }
}
