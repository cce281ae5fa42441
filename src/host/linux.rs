//! The real surroundings.

use std::cell::{Cell, OnceCell};
use std::fs::{self, File};
use std::io::Read;
use std::os::fd::BorrowedFd;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::Errno;

use super::clock::{Clock, Milliseconds};
use super::facts::{Access, Facts, MemlockUser};
use super::lock::Lock;
use super::replacement::Replacement;
use super::surroundings::{Host, Job, Stream};
use super::{file, parameters, processes, program};
use crate::IS_FULL;
use crate::error::Result;
use crate::netlink::{Socket, Transport};
use crate::text::parts;

const STACK_SIZE: usize = 128 * 1024;
/// Its socket, the two parts of its lock, and one that it opens for a moment.
const DESCRIPTORS_FOR_A_THREAD: usize = 4;

#[derive(Default)]
pub struct Linux {
    proc_is_ours: OnceCell<bool>,
    start: OnceCell<Instant>,
    has_detached: Cell<bool>,
}

impl Linux {
    /// Another pid namespace's `/proc` gives our pids to strangers.
    fn sees_processes(&self) -> bool {
        let own_pid = || std::process::id().to_string().into_bytes();
        let is_ours = || file::read_link(b"/proc/self") == Some(own_pid());
        IS_FULL && *self.proc_is_ours.get_or_init(is_ours)
    }
}

/// A thread that hangs in the kernel keeps the process's files open. Letting go of the streams
/// gives a pipe's reader its end of file all the same.
impl Drop for Linux {
    fn drop(&mut self) {
        if IS_FULL
            && self.has_detached.get()
            && let Ok(nowhere) = file::open(b"/", OFlags::PATH)
        {
            let _ = rustix::stdio::dup2_stdout(&nowhere);
            let _ = rustix::stdio::dup2_stderr(&nowhere);
        }
    }
}

impl Facts for Linux {
    fn thread_name(&self, thread: u32) -> Option<Vec<u8>> {
        self.sees_processes().then(|| processes::name(thread))?
    }

    fn process_of(&self, thread: u32) -> Option<u32> {
        self.sees_processes().then(|| processes::process_of(thread))?
    }

    fn device_parent(&self, _: u32, name: &[u8]) -> Option<Vec<u8>> {
        let target = file::read_link(&[b"/sys/class/infiniband/", name, b"/device"].concat())?;
        parts(&target, b'/').last().map(<[u8]>::to_vec)
    }

    fn memory(&self) -> Option<u64> {
        let system = rustix::system::sysinfo();
        Some(u64::from(system.mem_unit).saturating_mul(system.totalram as _))
    }

    fn file(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(path).ok()
    }

    fn long_file(&self, path: &str, limit: u64) -> Option<Vec<u8>> {
        // A pipe in the file's place must not hold the run up.
        let file = file::open(path.as_bytes(), OFlags::NONBLOCK).ok()?;
        let mut text = Vec::new();
        file.take(limit).read_to_end(&mut text).ok()?;
        Some(text)
    }

    fn exists(&self, path: &str) -> bool {
        rustix::fs::stat(path).is_ok()
    }

    fn link(&self, path: &str) -> Option<Vec<u8>> {
        file::read_link(path.as_bytes())
    }

    fn folder(&self, path: &str) -> Option<Vec<Vec<u8>>> {
        file::read_folder(path)
    }

    fn kernel_parameters(&self) -> Option<Vec<Vec<u8>>> {
        Some(parameters::own(&self.file("/proc/cmdline")?))
    }

    fn access(&self, path: &str) -> Option<Access> {
        match rustix::fs::access(path, rustix::fs::Access::READ_OK | rustix::fs::Access::WRITE_OK) {
            Ok(()) => Some(Access::Granted),
            Err(Errno::ACCESS | Errno::PERM) => Some(Access::Denied),
            Err(Errno::NOENT | Errno::NOTDIR) => Some(Access::Missing),
            Err(_) => None,
        }
    }

    fn own_memlock(&self) -> Option<u64> {
        IS_FULL.then(processes::own_memlock)
    }

