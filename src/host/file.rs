//! The system calls on files.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, FileType, Mode, OFlags, RawDir, Stat};
use rustix::io::{self, Errno, retry_on_intr};

const PRIVATE: Mode = Mode::RUSR.union(Mode::WUSR);

#[inline(never)]
fn c_path(path: &[u8]) -> Result<CString, Errno> {
    CString::new(path).map_err(|_| Errno::INVAL)
}

/// A file that this creates is private.
#[inline(never)]
pub fn open(path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    fs::open(c_path(path)?.as_c_str(), flags | OFlags::CLOEXEC | OFlags::NOCTTY, PRIVATE)
}

#[inline(never)]
pub fn status(path: &[u8]) -> Result<Status, Errno> {
    fs::stat(c_path(path)?.as_c_str()).map(Status::new)
}

#[inline(never)]
pub fn status_of(file: BorrowedFd) -> Result<Status, Errno> {
    fs::fstat(file).map(Status::new)
}

#[inline(never)]
pub fn remove(path: &[u8]) -> Result<(), Errno> {
    fs::unlink(c_path(path)?.as_c_str())
}

pub fn rename(old: &[u8], new: &[u8]) -> Result<(), Errno> {
    fs::rename(c_path(old)?.as_c_str(), c_path(new)?.as_c_str())
}

pub fn read_link(path: &[u8]) -> Option<Vec<u8>> {
    let mut target = Vec::with_capacity(4096);
    fs::readlinkat_raw(fs::CWD, c_path(path).ok()?.as_c_str(), spare_capacity(&mut target)).ok()?;
    Some(target)
}

/// The names in a folder, each on a line.
pub fn read_folder(path: &[u8]) -> Option<Vec<u8>> {
    let mut buffer = [MaybeUninit::uninit(); 2048];
    let mut entries = RawDir::new(open(path, OFlags::DIRECTORY).ok()?, &mut buffer);
    let mut names = Vec::new();
    while let Some(Ok(entry)) = entries.next() {
        names.extend_from_slice(entry.file_name().to_bytes());
        names.push(b'\n');
    }
    Some(names)
}

/// The first lines of a file in `/proc` or `/sys`.
pub fn read_start(path: &[u8]) -> Option<Vec<u8>> {
    let mut start = [0; 2048];
    let length = io::read(open(path, OFlags::RDONLY).ok()?, &mut start).ok()?;
    start.get(..length).map(<[u8]>::to_vec)
}

/// Each piece fits a note in a capture.
pub fn read_piece(path: &[u8], number: u32) -> Option<Vec<u8>> {
    const SIZE: usize = 32 * 1024;
    let (file, mut piece) = (open(path, OFlags::NONBLOCK).ok()?, Vec::with_capacity(SIZE));
    io::pread(file, spare_capacity(&mut piece), u64::from(number) * SIZE as u64).ok()?;
    Some(piece)
}

/// Another program may have left a shared console or pipe non-blocking.
fn retry(
    file: BorrowedFd,
    readiness: PollFlags,
    call: &mut dyn FnMut() -> Result<usize, Errno>,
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
        match retry(file, PollFlags::OUT, &mut || io::write(file, bytes))? {
            0 => return Err(Errno::NOSPC),
            written => bytes = bytes.get(written..).unwrap_or_default(),
        }
    }
    Ok(())
}

/// Appends what one read gives, within the capacity of `bytes`.
pub fn read_some(file: BorrowedFd, bytes: &mut Vec<u8>) -> Result<usize, Errno> {
    retry(file, PollFlags::IN, &mut || io::read(file, spare_capacity(bytes)))
}

/// A capture can hold memory keys. Someone else's file stays as its owner made it.
pub fn make_private(file: BorrowedFd) {
    if regular_status(file).is_some() {
        let _ = fs::fchmod(file, PRIVATE);
    }
}

/// `None` for a folder, a device or a pipe.
pub fn regular_status(file: BorrowedFd) -> Option<Status> {
    status_of(file).ok().filter(Status::is_regular)
}

/// What tells one file from every other, whatever its names.
pub type Identity = (u64, u64);

/// The part of a [`Stat`] that is of use here.
pub struct Status {
    pub identity: Identity,
    pub size: u64,
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
}

impl Status {
    fn new(status: Stat) -> Self {
        let Stat { st_dev, st_ino, st_size, st_mode: mode, st_uid: owner, st_gid: group, .. } =
            status;
        Self { identity: (st_dev, st_ino), size: st_size as u64, mode, owner, group }
    }

    pub fn is_regular(&self) -> bool {
        FileType::from_raw_mode(self.mode).is_file()
    }
}
