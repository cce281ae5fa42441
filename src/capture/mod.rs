//! Captures: a machine's netlink replies in a pcap file, to be listed elsewhere.

mod index;
mod note;
mod pcap;
mod record;
mod replay;
mod take;

pub use note::Note;
pub use record::write_notes;
pub use replay::{LIMIT_MIB, read, replay};
pub use take::take;
