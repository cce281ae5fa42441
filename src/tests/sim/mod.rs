//! A machine for frmr to run on, inside the test's process.
//!
//! Whatever comes from here is built, not recorded. It shares no code with frmr, and
//! `model.rs` holds its pools against a recording of the real kernel's.

pub mod device;
pub mod entries;
pub mod kernel;
pub mod machine;
pub mod numbers;
pub mod pools;
pub mod ports;
pub mod random;
pub mod recording;
pub mod wire;
