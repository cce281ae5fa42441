//! A file of bounded size, or stdin for the path `-`.

use std::os::fd::{AsFd, OwnedFd};

use rustix::io::Errno;

use super::{Host, file};
use crate::error::{Error, Reason, Result};
use crate::text::Inert;

const READ_SIZE: usize = 16 * 1024;

pub struct Input<'a> {
    pub path: &'a [u8],
    file: OwnedFd,
    limit_mib: u64,
    consumed: u64,
}

impl<'a> Input<'a> {
    pub fn open(host: &dyn Host, path: &'a [u8], limit_mib: u64) -> Result<Self> {
        let file = host.open(path).map_err(|errno| unreadable(path, errno))?;
        let input = Self { path, file, limit_mib, consumed: 0 };
        input.check_size(input.size())?;
        Ok(input)
    }

    pub fn name(&self) -> Inert<'a> {
        input_name(self.path)
    }

    pub fn identity(&self) -> Option<file::Identity> {
        file::regular_status(self.file.as_fd()).map(|status| status.identity)
    }

    /// Appends what one read gives; false at the end of the file.
    pub fn read_more(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        self.reserve(bytes, READ_SIZE)?;
        let read = file::read_some(self.file.as_fd(), bytes);
        let length = read.map_err(|errno| unreadable(self.path, errno))?;
        self.consumed += length as u64;
        self.check_size(self.consumed)?;
        Ok(length > 0)
    }

    pub fn read_rest(&mut self, bytes: &mut Vec<u8>) -> Result {
        self.reserve(bytes, self.size() as usize + READ_SIZE)?;
        while self.read_more(bytes)? {}
        Ok(())
    }

    fn reserve(&self, bytes: &mut Vec<u8>, room: usize) -> Result {
        bytes.try_reserve(room).map_err(|_| unreadable(self.path, Errno::NOMEM))
    }

    /// 0 for a pipe or a device.
    fn size(&self) -> u64 {
        file::regular_status(self.file.as_fd()).map_or(0, |status| status.size)
    }

    fn check_size(&self, size: u64) -> Result {
        if size > self.limit_mib << 20 {
            return Err(usage!("{}: larger than the limit of {} MiB", self.name(), self.limit_mib));
        }
        Ok(())
    }
}

#[inline(never)]
fn unreadable(path: &[u8], errno: Errno) -> Error {
    fatal!("cannot read {}: {}", input_name(path), Reason(errno))
}

/// What messages call the input at `path`.
#[inline(never)]
pub fn input_name(path: &[u8]) -> Inert<'_> {
    Inert(if path == b"-" { b"stdin" } else { path })
}
