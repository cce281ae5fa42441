mod filters;
mod held_rows;
pub mod links;
pub mod monitor;
mod owner;
mod ports;
mod replay;
mod rows;
mod tables;
