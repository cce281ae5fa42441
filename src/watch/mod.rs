//! `watch`: looks at the devices, compares each look with the last, and prints the changes.

pub mod changes;
pub mod look;
pub mod printer;
