//! Runs whole command lines in this process, on recorded captures and on a simulated machine.

// In a test, a panic is the report.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unreachable,
    clippy::unwrap_used
)]

mod scratch;
mod sim;
mod support;

mod capture;
mod commands;
mod error;
mod large_inputs;
mod listing;
mod measure;
mod metrics;
mod netlink;
mod pools;
mod rdma;
mod settings;
mod sim_against_kernel;
mod status;
mod suggest;
mod watch;
