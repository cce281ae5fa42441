//! Listings: the field tables, and the filters and printers that they drive.

mod address;
mod driver;
pub mod field;
pub mod filter;
pub mod grammar;
mod held;
mod list;
pub mod lister;
pub mod machine;
pub mod objects;
pub mod owner;
pub mod pool_table;
pub mod printer;
pub mod ranges;
pub mod row;
