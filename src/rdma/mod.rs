//! The RDMA core: its netlink interface, and what `/sys` adds. Knows no argv, fields or output.

pub mod access;
pub mod address;
pub mod changes;
pub mod counter_request;
pub mod debugfs;
pub mod device;
pub mod drivers;
pub mod error_counters;
pub mod functions;
pub mod gids;
mod glob;
pub mod interface;
mod kernel;
pub mod key;
pub mod link;
pub mod pcie;
pub mod pool;
pub mod query;
pub mod selector;
pub mod snapshot;
pub mod summary;
pub mod sysfs;
pub mod table;
pub mod uapi;
pub mod usage;

pub use kernel::{ChangeRequest, CharacterDevice, DumpRequest, FEW_DEVICES, Kernel};
