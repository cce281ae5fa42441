//! The state of the machine's RDMA: reading it, finding what is wrong, and printing both.

mod capacity;
pub mod checks;
pub mod finding;
pub mod json;
pub mod observe;
pub mod state;
pub mod state_file;
pub mod text;
pub mod totals;
