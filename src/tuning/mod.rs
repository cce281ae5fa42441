//! Decides what to pin. Nothing here talks to the kernel.

pub mod nudge;
pub mod plan;
pub mod reach;
pub mod settings;
pub mod suggest;
