//! The file of `--state`: a capture that holds only notes, about what the last run has seen.

use super::state::MachineState;
use super::totals::Totals;
use crate::capture::{self, Note};
use crate::error::Result;
use crate::host::facts::kind::FUNCTIONS;
use crate::host::{Fact, Facts, Host, Input};
use crate::output::{Console, Output};
use crate::rdma::address::Function;
use crate::rdma::sysfs::PCI;
use crate::text::{Inert, parts};

pub struct StateFile<'a> {
    host: &'a dyn Host,
    path: &'a [u8],
    output: Output<'a>,
}

#[derive(Default)]
struct LastRun {
    /// For each of the machine's devices.
    totals: Vec<Option<Totals>>,
    /// The physical functions that have had a device since the boot.
    functions: Vec<Function>,
}

impl<'a> StateFile<'a> {
    /// Waits until no other run has the file.
    pub fn lock(host: &'a dyn Host, path: &'a [u8]) -> Result<Self> {
        let mut output = Output::new(host);
        output.redirect(path, false).map(|()| Self { host, path, output })
    }

    /// Notes in `state` what has changed since the last run, and prepares the file for the next.
    pub fn compare(mut self, state: &mut MachineState, console: &mut Console) -> Result<Self> {
        let LastRun { mut totals, mut functions } = self.read(state, console)?;
        totals.resize(state.all.len(), None);
        for (device, totals) in state.all.iter().zip(&mut totals) {
            let mut read = state.devices.iter_mut();
            let Some(read) = read.find(|it| it.device.index == device.index) else { continue };
            if let Some(earlier) = totals {
                read.rises = read.totals.since(earlier).or(read.rises.clone());
                read.has_earlier_run = true;
            }
            // What could not be read this time is compared the next time.
            *totals = Some(read.totals.clone().or(totals.take().unwrap_or_default()));
        }

        let facts: &dyn Facts = self.host;
        let is_gone = |it: &&Function| facts.exists(PCI) && !facts.exists(&format!("{PCI}/{it}"));
        state.vanished = functions.iter().filter(is_gone).map(Function::to_string).collect();
        let present =
            state.all.iter().filter(|it| it.is_pf()).filter_map(|it| it.location.function);
        functions.extend(Vec::from_iter(present.filter(|it| !functions.contains(it))));

        let list = String::from_iter(functions.iter().map(|function| format!("{function}\n")));
        let notes = state.all.iter().zip(totals).filter_map(|(it, totals)| totals?.note(state, it));
        let notes = notes.chain(Note::new(Fact::at(FUNCTIONS, &state.boot_id), list.as_bytes()));
        capture::write_notes(&mut self.output, self.host, &Vec::from_iter(notes));
        Ok(self)
    }

    /// A file that is damaged may also be someone's own, so a copy of it is kept.
    fn read(&self, state: &MachineState, console: &mut Console) -> Result<LastRun> {
        let file = match self.output.replaces_file() {
            true => Input::open(self.host, self.path, capture::LIMIT_MIB)?.read_all()?,
            false => Vec::new(),
        };
        let stored = capture::replay(self.host, self.path, &file, |stored| {
            let totals =
                state.all.iter().map(|it| Totals::stored(stored.facts, state, it)).collect();
            let list =
                stored.facts.look_up(Fact::at(FUNCTIONS, &state.boot_id)).unwrap_or_default();
            let functions = parts(&list, b'\n').filter_map(Function::parse).collect();
            // A whole capture is no state file.
            Ok(stored.kernel.devices(false).is_err().then_some(LastRun { totals, functions }))
        });
        let stored = stored.ok().flatten();
        if stored.is_none() && !file.is_empty() {
            let old = [self.path, b".old"].concat();
            let mut copy = Output::new(self.host);
            copy.redirect(&old, true)?;
            copy.buffer = file;
            copy.commit()?;
            let (path, old) = (Inert(self.path), Inert(&old));
            console.say(format_args!("warning: {path} was no state file, and is now {old}"));
        }
        Ok(stored.unwrap_or_default())
    }

    pub fn commit(mut self) -> Result {
        self.output.commit()
    }
}
