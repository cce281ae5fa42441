//! Answers requests from a capture, as its kernel did.

use std::cmp::Ordering;

use rustix::io::Errno;

use super::pcap::{self, Packet, damaged};
use super::{FORMAT_VERSION, NOTE_NUMBER, NOTE_PATH, NOTE_TEXT, note_key, note_kind};
use crate::error::{Error, Result};
use crate::host::{Fact, Facts, Input};
use crate::netlink::{Arrival, ByteOrder, Message, Transport, flag};
use crate::rdma::uapi::{attr, command};
use crate::room;

pub const LIMIT_MIB: u64 = 256;

/// Where to find a request or a note.
struct Entry<'a> {
    key: Key,
    /// That of a note about a file.
    path: &'a [u8],
    sequence: u32,
    /// The records after a request, or a note's text.
    bytes: &'a [u8],
}

impl Entry<'_> {
    #[inline(never)]
    fn compare(&self, key: &Key, path: &[u8]) -> Ordering {
        self.key.cmp(key).then_with(|| self.path.cmp(path))
    }
}

/// A message type, a device or thread, and whether it asks for details. Then a port, and the
/// kind of object whose counters it asks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64, u64);

impl Key {
    fn new(kind: u16, number: u32, details: bool) -> Self {
        Self(u64::from(kind) << 33 | u64::from(number) << 1 | u64::from(details), 0)
    }

    fn kind(self) -> u16 {
        (self.0 >> 33) as u16
    }

    fn number(self) -> u32 {
        (self.0 >> 1) as u32
    }

    /// `None` for a request that captures never hold.
    fn of_request(request: &Message) -> Result<Option<Self>> {
        let number =
            |kind, size| request.attributes().optional_number(kind, size).map(|n| n.unwrap_or(0));
        let mut key = Self::new(
            request.kind,
            number(attr::DEV_INDEX, 4)? as u32,
            number(attr::DRIVER_DETAILS, 1)? != 0,
        );
        let (port, is_dump) = (number(attr::PORT_INDEX, 4)?, request.flags & flag::DUMP != 0);
        // A dump of every port answers for each.
        key.1 = if is_dump { 0 } else { port << 32 } | number(attr::STAT_RES, 4)?;
        let is_whole = is_dump
            || is_new_in_version_2(request.kind)
            || matches!(request.kind, command::RES_GET | command::GET_CHARDEV);
        // A raw entry says nothing of its port.
        let is_raw_port = request.kind == command::RES_QP_GET_RAW && port != 0;
        Ok((is_whole && !is_raw_port).then_some(key))
    }

    fn with_details(self) -> Self {
        Self(self.0 | 1, self.1)
    }
}

fn is_new_in_version_2(kind: u16) -> bool {
    matches!(
        kind,
        command::SYS_GET | command::PORT_GET | command::STAT_GET | command::STAT_GET_STATUS
    )
}

pub struct Capture<'a> {
    version: u32,
    order: ByteOrder,
    /// In the order of their keys.
    index: Vec<Entry<'a>>,
}

