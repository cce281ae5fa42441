//! One line of settings, as it was written.

use std::fmt::Display;

use crate::cli::script::place;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

#[derive(Debug)]
pub struct Statement {
    pub origin: Origin,
    /// `None` if the line has no `dev`.
    pub device: Option<Selector>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause {
    pub change: Change,
    /// The position of its keyword among the words of its line.
    pub word: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Aging { seconds: u32 },
    Pin { key: PoolKey, count: u32 },
}

/// Where a setting comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// frmr's own command line: the words of `set`, or `--prune` or `--unpin`.
    Command,
    /// A line of the file, from 1.
    Line(u32),
    /// One of frmr's parameters on the kernel's command line, from 1.
    Parameter(u32),
}

impl Origin {
    /// `message`, after the place that it is about.
    pub fn label(self, file: &[u8], message: impl Display) -> String {
        match self {
            Self::Command => message.to_string(),
            Self::Line(line) => format!("{}: {message}", place(file, line)),
            Self::Parameter(number) => {
                format!("frmr's parameter {number} on the kernel's command line: {message}")
            }
        }
    }
}

impl Statement {
    /// A line without `dev` is for all devices.
    pub fn selector(&self) -> Selector {
        self.device.clone().unwrap_or_else(Selector::all)
    }

    pub fn has_pins(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause.change, Change::Pin { .. }))
    }
}
