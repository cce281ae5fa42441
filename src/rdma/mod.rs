//! The RDMA core's netlink interface. Knows nothing of argv or output.

pub mod address;
pub mod device;
pub mod driver;
pub mod field;
mod kernel;
pub mod key;
pub mod objects;
pub mod owner;
pub mod pool;
pub mod ranges;
pub mod row;
pub mod selector;
pub mod summary;
pub mod uapi;

pub use kernel::{Kernel, Query};
