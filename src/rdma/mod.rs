//! The RDMA core's netlink interface. Knows nothing of argv, fields or output.

pub mod access;
pub mod device;
pub mod identity;
mod kernel;
pub mod key;
pub mod pool;
pub mod question;
pub mod selector;
pub mod summary;
pub mod table;
pub mod uapi;
pub mod usage;

pub use kernel::{Hints, Kernel, Query, request};
