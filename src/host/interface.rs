//! What a run can do outside its process.

use std::fs::File;
use std::sync::{Arc, Mutex, PoisonError};

use rustix::io::Errno;

use super::clock::Clock;
use super::facts::Facts;
use super::lock::Lock;
use super::replacement::Replacement;
use crate::error::Result;
use crate::memory;
use crate::netlink::Transport;

const MAX_THREADS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub type Job = Arc<dyn Fn(&dyn Host) + Send + Sync>;

pub trait Host: Facts + Clock {
    fn transport(&self) -> Box<dyn Transport>;
    /// Opens a file to read, or stdin for the path `-`.
    fn open(&self, path: &[u8]) -> Result<File, Errno>;
    fn replace(&self, path: &[u8], private: bool) -> Result<Replacement, Errno>;
    fn make_stdout_private(&self);
    fn write(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno>;
    fn is_terminal(&self, stream: Stream) -> bool;
    /// Whether stdout is a pipe that has lost its reader.
    fn reader_left(&self) -> bool;
    /// Writes to stderr if that is a terminal which takes it at once.
    fn show_progress(&self, text: &str);
    /// Starts a program, waits for it to end, and gives its exit status.
    fn run_program(&self, program: &[u8], arguments: &[Vec<u8>]) -> Result<u8, Errno>;
    /// Waits until no other run is changing the pools of the device with this index.
    fn lock(&self, device: u32) -> Result<Lock>;
    /// Runs `work` on up to this many threads at once, and at least once.
    fn in_parallel(&self, threads: usize, work: &(dyn Fn(&dyn Host) + Sync));
    /// Starts a job that may hang on the device with this index, and does not wait for it.
    fn detach(&self, device: u32, job: Job);
}

/// A thread's stacks, and its socket's buffer.
const BYTES_FOR_A_THREAD: usize = 256 * 1024;

/// Does `work` on each of `items`, side by side, and gives the results in their order. The work
/// as a whole takes `bytes`, and there are no more threads than leave that much.
pub fn map_in_parallel<T: Send, R: Send>(
    host: &dyn Host,
    items: Vec<T>,
    bytes: usize,
    work: impl Fn(T, &dyn Host) -> R + Sync,
) -> Vec<R> {
    let mut threads = items.len().min(MAX_THREADS);
    while threads > 1 && memory::ensure(bytes + threads * BYTES_FOR_A_THREAD).is_err() {
        threads /= 2;
    }
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    let queue = Mutex::new(items.into_iter().zip(&results));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    host.in_parallel(threads, &|host| {
        while let Some((item, result)) = next() {
            *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(work(item, host));
        }
    });
    drop(queue);
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}
