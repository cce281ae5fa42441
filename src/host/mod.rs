//! All that is outside the process, behind traits so that tests and captures can stand in for it.

mod clock;
mod facts;
pub mod file;
mod input;
mod linux;
mod lock;
mod namespace;
mod parameters;
mod permissions;
mod processes;
mod program;
mod replacement;
mod signals;
mod surroundings;

pub use clock::{Clock, Milliseconds};
pub use facts::{Access, Facts, MemlockUser};
pub use input::{Input, input_name};
pub use linux::Linux;
pub use lock::Lock;
pub use namespace::open_namespace;
pub use replacement::Replacement;
pub use signals::end_on_signals_as_init;
#[cfg(any(test, fuzzing))]
pub use surroundings::Job;
pub use surroundings::{Host, Stream, map_in_parallel};
