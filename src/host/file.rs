//! Reading files, and replacing them atomically.

use std::ffi::CString;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, FileType, Gid, Mode, OFlags, Uid};
use rustix::io::{self, Errno, retry_on_intr};

use crate::error::{Error, Reason, Result};
use crate::text::{Inert, put};

const PRIVATE: Mode = Mode::RUSR.union(Mode::WUSR);
const READ_SIZE: usize = 16 * 1024;
const MAX_LINKS: u32 = 40;

#[inline(never)]
fn c_path(path: &[u8]) -> Result<CString, Errno> {
    CString::new(path).map_err(|_| Errno::INVAL)
}

#[inline(never)]
fn open_with(path: &[u8], flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
    fs::open(c_path(path)?.as_c_str(), flags | OFlags::CLOEXEC | OFlags::NOCTTY, mode)
}

/// A file that this creates is private.
pub fn open(path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    open_with(path, flags, PRIVATE)
}

pub fn read_link(path: &[u8]) -> Option<Vec<u8>> {
    let mut target = Vec::with_capacity(4096);
    fs::readlinkat_raw(fs::CWD, c_path(path).ok()?.as_c_str(), spare_capacity(&mut target)).ok()?;
    Some(target)
}

/// The first lines of a file in `/proc`.
pub fn read_start(path: &[u8]) -> Option<Vec<u8>> {
    let mut start = [0; 256];
    let length = io::read(open(path, OFlags::RDONLY).ok()?, &mut start).ok()?;
    start.get(..length).map(<[u8]>::to_vec)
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

/// Makes stdout private, if it is a file.
pub fn protect_stdout() {
    let stdout = rustix::stdio::stdout();
    if regular_size(stdout).is_some() {
        // Someone else's file stays as its owner made it.
        let _ = fs::fchmod(stdout, PRIVATE);
    }
}

fn regular_size(file: BorrowedFd) -> Option<u64> {
    let status = fs::fstat(file).ok()?;
    FileType::from_raw_mode(status.st_mode).is_file().then_some(status.st_size as u64)
}

pub fn is_regular(path: &[u8]) -> bool {
    regular_status(path).is_ok_and(|status| status.is_some())
}

/// `None` for a folder, a device or a pipe.
fn regular_status(path: &[u8]) -> Result<Option<fs::Stat>, Errno> {
    let status = fs::stat(c_path(path)?.as_c_str())?;
    Ok(FileType::from_raw_mode(status.st_mode).is_file().then_some(status))
}

/// A file of bounded size, or stdin for the path `-`.
pub struct Input<'a> {
    path: &'a [u8],
    file: Option<OwnedFd>,
    limit_mib: u64,
    consumed: u64,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a [u8], limit_mib: u64) -> Result<Self> {
        let mut input = Self { path, file: None, limit_mib, consumed: 0 };
        if path != b"-" {
            input.file = Some(open(path, OFlags::RDONLY).map_err(|errno| input.unreadable(errno))?);
        }
        input.check_size(input.size().unwrap_or(0))?;
        Ok(input)
    }

    pub fn name(&self) -> Inert<'a> {
        input_name(self.path)
    }

    /// Appends what one read gives; false at the end of the file.
    pub fn read_more(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        self.reserve(bytes, READ_SIZE)?;
        let file = self.descriptor();
        let length = retry(file, PollFlags::IN, &mut || io::read(file, spare_capacity(bytes)))
            .map_err(|errno| self.unreadable(errno))?;
        self.consumed += length as u64;
        self.check_size(self.consumed)?;
        Ok(length > 0)
    }

    pub fn read_rest(&mut self, bytes: &mut Vec<u8>) -> Result {
        self.reserve(bytes, self.size().unwrap_or(0) as usize + READ_SIZE)?;
        while self.read_more(bytes)? {}
        Ok(())
    }

    fn reserve(&self, bytes: &mut Vec<u8>, room: usize) -> Result {
        bytes.try_reserve(room).map_err(|_| self.unreadable(Errno::NOMEM))
    }

    fn descriptor(&self) -> BorrowedFd<'_> {
        self.file.as_ref().map_or(rustix::stdio::stdin(), AsFd::as_fd)
    }

    fn size(&self) -> Option<u64> {
        regular_size(self.descriptor())
    }

    fn check_size(&self, size: u64) -> Result {
        if size > self.limit_mib << 20 {
            return Err(usage!("{}: larger than the limit of {} MiB", self.name(), self.limit_mib));
        }
        Ok(())
    }

    fn unreadable(&self, errno: Errno) -> Error {
        fatal!("cannot read {}: {}", self.name(), Reason(errno))
    }
}

/// What messages call the input at `path`.
pub fn input_name(path: &[u8]) -> Inert<'_> {
    Inert(if path == b"-" { b"stdin" } else { path })
}

/// A file's next contents, which take its place whole or not at all.
pub struct Replacement {
    file: OwnedFd,
    /// The temporary name and the final one. A device or a pipe is written in place.
    rename: Option<(CString, CString)>,
}

impl Replacement {
    pub fn begin(path: &[u8], private: bool) -> Result<Self, Errno> {
        let old = match regular_status(path) {
            Ok(None) => return Ok(Self { file: open(path, OFlags::WRONLY)?, rename: None }),
            Ok(status) => status,
            Err(Errno::NOENT) => None,
            Err(errno) => return Err(errno),
        };
        let path = follow_links(path);
        let mode = if private || old.is_some() { PRIVATE } else { Mode::from_raw_mode(0o666) };
        let mut attempt = 0u32;
        let (file, temporary) = loop {
            // Beside the file, and not ending as it does: collectors read `*.prom`.
            let mut temporary = folder_of(&path).to_vec();
            put!(&mut temporary, ".frmr-{attempt}.tmp");
            match open_with(&temporary, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, mode) {
                Err(Errno::EXIST) if attempt < 100_000 => attempt += 1,
                opened => break (opened?, temporary),
            }
        };
        if !private && let Some(old) = old {
            // Only root can give a file away, and some file systems keep no modes.
            let _ =
                fs::fchown(&file, Some(Uid::from_raw(old.st_uid)), Some(Gid::from_raw(old.st_gid)));
            let _ = fs::fchmod(&file, Mode::from_raw_mode(old.st_mode & 0o777));
        }
        Ok(Self { file, rename: Some((c_path(&temporary)?, c_path(&path)?)) })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    pub fn commit(&mut self) -> Result<(), Errno> {
        if let Some((temporary, path)) = &self.rename {
            fs::fsync(&self.file)?;
            fs::rename(temporary.as_c_str(), path.as_c_str())?;
            self.rename = None;
        }
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if let Some((temporary, _)) = &self.rename {
            let _ = fs::unlink(temporary.as_c_str());
        }
    }
}

/// The path up to and with its last slash.
fn folder_of(path: &[u8]) -> &[u8] {
    let end = path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.get(..end).unwrap_or_default()
}

/// Replacing a link would cut it off from the file that it names.
fn follow_links(path: &[u8]) -> Vec<u8> {
    let mut path = path.to_vec();
    for _ in 0..MAX_LINKS {
        let Some(target) = read_link(&path) else { break };
        path.truncate(if target.starts_with(b"/") { 0 } else { folder_of(&path).len() });
        path.extend_from_slice(&target);
    }
    path
}
