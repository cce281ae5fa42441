mod cap;
mod ladder;
mod merge;
mod peaks;
mod regions;
pub mod save;
mod warm_boot;
