//! What a check gives.

use super::state::DeviceState;
use crate::output::shell::device_word;

/// What is known of the time of a total.
pub const AT_SOME_TIME: &str = "at an unknown time since the driver was loaded";

/// A list in a message names no more than this.
const MAX_NAMED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Something is wrong now, so that jobs fail, hang or lose a link.
    Problem,
    Advice,
}

impl Level {
    pub fn problem_if(is_problem: bool) -> Self {
        if is_problem { Self::Problem } else { Self::Advice }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Problem => "problem",
            Self::Advice => "advice",
        }
    }
}

pub struct Finding {
    /// Scripts depend on it.
    pub id: &'static str,
    pub level: Level,
    /// Tells the causes under one id apart. For people, those that share it are said once.
    pub cause: &'static str,
    pub subject: Subject,
    pub message: String,
    /// The command to run next, if frmr and busybox have one that helps.
    pub next: Option<String>,
}

pub enum Subject {
    Machine,
    /// The device with this name.
    Device(Vec<u8>),
    /// A function or a process, which the message names in these words.
    Other(String),
}

impl Finding {
    pub fn new(id: &'static str, level: Level, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { id, level, cause: "", subject: Subject::Machine, message, next: None }
    }

    pub fn because(self, cause: &'static str) -> Self {
        Self { cause, ..self }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub fn next(self, command: impl ToString) -> Self {
        Self { next: Some(command.to_string()), ..self }
    }

    /// `command` is given the word for the device, quoted for the shell.
    pub fn next_for(self, state: &DeviceState, command: impl FnOnce(&str) -> String) -> Self {
        self.next(command(&device_word(&state.device)))
    }
}

pub fn has_problem(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.level == Level::Problem)
}

/// Such as `a, b, c and 20 more`.
pub fn some_of(items: impl IntoIterator<Item: ToString>) -> String {
    let mut items = items.into_iter();
    let named = Vec::from_iter(items.by_ref().take(MAX_NAMED).map(|it| it.to_string())).join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
