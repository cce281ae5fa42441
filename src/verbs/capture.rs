//! `capture`.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::capture;
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;
use crate::status::observe::observe;

pub static VERB: Verb = Verb {
    name: "capture",
    spelling: Spelling::WHOLE,
    purpose: "save all that frmr can list, to read with --from",
    usage: "[--output FILE]\n\n\
        The format is pcap. It can hold memory keys, so the file is private.\n",
    examples: &[example("frmr capture --output state.pcap", "save the state")],
    options: Flags::of(&[Flag::Details, Flag::Output]),
    output: OutputUse::Private,
    has_results: false,
    parse,
};

struct Capture {
    is_for_stdout: bool,
}

fn parse(_: &mut Words, options: &Options) -> Parsed {
    Ok(Box::new(Capture { is_for_stdout: options.output.is_none() }))
}

impl Command for Capture {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        if console.output.is_terminal() {
            return Err(usage!(
                "a capture is binary and can hold memory keys, so it is not written to a terminal; \
                 use --output FILE"
            ));
        }
        if self.is_for_stdout {
            machine.host.make_stdout_private();
        }
        capture::take(machine, console, |machine, devices| {
            _ = observe(machine, devices.to_vec(), &Selector::all())
        })
    }
}
