//! Writes a capture's packets, as a machine is being read.

use std::cell::RefCell;

use rustix::io::Errno;

use super::note::{self, FORMAT_VERSION, PIECE_SIZE, Subject, kind};
use super::pcap::{self, Packet};
use crate::error::Result;
use crate::host::{Access, Clock, Facts, MemlockUser};
use crate::machine::Machine;
use crate::netlink::{Arrival, Transport};
use crate::output::Output;

/// A note must fit in an attribute.
const MAX_NOTE_LENGTH: usize = 60_000;

pub fn begin(output: &mut Output, clock: &dyn Clock) {
    pcap::put_header(&mut output.buffer);
    let note = note::encode(Subject::numbered(kind::BEGIN, FORMAT_VERSION), b"frmr capture");
    put(output, clock, Packet::Note, &note);
}

/// The last note tells how many bytes stand before it, so that a missing packet shows.
pub fn end(output: &mut Output, clock: &dyn Clock) {
    let note = note::encode(Subject::numbered(kind::END, output.length() as u32), b"end");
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
    let mut recorder = Recorder { live: machine.kernel.transport(), clock: host, output };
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
    silent.iter().for_each(|&index| facts.note(Subject::numbered(kind::SILENT, index), ""));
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

    fn note(&self, subject: Subject, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        if text.len() <= MAX_NOTE_LENGTH && !text.contains(&0) {
            self.notes.borrow_mut().push(note::encode(subject, text));
        }
    }

    fn put_notes(self, output: &mut Output, clock: &dyn Clock) {
        self.notes.take().iter().for_each(|note| put(output, clock, Packet::Note, note));
    }
}

impl Facts for NotedFacts<'_> {
    fn thread_name(&self, thread: u32) -> Option<Vec<u8>> {
        let subject = Subject::numbered(kind::THREAD_NAME, thread);
        self.live.thread_name(thread).inspect(|name| self.note(subject, name))
    }

    fn process_of(&self, thread: u32) -> Option<u32> {
        let subject = Subject::numbered(kind::PROCESS, thread);
        self.live.process_of(thread).inspect(|pid| self.note(subject, pid.to_string()))
    }

    fn device_parent(&self, index: u32, name: &[u8]) -> Option<Vec<u8>> {
        let subject = Subject::numbered(kind::PARENT, index);
        self.live.device_parent(index, name).inspect(|parent| self.note(subject, parent))
    }

    fn memory(&self) -> Option<u64> {
        self.live.memory().inspect(|it| self.note(Subject::machine(kind::MEMORY), it.to_string()))
    }

    fn file(&self, path: &str) -> Option<Vec<u8>> {
        self.live.file(path).inspect(|text| self.note(Subject::at(kind::FILE, path), text))
    }

    fn long_file(&self, path: &str, limit: u64) -> Option<Vec<u8>> {
        let text = self.live.long_file(path, limit)?;
        for (number, piece) in (0..).zip(text.chunks(PIECE_SIZE).chain([&[][..]])) {
            self.note(Subject { number, ..Subject::at(kind::PIECE, path) }, piece);
        }
        Some(text)
    }

    fn exists(&self, path: &str) -> bool {
        let exists = self.live.exists(path);
        if exists {
            self.note(Subject::at(kind::EXISTS, path), "");
        }
        exists
    }

    fn link(&self, path: &str) -> Option<Vec<u8>> {
        self.live.link(path).inspect(|target| self.note(Subject::at(kind::LINK, path), target))
    }

    fn folder(&self, path: &str) -> Option<Vec<Vec<u8>>> {
        let subject = Subject::at(kind::FOLDER, path);
        self.live.folder(path).inspect(|names| self.note(subject, note::join(names)))
    }

    fn kernel_parameters(&self) -> Option<Vec<Vec<u8>>> {
        let subject = Subject::machine(kind::PARAMETERS);
        self.live.kernel_parameters().inspect(|words| self.note(subject, note::join(words)))
    }

    fn access(&self, path: &str) -> Option<Access> {
        let subject = Subject::at(kind::ACCESS, path);
        self.live.access(path).inspect(|&access| self.note(subject, note::access_word(access)))
    }

    fn own_memlock(&self) -> Option<u64> {
        let subject = Subject::machine(kind::OWN_MEMLOCK);
        self.live.own_memlock().inspect(|limit| self.note(subject, limit.to_string()))
    }

    fn memlock_users(&self) -> Option<Vec<MemlockUser>> {
        let memlock_users = self.live.memlock_users()?;
        self.note(
            Subject::machine(kind::MEMLOCK_USERS),
            note::join(memlock_users.iter().map(note::memlock_line)),
        );
        Some(memlock_users)
    }

    fn holders(&self, node: &[u8]) -> Option<Vec<u32>> {
        let pids = self.live.holders(node)?;
        self.note(Subject::at(kind::HOLDERS, node), note::join(pids.iter().map(u32::to_string)));
        Some(pids)
    }
}

/// A transport that copies what passes through it to the output.
struct Recorder<'a, 'o> {
    live: &'a mut dyn Transport,
    clock: &'a dyn Clock,
    output: &'a mut Output<'o>,
}

impl Transport for Recorder<'_, '_> {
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
