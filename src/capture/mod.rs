//! Captures: a machine's netlink replies in a pcap file, to be listed elsewhere.
//!
//! What netlink does not tell goes in notes, which are netlink messages of the
//! user-socket family. The first gives the format's version and the last marks the end.

mod pcap;
mod record;
mod replay;

pub use record::{Recorder, begin, end, note};
pub use replay::{Capture, LIMIT_MIB, Replay};

use crate::host::Fact;

const FORMAT_VERSION: u32 = 1;

/// Message types of notes.
mod note_kind {
    pub const BEGIN: u16 = 0x100;
    pub const END: u16 = 0x101;
    pub const COMM: u16 = 0x102;
    pub const PROCESS: u16 = 0x103;
    pub const PCI_ADDRESS: u16 = 0x104;
}

/// A note's attributes: the version, thread id or device index, and the fact itself.
const NOTE_NUMBER: u16 = 1;
const NOTE_TEXT: u16 = 2;

fn note_key(fact: Fact) -> (u16, u32) {
    match fact {
        Fact::Comm(thread) => (note_kind::COMM, thread),
        Fact::Process(thread) => (note_kind::PROCESS, thread),
        Fact::PciAddress { index, .. } => (note_kind::PCI_ADDRESS, index),
    }
}
