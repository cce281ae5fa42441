//! `-b FILE`: a command on each line, each with a start of its own.

use super::command::{Action, Command, OutputUse, Parser, action};
use super::{line, save, suggest};
use crate::cli::script::{Line, Lines, place};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::{Cause, Error, ExitStatus, Result};
use crate::machine::Machine;
use crate::output::Console;
use crate::suggest::deliver::{replaces_settings, store};
use crate::suggest::draft::Draft;
use crate::suggest::request::DraftRequest;
use crate::text::Inert;

const LIMIT_MIB: u64 = 64;

pub static COMMAND: Command =
    Command { name: "a batch", options: Flags::BATCH, parse, ..Command::DEFAULT };

struct Batch {
    file: Vec<u8>,
    options: Options,
}

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    if let Some(word) = words.rest().first() {
        return Err(usage!(
            "unexpected '{}': with -b the commands come from the file",
            Inert(word)
        ));
    }
    let file = options.batch.clone().ok_or_else(|| usage!("--batch needs a value after it"))?;
    let batch = Batch { file, options: options.clone() };
    action(move |machine, console| batch.run(machine, console))
}

impl Batch {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let input = console.output.open_input(&self.file, LIMIT_MIB)?;
        let mut printed_only_settings = true;
        let mut drafts = Vec::<Vec<Draft>>::new();
        console.is_in_batch = true;
        let mut lines = Lines::new(&self.file, input.bytes());
        while let Some(line) = lines.next() {
            let line = line?;
            if line.words.is_empty() {
                continue;
            }
            let earlier = std::mem::replace(&mut console.status, ExitStatus::Success);
            let length = console.output.length();
            let ran = self.run_line(machine, console, line.texts());
            // All that a failed line prints is its object of results.
            let has_listing =
                ran.as_ref().is_ok_and(Vec::is_empty) && console.output.length() > length;
            printed_only_settings &= !has_listing;
            // Whoever feeds us through a pipe may be waiting for this answer.
            console.output.flush();
            let written = console.output.check();
            let place = place(&self.file, line.number);
            match ran {
                Err(error) if written.is_ok() => console.fail(error.at(place)),
                Err(_) => {}
                Ok(new) => {
                    if console.status != ExitStatus::Success {
                        console.say(format_args!("{place}: the command failed"));
                    }
                    drafts.extend(Some(new).filter(|new| !new.is_empty()));
                }
            }
            if console.status == ExitStatus::Success {
                console.status = earlier;
            } else if !self.options.has(Flag::Force) {
                console.output.abandon();
                return written;
            }
            written.map_err(|error| self.end_early(error, &mut lines))?;
        }
        if console.status == ExitStatus::Usage && console.has_changed {
            console.status = ExitStatus::Failure;
        }
        if console.status != ExitStatus::Success || console.output.length() == 0 {
            console.output.abandon();
        } else if let Some(path) = self.options.output.as_ref().filter(|_| !drafts.is_empty()) {
            // Settings alone are merged into the file, as they are outside a batch.
            if printed_only_settings && console.output.restart() {
                store(
                    machine,
                    console,
                    &Vec::from_iter(drafts.iter().map(Vec::as_slice)),
                    path,
                    false,
                )?;
            } else if replaces_settings(machine, console, path) {
                return Err(failure!(
                    "the batch has printed more than settings, which would ruin those in {}; it \
                     is left as it was. Run 'suggest' or 'save' with --output on its own",
                    Inert(path)
                ));
            }
        }
        Ok(())
    }

    /// Gives the settings that the line has printed.
    fn run_line(
        &self,
        machine: &mut Machine,
        console: &mut Console,
        arguments: Vec<Vec<u8>>,
    ) -> Result<Vec<Draft>> {
        let (mut options, words) = self.options.for_batch_line().parse(arguments)?;
        let (command, words) = line::choose(&words, &mut options)?;
        let has_file =
            !options.captures.is_empty() || options.output.is_some() || options.batch.is_some();
        let has_changed_before = std::mem::take(&mut console.has_changed);
        let drafter: Option<Parser<DraftRequest>> = match command.name {
            "suggest" => Some(suggest::parse),
            "save" => Some(save::parse),
            _ => None,
        };
        let run = || match drafter {
            _ if has_file || command.output == OutputUse::Private => {
                Err(usage!("capture, --batch, --from and --output cannot be used in a batch"))
            }
            Some(parser) => line::parse(command, parser, words, &options)?
                .confirm(machine)?
                .run(machine, console),
            None => {
                let action =
                    line::parse(command, command.parse, words, &options)?.confirm(machine)?;
                (action.run)(machine, console).map(|()| Vec::new())
            }
        };
        let ran = run();
        if let Err(error) = &ran {
            let results = line::failed_results(command, &options, error, console.has_changed);
            console.output.buffer.extend(results);
        }
        console.has_changed |= has_changed_before;
        ran
    }

    /// A reader that has gone is no fault, unless that leaves a change in the `rest` undone.
    fn end_early(&self, unwritten: Error, rest: impl Iterator<Item = Result<Line>>) -> Error {
        if unwritten.cause() != Cause::ClosedPipe {
            return unwritten;
        }
        let is_change = |line: &Line| -> Result<bool> {
            let (mut options, words) = self.options.for_batch_line().parse(line.texts())?;
            let (command, words) = line::choose(&words, &mut options)?;
            Ok(line::parse(command, command.parse, words, &options)?.meaning?.is_change)
        };
        match rest.map_while(Result::ok).find(|line| is_change(line).unwrap_or(false)) {
            Some(line) => fatal!(
                "{}: not done, since nobody reads the output any more; nor is any line after it",
                place(&self.file, line.number)
            ),
            None => unwritten,
        }
    }
}
