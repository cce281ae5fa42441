//! Turns reports into text and JSON.

pub mod json;
mod reason;
pub mod tell;
pub mod text;
