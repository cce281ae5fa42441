//! The parts of a command line: options, words, quantities, and files of lines. Knows no command.

mod dialect;
mod flags;
mod options;
pub mod quantity;
pub mod script;
mod words;

pub use dialect::{Dialect, Tool};
pub use flags::{FLAGS, Flag, Flags};
pub use options::{Options, lacking};
pub use words::{CURSOR, Offer, Words};
