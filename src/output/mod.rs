//! Where results and messages go, and the forms that they take.

mod console;
pub mod json;
pub mod shell;
mod sink;
pub mod table;
pub mod time;
mod wrap;

pub use console::{Console, Format, say};
pub use sink::{Output, closed_pipe};
pub use wrap::{CONSOLE_WIDTH, wrap};
