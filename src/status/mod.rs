//! The state of the machine's RDMA: reading it, finding what is wrong, and printing both.

pub mod checks;
pub mod finding;
pub mod json;
pub mod metrics;
pub mod observe;
mod room;
pub mod state;
pub mod text;
pub mod waiting;
