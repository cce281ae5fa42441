//! Notes: facts, as netlink messages of the user-socket family.

use crate::error::Result;
use crate::host::Fact;
use crate::host::facts::kind::PARENT;
use crate::netlink::{Builder, Message};

pub const FORMAT_VERSION: u32 = 2;
const MAX_LENGTH: usize = 60_000;

/// The types of the notes that are about the capture itself.
pub mod kind {
    pub const BEGIN: u16 = 0x100;
    pub const END: u16 = 0x101;
    /// The card of the device with this index gave no answer.
    pub const SILENT: u16 = 0x110;
}

mod attr {
    pub const NUMBER: u16 = 1;
    pub const TEXT: u16 = 2;
    pub const PATH: u16 = 3;
    /// It takes the place of a text that has a NUL.
    pub const BYTES: u16 = 4;
}

/// A capture knows a device by its index alone.
pub fn as_stored(fact: Fact) -> Fact {
    if fact.kind == PARENT { Fact::numbered(PARENT, fact.number) } else { fact }
}

/// A fact with its answer, ready to be written.
pub struct Note(pub(super) Vec<u8>);

impl Note {
    /// `None` if the text does not fit in an attribute.
    pub fn new(fact: Fact, text: &[u8]) -> Option<Self> {
        if text.len() > MAX_LENGTH {
            return None;
        }
        let mut note = Builder::new(fact.kind, 0);
        note.u32(attr::NUMBER, fact.number);
        match text.contains(&0) {
            true => note.attribute(attr::BYTES, text),
            false => note.string(attr::TEXT, text),
        }
        if !fact.path.is_empty() {
            note.string(attr::PATH, fact.path);
        }
        Some(Self(note.finish(0).to_vec()))
    }
}

pub fn decode<'a>(note: &Message<'a>) -> Result<(Fact<'a>, &'a [u8])> {
    let attributes = note.attributes();
    let number = attributes.require(attr::NUMBER)?.u32()?;
    let fact = Fact { kind: note.kind, number, path: attributes.optional_string(attr::PATH)? };
    match attributes.find(attr::BYTES)? {
        Some(bytes) => Ok((fact, bytes.payload)),
        None => Ok((fact, attributes.require(attr::TEXT)?.string()?)),
    }
}