    fn memlock_users(&self) -> Option<Vec<MemlockUser>> {
        self.sees_processes().then(processes::memlock_users)?
    }

    fn holders(&self, node: &[u8]) -> Option<Vec<u32>> {
        self.sees_processes().then(|| processes::holders(node))?
    }
}

impl Clock for Linux {
    fn now(&self) -> Milliseconds {
        self.start.get_or_init(Instant::now).elapsed().as_millis() as Milliseconds
    }

    fn time(&self) -> Milliseconds {
        UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as Milliseconds)
    }

    fn sleep(&self, time: Milliseconds) {
        thread::sleep(Duration::from_millis(time));
    }
}

impl Host for Linux {
    fn transport(&self) -> Box<dyn Transport> {
        Box::new(Socket::new(rustix::net::netlink::RDMA))
    }

    fn open(&self, path: &[u8]) -> Result<File, Errno> {
        match path {
            b"-" => rustix::io::dup(rustix::stdio::stdin()).map(File::from),
            _ => file::open(path, OFlags::RDONLY),
        }
    }

    fn replace(&self, path: &[u8], private: bool) -> Result<Replacement, Errno> {
        if IS_FULL { Replacement::begin(self, path, private) } else { Err(Errno::NOSYS) }
    }

    fn make_stdout_private(&self) {
        file::make_private(descriptor(Stream::Stdout));
    }

    fn write(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        file::write_all(descriptor(stream), bytes)
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        rustix::termios::isatty(descriptor(stream))
    }

    fn reader_left(&self) -> bool {
        // With nothing asked for, only an error or a hang-up is reported.
        is_ready(Stream::Stdout, PollFlags::empty())
    }

    fn show_progress(&self, text: &str) {
        // A terminal that has been stopped must not hold up a run that has a lock.
        if self.is_terminal(Stream::Stderr) && is_ready(Stream::Stderr, PollFlags::OUT) {
            let _ = self.write(Stream::Stderr, text.as_bytes());
        }
    }

    fn run_program(&self, program: &[u8], arguments: &[Vec<u8>]) -> Result<u8, Errno> {
        if IS_FULL { program::run(program, arguments) } else { Err(Errno::NOSYS) }
    }

    fn lock(&self, device: u32) -> Result<Lock> {
        Lock::acquire(self, device, || {
            self.show_progress("frmr: waiting for another frmr to end\n")
        })
    }

    fn in_parallel(&self, threads: usize, work: &(dyn Fn(&dyn Host) + Sync)) {
        if !IS_FULL || threads <= 1 {
            return work(self);
        }
        let threads =
            free_descriptors(threads * DESCRIPTORS_FOR_A_THREAD) / DESCRIPTORS_FOR_A_THREAD;
        thread::scope(|scope| {
            for _ in 1..threads {
                // Without a new thread, the others do its share.
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                let _ = builder.spawn_scoped(scope, || work(&Self::default()));
            }
            work(self);
        });
    }

    fn detach(&self, _: u32, job: Job) {
        if !IS_FULL {
            return job(self);
        }
        let (builder, shared) = (thread::Builder::new().stack_size(STACK_SIZE), job.clone());
        match builder.spawn(move || shared(&Self::default())) {
            Ok(_) => self.has_detached.set(true),
            // A late answer is better than none.
            Err(_) => job(self),
        }
    }
}

/// How many more can be opened, counted up to `most`.
fn free_descriptors(most: usize) -> usize {
    let opened = std::iter::from_fn(|| rustix::io::dup(descriptor(Stream::Stderr)).ok());
    Vec::from_iter(opened.take(most)).len()
}

fn is_ready(stream: Stream, events: PollFlags) -> bool {
    let mut streams = [PollFd::from_borrowed_fd(descriptor(stream), events)];
    poll(&mut streams, Some(&Timespec::default())) == Ok(1)
}

fn descriptor(stream: Stream) -> BorrowedFd<'static> {
    match stream {
        Stream::Stdout => rustix::stdio::stdout(),
        Stream::Stderr => rustix::stdio::stderr(),
    }
}
