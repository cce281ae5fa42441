//! What one run of a command cost: two readings of each device, and their difference.

pub mod cost;
pub mod reading;
pub mod render;
