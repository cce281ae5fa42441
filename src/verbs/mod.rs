//! The verbs: a short file for each, and the way from a command line to one of them.

mod apply;
mod bare_device;
mod batch;
mod capture;
mod complete;
mod dev;
mod flush;
pub mod help;
mod line;
mod link;
mod lookup;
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
mod table;
mod topics;
mod usage;
mod verb;
mod watch;

pub use start::run;
