//! Notes: what netlink does not tell, as netlink messages of the user-socket family.
//!
//! The first gives the format's version, and the last marks the end.

use crate::error::Result;
use crate::host::{Access, MemlockUser};
use crate::netlink::{Builder, Message};
use crate::text::{parse_digits, parts};

pub const FORMAT_VERSION: u32 = 2;

/// A long file is kept in pieces of this size, and ends in an empty one.
pub const PIECE_SIZE: usize = 32 * 1024;

/// Message types.
pub mod kind {
    pub const BEGIN: u16 = 0x100;
    pub const END: u16 = 0x101;
    pub const THREAD_NAME: u16 = 0x102;
    pub const PROCESS: u16 = 0x103;
    pub const PARENT: u16 = 0x104;
    pub const MEMORY: u16 = 0x105;
    pub const FILE: u16 = 0x106;
    pub const LINK: u16 = 0x107;
    pub const FOLDER: u16 = 0x108;
    pub const PIECE: u16 = 0x109;
    pub const MEMLOCK_USERS: u16 = 0x10a;
    pub const HOLDERS: u16 = 0x10b;
    pub const PARAMETERS: u16 = 0x10c;
    pub const EXISTS: u16 = 0x10d;
    pub const ACCESS: u16 = 0x10e;
    pub const OWN_MEMLOCK: u16 = 0x10f;
    pub const SILENT: u16 = 0x110;
}

mod attr {
    pub const NUMBER: u16 = 1;
    pub const TEXT: u16 = 2;
    pub const PATH: u16 = 3;
}

/// What a note is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject<'a> {
    pub kind: u16,
    /// A version, a length, a thread, a device or a piece.
    pub number: u32,
    pub path: &'a [u8],
}

impl<'a> Subject<'a> {
    pub fn machine(kind: u16) -> Self {
        Self::numbered(kind, 0)
    }

    pub fn numbered(kind: u16, number: u32) -> Self {
        Self { kind, number, path: b"" }
    }

    pub fn at(kind: u16, path: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { kind, number: 0, path: path.as_ref() }
    }
}

pub fn encode(subject: Subject, text: &[u8]) -> Vec<u8> {
    let mut note = Builder::new(subject.kind, 0);
    note.u32(attr::NUMBER, subject.number);
    note.string(attr::TEXT, text);
    if !subject.path.is_empty() {
        note.string(attr::PATH, subject.path);
    }
    note.finish(0).to_vec()
}

/// The subject and the text.
pub fn decode<'a>(note: &Message<'a>) -> Result<(Subject<'a>, &'a [u8])> {
    let attributes = note.attributes();
    let number = attributes.require(attr::NUMBER)?.u32()?;
    let subject =
        Subject { kind: note.kind, number, path: attributes.optional_string(attr::PATH)? };
    Ok((subject, attributes.require(attr::TEXT)?.string()?))
}

/// A list has an item on each line.
pub fn join(items: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| [item.as_ref(), b"\n"].concat()).collect()
}

pub fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    parts(text, b'\n').filter(|line| !line.is_empty())
}

pub fn parse_number<T: TryFrom<u64>>(digits: &[u8]) -> Option<T> {
    parse_digits(digits, 10).ok()?.try_into().ok()
}

pub fn memlock_line(MemlockUser { pid, pinned, limit }: &MemlockUser) -> String {
    format!("{pid} {pinned} {limit}")
}

pub fn parse_memlock_line(line: &[u8]) -> Option<MemlockUser> {
    let [pid, pinned, limit] = Vec::from_iter(parts(line, b' '))[..] else { return None };
    Some(MemlockUser {
        pid: parse_number(pid)?,
        pinned: parse_number(pinned)?,
        limit: parse_number(limit)?,
    })
}

pub fn access_word(access: Access) -> &'static str {
    match access {
        Access::Granted => "granted",
        Access::Denied => "denied",
        Access::Missing => "missing",
    }
}

pub fn parse_access(word: &[u8]) -> Option<Access> {
    let all = [Access::Granted, Access::Denied, Access::Missing];
    all.into_iter().find(|&access| access_word(access).as_bytes() == word)
}
