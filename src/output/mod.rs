//! The forms that results take, all over one buffer.

pub mod metrics;
pub mod pool_table;
mod printer;
mod table;
pub mod time;

pub use printer::{Form, Printer, Style};

use rustix::io::Errno;

use crate::error::{Cause, Error, Reason, Result};
use crate::host::file::{self, Replacement};
use crate::host::{Host, Stream};
use crate::text::Inert;

const SPILL_SIZE: usize = 24 * 1024;

/// Stdout, or the file of `--output`.
pub struct Output<'a> {
    pub buffer: Vec<u8>,
    host: &'a dyn Host,
    name: &'a [u8],
    file: Option<Replacement>,
    /// The first write that failed. Nothing is written after it.
    written: Result<(), Errno>,
}

impl<'a> Output<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self {
            buffer: Vec::with_capacity(1024),
            host,
            name: b"stdout",
            file: None,
            written: Ok(()),
        }
    }

    pub fn redirect(&mut self, path: &'a [u8], private: bool) -> Result {
        self.name = path;
        self.written = Replacement::begin(path, private).map(|file| self.file = Some(file));
        self.check()
    }

    pub fn is_terminal(&self) -> bool {
        match &self.file {
            Some(file) => rustix::termios::isatty(file.descriptor()),
            None => self.host.is_terminal(Stream::Stdout),
        }
    }

    /// Writes the buffer out if it has filled.
    #[inline(always)]
    pub fn spill(&mut self) {
        if self.buffer.len() >= SPILL_SIZE {
            self.flush();
        }
    }

    #[inline(never)]
    pub fn flush(&mut self) {
        if self.written.is_ok() && !self.buffer.is_empty() {
            self.written = match &self.file {
                Some(file) => file::write_all(file.descriptor(), &self.buffer),
                None => self.host.write(Stream::Stdout, &self.buffer),
            };
        }
        self.buffer.clear();
    }

    /// Whether all has been written so far.
    #[inline(always)]
    pub fn check(&self) -> Result {
        match self.written {
            Ok(()) => Ok(()),
            Err(errno) => Err(self.unwritable(errno)),
        }
    }

    fn unwritable(&self, errno: Errno) -> Error {
        match errno {
            Errno::PIPE => closed_pipe(),
            _ => fatal!("cannot write {}: {}", Inert(self.name), Reason(errno)),
        }
    }

    /// Leaves the file of `--output` as it was.
    pub fn abandon(&mut self) {
        if self.file.take().is_some() {
            self.buffer.clear();
        }
    }

    /// Ends the output. Until this succeeds, the file of `--output` stays as it was.
    pub fn commit(&mut self) -> Result {
        self.flush();
        if let (Ok(()), Some(file)) = (self.written, &mut self.file) {
            self.written = file.commit();
        }
        self.check()
    }
}

pub fn closed_pipe() -> Error {
    Error::new(Cause::ClosedPipe, format_args!("closed pipe"))
}
