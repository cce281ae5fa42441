//! `status`.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Result};
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::selector::Selector;
use crate::status::observe::observe;
use crate::status::state::MachineState;
use crate::status::{checks, render};

pub static VERB: Verb = Verb {
    name: "status",
    spelling: Spelling::WHOLE,
    purpose: "say what is wrong, and whether tuning is worth it",
    usage: "[dev DEV]\n\n\
        It changes nothing. Each finding ends with the command to run next.\n",
    examples: &[
        example("frmr status", "what is wrong, and what to run next"),
        example("frmr status --from state.pcap", "read a capture, on any machine"),
    ],
    options: Flags::of(&[Flag::Json, Flag::Pretty, Flag::From, Flag::Output]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

struct Status {
    devices: Selector,
    format: Format,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let devices = words.optional_device()?.unwrap_or_else(Selector::all);
    Ok(Box::new(Status { devices, format: options.format() }))
}

impl Command for Status {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let state = match machine.identified_devices([&self.devices]) {
            Ok(all) if self.devices.is_all() => observe(machine, &all, &all),
            Ok(all) => {
                let chosen = machine.select(&self.devices, &all)?;
                observe(machine, &all, &chosen)
            }
            Err(error) if error.cause() == Cause::Unsupported => {
                MachineState { lacks_core: true, errors: vec![error], ..MachineState::default() }
            }
            Err(error) => return Err(error),
        };
        let findings = checks::findings(&state);
        console.begin_results(self.format);
        if self.format == Format::Text {
            render::lines(&state, &findings).iter().for_each(|line| console.print_line(line));
        }
        state.errors.iter().for_each(|error| console.fail(error.clone()));
        if let Format::Json { pretty } = self.format {
            console.print_results(render::json(&state, &findings), pretty);
        }
        Ok(())
    }
}
