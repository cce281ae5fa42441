//! Runs the process's command line.

use super::verb::{Command, OutputUse, Verb};
use super::{batch, line, suggest};
use crate::IS_FULL;
use crate::capture;
use crate::cli::{Flag, Options, Spelling, Words};
use crate::error::{Cause, ExitStatus, Result};
use crate::host::{Host, Stream};
use crate::machine::Machine;
use crate::output::{Console, Output, say};
use crate::text::parts;

/// `program` is the path that it was started under.
pub fn run(program: &[u8], arguments: Vec<Vec<u8>>, host: &dyn Host) -> ExitStatus {
    let is_rdma = parts(program, b'/').last() == Some(b"rdma");
    let parsed = Options::new(is_rdma).parse(arguments);
    parsed.and_then(|(options, words)| run_line(&words, &options, host)).unwrap_or_else(|error| {
        say(host, &error);
        error.exit_status()
    })
}

fn run_line(words: &[Vec<u8>], options: &Options, host: &dyn Host) -> Result<ExitStatus> {
    let wants_help = options.has(Flag::Help) || options.has(Flag::Version);
    let (verb, words) = if IS_FULL && options.has(Flag::Batch) && !wants_help {
        (&batch::VERB, Words::new(words, Spelling::WHOLE))
    } else {
        line::choose(words, options)?
    };
    let mut console = Console::new(host, Output::new(host));
    let ran = line::parse(verb, words, options)
        .and_then(|command| start(verb, &*command, options, host, &mut console))
        .and_then(|()| console.output.commit());
    console.output.flush();
    match ran {
        Err(error) if matches!(console.status, ExitStatus::OfCommand(_)) => {
            say(host, error);
            Ok(console.status)
        }
        Err(error) if error.cause() != Cause::ClosedPipe => {
            let results = line::failed_results(verb, options, &error, console.has_changed);
            // The error itself is about to be reported, which matters more than a failed write.
            let _ = host.write(Stream::Stdout, &results);
            Err(console.admit_changes(error))
        }
        _ => Ok(console.status),
    }
}

/// Connects a command to the kernel or a capture, and to stdout or a file.
fn start<'a>(
    verb: &Verb,
    command: &dyn Command,
    options: &'a Options,
    host: &dyn Host,
    console: &mut Console<'a>,
) -> Result {
    if let Some(path) =
        options.output.as_ref().filter(|_| IS_FULL && verb.output != OutputUse::None)
    {
        console.output.redirect(path, verb.output == OutputUse::Private)?;
    }
    if IS_FULL && options.captures.len() > 1 && verb.name != suggest::VERB.name {
        console.say("only the last --from is read; only suggest reads several");
    }
    match options.captures.last().filter(|_| IS_FULL) {
        Some(path) => {
            let file = capture::read(console.output.open_input(path, capture::LIMIT_MIB)?)?;
            capture::replay(host, path, &file, |machine| command.run(machine, console))
        }
        None => command.run(&mut Machine::live(&mut *host.transport(), host), console),
    }
}
