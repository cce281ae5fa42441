//! Runs the process's command line.

use super::command::{Action, Command, OutputUse};
use super::line::{self, Parsed};
use super::{batch, suggest};
use crate::IS_FULL;
use crate::capture;
use crate::cli::{Flag, Options, Tool, Words};
use crate::error::{Cause, ExitStatus, Result};
use crate::host::{Host, Stream};
use crate::machine::Machine;
use crate::output::{Console, say};
use crate::text::parts;

/// `program` is the path that it was started under.
pub fn run(program: &[u8], arguments: Vec<Vec<u8>>, host: &dyn Host) -> ExitStatus {
    let is_rdma = parts(program, b'/').last() == Some(b"rdma");
    let parsed = Options::new(if is_rdma { Tool::Rdma } else { Tool::Frmr }).parse(arguments);
    parsed.and_then(|(options, words)| run_line(&words, options, host)).unwrap_or_else(|error| {
        say(host, &error);
        error.exit_status()
    })
}

fn run_line(words: &[Vec<u8>], mut options: Options, host: &dyn Host) -> Result<ExitStatus> {
    let wants_help = options.has(Flag::Help) || options.has(Flag::Version);
    let (command, words) = if IS_FULL && options.has(Flag::Batch) && !wants_help {
        (&batch::COMMAND, Words::new(words, options.dialect))
    } else {
        line::choose(words, &mut options)?
    };
    let (options, mut console) = (&options, Console::new(host));
    let ran = line::parse(command, command.parse, words, options)
        .and_then(|parsed| start(command, parsed, options, host, &mut console))
        .and_then(|()| console.output.commit());
    console.output.flush();
    match ran {
        Err(error) if matches!(console.status, ExitStatus::OfCommand(_)) => {
            say(host, error);
            Ok(console.status)
        }
        Err(error) if error.cause() != Cause::ClosedPipe => {
            let results = line::failed_results(command, options, &error, console.has_changed);
            // The error itself is about to be reported, which matters more than a failed write.
            let _ = host.write(Stream::Stdout, &results);
            Err(console.admit_changes(error))
        }
        _ => Ok(console.status),
    }
}

/// Connects a command to the kernel or a capture, and to stdout or a file.
fn start<'a>(
    command: &Command,
    parsed: Parsed<Action>,
    options: &'a Options,
    host: &dyn Host,
    console: &mut Console<'a>,
) -> Result {
    if let Some(path) =
        options.output.as_ref().filter(|_| IS_FULL && command.output != OutputUse::None)
    {
        console.output.redirect(path, command.output == OutputUse::Private)?;
    }
    if IS_FULL && options.captures.len() > 1 && command.name != suggest::COMMAND.name {
        console.say("only the last --from is read; only suggest reads several");
    }
    let run = |machine: &mut Machine, console: &mut Console| {
        (parsed.confirm(machine)?.run)(machine, console)
    };
    match options.captures.last().filter(|_| IS_FULL) {
        Some(path) => {
            let file = capture::read(console.output.open_input(path, capture::LIMIT_MIB)?)?;
            capture::replay(host, path, &file, |machine| run(machine, console))
        }
        None => run(&mut Machine::live(&mut *host.transport(), host), console),
    }
}
