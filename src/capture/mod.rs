//! Captures: a machine's netlink replies in a pcap file, to be listed elsewhere.
//!
//! What netlink does not tell goes in notes, which are netlink messages of the
//! user-socket family. The first gives the format's version and the last marks the end.

mod pcap;
mod record;
mod replay;

pub use record::{NotedFacts, Recorder, begin, end};
pub use replay::{Capture, LIMIT_MIB, Replay};

use crate::host::Fact;

const FORMAT_VERSION: u32 = 2;

/// Message types of notes.
mod note_kind {
    pub const BEGIN: u16 = 0x100;
    pub const END: u16 = 0x101;
    pub const COMM: u16 = 0x102;
    pub const PROCESS: u16 = 0x103;
    pub const PARENT: u16 = 0x104;
    pub const MEMORY: u16 = 0x105;
    pub const FILE: u16 = 0x106;
    pub const LINK: u16 = 0x107;
    pub const FOLDER: u16 = 0x108;
    pub const PIECE: u16 = 0x109;
    pub const PINNERS: u16 = 0x10a;
    pub const HOLDERS: u16 = 0x10b;
    pub const CMDLINE: u16 = 0x10c;
}

/// A note's attributes: the version, thread id or device index, the fact itself, and its path.
const NOTE_NUMBER: u16 = 1;
const NOTE_TEXT: u16 = 2;
const NOTE_PATH: u16 = 3;

type NoteKey<'a> = (u16, u32, &'a [u8]);

fn note_key(fact: Fact) -> NoteKey {
    match fact {
        Fact::Comm(thread) => (note_kind::COMM, thread, b""),
        Fact::Process(thread) => (note_kind::PROCESS, thread, b""),
        Fact::Parent { index, .. } => (note_kind::PARENT, index, b""),
        Fact::Memory => (note_kind::MEMORY, 0, b""),
        Fact::File(path) => (note_kind::FILE, 0, path),
        Fact::Link(path) => (note_kind::LINK, 0, path),
        Fact::Folder(path) => (note_kind::FOLDER, 0, path),
        Fact::Piece(path, number) => (note_kind::PIECE, number, path),
        Fact::Cmdline => (note_kind::CMDLINE, 0, b""),
        Fact::Pinners => (note_kind::PINNERS, 0, b""),
        Fact::Holders(node) => (note_kind::HOLDERS, 0, node),
    }
}
