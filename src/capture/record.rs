//! Writes a capture's packets, as a machine is being read.

use std::cell::RefCell;

use rustix::io::Errno;

use super::note::{self, FORMAT_VERSION, kind};
use super::pcap::{self, Packet};
use crate::error::Result;
use crate::host::{Clock, Fact, Facts};
use crate::machine::Machine;
use crate::netlink::{Arrival, Transport};
use crate::output::Output;

/// A note must fit in an attribute.
const MAX_NOTE_LENGTH: usize = 60_000;

pub fn begin(output: &mut Output, clock: &dyn Clock) {
    pcap::put_header(&mut output.buffer);
    let note = note::encode(Fact::numbered(kind::BEGIN, FORMAT_VERSION), b"frmr capture");
    put(output, clock, Packet::Note, &note);
}

/// The last note tells how many bytes stand before it, so that a missing packet shows.
pub fn end(output: &mut Output, clock: &dyn Clock) {
    let note = note::encode(Fact::numbered(kind::END, output.length() as u32), b"end");
    put(output, clock, Packet::Note, &note);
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
    facts.put_notes(output, host);
    result
}

/// Does `work`, and keeps only the facts that it looks up, and which devices are `silent`.
pub fn noting(
    machine: &mut Machine,
    output: &mut Output,
    silent: Vec<u32>,
    work: impl FnOnce(&mut Machine),
) {
    let (facts, host) = (NotedFacts::new(machine.facts), machine.host);
    silent.iter().for_each(|&index| facts.note(Fact::numbered(kind::SILENT, index), ""));
    work(&mut Machine::captured(machine.kernel.transport(), &facts, host, silent));
    facts.put_notes(output, host);
}

/// The notes are held back, since none may come between a request and its replies.
struct NotedFacts<'a> {
    live: &'a dyn Facts,
    notes: RefCell<Vec<Vec<u8>>>,
}

impl<'a> NotedFacts<'a> {
    fn new(live: &'a dyn Facts) -> Self {
        Self { live, notes: RefCell::default() }
    }

    fn note(&self, fact: Fact, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        if text.len() <= MAX_NOTE_LENGTH && !text.contains(&0) {
            self.notes.borrow_mut().push(note::encode(fact, text));
        }
    }

    fn put_notes(self, output: &mut Output, clock: &dyn Clock) {
        self.notes.take().iter().for_each(|note| put(output, clock, Packet::Note, note));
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
