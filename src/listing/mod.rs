//! Listings: the field tables, and the filters and printers that they drive.

mod address;
mod driver;
pub mod field;
pub mod filter;
pub mod grammar;
pub mod lister;
pub mod objects;
pub mod owner;
pub mod pool_table;
pub mod printer;
mod ranges;
pub mod row;
