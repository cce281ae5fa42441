//! The parts of a command line: options, words, quantities, and files of lines. Knows no verb.

pub mod options;
pub mod quantity;
pub mod script;
mod words;

pub use options::{Flag, Flags, Options};
pub use words::{CURSOR, Offer, Spelling, Words};
