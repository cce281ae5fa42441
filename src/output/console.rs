//! What a command tells: its results, its messages and its exit status.

use std::fmt::Display;

use super::json::{Json, JsonObject};
use super::sink::Output;
use super::wrap::{CONSOLE_WIDTH, wrap};
use crate::error::{Cause, Error, ExitStatus, Result};
use crate::host::{Host, Stream};
use crate::text::{Text, put};

const PREFIX: &str = "frmr: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json { pretty: bool },
}

impl Format {
    /// For JSON, whether it is indented. The small build has none.
    pub fn json(self) -> Option<bool> {
        match self {
            Self::Json { pretty } if crate::IS_FULL => Some(pretty),
            _ => None,
        }
    }
}

pub struct Console<'a> {
    pub output: Output<'a>,
    /// For a command that goes on after a failure.
    pub status: ExitStatus,
    /// Something may have been changed, so the exit status can no longer be 2.
    pub has_changed: bool,
    /// The command is a line of a batch, which decides what becomes of the file of `--output`.
    pub is_in_batch: bool,
    host: &'a dyn Host,
    /// The failures since [`Self::begin_results`], if they are to be printed as JSON.
    errors: Option<Vec<String>>,
    said_once: Vec<&'static str>,
}

impl<'a> Console<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        let (output, status, said_once) = (Output::new(host), ExitStatus::Success, Vec::new());
        Self {
            output,
            status,
            has_changed: false,
            is_in_batch: false,
            host,
            errors: None,
            said_once,
        }
    }

    pub fn print(&mut self, text: &str) {
        self.output.buffer.put(text);
    }

    pub fn print_line(&mut self, line: impl Display) {
        put!(&mut self.output.buffer, "{line}\n");
    }

    /// `rdma` prints an empty list for most changes, whatever happens.
    pub fn print_empty_list(&mut self, format: Format) {
        if let Format::Json { pretty } = format {
            self.print(if pretty { "[ ]\n" } else { "[]\n" });
        }
    }

    /// Tells stderr, after the results so far.
    pub fn say(&mut self, message: impl Display) {
        self.output.flush();
        say(self.host, message);
    }

    pub fn say_once(&mut self, message: &'static str) {
        if !self.said_once.contains(&message) {
            self.said_once.push(message);
            self.say(message);
        }
    }

    /// For a message of several sentences, which is broken into lines that fit a console.
    pub fn say_at_length(&mut self, message: &str) {
        self.say(wrap(message, CONSOLE_WIDTH - PREFIX.len()).join("\n  "));
    }

    /// Tells a person why there is no output. Scripts get silence.
    pub fn hint(&mut self, message: impl Display) {
        if self.host.is_terminal(Stream::Stderr) {
            self.say(message);
        }
    }

    /// Tells of something that was not done.
    pub fn complain(&mut self, message: impl Display) {
        self.say(&message);
        self.keep_error(message);
    }

    pub fn complain_at_length(&mut self, message: &str) {
        self.say_at_length(message);
        self.keep_error(message);
    }

    fn keep_error(&mut self, message: impl Display) {
        if let Some(errors) = &mut self.errors {
            errors.push(message.to_string());
        }
    }

    /// Reports a failure that the command goes on after.
    pub fn fail(&mut self, error: Error) {
        self.complain(&error);
        self.status = self.admit_changes(error).exit_status();
    }

    /// Exit status 2 promises that nothing was changed.
    pub fn admit_changes(&self, error: Error) -> Error {
        match error.cause() {
            Cause::Usage if self.has_changed => error.with_cause(Cause::Fatal),
            _ => error,
        }
    }

    /// Reports a failure that is this device's alone, and gives `None` for it.
    pub fn carry_on<T>(&mut self, device: impl Display, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !error.ends_command() => {
                self.fail(error.at(device));
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    /// Like [`Self::carry_on`], for the kernel's answer to a change.
    pub fn note_change(&mut self, subject: impl Display, answer: Result) -> Result {
        self.has_changed |= self.carry_on(subject, answer)?.is_some();
        Ok(())
    }

    /// Leaves the file of `--output` alone, since the command has no result.
    pub fn abandon_output(&mut self) {
        if !self.is_in_batch {
            self.output.abandon();
        }
    }

    /// From now on failures are kept for [`Self::print_results`].
    pub fn begin_results(&mut self, format: Format) {
        self.errors = (format != Format::Text).then(Vec::new);
    }

    /// Prints the object of results, with the failures as its last member.
    pub fn print_results(&mut self, results: JsonObject, pretty: bool) {
        let errors = self.errors.take().into_iter().flatten().map(Json::text);
        results.with("errors", Json::array(errors)).put_line(&mut self.output.buffer, pretty);
    }
}

pub fn say(host: &dyn Host, message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = host.write(Stream::Stderr, format!("{PREFIX}{message}\n").as_bytes());
}
