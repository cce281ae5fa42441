//! The commands: a short file for each, and the way from a command line to one of them.

mod apply;
mod batch;
mod capture;
mod command;
mod complete;
mod dev;
mod flush;
pub mod help;
mod line;
mod link;
mod measure;
mod metrics;
mod monitor;
mod rdma_changes;
mod resource;
mod save;
mod set;
mod show;
mod small;
mod start;
mod statistic;
mod status;
mod suggest;
mod system;
mod topics;
mod usage;
mod watch;

pub use start::run;

use crate::IS_FULL;
use command::Command;

/// The commands that do something with RDMA, in the order of the help.
const COMMANDS: &[&Command] = if IS_FULL { FULL } else { SMALL };

const SMALL: &[&Command] = &[&small::SHOW, &set::COMMAND, &apply::COMMAND];

const FULL: &[&Command] = &[
    &status::COMMAND,
    &show::COMMAND,
    &set::COMMAND,
    &watch::COMMAND,
    &metrics::COMMAND,
    &capture::COMMAND,
    &measure::COMMAND,
    &suggest::COMMAND,
    &save::COMMAND,
    &apply::COMMAND,
    &flush::COMMAND,
    &dev::COMMAND,
    &link::COMMAND,
    &resource::COMMAND,
    &system::COMMAND,
    &statistic::COMMAND,
    &monitor::COMMAND,
];
