//! One command line, from the shell or from a batch.

use super::command::{Command, Parser};
use super::{complete, help};
use crate::IS_FULL;
use crate::cli::{Flag, Options, Words};
use crate::error::{Error, Result};
use crate::machine::{Machine, Need};
use crate::output::json::Json;
use crate::pools::render;
use crate::rdma::selector::{self, Selector};
use crate::text::cut;

/// The command that a line is for, and the words after it. This settles the line's dialect.
pub fn choose<'w>(
    words: &'w [Vec<u8>],
    options: &mut Options,
) -> Result<(&'static Command, Words<'w>)> {
    let mut words = Words::new(words, options.dialect);
    let command = if options.has(Flag::Version) {
        &help::VERSION
    } else if options.has(Flag::Help) || words.is_empty() {
        &help::OPTION
    } else if IS_FULL && words.take(complete::COMMAND.name) {
        &complete::COMMAND
    } else {
        help::take_command(&mut words)?
    };
    options.dialect = words.dialect;
    Ok((command, words))
}

/// A line whose meaning may depend on whether one of its words is a device.
pub struct Parsed<T> {
    pub meaning: Result<T>,
    /// That word, and what is wrong with the line if it is no device.
    bare_device: Option<(Selector, Error)>,
}

/// Checks all that can be checked without the kernel.
pub fn parse<T>(
    command: &Command,
    parser: Parser<T>,
    mut words: Words,
    options: &Options,
) -> Result<Parsed<T>> {
    let meaning = parser(&mut words, options).and_then(|meaning| {
        words.end()?;
        options.allow(command.name, command.options).map(|()| meaning)
    });
    let bare_device = words.bare_device.map(|it| (Selector::new(cut(it.word, b'/').0), it.typo));
    match (meaning, bare_device) {
        (Err(error), None) => Err(error),
        (meaning, bare_device) => Ok(Parsed { meaning, bare_device }),
    }
}

impl<T> Parsed<T> {
    pub fn confirm(self, machine: &mut Machine) -> Result<T> {
        // An address or a glob is no misspelt keyword.
        let is_word = |(it, _): &(Selector, Error)| it.is_name() && !it.is_wildcard();
        let Some((device, typo)) = self.bare_device.filter(is_word) else {
            return self.meaning;
        };
        match machine.all_devices(&[&device], Need::Name).unwrap_or_default() {
            devices if devices.is_empty() => Err(typo),
            devices if device.select(&devices).is_empty() => {
                Err(usage!("{typo}; the devices are {}", selector::names(&devices)))
            }
            _ => self.meaning,
        }
    }
}

/// The object of results for a command that failed as a whole, if it was asked for one.
pub fn failed_results(
    command: &Command,
    options: &Options,
    error: &Error,
    changed: bool,
) -> Vec<u8> {
    let mut text = Vec::new();
    if let Some(pretty) = options.results_format().json().filter(|_| command.has_results) {
        let results = render::json::head(changed, false, []);
        results.with("errors", Json::array([Json::text(error)])).put_line(&mut text, pretty);
    }
    text
}
