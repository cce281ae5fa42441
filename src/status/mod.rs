//! The state of the machine's RDMA: reading it, finding what is wrong, and printing both.

pub mod checks;
pub mod metrics;
pub mod observe;
pub mod render;
pub mod state;
