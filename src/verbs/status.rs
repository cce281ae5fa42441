//! `status`.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Cause, Result};
use crate::rdma::selector::Selector;
use crate::status::{Status, render};

pub static VERB: Verb = Verb {
    name: "status",
    spelling: Spelling::WHOLE,
    purpose: "say what is wrong, and whether tuning is worth it",
    usage: "[dev DEV]\n\n\
        It changes nothing. Each finding ends with the command to run next.\n",
    options: Flags::of(&[Flag::Json, Flag::Pretty, Flag::From, Flag::Output]),
    output: OutputUse::Replace,
    has_results: false,
    parse: |words, options, context| {
        let selector = words.device()?.unwrap_or_else(Selector::all);
        let Some(context) = context else { return Ok(()) };
        status(context, &selector, options)
    },
};

fn status(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    let mut chosen = Vec::new();
    let mut status = Status::default();
    match context.devices_for(selector) {
        Ok(all) => {
            if !all.is_empty() || !selector.is_all() {
                chosen = context.select(selector, &all)?;
            }
            status.examine(&mut context.kernel, context.facts, &all, &chosen);
        }
        Err(error) if error.cause() == Cause::Unsupported => status.note_no_core(error),
        Err(error) => return Err(error),
    }
    context.gather_errors(options);
    if !options.has(Flag::Json) {
        render::put_text(&mut context.output.buffer, &status);
    }
    status.errors.iter().for_each(|error| context.note_failure(error));
    if options.has(Flag::Json) {
        context.put_results(options, &mut |json| render::put_json(json, &status));
    }
    Ok(())
}
