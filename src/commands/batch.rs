//! `-b FILE`: a command on each line, each with a start of its own.

use super::Context;
use super::lines::{Lines, Place};
use crate::cli::{self, Command, Flag, Options};
use crate::error::{Result, Status};

const LIMIT_MIB: u64 = 64;

pub fn batch(context: &mut Context, file: &[u8], options: &Options) -> Result {
    let mut lines = Lines::open(file, LIMIT_MIB)?;
    while let Some(line) = lines.next()? {
        if line.words.is_empty() {
            continue;
        }
        let earlier = std::mem::replace(&mut context.status, Status::Success);
        let ran = run_line(context, line.words, options);
        // Whoever feeds us through a pipe may be waiting for this answer.
        context.output.flush();
        let written = context.output.check();
        let place = Place { file, line: line.number };
        match ran {
            Err(error) if written.is_ok() => context.fail(error.at(&place)),
            Ok(()) if context.status != Status::Success => {
                context.say(&format_args!("{place}: the command failed"))
            }
            _ => {}
        }
        if context.status == Status::Success {
            context.status = earlier;
        } else if !options.has(Flag::Force) {
            context.output.abandon();
            return written;
        }
        written?;
    }
    Ok(())
}

fn run_line(context: &mut Context, words: Vec<Vec<u8>>, options: &Options) -> Result {
    let mut options = options.for_batch_line();
    let command = cli::parse(words, &mut options)?;
    if options.from.is_some()
        || options.output.is_some()
        || matches!(command, Command::Batch(_) | Command::Capture)
    {
        return Err(usage!("capture, --batch, --from and --output cannot stand in a batch"));
    }
    context.execute(&command, &options)
}
