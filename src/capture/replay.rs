//! Answers requests from a capture, as its kernel did.

use rustix::io::Errno;

use super::pcap::{self, Packet, cut_short, damaged};
use super::{FORMAT_VERSION, NOTE_NUMBER, NOTE_PATH, NOTE_TEXT, note_key, note_kind};
use crate::error::Result;
use crate::host::{Fact, Facts, Input};
use crate::netlink::{Arrival, ByteOrder, Message, Transport, flag};
use crate::rdma::uapi::{attr, command};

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

/// A message type, whether it asks for details, and a device or thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64);

impl Key {
    fn new(kind: u16, number: u32, details: bool) -> Self {
        Self(u64::from(kind) << 33 | u64::from(number) << 1 | u64::from(details))
    }

    /// The port is no part of it: a dump of every port answers for each. `None` for
    /// a request that captures never hold.
    fn of_request(request: &Message) -> Result<Option<Self>> {
        let number =
            |kind, size| request.attributes().optional_number(kind, size).map(|n| n.unwrap_or(0));
        let key = Self::new(
            request.kind,
            number(attr::DEV_INDEX, 4)? as u32,
            number(attr::DRIVER_DETAILS, 1)? != 0,
        );
        let is_whole = request.flags & flag::DUMP != 0
            || matches!(request.kind, command::RES_GET | command::GET_CHARDEV);
        // A raw entry says nothing of its port.
        let is_raw_port =
            request.kind == command::RES_QP_GET_RAW && number(attr::PORT_INDEX, 4)? != 0;
        Ok((is_whole && !is_raw_port).then_some(key))
    }

    fn with_details(self) -> Self {
        Self(self.0 | 1)
    }
}

pub struct Capture<'a> {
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
        Self::parse(bytes).map_err(|error| error.at(&name))
    }

    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let order = pcap::check_header(file)?;
        let mut records = file.get(pcap::FILE_HEADER_SIZE..).unwrap_or_default();
        let mut index = Vec::new();
        while !records.is_empty() {
            let (packet, datagram) = pcap::take_packet(&mut records, order)?;
            if packet != Packet::Reply {
                index.try_reserve(1).map_err(|_| fatal!("out of memory"))?;
                index.extend(index_entry(packet, datagram, records, order).map_err(|_| damaged())?);
            }
        }
        let is_note = |entry: Option<&Entry>, kind| {
            entry.is_some_and(|entry| entry.key.0 >> 33 == u64::from(kind))
        };
        if index
            .first()
            .is_some_and(|first| first.key != Key::new(note_kind::BEGIN, FORMAT_VERSION, false))
        {
            if !is_note(index.first(), note_kind::BEGIN) {
                return Err(damaged());
            }
            return Err(fatal!(
                "the capture's format is newer than version {FORMAT_VERSION}; use a newer frmr"
            ));
        }
        if !is_note(index.last(), note_kind::END) {
            return Err(cut_short());
        }
        index.sort_unstable_by_key(|entry| (entry.key, entry.path));
        Ok(Self { order, index })
    }

    #[inline(never)]
    fn find(&self, key: Key, path: &[u8]) -> Option<&Entry<'a>> {
        self.index
            .get(self.index.partition_point(|entry| (entry.key, entry.path) < (key, path)))
            .filter(|entry| (entry.key, entry.path) == (key, path))
    }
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
    let (key, bytes) = if packet == Packet::Request {
        (Key::of_request(&message)?, rest)
    } else {
        let number = message.attributes().number(NOTE_NUMBER, 4)? as u32;
        (
            Some(Key::new(message.kind, number, false)),
            message.attributes().require(NOTE_TEXT)?.string()?,
        )
    };
    let path = message.attributes().find(NOTE_PATH)?.filter(|_| packet == Packet::Note);
    let path = path.map_or(Ok(&[][..]), |path| path.string())?;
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
            return Err(failure!("the capture does not hold this listing"));
        };
        (self.sequence, self.records) = (entry.sequence, entry.bytes);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut Vec<u8>) -> Result<Arrival, Errno> {
        let Ok((Packet::Reply, datagram)) =
            pcap::take_packet(&mut self.records, self.capture.order)
        else {
            self.records = &[];
            return Err(Errno::NODATA);
        };
        buffer.extend_from_slice(datagram.get(..buffer.capacity()).unwrap_or(datagram));
        Ok(Arrival { length: datagram.len(), from_kernel: true })
    }

    fn byte_order(&self) -> ByteOrder {
        self.capture.order
    }

    fn reply_sequence(&self, _: u32) -> u32 {
        self.sequence
    }
}
