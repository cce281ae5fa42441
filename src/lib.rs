//! Shows and tunes the Linux RDMA core's FRMR pools, and lists RDMA resources.
//!
//! The interface is the command line, described in `frmr(8)`.

// The static binary is optimised for size, except for the few functions that run for every row.
#![cfg_attr(for_size, feature(optimize_attribute))]
// A panic in the static build is a bare trap.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unreachable,
    clippy::unwrap_used
)]

#[macro_use]
mod error;

mod capture;
mod card;
mod cli;
mod commands;
mod host;
mod listing;
mod machine;
mod measure;
mod memory;
mod metrics;
mod netlink;
mod output;
mod pools;
mod rdma;
mod settings;
mod status;
mod suggest;
mod text;
mod watch;

use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

/// False in the build for appliances, which has only plain `show`, `set` and `apply`. The rest is
/// still compiled there, and the linker leaves it out.
const IS_FULL: bool = cfg!(feature = "full");

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    host::end_on_signals_as_init();
    let mut arguments = std::env::args_os().map(OsStringExt::into_vec);
    let program = arguments.next().unwrap_or_default();
    ExitCode::from(commands::run(&program, arguments.collect(), &host::Linux::default()).code())
}

#[cfg(fuzzing)]
#[path = "../tests/fuzz/harness.rs"]
pub mod fuzzing;
#[cfg(test)]
mod tests;
