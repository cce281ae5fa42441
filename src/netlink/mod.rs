//! Netlink framing. Knows no family.

mod attribute;
mod checked;
mod connection;
mod message;
mod socket;

pub use attribute::{Attribute, Attributes, ByteOrder, malformed};
pub use checked::{Checked, Item};
pub use connection::{Arrival, Connection, Transport};
pub use message::{Builder, Message, flag};
pub use socket::Socket;
