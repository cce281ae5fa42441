//! Files, where frmr needs more than `std::fs` gives.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, FileType, Mode, OFlags, Stat};
use rustix::io::{self, Errno, retry_on_intr};
use rustix::path::DecInt;

const PRIVATE: Mode = Mode::RUSR.union(Mode::WUSR);

/// What tells one file from every other, whatever its names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(status: &Stat) -> Self {
        Self { device: status.st_dev, inode: status.st_ino }
    }
}

/// A file that this creates is private.
pub fn open(path: &[u8], flags: OFlags) -> Result<File, Errno> {
    fs::open(path, flags | OFlags::CLOEXEC | OFlags::NOCTTY, PRIVATE).map(File::from)
}

pub fn read_link(path: &[u8]) -> Option<Vec<u8>> {
    Some(std::fs::read_link(OsStr::from_bytes(path)).ok()?.into_os_string().into_vec())
}

/// The names in a directory, in ascending order.
pub fn read_directory(path: &[u8]) -> Option<Vec<Vec<u8>>> {
    let entries = std::fs::read_dir(OsStr::from_bytes(path)).ok()?.flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_vec()).collect();
    names.sort();
    Some(names)
}

/// A line `INDEX TEXT` for each entry that is not all zeros. Most of a table of GIDs is.
pub fn read_table(path: &[u8]) -> Option<Vec<u8>> {
    let (directory, mut lines, mut entry) = (open(path, OFlags::PATH).ok()?, Vec::new(), [0; 64]);
    for index in 0u32.. {
        let flags = OFlags::CLOEXEC | OFlags::NONBLOCK;
        let file = match rustix::fs::openat(&directory, DecInt::new(index), flags, Mode::empty()) {
            Err(Errno::NOENT) => break,
            file => file.ok()?,
        };
        let length = rustix::io::read(file, &mut entry).ok()?;
        let text = entry.get(..length)?;
        if text.iter().any(|byte| !matches!(byte, b'0' | b'x' | b':' | b'\n')) {
            lines.extend([DecInt::new(index).as_bytes(), b" ", text].concat());
        }
    }
    Some(lines)
}

/// Another program may have left a shared console or pipe non-blocking.
fn retry(
    file: BorrowedFd,
    readiness: PollFlags,
    mut call: impl FnMut() -> Result<usize, Errno>,
) -> Result<usize, Errno> {
    loop {
        match call() {
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => {
                retry_on_intr(|| poll(&mut [PollFd::from_borrowed_fd(file, readiness)], None))?;
            }
            result => return result,
        }
    }
}

pub fn write_all(file: BorrowedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match retry(file, PollFlags::OUT, || io::write(file, bytes))? {
            0 => return Err(Errno::NOSPC),
            written => bytes = bytes.get(written..).ok_or(Errno::IO)?,
        }
    }
    Ok(())
}

/// Appends what one read gives, within the capacity of `bytes`.
pub fn read_some(file: BorrowedFd, bytes: &mut Vec<u8>) -> Result<usize, Errno> {
    retry(file, PollFlags::IN, || io::read(file, rustix::buffer::spare_capacity(bytes)))
}

/// A capture can hold memory keys. Someone else's file stays as its owner made it.
pub fn make_private(file: impl AsFd) {
    if regular_status(&file).is_some() {
        let _ = fs::fchmod(file, PRIVATE);
    }
}

/// `None` for a directory, a device or a pipe.
pub fn regular_status(file: impl AsFd) -> Option<Stat> {
    fs::fstat(file).ok().filter(is_regular)
}

pub fn is_regular(status: &Stat) -> bool {
    FileType::from_raw_mode(status.st_mode).is_file()
}
