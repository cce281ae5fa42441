//! `capture`.

use super::command::{Action, Command, OutputUse, action};
use crate::capture;
use crate::card::Depth;
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::status::observe::observe;

pub static COMMAND: Command = Command {
    name: "capture",
    purpose: "save all that frmr can list, to read with --from",
    usage: "[--output FILE]\n\n\
        The format is pcap. It can hold memory keys, so the file is private.\n",
    examples: &[("frmr capture --output state.pcap", "save the state")],
    options: Flags::of(&[Flag::Details, Flag::Output]),
    output: OutputUse::Private,
    parse,
    ..Command::DEFAULT
};

fn parse(_: &mut Words, options: &Options) -> Result<Action> {
    let is_for_stdout = options.output.is_none();
    action(move |machine, console| {
        if console.output.is_terminal() {
            return Err(usage!(
                "a capture is binary and can hold memory keys, so it is not written to a terminal; \
                 use --output FILE"
            ));
        }
        if is_for_stdout {
            machine.host.make_stdout_private();
        }
        capture::take(machine, console, |machine, devices| {
            let state = observe(machine, devices, &Selector::all(), Depth::ALL).unwrap_or_default();
            state.devices.iter().filter_map(|it| it.totals.note(&state, &it.device)).collect()
        })
    })
}
