//! The real host.

use std::cell::{Cell, OnceCell};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, OFlags};
use rustix::io::Errno;

use super::clock::{Clock, Milliseconds};
use super::facts::{Fact, Facts, PIECE_SIZE, kind};
use super::interface::{Host, Job, Stream};
use super::lock::Lock;
use super::replacement::Replacement;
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
        *self.proc_is_ours.get_or_init(is_ours)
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
    fn look_up(&self, Fact { kind, number, path }: Fact) -> Option<Vec<u8>> {
        let read = |path| fs::read(OsStr::from_bytes(path)).ok();
        match kind {
            kind::FILE => read(path),
            kind::LINK => file::read_link(path),
            kind::DIRECTORY => Some(file::read_directory(path)?.join(&b'\n')),
            kind::EXISTS => rustix::fs::stat(path).ok().map(|_| Vec::new()),
            kind::PARAMETERS => Some(parameters::own(&read(b"/proc/cmdline")?).join(&b'\n')),
            kind::PARENT => {
                let target =
                    file::read_link(&[b"/sys/class/infiniband/", path, b"/device"].concat())?;
                parts(&target, b'/').last().map(Vec::from)
            }
            kind::MEMORY => {
                let system = rustix::system::sysinfo();
                Some(
                    u64::from(system.mem_unit)
                        .saturating_mul(system.totalram as _)
                        .to_string()
                        .into(),
                )
            }
            _ if !IS_FULL => None,
            kind::PIECE => {
                // A pipe in the file's place must not hold the run up.
                let (mut file, mut piece) = (file::open(path, OFlags::NONBLOCK).ok()?, Vec::new());
                file.seek(SeekFrom::Start(u64::from(number) * PIECE_SIZE as u64)).ok()?;
                file.take(PIECE_SIZE as u64).read_to_end(&mut piece).ok().map(|_| piece)
            }
            kind::DEVICE_NUMBER => Some(rustix::fs::stat(path).ok()?.st_rdev.to_string().into()),
            kind::TABLE => file::read_table(path),
            kind::ACCESS => match rustix::fs::access(path, Access::READ_OK | Access::WRITE_OK) {
                Ok(()) => Some(b"granted".into()),
                Err(Errno::ACCESS | Errno::PERM) => Some(b"denied".into()),
                Err(Errno::NOENT | Errno::NOTDIR) => Some(b"missing".into()),
                Err(_) => None,
            },
            kind::OWN_MEMLOCK => Some(processes::own_memlock().to_string().into()),
            _ if !self.sees_processes() => None,
            kind::THREAD_NAME => processes::name(number),
            kind::PROCESS => processes::process_of(number).map(|pid| pid.to_string().into()),
            kind::MEMLOCK_USERS => processes::memlock_users().map(String::into),
            kind::HOLDERS => processes::holders(path).map(String::into),
            _ => None,
        }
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
