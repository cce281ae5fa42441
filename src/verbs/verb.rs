//! What a verb is: a parser, which cannot reach the kernel, and the command that it gives.

use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::suggest::draft::Draft;

pub struct Verb {
    pub name: &'static str,
    /// How the name and the keywords after it may be written.
    pub spelling: Spelling,
    pub purpose: &'static str,
    /// What follows the name in its synopsis, and then the explanation.
    pub usage: &'static str,
    pub examples: &'static [Example],
    pub options: Flags,
    pub output: OutputUse,
    /// With `-j` it prints one object of results, even if it fails.
    pub has_results: bool,
    pub parse: fn(&mut Words, &Options) -> Parsed,
}

impl Verb {
    /// Whether `rdma` has it too.
    pub fn is_rdmas(&self) -> bool {
        self.spelling == Spelling::RDMA
    }
}

pub type Parsed = Result<Box<dyn Command>>;

pub struct Example {
    pub line: &'static str,
    pub purpose: &'static str,
}

pub const fn example(line: &'static str, purpose: &'static str) -> Example {
    Example { line, purpose }
}

/// What `--output` does to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputUse {
    None,
    Replace,
    /// The verb edits it, as a settings file.
    Merge,
    /// It is replaced, and only its owner may read it.
    Private,
}

pub trait Command {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result;

    /// Whether it asks the kernel for a change.
    fn is_change(&self) -> bool {
        false
    }

    /// Also gives the settings that it has printed, which a batch merges into its file.
    fn run_in_batch(&self, machine: &mut Machine, console: &mut Console) -> Result<Vec<Draft>> {
        self.run(machine, console).map(|()| Vec::new())
    }
}
