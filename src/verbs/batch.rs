//! `-b FILE`: a command on each line, each with a start of its own.

use super::{Context, OutputUse, Verb, merge, put_failure};
use crate::cli::script::{Line, Lines, Place};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Result, Status};

const LIMIT_MIB: u64 = 64;

pub static VERB: Verb = Verb {
    name: "a batch",
    spelling: Spelling::WHOLE,
    purpose: "",
    usage: "",
    options: Flags::LISTING.and(&[Flag::Force, Flag::Batch]),
    output: OutputUse::Replace,
    has_results: false,
    parse: |_, options, context| {
        let Some(context) = context else { return Ok(()) };
        batch(context, options)
    },
};

fn batch(context: &mut Context, options: &Options) -> Result {
    let file = options.batch.as_deref().unwrap_or_default();
    let mut lines = Lines::new(context.open(file, LIMIT_MIB)?, false);
    let (mut has_succeeded, mut printed_only_settings) = (false, true);
    context.drafts = Some(Vec::new());
    let mut line = Line::default();
    while lines.read(&mut line)? {
        if line.words.is_empty() {
            continue;
        }
        let earlier = std::mem::replace(&mut context.status, Status::Success);
        let (mut verb, length) = (&super::help::VERB, context.output.length());
        let ran = run_line(context, &mut line.words, options, &mut verb);
        printed_only_settings &=
            verb.output == OutputUse::Merge || length == context.output.length();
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
            (context.status, has_succeeded) = (earlier, true);
        } else if !options.has(Flag::Force) {
            context.output.abandon();
            return written;
        }
        written?;
    }
    if context.status == Status::Usage && context.has_changed {
        context.status = Status::Failure;
    }
    match context.drafts.take() {
        _ if context.status != Status::Success && !has_succeeded => context.output.abandon(),
        // Settings alone are merged into the file, as they are outside a batch.
        Some(mut drafts)
            if printed_only_settings && !drafts.is_empty() && context.output.restart() =>
        {
            merge::store(context, &mut drafts, options, &mut false)?;
        }
        _ => {}
    }
    Ok(())
}

fn run_line(
    context: &mut Context,
    words: &mut Vec<Vec<u8>>,
    options: &Options,
    verb: &mut &Verb,
) -> Result {
    let mut options = options.for_batch_line();
    let ran = super::check(words, &mut options, verb).and_then(|()| {
        let has_file =
            options.from.is_some() || options.output.is_some() || options.batch.is_some();
        if has_file || verb.output == OutputUse::Private {
            return Err(usage!("capture, --batch, --from and --output cannot be used in a batch"));
        }
        super::dispatch(words, &options, verb, Some(context))
    });
    ran.inspect_err(|error| put_failure(&mut context.output.buffer, verb, &options, error))
}
