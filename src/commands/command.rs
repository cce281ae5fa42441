//! What a command is: its help, and a parser that cannot reach the kernel and gives an action.

use crate::cli::{Flags, Options, Tool, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;

pub struct Command {
    pub name: &'static str,
    /// Whose command it is.
    pub tool: Tool,
    pub purpose: &'static str,
    /// What follows the name in its synopsis, and then the explanation.
    pub usage: &'static str,
    /// Each is a line and its purpose.
    pub examples: &'static [(&'static str, &'static str)],
    pub options: Flags,
    pub output: OutputUse,
    /// With `-j` it prints one object of results, even if it fails.
    pub has_results: bool,
    pub parse: Parser<Action>,
}

pub type Parser<T> = fn(&mut Words, &Options) -> Result<T>;

impl Command {
    pub const DEFAULT: Self = Self {
        name: "",
        tool: Tool::Frmr,
        purpose: "",
        usage: "",
        examples: &[],
        options: Flags::of(&[]),
        output: OutputUse::Replace,
        has_results: false,
        parse: |_, _| action(|_, _| Ok(())),
    };
}

/// What `--output` does to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputUse {
    None,
    Replace,
    /// It is replaced, and only its owner may read it.
    Private,
}

type Work = dyn FnOnce(&mut Machine, &mut Console) -> Result;

pub struct Action {
    pub run: Box<Work>,
    /// Whether it asks the kernel for a change.
    pub is_change: bool,
}

pub fn action(run: impl FnOnce(&mut Machine, &mut Console) -> Result + 'static) -> Result<Action> {
    change_if(false, run)
}

pub fn change(run: impl FnOnce(&mut Machine, &mut Console) -> Result + 'static) -> Result<Action> {
    change_if(true, run)
}

pub fn change_if(
    is_change: bool,
    run: impl FnOnce(&mut Machine, &mut Console) -> Result + 'static,
) -> Result<Action> {
    Ok(Action { run: Box::new(run), is_change })
}
