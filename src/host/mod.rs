//! All that is outside the process, behind traits so that tests and captures can stand in for it.

mod clock;
pub mod facts;
pub mod file;
mod input;
mod interface;
mod linux;
mod lock;
mod namespace;
pub mod parameters;
mod permissions;
mod processes;
mod program;
mod replacement;
mod signals;

pub use clock::{Clock, Milliseconds};
pub use facts::{Access, Fact, Facts, MemlockUser};
pub use input::{Input, input_name};
#[cfg(any(test, fuzzing))]
pub use interface::Job;
pub use interface::{Host, Stream, map_in_parallel};
pub use linux::Linux;
pub use lock::Lock;
pub use namespace::open_namespace;
pub use replacement::Replacement;
pub use signals::end_on_signals_as_init;