impl<'a> Capture<'a> {
    /// Reads `input` into `bytes`.
    pub fn load(mut input: Input, bytes: &'a mut Vec<u8>) -> Result<Self> {
        let name = input.name();
        while bytes.len() < pcap::FILE_HEADER_SIZE && input.read_more(bytes)? {}
        if pcap::check_header(bytes).is_ok() {
            input.read_rest(bytes)?;
        }
        let capture = Self::parse(bytes).map_err(|error| error.at(&name))?;
        // The file and its index may have taken the last of the memory.
        room::ensure(1, room::TRIFLE).map(|()| capture)
    }

    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let order = pcap::check_header(file)?;
        let mut records = file.get(pcap::FILE_HEADER_SIZE..).unwrap_or_default();
        let (mut index, mut version) = (Vec::new(), 0);
        loop {
            let offset = file.len() - records.len();
            let (packet, datagram) = pcap::take_packet(&mut records, order)?;
            let entry = match packet {
                Packet::Reply => None,
                _ => index_entry(packet, datagram, records, order).map_err(|_| damaged())?,
            };
            match entry.as_ref().map(|entry| (entry.key.kind(), entry.key.number())) {
                Some((note_kind::BEGIN, _)) if version > 0 => return Err(joined()),
                Some((note_kind::BEGIN, number @ 1..=FORMAT_VERSION)) => version = number,
                Some((note_kind::BEGIN, 1..)) => {
                    return Err(fatal!(
                        "the capture's format is newer than version {FORMAT_VERSION}; use a newer frmr"
                    ));
                }
                _ if version == 0 => return Err(damaged()),
                // A serial line pads a file, and a terminal ends it with a line feed.
                Some((note_kind::END, _))
                    if !records.iter().all(|it| b"\0\n\r\x1a".contains(it)) =>
                {
                    return Err(joined());
                }
                Some((note_kind::END, length)) if version == 1 || length as usize == offset => {
                    break;
                }
                Some((note_kind::END, _)) => {
                    return Err(fatal!(
                        "the capture has lost or gained packets; copy or make it again"
                    ));
                }
                _ => {}
            }
            index.try_reserve(1).map_err(|_| fatal!("out of memory"))?;
            if let Some(entry) = entry {
                index.push(entry);
            }
        }
        index.sort_unstable_by(|a, b| a.compare(&b.key, b.path));
        Ok(Self { version, order, index })
    }

    #[inline(never)]
    fn find(&self, key: Key, path: &[u8]) -> Option<&Entry<'a>> {
        self.index
            .get(self.index.partition_point(|entry| entry.compare(&key, path).is_lt()))
            .filter(|entry| entry.compare(&key, path).is_eq())
    }
}

fn joined() -> Error {
    fatal!("the file holds more than one capture, or other data after its end")
}

fn index_entry<'a>(
    packet: Packet,
    mut datagram: &'a [u8],
    rest: &'a [u8],
    order: ByteOrder,
) -> Result<Option<Entry<'a>>> {
    let message = Message::take(&mut datagram, order)?;
    if !datagram.is_empty() {
        return Err(damaged());
    }
    let (key, bytes, path) = if packet == Packet::Request {
        (Key::of_request(&message)?, rest, &[][..])
    } else {
        let number = message.attributes().number(NOTE_NUMBER, 4)? as u32;
        (
            Some(Key::new(message.kind, number, false)),
            message.attributes().require(NOTE_TEXT)?.string()?,
            message.attributes().optional_string(NOTE_PATH)?,
        )
    };
    Ok(key.map(|key| Entry { key, path, sequence: message.sequence, bytes }))
}

impl Facts for Capture<'_> {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>> {
        let (kind, number, path) = note_key(fact);
        Some(self.find(Key::new(kind, number, false), path)?.bytes.to_vec())
    }
}

pub struct Replay<'a> {
    capture: &'a Capture<'a>,
    sequence: u32,
    records: &'a [u8],
}

impl<'a> Replay<'a> {
    pub fn new(capture: &'a Capture<'a>) -> Self {
        Self { capture, sequence: 0, records: &[] }
    }
}

impl Transport for Replay<'_> {
    fn open(&mut self) -> Result<(), Errno> {
        Ok(())
    }

    fn send(&mut self, mut request: &[u8]) -> Result {
        let Some(key) = Key::of_request(&Message::take(&mut request, ByteOrder::Native)?)? else {
            return Err(failure!(
                "a capture cannot tell its raw entries apart; leave out the id and the port"
            ));
        };
        // Where details make no difference, only the dump with them was saved.
        let Some(entry) =
            self.capture.find(key, b"").or_else(|| self.capture.find(key.with_details(), b""))
        else {
            return Err(match self.capture.version {
                1 if is_new_in_version_2(key.kind()) => fatal!(
                    "this capture is of version 1, which holds no ports, counters or system \
                     settings; make it again with this frmr"
                ),
                _ => failure!("the capture does not hold this listing"),
            });
        };
        (self.sequence, self.records) = (entry.sequence, entry.bytes);
        Ok(())
    }

    fn receive(&mut self, _: usize) -> Result<Arrival<'_>, Errno> {
        let Ok((Packet::Reply, datagram)) =
            pcap::take_packet(&mut self.records, self.capture.order)
        else {
            self.records = &[];
            return Err(Errno::NODATA);
        };
        Ok(Arrival { datagram, from_kernel: true })
    }

    fn byte_order(&self) -> ByteOrder {
        self.capture.order
    }

    fn reply_sequence(&self, _: u32) -> u32 {
        self.sequence
    }
}
