//! A file of bounded size, or stdin for the path `-`.

use std::fs::File;
use std::os::fd::AsFd;

use rustix::io::Errno;

use super::file::{self, Identity};
use super::interface::Host;
use crate::error::{Error, Result, Strerror};
use crate::text::Inert;

const READ_SIZE: usize = 16 * 1024;

pub struct Input<'a> {
    pub path: &'a [u8],
    file: File,
    limit_mib: u64,
    consumed: u64,
}

impl<'a> Input<'a> {
    pub fn open(host: &dyn Host, path: &'a [u8], limit_mib: u64) -> Result<Self> {
        Self::open_if_present(host, path, limit_mib)?.ok_or_else(|| unreadable(path, Errno::NOENT))
    }

    pub fn open_if_present(
        host: &dyn Host,
        path: &'a [u8],
        limit_mib: u64,
    ) -> Result<Option<Self>> {
        let file = match host.open(path) {
            Ok(file) => file,
            Err(Errno::NOENT) => return Ok(None),
            Err(errno) => return Err(unreadable(path, errno)),
        };
        let input = Self { path, file, limit_mib, consumed: 0 };
        input.check_size(input.size())?;
        Ok(Some(input))
    }

    pub fn identity(&self) -> Option<Identity> {
        file::regular_status(&self.file).as_ref().map(Identity::of)
    }

    pub fn read_all(self) -> Result<Vec<u8>> {
        self.read_while(|_| true)
    }

    /// Reads to the end, or until `is_wanted` rejects what has come so far.
    pub fn read_while(mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // Growing by steps would take up to twice the file's size.
        let whole = self.size() as usize + READ_SIZE;
        while self.read_more(&mut bytes)? && is_wanted(&bytes) {
            let rest = whole.saturating_sub(bytes.len());
            self.reserve(&mut bytes, rest)?;
        }
        Ok(bytes)
    }

    /// Reads no further than it must, so that a batch can come through a pipe.
    pub fn bytes(mut self) -> impl Iterator<Item = Result<u8>> {
        let mut pending = Vec::new().into_iter();
        std::iter::from_fn(move || {
            if pending.len() == 0 {
                let mut piece = Vec::new();
                if let Err(error) = self.read_more(&mut piece) {
                    return Some(Err(error));
                }
                pending = piece.into_iter();
            }
            pending.next().map(Ok)
        })
    }

    /// Appends what one read gives; false at the end of the file.
    fn read_more(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        self.reserve(bytes, READ_SIZE)?;
        let read = file::read_some(self.file.as_fd(), bytes);
        let length = read.map_err(|errno| unreadable(self.path, errno))?;
        self.consumed += length as u64;
        self.check_size(self.consumed)?;
        Ok(length > 0)
    }

    fn reserve(&self, bytes: &mut Vec<u8>, room: usize) -> Result {
        bytes.try_reserve(room).map_err(|_| unreadable(self.path, Errno::NOMEM))
    }

    /// 0 for a pipe or a device.
    fn size(&self) -> u64 {
        file::regular_status(&self.file).map_or(0, |status| status.st_size as u64)
    }

    fn check_size(&self, size: u64) -> Result {
        if size > self.limit_mib << 20 {
            let name = input_name(self.path);
            return Err(usage!("{name}: larger than the limit of {} MiB", self.limit_mib));
        }
        Ok(())
    }
}

fn unreadable(path: &[u8], errno: Errno) -> Error {
    fatal!("cannot read {}: {}", input_name(path), Strerror(errno))
}

/// What messages call the input at `path`.
pub fn input_name(path: &[u8]) -> Inert<'_> {
    Inert(if path == b"-" { b"stdin" } else { path })
}
