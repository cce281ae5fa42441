//! `status`.

use super::command::{Action, Command, action};
use crate::card::Depth;
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::{Cause, ExitStatus, Result};
use crate::machine::Need;
use crate::output::Format;
use crate::rdma::selector::Selector;
use crate::status::finding::has_problem;
use crate::status::observe::observe;
use crate::status::state::MachineState;
use crate::status::state_file::StateFile;
use crate::status::text::{self, View};
use crate::status::{checks, json};

pub static COMMAND: Command = Command {
    name: "status",
    purpose: "say what is wrong, and whether tuning is worth it",
    usage: "[[dev] DEV] [--check] [--state FILE]\n\n\
        A finding is a problem if something is wrong now. Any other is advice.\n  \
        --check       exit 3 if there is a problem\n  \
        --state FILE  also report the errors counted since the last run with this file\n",
    examples: &[
        ("frmr status", "what is wrong, and what to run next"),
        ("frmr status dev mlx5_0", "the details of one device"),
        ("frmr status --from state.pcap", "read a capture, on any machine"),
    ],
    options: Flags::of(&[
        Flag::Json,
        Flag::Pretty,
        Flag::Check,
        Flag::State,
        Flag::From,
        Flag::Output,
    ]),
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let devices =
        if words.take("dev") || !words.is_empty() { words.device(None)? } else { Selector::all() };
    let (format, is_check) = (options.format(), options.has(Flag::Check));
    let (view, depth) = if devices.is_wildcard() {
        (View::Overview, Depth::HEALTH)
    } else {
        (View::Details, Depth::ALL)
    };
    let state_path = options.state.clone();
    if state_path.is_some() && options.has(Flag::From) {
        return Err(usage!("--state does not go with --from, since a capture does not change"));
    }
    if state_path.as_ref().is_some_and(|path| path == b"-" || options.output.as_ref() == Some(path))
    {
        return Err(usage!("--state needs a file of its own"));
    }
    action(move |machine, console| {
        let file = state_path.as_ref().map(|path| StateFile::lock(machine.host, path));
        let (mut state, mut errors) = match machine.all_devices(&[], Need::Location) {
            Ok(all) => (observe(machine, all, &devices, depth)?, Vec::new()),
            Err(error) if error.cause() == Cause::Unsupported => {
                (MachineState { lacks_core: true, ..MachineState::default() }, vec![error])
            }
            Err(error) => return Err(error),
        };
        errors.extend(state.unread.iter().map(|(device, error)| error.clone().at(device)));
        let file = file.map(|file| file?.compare(&mut state, console)).transpose();
        errors.extend(file.as_ref().err().cloned());
        let findings = checks::findings(&state);

        console.begin_results(format);
        if format == Format::Text {
            text::lines(&state, &findings, view).iter().for_each(|line| console.print_line(line));
        }
        errors.into_iter().for_each(|error| console.fail(error));
        if let Format::Json { pretty } = format {
            console.print_results(json::object(&state, &findings), pretty);
        }
        // The report comes first, so that no rise is forgotten before it has been told.
        console.output.flush();
        if let Ok(Some(file)) = file {
            file.commit().unwrap_or_else(|error| console.fail(error));
        }
        if is_check && has_problem(&findings) {
            console.status = ExitStatus::CheckFailed;
        }
        Ok(())
    })
}
