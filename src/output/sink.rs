//! Stdout or the file of `--output`, behind a buffer.

use rustix::io::Errno;

use crate::error::{Cause, Error, Result, Strerror};
use crate::host::{Host, Input, Replacement, Stream, file};
use crate::text::Inert;

const FIRST_SIZE: usize = 1024;
const SPILL_SIZE: usize = 24 * 1024;

/// Stdout, or the file of `--output`.
pub struct Output<'a> {
    pub buffer: Vec<u8>,
    host: &'a dyn Host,
    name: &'a [u8],
    file: Option<Replacement>,
    flushed: u64,
    /// The first write that failed. Nothing is written after it.
    written: Result<(), Errno>,
}

impl<'a> Output<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self {
            buffer: Vec::with_capacity(FIRST_SIZE),
            host,
            name: b"stdout",
            file: None,
            flushed: 0,
            written: Ok(()),
        }
    }

    pub fn redirect(&mut self, path: &'a [u8], private: bool) -> Result {
        self.name = path;
        self.written = self.host.replace(path, private).map(|file| self.file = Some(file));
        self.check()
    }

    /// Whether this takes the place of a file that exists.
    pub fn replaces_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.old().is_some())
    }

    /// Opens a file that the command reads, and which this must therefore not replace.
    pub fn open_input<'p>(&self, path: &'p [u8], limit_mib: u64) -> Result<Input<'p>> {
        let input = Input::open(self.host, path, limit_mib)?;
        self.protect(&input).map(|()| input)
    }

    /// Refuses to replace a file that the command reads.
    pub fn protect(&self, input: &Input) -> Result {
        match self.file.as_ref().and_then(Replacement::old) {
            Some(old) if Some(old) == input.identity() => Err(usage!(
                "--output would replace {}, which this command reads; name another file",
                Inert(self.name)
            )),
            _ => Ok(()),
        }
    }

    /// How many bytes have been printed.
    pub fn length(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
    }

    /// Takes back what has been printed, unless it went to a stream.
    pub fn restart(&mut self) -> bool {
        let can_restart = self.file.as_ref().is_some_and(|file| file.restart().is_ok());
        if can_restart {
            self.buffer.clear();
        }
        can_restart
    }

    pub fn is_terminal(&self) -> bool {
        match &self.file {
            Some(file) => rustix::termios::isatty(file.descriptor()),
            None => self.host.is_terminal(Stream::Stdout),
        }
    }

    /// For a long listing: musl would map fresh pages for each step by which the buffer grows.
    pub fn make_room(&mut self) {
        self.buffer.reserve(SPILL_SIZE + 4096);
    }

    /// Writes the buffer out if it has filled.
    pub fn spill(&mut self) {
        if self.buffer.len() >= SPILL_SIZE {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if self.written.is_ok() && !self.buffer.is_empty() {
            self.written = match &self.file {
                Some(file) => file::write_all(file.descriptor(), &self.buffer),
                None => self.host.write(Stream::Stdout, &self.buffer),
            };
        }
        self.flushed = self.length();
        self.buffer.clear();
    }

    /// Whether all has been written so far.
    pub fn check(&self) -> Result {
        self.written.map_err(|errno| self.unwritable(errno))
    }

    fn unwritable(&self, errno: Errno) -> Error {
        match errno {
            Errno::PIPE => closed_pipe(),
            Errno::AGAIN => fatal!("another frmr is still writing {}", Inert(self.name)),
            Errno::XDEV => fatal!(
                "cannot replace {}, because it is a mount point; mount its directory instead",
                Inert(self.name)
            ),
            _ => fatal!("cannot write {}: {}", Inert(self.name), Strerror(errno)),
        }
    }

    /// Leaves the file of `--output` as it was. What is printed from now on goes to stdout.
    pub fn abandon(&mut self) {
        self.restart();
        self.close();
    }

    fn close(&mut self) {
        self.flush();
        if self.file.take().is_some() && self.written.is_ok() {
            self.name = b"stdout";
        }
    }

    /// Ends the output. Until this succeeds, the file of `--output` stays as it was.
    /// What is printed from then on goes to stdout.
    pub fn commit(&mut self) -> Result {
        self.flush();
        if let (Ok(()), Some(file)) = (self.written, &mut self.file) {
            self.written = file.commit();
        }
        self.close();
        self.check()
    }
}

pub fn closed_pipe() -> Error {
    Error::new(Cause::ClosedPipe, "closed pipe")
}
