//! Changing pools, as one pipeline: parse, bind, plan, execute, events, render.
//!
//! The settings come parsed and bound. A dry run and a check stop after the plan. Nothing
//! but `render` makes a sentence, so text, JSON and the exit status come from the same events.

pub mod cost;
mod drain;
pub mod event;
pub mod flush;
pub mod job;
pub mod learn;
pub mod loose;
pub mod map;
mod nudge;
pub mod plan;
mod progress;
pub mod render;
pub mod run;
mod tuner;
