//! The settings that `suggest` and `save` write: learning them, and merging them into a file.

pub mod advice;
pub mod cap;
pub mod deliver;
pub mod draft;
pub mod goal;
pub mod ladder;
mod lines;
mod local;
mod merge;
pub mod pin;
pub mod reading;
pub mod regions;
pub mod request;
mod spares;
