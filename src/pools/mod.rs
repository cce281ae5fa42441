//! Changing pools, as one pipeline: task, plan, safety checks, execution, report.
//!
//! A dry run and a check stop before the execution. Text, JSON and the exit status all come
//! from the same events.

mod as_rdma;
pub mod event;
mod execute;
pub mod flush;
pub mod folding;
pub mod follow;
mod history;
mod limits;
pub mod map;
pub mod pass;
pub mod pipeline;
pub mod plan;
pub mod render;
pub mod report;
pub mod steps;
mod tuner;
pub mod wait;
