//! Listings: the field tables, the filters and printers that they drive, and what `watch` compares.

mod address;
mod cell;
pub mod changes;
pub mod device_fields;
mod driver;
pub mod events;
pub mod field;
mod filter;
pub mod grammar;
mod held;
mod holdings;
mod list;
pub mod lister;
pub mod look;
pub mod names;
pub mod objects;
pub mod owner;
pub mod pool_table;
mod printer;
pub mod ranges;
mod row;
pub mod style;
mod syntax;
pub mod threads;
pub mod watch_printer;
