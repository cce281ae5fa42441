//! The process's surroundings, behind a trait so that tests can stand in for them.

pub mod file;
mod input;
mod linux;
mod lock;
mod processes;
mod replacement;

use std::os::fd::OwnedFd;
use std::sync::Mutex;

use rustix::io::Errno;

pub use input::{Input, input_name};
pub use linux::Linux;
pub use replacement::Replacement;

use crate::error::Result;
use crate::netlink::Transport;

pub type Milliseconds = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Something that netlink does not tell.
#[derive(Clone, Copy)]
pub enum Fact<'a> {
    /// The name of this thread.
    Comm(u32),
    /// The id of this thread's process, in decimal.
    Process(u32),
    /// The name of a device's parent in sysfs.
    Parent { index: u32, name: &'a [u8] },
    /// The machine's memory, in decimal bytes.
    Memory,
    /// The start of a file in `/proc` or `/sys`.
    File(&'a [u8]),
    /// Where a link leads.
    Link(&'a [u8]),
    /// The names in a folder, each on a line.
    Folder(&'a [u8]),
    /// The piece of a longer file with this number; empty after the end.
    Piece(&'a [u8], u32),
    /// The parameters on the kernel's command line that start with `frmr.`, each on a line.
    Cmdline,
    /// A line `PID BYTES LIMIT` for each process that has pinned memory under a limit.
    Pinners,
    /// The processes that have this file of `/dev/infiniband` open, each on a line.
    Holders(&'a [u8]),
}

/// `/proc` and `/sys`, or what a capture kept of them.
pub trait Facts {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>>;
}

/// Keeps other runs from changing a device's pools until it is dropped.
pub type Lock = [Option<OwnedFd>; 2];

pub trait Host: Facts {
    fn transport(&self) -> Box<dyn Transport>;
    /// Opens a file to read, or stdin for the path `-`.
    fn open(&self, path: &[u8]) -> Result<OwnedFd, Errno>;
    fn replace(&self, path: &[u8], private: bool) -> Result<Replacement, Errno>;
    fn make_stdout_private(&self);
    fn write(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno>;
    fn is_terminal(&self, stream: Stream) -> bool;
    /// Whether stdout is a pipe that has lost its reader.
    fn reader_left(&self) -> bool;
    /// Since some fixed moment; never goes back.
    fn now(&self) -> Milliseconds;
    /// Since 1970.
    fn time(&self) -> Milliseconds;
    fn sleep(&self, time: Milliseconds);
    /// Writes to stderr if that is a terminal which takes it at once.
    fn show_progress(&self, text: &[u8]);
    fn lock(&self, device: u32) -> Result<Lock>;
    /// Runs `work` on up to this many threads at once, and at least once.
    fn side_by_side(&self, threads: usize, work: &(dyn Fn(&dyn Host) + Sync));
}

/// Does `work` on each of `items`, side by side.
pub fn for_each<T: Send>(
    host: &dyn Host,
    items: &mut [T],
    work: &(dyn Fn(&mut T, &dyn Host) + Sync),
) {
    if !crate::IS_FULL {
        return items.iter_mut().for_each(|item| work(item, host));
    }
    let (threads, queue) = (items.len(), Mutex::new(items.iter_mut()));
    let next = || queue.lock().ok()?.next();
    host.side_by_side(threads, &|host| std::iter::from_fn(next).for_each(|item| work(item, host)));
}
