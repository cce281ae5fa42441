//! Builds netlink messages, and takes well-formed ones apart. All is little-endian.

use rustix::io::Errno;

use super::numbers::DEV_INDEX;

pub type Bytes = Vec<u8>;

pub const HEADER_SIZE: usize = 16;
pub const ERROR: u16 = 2;
pub const DONE: u16 = 3;
pub const ACK: u16 = 0x4;
pub const DUMP: u16 = 0x300;
pub const NESTED: u16 = 0x8000;

pub fn attribute(kind: u16, payload: &[u8]) -> Bytes {
    let length = u16::try_from(4 + payload.len()).unwrap();
    let mut bytes = [&length.to_le_bytes(), &kind.to_le_bytes(), payload].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

pub fn byte(kind: u16, number: u8) -> Bytes {
    attribute(kind, &[number])
}

pub fn word(kind: u16, number: u32) -> Bytes {
    attribute(kind, &number.to_le_bytes())
}

pub fn long(kind: u16, number: u64) -> Bytes {
    attribute(kind, &number.to_le_bytes())
}

pub fn string(kind: u16, text: impl AsRef<[u8]>) -> Bytes {
    attribute(kind, &[text.as_ref(), &[0]].concat())
}

pub fn nest(kind: u16, members: &[Bytes]) -> Bytes {
    attribute(kind, &members.concat())
}

pub fn u16_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes(bytes[offset..offset + 2].try_into().unwrap())
}

pub fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..offset + 4].try_into().unwrap())
}

/// Each attribute's type, with its flags, and its payload.
pub fn attributes(mut bytes: &[u8]) -> Vec<(u16, &[u8])> {
    let mut found = Vec::new();
    while !bytes.is_empty() {
        let length = usize::from(u16_at(bytes, 0));
        found.push((u16_at(bytes, 2), &bytes[4..length]));
        bytes = &bytes[length.next_multiple_of(4)..];
    }
    found
}

pub fn payload(bytes: &[u8], kind: u16) -> Option<&[u8]> {
    attributes(bytes).into_iter().find(|found| found.0 == kind).map(|found| found.1)
}

/// As strict about the size as the kernel is.
pub fn number(bytes: &[u8], kind: u16, size: usize) -> Option<u64> {
    let payload = payload(bytes, kind)?;
    assert_eq!(payload.len(), size, "the size of attribute {kind}");
    Some(payload.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// Where each message of a datagram starts, and the message.
pub fn messages(datagram: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < datagram.len() {
        let length = u32_at(datagram, start) as usize;
        found.push((start, &datagram[start..start + length]));
        start += length.next_multiple_of(4);
    }
    found
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub command: u16,
    pub flags: u16,
    pub sequence: u32,
    pub body: Bytes,
}

impl Request {
    pub fn parse(bytes: &[u8]) -> Self {
        assert_eq!(u32_at(bytes, 0) as usize, bytes.len(), "the length of a request");
        Self {
            command: u16_at(bytes, 4),
            flags: u16_at(bytes, 6),
            sequence: u32_at(bytes, 8),
            body: bytes[HEADER_SIZE..].to_vec(),
        }
    }

    pub fn is_dump(&self) -> bool {
        self.flags & DUMP == DUMP
    }

    pub fn word(&self, kind: u16) -> Option<u32> {
        number(&self.body, kind, 4).map(|number| number as u32)
    }

    pub fn device(&self) -> Option<u32> {
        self.word(DEV_INDEX)
    }

    pub fn message(&self, kind: u16, payload: &[u8]) -> Bytes {
        let length = (HEADER_SIZE + payload.len()) as u32;
        let header = [length, kind.into(), self.sequence, 0].map(u32::to_le_bytes);
        [header.as_flattened(), payload].concat()
    }

    pub fn reply(&self, attributes: &[Bytes]) -> Bytes {
        self.message(self.command, &attributes.concat())
    }

    /// An ack or a refusal, which quotes the request's header.
    pub fn ack(&self, result: Result<(), Errno>) -> Bytes {
        self.message(ERROR, &[&status(result)[..], &self.message(self.command, &[])].concat())
    }

    pub fn done(&self, result: Result<(), Errno>) -> Bytes {
        self.message(DONE, &status(result))
    }
}

fn status(result: Result<(), Errno>) -> [u8; 4] {
    result.map_or_else(|errno| -errno.raw_os_error(), |()| 0).to_le_bytes()
}
