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

mod apply;
mod arguments;
mod as_rdma;
mod at_boot;
mod bare_device;
mod batch;
mod captures;
mod changes;
mod cmdline;
mod completion;
mod cost;
mod damage;
mod decisions;
mod devices;
mod filters;
mod flush;
mod follow;
mod foresight;
mod holding;
mod identity;
mod limits;
mod links;
mod listing;
mod manual;
mod measure;
mod merging;
mod metrics;
mod model;
mod monitor;
mod names;
mod newer_kernels;
mod old_kernels;
mod owner;
mod races;
mod regions;
mod replay;
mod requests;
mod results;
mod safety;
mod saving;
mod set;
mod settings_file;
mod silent_card;
mod status;
mod suggest;
mod surroundings;
mod tables;
mod transport;
mod truth;
mod unlike_cards;
mod validate;
mod warm_boot;
mod watch;
