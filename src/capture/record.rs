//! Writes a capture.

use std::cell::RefCell;

use rustix::io::Errno;

use super::pcap::{self, Packet};
use super::{FORMAT_VERSION, NOTE_NUMBER, NOTE_PATH, NOTE_TEXT, NoteKey, note_key, note_kind};
use crate::error::Result;
use crate::host::{Fact, Facts, Host};
use crate::netlink::{Arrival, Builder, Transport};
use crate::output::Output;

/// A note must fit in an attribute.
const MAX_NOTE_LENGTH: usize = 60_000;

pub fn begin(file: &mut Vec<u8>, host: &dyn Host) {
    pcap::put_header(file);
    put_note(file, host, (note_kind::BEGIN, FORMAT_VERSION, b""), b"frmr capture");
}

/// The last note tells how many bytes stand before it, so that a missing packet shows.
pub fn end(output: &mut Output, host: &dyn Host) {
    let length = output.length() as u32;
    put_note(&mut output.buffer, host, (note_kind::END, length, b""), b"end");
}

fn put_note(file: &mut Vec<u8>, host: &dyn Host, (kind, number, path): NoteKey, text: &[u8]) {
    let mut note = Builder::new(kind, 0);
    note.u32(NOTE_NUMBER, number);
    note.string(NOTE_TEXT, text);
    if !path.is_empty() {
        note.string(NOTE_PATH, path);
    }
    pcap::put_packet(file, host.time(), Packet::Note, note.finish(0));
}

/// Looks facts up on the host, and keeps a note of each.
pub struct NotedFacts<'a> {
    pub host: &'a dyn Host,
    pub notes: RefCell<Vec<u8>>,
}

impl Facts for NotedFacts<'_> {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>> {
        let text = self.host.look_up(fact)?;
        if text.len() <= MAX_NOTE_LENGTH && !text.contains(&0) {
            put_note(&mut self.notes.borrow_mut(), self.host, note_key(fact), &text);
        }
        Some(text)
    }
}

/// A transport that copies what passes through it to the output.
pub struct Recorder<'a, 'h> {
    pub live: &'a mut dyn Transport,
    pub host: &'h dyn Host,
    pub output: &'a mut Output<'h>,
}

fn copy(output: &mut Output, host: &dyn Host, packet: Packet, datagram: &[u8]) {
    pcap::put_packet(&mut output.buffer, host.time(), packet, datagram);
    output.spill();
}

impl Transport for Recorder<'_, '_> {
    fn open(&mut self) -> Result<(), Errno> {
        self.live.open()
    }

    fn send(&mut self, request: &[u8]) -> Result {
        self.output.check()?;
        copy(self.output, self.host, Packet::Request, request);
        self.live.send(request)
    }

    fn receive(&mut self, size: usize) -> Result<Arrival<'_>, Errno> {
        let arrival = self.live.receive(size)?;
        if arrival.from_kernel {
            copy(self.output, self.host, Packet::Reply, arrival.datagram);
        }
        Ok(arrival)
    }
}
