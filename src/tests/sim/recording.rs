//! Reads a capture without frmr's help, so that its replies can come from the "live" kernel.

use std::ops::Range;

use super::numbers::{DRIVER_DETAILS, PORT_INDEX, STAT_RES};
use super::wire::{self, Bytes, Request, u32_at};

pub const FILE_HEADER_SIZE: usize = 24;
/// The record's header, and the link layer's.
pub const PACKET_HEADERS_SIZE: usize = 32;
const TO_KERNEL: u8 = 7;
const NETLINK_RDMA: u8 = 20;

/// Where each packet's datagram lies in the file.
pub fn datagrams(file: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), FILE_HEADER_SIZE);
    while start < file.len() {
        let end = start + 16 + u32_at(file, start + 8) as usize;
        found.push(start + PACKET_HEADERS_SIZE..end);
        start = end;
    }
    found
}

/// A note holds what netlink does not tell.
pub fn is_note(file: &[u8], datagram: &Range<usize>) -> bool {
    file[datagram.start - 1] != NETLINK_RDMA
}

#[derive(Clone)]
pub struct Recording(pub Vec<(Request, Vec<Bytes>)>);

impl Recording {
    pub fn parse(file: &[u8]) -> Self {
        let mut exchanges = Vec::<(Request, Vec<Bytes>)>::new();
        for range in datagrams(file).into_iter().filter(|range| !is_note(file, range)) {
            if file[range.start - 15] == TO_KERNEL {
                exchanges.push((Request::parse(&file[range]), Vec::new()));
            } else {
                exchanges.last_mut().unwrap().1.push(file[range].to_vec());
            }
        }
        Self(exchanges)
    }

    /// The replies to the recorded request that is most like `request`, under its sequence number.
    pub fn answer(&self, request: &Request) -> Option<Vec<Bytes>> {
        let details = |request: &Request| wire::number(&request.body, DRIVER_DETAILS, 1);
        let subject = |request: &Request| {
            let port = request.word(PORT_INDEX).filter(|_| !request.is_dump());
            (request.command, request.is_dump(), request.device(), port, request.word(STAT_RES))
        };
        let alike = self.0.iter().filter(|(recorded, _)| subject(recorded) == subject(request));
        let (_, replies) =
            alike.max_by_key(|(recorded, _)| details(recorded) == details(request))?;
        Some(replies.iter().map(|datagram| renumbered(datagram, request.sequence)).collect())
    }
}

pub fn renumbered(datagram: &[u8], sequence: u32) -> Bytes {
    let mut copy = datagram.to_vec();
    for (start, _) in wire::messages(datagram) {
        copy[start + 8..start + 12].copy_from_slice(&sequence.to_le_bytes());
    }
    copy
}
