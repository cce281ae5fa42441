//! A file's next contents, which take its place whole or not at all.
//!
//! They are written to a temporary file beside it. That has one name for each file, and its
//! writer locks it. So two runs take turns, and a run clears away what a killed one has left.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{
    self, AtFlags, FlockOperation, OFlags, SeekFrom, Stat, StatxAttributes, StatxFlags,
};
use rustix::io::Errno;
use rustix::{process, stdio};

use super::clock::{Clock, Milliseconds};
use super::file::{self, Identity};
use super::permissions;

const MAX_LINKS: u32 = 40;
/// Leaves room for what the temporary name adds.
const MAX_NAME_LENGTH: usize = 200;
const PATIENCE: Milliseconds = 60_000;
const RETRY: Milliseconds = 10;

pub struct Replacement {
    file: File,
    /// `None` for a device, a pipe or an open descriptor, which are written in place.
    swap: Option<Swap>,
}

struct Swap {
    temporary: Vec<u8>,
    path: Vec<u8>,
    old: Option<Stat>,
    private: bool,
}

impl Replacement {
    /// Fails with `EAGAIN` if another run keeps the file for too long, and with `EXDEV` if the
    /// file is a mount point.
    pub fn begin(clock: &dyn Clock, path: &[u8], private: bool) -> Result<Self, Errno> {
        let (target, is_descriptor) = follow_links(path);
        if let Some(opened) = open_in_place(path, is_descriptor) {
            let file = opened?;
            if private {
                file::make_private(file.as_fd());
            }
            return Ok(Self { file, swap: None });
        }
        // The rename would fail, but only after the command has done its work.
        if is_mount_point(&target) {
            return Err(Errno::XDEV);
        }
        // It does not end as the file does, since collectors read `*.prom`.
        let (directory, name) = split_directory(&target);
        let name = name.get(..MAX_NAME_LENGTH).unwrap_or(name);
        let temporary = [directory, b".", name, b".frmr-new"].concat();
        let file = claim(clock, &temporary)?;
        // Only now, since the run before us may have replaced it.
        let old = fs::stat(&target[..]).ok();
        let swap = Swap { temporary, path: target, old, private };
        Ok(Self { file, swap: Some(swap) })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    /// The file whose place this takes.
    pub fn old(&self) -> Option<Identity> {
        self.swap.as_ref()?.old.as_ref().map(Identity::of)
    }

    pub fn restart(&self) -> Result<(), Errno> {
        self.swap.as_ref().ok_or(Errno::SPIPE)?;
        fs::ftruncate(&self.file, 0)?;
        fs::seek(&self.file, SeekFrom::Start(0)).map(drop)
    }

    pub fn commit(&mut self) -> Result<(), Errno> {
        let Some(Swap { temporary, path, old, private }) = &self.swap else {
            return Ok(());
        };
        fs::fsync(&self.file)?;
        match old {
            _ if *private => {}
            Some(old) => permissions::copy(path, old, &self.file),
            None => permissions::follow_umask(&self.file),
        }
        fs::rename(&temporary[..], &path[..])?;
        // After the rename, since a temporary file of another owner counts as a stranger's.
        if let Some(old) = old.as_ref().filter(|_| !private) {
            permissions::copy_owner(old, &self.file);
        }
        self.swap = None;
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if let Some(swap) = &self.swap {
            let _ = fs::unlink(&swap.temporary[..]);
        }
    }
}

/// Opens what must not be replaced: a device, a pipe, or a file that a shell has opened for us.
fn open_in_place(path: &[u8], is_descriptor: bool) -> Option<Result<File, Errno>> {
    let status = match fs::stat(path) {
        Err(Errno::NOENT) => return None,
        Err(errno) => return Some(Err(errno)),
        Ok(status) => status,
    };
    for stream in [stdio::stdout(), stdio::stderr()] {
        if is_same(stream, &status) {
            return Some(rustix::io::fcntl_dupfd_cloexec(stream, 0).map(File::from));
        }
    }
    let is_replaceable = file::is_regular(&status) && !is_descriptor;
    (!is_replaceable).then(|| file::open(path, OFlags::WRONLY | OFlags::APPEND))
}

fn is_mount_point(path: &[u8]) -> bool {
    fs::statx(fs::CWD, path, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

/// Creates and locks the temporary file, once no other run has it.
fn claim(clock: &dyn Clock, path: &[u8]) -> Result<File, Errno> {
    let deadline = clock.now() + PATIENCE;
    while clock.now() < deadline {
        match file::open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL) {
            Ok(file) if lock(&file, path) => return Ok(file),
            Ok(_) => {}
            Err(Errno::EXIST) => make_way(clock, path)?,
            Err(errno) => return Err(errno),
        }
    }
    Err(Errno::AGAIN)
}

/// Removes what a killed run or another user has left. Waits a little if a run of ours is writing it.
fn make_way(clock: &dyn Clock, path: &[u8]) -> Result<(), Errno> {
    let is_ours =
        |file: &File| fs::fstat(file).is_ok_and(|it| it.st_uid == process::geteuid().as_raw());
    match &file::open(path, OFlags::NOFOLLOW | OFlags::NONBLOCK) {
        Err(Errno::NOENT) => {}
        Ok(file) if is_ours(file) && !lock(file, path) => clock.sleep(RETRY),
        _ => fs::unlink(path)?,
    }
    Ok(())
}

/// The holder before us may have renamed or removed the file, and then the lock is worth nothing.
fn lock(file: &File, path: &[u8]) -> bool {
    fs::flock(file, FlockOperation::NonBlockingLockExclusive) != Err(Errno::AGAIN)
        && fs::stat(path).is_ok_and(|named| is_same(file.as_fd(), &named))
}

fn is_same(file: BorrowedFd, other: &Stat) -> bool {
    fs::fstat(file).is_ok_and(|status| Identity::of(&status) == Identity::of(other))
}

/// The path up to and with its last slash, and the rest.
fn split_directory(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1))
}

/// Replacing a link would cut it off from the file that it names. Also tells whether a link
/// was one of `/proc`, which stands for an open descriptor.
fn follow_links(path: &[u8]) -> (Vec<u8>, bool) {
    let (mut path, mut is_descriptor) = (path.to_vec(), false);
    for _ in 0..MAX_LINKS {
        let Some(target) = file::read_link(&path) else { break };
        let link = file::open(&path, OFlags::PATH | OFlags::NOFOLLOW).and_then(fs::fstatfs);
        is_descriptor |= link.is_ok_and(|system| system.f_type == fs::PROC_SUPER_MAGIC);
        path.truncate(if target.starts_with(b"/") { 0 } else { split_directory(&path).0.len() });
        path.extend_from_slice(&target);
    }
    (path, is_descriptor)
}
