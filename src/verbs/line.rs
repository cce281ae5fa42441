//! One command line, from the shell or from a batch.

use super::lookup::take_verb;
use super::verb::{Parsed, Verb};
use super::{bare_device, complete, help};
use crate::IS_FULL;
use crate::cli::{Flag, Options, Spelling, Words};
use crate::error::{Error, Result};
use crate::output::Format;
use crate::output::json::Json;
use crate::pools::render;

/// The verb that a line is for, and the words after it.
pub fn choose<'w>(words: &'w [Vec<u8>], options: &Options) -> Result<(&'static Verb, Words<'w>)> {
    let mut words = Words::new(words, Spelling::WHOLE);
    let verb = if options.has(Flag::Version) {
        &help::VERSION
    } else if options.has(Flag::Help) || words.is_empty() {
        &help::OPTION
    } else if IS_FULL && words.take(complete::VERB.name) {
        &complete::VERB
    } else {
        take_verb(&mut words, options.is_rdma)?
    };
    Ok((verb, words))
}

/// Checks all that can be checked without the kernel.
pub fn parse(verb: &Verb, mut words: Words, options: &Options) -> Parsed {
    let parse = |words: &mut Words| {
        let command = (verb.parse)(words, options)?;
        words.end()?;
        options.allow(verb.name, verb.options)?;
        Ok(command)
    };
    if options.is_rdma { parse(&mut words) } else { bare_device::parse(words, parse) }
}

/// The object of results for a command that failed as a whole, if it was asked for one.
pub fn failed_results(verb: &Verb, options: &Options, error: &Error, changed: bool) -> Vec<u8> {
    let mut text = Vec::new();
    if let (true, Format::Json { pretty }) = (IS_FULL && verb.has_results, options.results_format())
    {
        let results = render::json::head(changed, false, []);
        results.with("errors", Json::array([Json::text(error)])).put_line(&mut text, pretty);
    }
    text
}
