//! Netlink framing. Knows nothing of RDMA.

mod attribute;
mod link;
mod message;
mod socket;

pub use attribute::{Attribute, Attributes, ByteOrder, malformed};
pub use link::{Arrival, Link, Transport};
pub use message::{Builder, Message, flag};
pub use socket::Socket;
