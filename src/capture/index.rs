//! Checks a capture, and finds its requests and notes.

use std::collections::BTreeMap;

use super::note::{self, FORMAT_VERSION, kind};
use super::pcap::{self, Packet, damaged};
use crate::error::{Error, Result};
use crate::host::Fact;
use crate::memory;
use crate::netlink::{ByteOrder, Message, flag};
use crate::rdma::uapi::{attr, command};

/// What a request or a note takes in its tree, whose nodes may be half empty.
const BYTES_FOR_AN_ENTRY: usize = 128;
/// The file may have taken the last of the memory, and a listing needs buffers.
const BYTES_FOR_A_LISTING: usize = 64 * 1024;

/// Of several alike, each map has the first. So the list of devices is the one that the rest of
/// the capture was made for.
pub struct Capture<'a> {
    pub version: u32,
    pub order: ByteOrder,
    pub exchanges: BTreeMap<RequestKey, Exchange<'a>>,
    pub notes: BTreeMap<Fact<'a>, &'a [u8]>,
}

/// What tells one request from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestKey {
    pub command: u16,
    device: Option<u64>,
    /// `None` for a dump, since one of every port answers for each.
    port: Option<u64>,
    /// The kind of object whose counters it asks for.
    counted: Option<u64>,
    details: bool,
}

#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub sequence: u32,
    /// The rest of the file, which starts with the replies.
    pub records: &'a [u8],
}

impl RequestKey {
    /// `None` for a request that captures never hold.
    pub fn of(request: &Message) -> Result<Option<Self>> {
        let number = |kind, size| request.attributes().optional_number(kind, size);
        let (port, is_dump) = (number(attr::PORT_INDEX, 4)?, request.flags & flag::DUMP != 0);
        let key = Self {
            command: request.kind,
            device: number(attr::DEV_INDEX, 4)?,
            port: port.filter(|_| !is_dump),
            counted: number(attr::STAT_RES, 4)?,
            details: number(attr::DRIVER_DETAILS, 1)?.is_some_and(|details| details != 0),
        };
        let is_whole = is_dump
            || key.is_new_in_version_2()
            || matches!(request.kind, command::RES_GET | command::GET_CHARDEV);
        // A raw entry says nothing of its port.
        let is_raw_port = request.kind == command::RES_QP_GET_RAW && port.is_some();
        Ok((is_whole && !is_raw_port).then_some(key))
    }

    pub fn with_details(self) -> Self {
        Self { details: true, ..self }
    }

    pub fn is_new_in_version_2(self) -> bool {
        matches!(
            self.command,
            command::SYS_GET | command::PORT_GET | command::STAT_GET | command::STAT_GET_STATUS
        )
    }
}

enum Record<'a> {
    Request(RequestKey, Exchange<'a>),
    Note(Fact<'a>, &'a [u8]),
    /// A reply, or a request that is never looked up.
    Other,
}

impl<'a> Capture<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (order, mut records) = pcap::split_header(file)?;
        let version = match take_entry(&mut records, order)? {
            Record::Note(Fact { kind: kind::BEGIN, number: version @ 1.., .. }, _) => version,
            _ => return Err(damaged()),
        };
        if version > FORMAT_VERSION {
            return Err(fatal!(
                "the capture's format is newer than version {FORMAT_VERSION}; use a newer frmr"
            ));
        }
        let entries = pcap::count_all_but_replies(records, order);
        memory::ensure(entries * BYTES_FOR_AN_ENTRY + BYTES_FOR_A_LISTING)?;

        let mut capture =
            Self { version, order, exchanges: BTreeMap::new(), notes: BTreeMap::new() };
        loop {
            let offset = file.len() - records.len();
            match take_entry(&mut records, order)? {
                Record::Note(Fact { kind: kind::BEGIN, .. }, _) => return Err(joined()),
                Record::Note(Fact { kind: kind::END, number: length, .. }, _) => {
                    // A serial line pads a file, and a terminal ends it with a line feed.
                    if !records.iter().all(|byte| b"\0\n\r\x1a".contains(byte)) {
                        return Err(joined());
                    }
                    if version > 1 && length as usize != offset {
                        return Err(fatal!(
                            "the capture has lost or gained packets; copy or make it again"
                        ));
                    }
                    return Ok(capture);
                }
                Record::Note(fact, text) => _ = capture.notes.entry(fact).or_insert(text),
                Record::Request(key, exchange) => {
                    _ = capture.exchanges.entry(key).or_insert(exchange)
                }
                Record::Other => {}
            }
        }
    }
}

fn joined() -> Error {
    fatal!("the file holds more than one capture, or other data after its end")
}

fn take_entry<'a>(records: &mut &'a [u8], order: ByteOrder) -> Result<Record<'a>> {
    let (packet, mut datagram) = pcap::take_packet(records, order)?;
    if packet == Packet::Reply {
        return Ok(Record::Other);
    }
    let message = Message::take(&mut datagram, order).map_err(|_| damaged())?;
    let entry = if packet == Packet::Note {
        note::decode(&message).map(|(fact, text)| Record::Note(fact, text))
    } else {
        let exchange = Exchange { sequence: message.sequence, records };
        RequestKey::of(&message)
            .map(|key| key.map_or(Record::Other, |key| Record::Request(key, exchange)))
    };
    entry.ok().filter(|_| datagram.is_empty()).ok_or_else(damaged)
}
