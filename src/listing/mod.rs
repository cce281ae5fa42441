//! Listings: the field tables, and the filters and printers that they drive.

mod address;
pub mod cell;
pub mod device_fields;
mod driver;
pub mod events;
pub mod field;
mod filter;
pub mod grammar;
mod held;
pub mod holdings;
mod list;
pub mod lister;
pub mod names;
pub mod objects;
pub mod owner;
pub mod pool_table;
mod port_fields;
pub mod printer;
pub mod ranges;
pub mod row;
pub mod style;
mod syntax;
pub mod threads;
