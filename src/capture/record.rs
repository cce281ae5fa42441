//! Writes a capture's packets, as a machine is being read.

use std::cell::RefCell;

use rustix::io::Errno;

use super::note::{self, FORMAT_VERSION, Note, kind};
use super::pcap::{self, Packet};
use crate::error::Result;
use crate::host::{Clock, Fact, Facts};
use crate::machine::Machine;
use crate::netlink::{Arrival, Transport};
use crate::output::Output;

pub fn begin(output: &mut Output, clock: &dyn Clock) {
    pcap::put_header(&mut output.buffer);
    let note = Note::new(Fact::numbered(kind::BEGIN, FORMAT_VERSION), b"frmr capture");
    put_notes(output, clock, note.as_slice());
}

/// The last note tells how many bytes stand before it, so that a missing packet shows.
pub fn end(output: &mut Output, clock: &dyn Clock) {
    let note = Note::new(Fact::numbered(kind::END, output.length() as u32), b"end");
    put_notes(output, clock, note.as_slice());
}

/// Writes a capture that holds nothing else.
pub fn write_notes(output: &mut Output, clock: &dyn Clock, notes: &[Note]) {
    begin(output, clock);
    put_notes(output, clock, notes);
    end(output, clock);
}

fn put_notes(output: &mut Output, clock: &dyn Clock, notes: &[Note]) {
    notes.iter().for_each(|note| put(output, clock, Packet::Note, &note.0));
}

fn put(output: &mut Output, clock: &dyn Clock, packet: Packet, datagram: &[u8]) {
    pcap::put_packet(&mut output.buffer, clock.time(), packet, datagram);
    output.spill();
}

/// Does `work`, and keeps the replies that it gets and the facts that it looks up.
pub fn recording<T>(
    machine: &mut Machine,
    output: &mut Output,
    work: impl FnOnce(&mut Machine) -> T,
) -> T {
    let (facts, host) = (NotedFacts::new(machine.facts), machine.host);
    let mut recorder = RecordingTransport { live: machine.kernel.transport(), clock: host, output };
    let result = work(&mut Machine::captured(&mut recorder, &facts, host, Vec::new()));
    put_notes(output, host, &facts.notes.take());
    result
}

/// Does `work`, and keeps only the facts that it looks up, the notes that it gives, and which
/// devices are `silent`.
pub fn noting(
    machine: &mut Machine,
    output: &mut Output,
    silent: Vec<u32>,
    work: impl FnOnce(&mut Machine) -> Vec<Note>,
) {
    let (facts, host) = (NotedFacts::new(machine.facts), machine.host);
    silent.iter().for_each(|&index| facts.note(Fact::numbered(kind::SILENT, index), b""));
    let notes = work(&mut Machine::captured(machine.kernel.transport(), &facts, host, silent));
    put_notes(output, host, &facts.notes.take());
    put_notes(output, host, &notes);
}

/// The notes are held back, since none may come between a request and its replies.
struct NotedFacts<'a> {
    live: &'a dyn Facts,
    notes: RefCell<Vec<Note>>,
}

impl<'a> NotedFacts<'a> {
    fn new(live: &'a dyn Facts) -> Self {
        Self { live, notes: RefCell::default() }
    }

    fn note(&self, fact: Fact, text: &[u8]) {
        self.notes.borrow_mut().extend(Note::new(fact, text));
    }
}

impl Facts for NotedFacts<'_> {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>> {
        self.live.look_up(fact).inspect(|text| self.note(note::as_stored(fact), text))
    }
}

/// A transport that copies what passes through it to the output.
struct RecordingTransport<'a, 'o> {
    live: &'a mut dyn Transport,
    clock: &'a dyn Clock,
    output: &'a mut Output<'o>,
}

impl Transport for RecordingTransport<'_, '_> {
    fn open(&mut self) -> Result<(), Errno> {
        self.live.open()
    }

    fn send(&mut self, request: &[u8]) -> Result {
        self.output.check()?;
        put(self.output, self.clock, Packet::Request, request);
        self.live.send(request)
    }

    fn receive(&mut self, size: usize) -> Result<Arrival<'_>, Errno> {
        let arrival = self.live.receive(size)?;
        if arrival.from_kernel {
            put(self.output, self.clock, Packet::Reply, arrival.datagram);
        }
        Ok(arrival)
    }
}
