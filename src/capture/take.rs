//! Makes every request that a listing can make, and keeps the replies.
//!
//! Most results are dropped here: the calls are made only so that they are recorded.

use std::collections::BTreeSet;

use super::note::Note;
use super::record::{self, noting, recording};
use crate::card::no_answer;
use crate::error::{Cause, Result};
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::device::Device;
use crate::rdma::query::ABOUT_PORTS;
use crate::rdma::table::{TABLES, Table};
use crate::rdma::uapi::attr;
use crate::rdma::{DumpRequest, gids};

/// Prints a capture. It also keeps the facts that `examine` looks up, and the notes that it gives.
pub fn take(
    machine: &mut Machine,
    console: &mut Console,
    examine: impl FnOnce(&mut Machine, Vec<Device>) -> Vec<Note>,
) -> Result {
    record::begin(&mut console.output, machine.host);
    let listed = recording(machine, &mut console.output, |machine| {
        machine.facts.memory();
        let devices = machine.kernel.devices(true)?;
        machine.kernel.is_exclusive();
        let _ = machine.kernel.character_device(b"rdma_cm", None);
        Ok(devices)
    });
    let devices = listed.inspect_err(|_| console.output.buffer.clear())?;

    let silent = machine.silent_cards(&devices);
    let mut recorder = Recorder { machine, console, threads: BTreeSet::new() };
    for device in &devices {
        let is_silent = silent.contains(&device.index);
        if is_silent {
            recorder.console.say(no_answer().at(device));
        }
        let saved = recorder.save_device(device, is_silent);
        recorder.console.carry_on(device, saved)?;
    }
    // The replies that this needs are saved already.
    noting(machine, &mut console.output, silent, |machine| {
        let devices = machine.identify(devices, &[]);
        for device in &devices {
            (1..=device.ports).for_each(|port| _ = gids::table(machine.facts, device, port));
        }
        examine(machine, devices)
    });
    record::end(&mut console.output, machine.host);
    Ok(())
}

struct Recorder<'t, 'm, 'c> {
    machine: &'t mut Machine<'m>,
    console: &'t mut Console<'c>,
    /// Those whose names have been saved.
    threads: BTreeSet<u32>,
}

impl Recorder<'_, '_, '_> {
    fn save_device(&mut self, device: &Device, is_silent: bool) -> Result {
        recording(self.machine, &mut self.console.output, |Machine { kernel, .. }| {
            kernel.verbs_node(device);
            for port in (1..=device.ports).filter(|_| !is_silent) {
                for query in ABOUT_PORTS {
                    // Many ports have no counters. A refusal replays as the same error.
                    let _ = kernel.ask(query, Some(device.link(port)), &mut |_| Ok(()));
                }
            }
        });
        for details in [false, true] {
            let saved = recording(self.machine, &mut self.console.output, |machine| {
                machine.kernel.summary(device, details).map(drop)
            });
            self.go_on(device, "summary", saved)?;
        }
        for table in TABLES {
            let can_be_made = |query: &DumpRequest| !(is_silent && table.asks_firmware(query.raw));
            let saved =
                queries(table, device).filter(can_be_made).map(|query| self.save_dump(query));
            let first_failure = saved.fold(Ok(()), Result::and);
            self.go_on(device, table.name, first_failure)?;
        }
        Ok(())
    }

    /// One listing that fails does not keep the others out, unless the device has gone.
    fn go_on(&mut self, device: &Device, listing: &str, saved: Result) -> Result {
        match saved {
            Err(error) if error.cause() == Cause::Removed => Err(error),
            saved => self.console.carry_on(device, saved.map_err(|it| it.at(listing))).map(drop),
        }
    }

    fn save_dump(&mut self, query: DumpRequest) -> Result {
        let dumped = recording(
            self.machine,
            &mut self.console.output,
            |Machine { kernel, facts, .. }| {
                kernel.dump(query, &mut |entry| {
                    let mut next = entry.find(attr::PID)?.map(|thread| thread.u32()).transpose()?;
                    while let Some(thread) = next.filter(|&thread| self.threads.insert(thread)) {
                        facts.thread_name(thread);
                        next = facts.process_of(thread);
                    }
                    Ok(())
                })
            },
        );
        match dumped {
            // What the kernel cannot list is no fault of the capture's, and replays as the same error.
            Err(error) if error.cause() == Cause::Unsupported || query.raw => {
                self.console.output.check()
            }
            dumped => dumped,
        }
    }
}

/// Every dump of `table` that can give other entries.
fn queries(table: &'static Table, device: &Device) -> impl Iterator<Item = DumpRequest> {
    let queries = [false, true].into_iter().flat_map(move |raw| {
        [true, false].map(|details| DumpRequest { raw, ..DumpRequest::new(table, device, details) })
    });
    queries.filter(|it| {
        (!it.raw || table.raw_command.is_some()) && (it.details || table.hides_entries)
    })
}
