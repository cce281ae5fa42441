//! The real surroundings.

use std::cell::OnceCell;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::Errno;

use super::{Fact, Facts, Host, Lock, Milliseconds, Replacement, Stream, file, lock, processes};
use crate::IS_FULL;
use crate::error::Result;
use crate::netlink::{Socket, Transport};
use crate::text::{Text, parse_digits, parts, put};

const MAX_THREADS: usize = 64;
const STACK_SIZE: usize = 128 * 1024;

#[derive(Default)]
pub struct Linux {
    proc_is_ours: OnceCell<bool>,
    start: OnceCell<Instant>,
}

impl Linux {
    /// Another pid namespace's `/proc` gives our pids to strangers.
    fn has_proc(&self) -> bool {
        *self.proc_is_ours.get_or_init(|| {
            let pid = file::read_link(b"/proc/self").and_then(|pid| parse_digits(&pid, 10).ok());
            pid == Some(rustix::process::getpid().as_raw_pid() as u64)
        })
    }

    fn read_proc(&self, thread: u32, name: &str) -> Option<Vec<u8>> {
        let mut path = Vec::new();
        put!(&mut path, "/proc/{thread}/{name}");
        if self.has_proc() { file::read_start(&path) } else { None }
    }
}

impl Facts for Linux {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>> {
        match fact {
            Fact::Comm(_) | Fact::Process(_) | Fact::Pinners | Fact::Holders(_) if !IS_FULL => None,
            Fact::Cmdline => Some(own_parameters(&file::read_piece(b"/proc/cmdline", 0)?)),
            Fact::Comm(thread) => {
                let mut comm = self.read_proc(thread, "comm")?;
                comm.pop()?; // The kernel's newline.
                Some(comm)
            }
            Fact::Process(thread) => {
                processes::word_after(&self.read_proc(thread, "status")?, b"Tgid:")
                    .map(<[u8]>::to_vec)
            }
            Fact::Parent { name, .. } => {
                let path = [b"/sys/class/infiniband/", name, b"/device"].concat();
                parts(&file::read_link(&path)?, b'/').last().map(<[u8]>::to_vec)
            }
            Fact::Memory => {
                let (system, mut text) = (rustix::system::sysinfo(), Vec::new());
                text.put_decimal(u64::from(system.mem_unit).saturating_mul(system.totalram as _));
                Some(text)
            }
            Fact::File(path) => file::read_start(path),
            Fact::Link(path) => file::read_link(path),
            Fact::Folder(path) => file::read_folder(path),
            Fact::Piece(path, number) => file::read_piece(path, number),
            Fact::Pinners if self.has_proc() => processes::pinners(),
            Fact::Pinners => None,
            Fact::Holders(node) => processes::holders(node),
        }
    }
}

impl Host for Linux {
    fn transport(&self) -> Box<dyn Transport> {
        Box::new(Socket::new(rustix::net::netlink::RDMA))
    }

    fn open(&self, path: &[u8]) -> Result<OwnedFd, Errno> {
        match path {
            b"-" => rustix::io::dup(rustix::stdio::stdin()),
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
        let mut stdout = [PollFd::from_borrowed_fd(descriptor(Stream::Stdout), PollFlags::empty())];
        poll(&mut stdout, Some(&Timespec::default())) == Ok(1)
    }

    fn now(&self) -> Milliseconds {
        milliseconds(self.start.get_or_init(Instant::now).elapsed())
    }

    fn time(&self) -> Milliseconds {
        UNIX_EPOCH.elapsed().map_or(0, milliseconds)
    }

    fn sleep(&self, time: Milliseconds) {
        let time =
            Timespec { tv_sec: (time / 1000) as i64, tv_nsec: (time % 1000 * 1_000_000) as _ };
        // With no signal handler installed, the kernel resumes an interrupted sleep.
        let _ = rustix::thread::nanosleep(&time);
    }

    fn show_progress(&self, text: &[u8]) {
        let mut stderr = [PollFd::from_borrowed_fd(descriptor(Stream::Stderr), PollFlags::OUT)];
        // A terminal that has been stopped must not hold up a run that has a lock.
        if self.is_terminal(Stream::Stderr)
            && poll(&mut stderr, Some(&Timespec::default())) == Ok(1)
        {
            let _ = self.write(Stream::Stderr, text);
        }
    }

    fn lock(&self, device: u32) -> Result<Lock> {
        lock::acquire(self, device)
    }

    fn side_by_side(&self, threads: usize, work: &(dyn Fn(&dyn Host) + Sync)) {
        if !IS_FULL {
            return work(self);
        }
        thread::scope(|scope| {
            for _ in 1..threads.min(MAX_THREADS) {
                // Without a new thread, the others do its share.
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                // frmr sets no hooks, and looking for them takes code.
                #[cfg(for_size)]
                let builder = builder.no_hooks();
                let _ = builder.spawn_scoped(scope, || work(&Self::default()));
            }
            work(self);
        });
    }
}

/// Double quotes hold spaces together, and what follows `--` is for init.
fn own_parameters(cmdline: &[u8]) -> Vec<u8> {
    let (mut own, mut word, mut is_quoted) = (Vec::new(), Vec::new(), false);
    for &byte in cmdline {
        if byte == b'"' {
            is_quoted = !is_quoted;
        } else if byte != b'\n' && (is_quoted || !byte.is_ascii_whitespace()) {
            word.push(byte);
        } else if word == b"--" {
            break;
        } else {
            if word.starts_with(b"frmr.") {
                word.push(b'\n');
                own.extend_from_slice(&word);
            }
            word.clear();
        }
    }
    own
}

fn descriptor(stream: Stream) -> BorrowedFd<'static> {
    match stream {
        Stream::Stdout => rustix::stdio::stdout(),
        Stream::Stderr => rustix::stdio::stderr(),
    }
}

fn milliseconds(time: Duration) -> Milliseconds {
    time.as_secs() * 1000 + u64::from(time.subsec_millis())
}
