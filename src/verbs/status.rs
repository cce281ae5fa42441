//! `status`.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, ExitStatus, Result};
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::selector::Selector;
use crate::status::finding::has_problem;
use crate::status::observe::observe;
use crate::status::state::MachineState;
use crate::status::text::{self, View};
use crate::status::{checks, json};

pub static VERB: Verb = Verb {
    name: "status",
    spelling: Spelling::WHOLE,
    purpose: "say what is wrong, and whether tuning is worth it",
    usage: "[[dev] DEV] [--check]\n\n\
        It changes nothing. A finding is a problem if jobs fail or will fail. Any other\n\
        is advice. With --check, it exits 3 if there is a problem.\n",
    examples: &[
        example("frmr status", "what is wrong, and what to run next"),
        example("frmr status dev mlx5_0", "the details of one device"),
        example("frmr status --from state.pcap", "read a capture, on any machine"),
    ],
    options: Flags::of(&[Flag::Json, Flag::Pretty, Flag::Check, Flag::From, Flag::Output]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

struct Status {
    devices: Selector,
    format: Format,
    is_check: bool,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let devices =
        if words.take("dev") || !words.is_empty() { words.device(None)? } else { Selector::all() };
    let is_check = options.has(Flag::Check);
    Ok(Box::new(Status { devices, format: options.format(), is_check }))
}

impl Command for Status {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let (state, mut errors) = match machine.identified_devices([]) {
            Ok(all) => (observe(machine, all, &self.devices)?, Vec::new()),
            Err(error) if error.cause() == Cause::Unsupported => {
                (MachineState { lacks_core: true, ..MachineState::default() }, vec![error])
            }
            Err(error) => return Err(error),
        };
        errors.extend(state.unread.iter().map(|(device, error)| error.clone().at(device)));
        let findings = checks::findings(&state);

        console.begin_results(self.format);
        if self.format == Format::Text {
            let view = if self.devices.is_wildcard() { View::Overview } else { View::Details };
            text::lines(&state, &findings, view).iter().for_each(|line| console.print_line(line));
        }
        errors.into_iter().for_each(|error| console.fail(error));
        if let Format::Json { pretty } = self.format {
            console.print_results(json::object(&state, &findings), pretty);
        }
        if self.is_check && has_problem(&findings) {
            console.status = ExitStatus::CheckFailed;
        }
        Ok(())
    }
}
