//! What only a card's firmware can tell.

mod read;
mod state;
mod threads;

pub use read::{Depth, read_card};
pub use state::{CardState, PortState, no_answer};
pub use threads::CardThreads;
