//! Stands in for the socket, the clock, `/proc`, `/sys`, stdout and stderr.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::fs::File;
use std::rc::Rc;
use std::time::Duration;

use rustix::fs::{MemfdFlags, OFlags, memfd_create};
use rustix::io::Errno;

use super::device::Device;
use super::kernel::Kernel;
use super::numbers::command;
use super::pools::Pools;
use super::wire::{Bytes, Request};
use crate::error::Result;
use crate::host::facts::{PIECE_SIZE, kind};
use crate::host::{Clock, Fact, Facts, Host, Job, Lock, Replacement, Stream, file};
use crate::netlink::{Arrival, Transport};

/// Far more reads than any test needs. A run that makes them has hung.
const MAX_READS: u32 = 1_000_000;

/// What one read of the socket gives.
#[derive(Clone)]
pub enum Delivery {
    Datagram(Bytes),
    /// From another process, and not the kernel.
    Foreign(Bytes),
    Failure(Errno),
}

/// It may be endless. After its end, a read times out.
pub type Deliveries = Box<dyn Iterator<Item = Delivery>>;

pub fn deliver(datagrams: Vec<Bytes>) -> Deliveries {
    Box::new(datagrams.into_iter().map(Delivery::Datagram))
}

type Responder = Box<dyn FnMut(&mut Kernel, &Request) -> Deliveries>;
type Sleeper = Box<dyn FnMut(&mut Kernel, u64) -> u64>;

struct Netlink {
    kernel: RefCell<Kernel>,
    responder: RefCell<Responder>,
    requests: RefCell<Vec<Request>>,
    opened: Cell<u32>,
    events: RefCell<Vec<Delivery>>,
}

pub struct Machine {
    netlink: Rc<Netlink>,
    sleeper: RefCell<Sleeper>,
    streams: RefCell<[Bytes; 2]>,
    lock_files: RefCell<BTreeMap<u32, File>>,
    /// Each thread's name, and its process.
    pub threads: BTreeMap<u32, (Bytes, u32)>,
    /// The files, links and directories of `/proc` and `/sys`. The text `rising` stands for a count
    /// that goes up each second.
    pub files: BTreeMap<String, String>,
    pub has_debugfs: bool,
    pub can_lock: bool,
    pub memory: u64,
    pub program: &'static str,
    /// In milliseconds, as is the time of boot.
    pub uptime: Cell<u64>,
    pub boot_time: u64,
    pub is_terminal: bool,
    pub stdout_failure: Option<Errno>,
    /// The uptime from which nobody reads stdout.
    pub reader_leaves: u64,
    pub fact_lookups: Cell<u32>,
    /// The command lines that frmr has asked to run, and how each ends.
    pub programs: RefCell<Vec<Vec<Bytes>>>,
    pub ending: Result<u8, Errno>,
    /// How many requests had been sent when the lock was last taken.
    pub locked_after: Cell<Option<usize>>,
}

pub struct Run {
    pub line: String,
    pub status: u8,
    pub stdout: Bytes,
    pub stderr: Bytes,
    pub requests: Vec<Request>,
}

impl Run {
    /// The requests that change something.
    pub fn changes(&self) -> Vec<&Request> {
        self.requests.iter().filter(|request| command::CHANGES.contains(&request.command)).collect()
    }
}

impl Machine {
    pub fn new(devices: impl IntoIterator<Item = Device>) -> Self {
        let netlink = Netlink {
            kernel: RefCell::new(Kernel::new(devices.into_iter().collect())),
            responder: RefCell::new(Box::new(|kernel, request| deliver(kernel.answer(request)))),
            requests: RefCell::default(),
            opened: Cell::new(0),
            events: RefCell::default(),
        };
        Self {
            netlink: Rc::new(netlink),
            sleeper: RefCell::new(Box::new(|_, now| now)),
            streams: RefCell::default(),
            lock_files: RefCell::default(),
            threads: BTreeMap::new(),
            files: BTreeMap::new(),
            has_debugfs: true,
            can_lock: true,
            memory: 256 << 30,
            program: "frmr",
            uptime: Cell::new(0),
            boot_time: 0,
            is_terminal: false,
            stdout_failure: None,
            reader_leaves: u64::MAX,
            fact_lookups: Cell::new(0),
            programs: RefCell::default(),
            ending: Ok(0),
            locked_after: Cell::new(None),
        }
    }

    pub fn with_process(mut self, pid: u32, name: impl Into<Bytes>) -> Self {
        self.threads.insert(pid, (name.into(), pid));
        self
    }

    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    /// Puts `responder` between frmr and the kernel.
    pub fn intercept(&self, responder: impl FnMut(&mut Kernel, &Request) -> Deliveries + 'static) {
        *self.netlink.responder.borrow_mut() = Box::new(responder);
    }

    /// Calls `sleeper` with the uptime at which a sleep should end. It gives that at which it does.
    pub fn on_sleep(&self, sleeper: impl FnMut(&mut Kernel, u64) -> u64 + 'static) {
        *self.sleeper.borrow_mut() = Box::new(sleeper);
    }

    /// What the next socket to join the group of events will read.
    pub fn announce(&self, events: Vec<Delivery>) {
        *self.netlink.events.borrow_mut() = events;
    }

    pub fn kernel(&self) -> RefMut<'_, Kernel> {
        self.netlink.kernel.borrow_mut()
    }

    pub fn pools(&self, position: usize) -> RefMut<'_, Pools> {
        RefMut::map(self.kernel(), |kernel| kernel.devices[position].pools.as_mut().unwrap())
    }

    fn driver_counter(&self, path: &str) -> Option<String> {
        let path = path.strip_prefix("/sys/kernel/debug/mlx5/").filter(|_| self.has_debugfs)?;
        let ((parent, counter), kernel) = (path.split_once('/')?, self.kernel());
        let device = kernel.devices.iter().find(|it| it.pci_address.as_deref() == Some(parent))?;
        match counter {
            "commands/CREATE_MKEY/n" => Some(format!("{}\n", device.pools.as_ref()?.created)),
            "commands/DESTROY_MKEY/n" => Some(format!("{}\n", device.pools.as_ref()?.freed)),
            _ => None,
        }
    }

    pub fn sockets_opened(&self) -> u32 {
        self.netlink.opened.get()
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_words(line.split_whitespace().map(Bytes::from).collect())
    }

    pub fn run_words(&self, words: Vec<Bytes>) -> Run {
        let line = String::from_utf8_lossy(&words.join(&b' ')).into_owned();
        let status = crate::commands::run(self.program.as_bytes(), words, self).code();
        let [stdout, stderr] = self.streams.take();
        Run { line, status, stdout, stderr, requests: self.netlink.requests.take() }
    }
}

impl Facts for Machine {
    fn look_up(&self, Fact { kind, number, path }: Fact) -> Option<Bytes> {
        self.fact_lookups.update(|count| count + 1);
        let file = |path: &str| self.files.get(path).cloned().or_else(|| self.driver_counter(path));
        let name = &*String::from_utf8_lossy(path);
        let text = match kind {
            kind::THREAD_NAME => return Some(self.threads.get(&number)?.0.clone()),
            kind::PROCESS => self.threads.get(&number)?.1.to_string(),
            kind::PARENT => {
                self.kernel().devices.iter().find(|it| it.name == path)?.pci_address.clone()?
            }
            kind::MEMORY => self.memory.to_string(),
            kind::PIECE => {
                let text = file(name)?;
                return Some(
                    text.as_bytes().chunks(PIECE_SIZE).nth(number as usize).unwrap_or(b"").into(),
                );
            }
            kind::TABLE => {
                file(&format!("{name}/0"))?;
                let entries =
                    (0..).map_while(|index| Some((index, file(&format!("{name}/{index}"))?)));
                let used = entries.filter(|(_, text)| text.contains(|it| !"0x:\n".contains(it)));
                used.map(|(index, text)| format!("{index} {}\n", text.trim())).collect()
            }
            kind::DEVICE_NUMBER => file(name).filter(|it| it.parse::<u64>().is_ok())?,
            kind::PARAMETERS => file("parameters")?,
            kind::ACCESS => file(name)
                .filter(|it| it == "denied" || it == "missing")
                .unwrap_or("granted".into()),
            kind::OWN_MEMLOCK => file("memlock").unwrap_or(u64::MAX.to_string()),
            kind::MEMLOCK_USERS => file("pinners")?,
            _ => file(name)?.replace("rising", &(1 + self.uptime.get() / 1000).to_string()),
        };
        Some(text.into())
    }
}

impl Clock for Machine {
    fn now(&self) -> u64 {
        self.uptime.get()
    }

    fn time(&self) -> u64 {
        self.boot_time + self.uptime.get()
    }

    fn sleep(&self, time: u64) {
        self.kernel().run_background_work();
        self.uptime.set(self.sleeper.borrow_mut()(&mut self.kernel(), self.uptime.get() + time));
    }
}

impl Host for Machine {
    fn transport(&self) -> Box<dyn Transport> {
        Box::new(Socket {
            netlink: self.netlink.clone(),
            pending: deliver(Vec::new()),
            reads: 0,
            datagram: Bytes::new(),
        })
    }

    /// Files are real ones, in a test's own directory. Stdin is empty.
    fn open(&self, path: &[u8]) -> Result<File, Errno> {
        file::open(if path == b"-" { b"/dev/null" } else { path }, OFlags::RDONLY)
    }

    fn replace(&self, path: &[u8], private: bool) -> Result<Replacement, Errno> {
        Replacement::begin(self, path, private)
    }

    fn make_stdout_private(&self) {}

    fn write(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        if let (Stream::Stdout, Some(errno)) = (stream, self.stdout_failure) {
            return Err(errno);
        }
        self.streams.borrow_mut()[usize::from(stream == Stream::Stderr)].extend_from_slice(bytes);
        Ok(())
    }

    fn is_terminal(&self, _: Stream) -> bool {
        self.is_terminal
    }

    fn reader_left(&self) -> bool {
        self.uptime.get() >= self.reader_leaves
    }

    fn show_progress(&self, text: &str) {
        if self.is_terminal {
            self.write(Stream::Stderr, text.as_bytes()).unwrap();
        }
    }

    /// Starts nothing, so no test or fuzzer can. A second passes, for [`Machine::on_sleep`].
    fn run_program(&self, program: &[u8], arguments: &[Bytes]) -> Result<u8, Errno> {
        self.programs.borrow_mut().push([&[program.to_vec()], arguments].concat());
        self.sleep(1000);
        self.ending
    }

    fn lock(&self, device: u32) -> Result<Lock> {
        self.locked_after.set(Some(self.netlink.requests.borrow().len()));
        let mut files = self.lock_files.borrow_mut();
        let create = || File::from(memfd_create("lock", MemfdFlags::CLOEXEC).unwrap());
        let file = files.entry(device).or_insert_with(create).try_clone().unwrap();
        Ok(if self.can_lock { Lock::from(file) } else { Lock::default() })
    }

    fn in_parallel(&self, _: usize, work: &(dyn Fn(&dyn Host) + Sync)) {
        work(self);
    }

    fn detach(&self, index: u32, job: Job) {
        if !self.kernel().devices.iter().any(|device| device.index == index && device.is_silent) {
            job(self);
        }
    }
}

struct Socket {
    netlink: Rc<Netlink>,
    pending: Deliveries,
    reads: u32,
    datagram: Bytes,
}

impl Transport for Socket {
    fn open(&mut self) -> Result<(), Errno> {
        self.netlink.opened.update(|count| count + 1);
        if !self.netlink.kernel.borrow().has_core {
            return Err(Errno::PROTONOSUPPORT);
        }
        self.pending = deliver(Vec::new());
        Ok(())
    }

    fn send(&mut self, request: &[u8]) -> Result {
        let (netlink, request) = (&self.netlink, Request::parse(request));
        let answer = netlink.responder.borrow_mut()(&mut netlink.kernel.borrow_mut(), &request);
        netlink.requests.borrow_mut().push(request);
        // What was left unread comes first.
        self.pending = match self.pending.next() {
            None => answer,
            unread => {
                let rest = std::mem::replace(&mut self.pending, deliver(Vec::new()));
                Box::new(unread.into_iter().chain(rest).chain(answer))
            }
        };
        Ok(())
    }

    fn join(&mut self, groups: u32) -> Result<(), Errno> {
        assert_eq!(groups, 8, "events go to group 4");
        self.pending = Box::new(self.netlink.events.take().into_iter());
        Ok(())
    }

    /// A [`Delivery::Failure`] of `ETIMEDOUT` stands for a wait in which no event comes.
    fn await_datagram(&mut self, _: Duration) -> bool {
        match self.pending.next() {
            Some(Delivery::Failure(Errno::TIMEDOUT)) => false,
            next => {
                let rest = std::mem::replace(&mut self.pending, deliver(Vec::new()));
                self.pending = Box::new(next.into_iter().chain(rest));
                true
            }
        }
    }

    fn receive(&mut self, size: usize) -> Result<Arrival<'_>, Errno> {
        self.reads += 1;
        assert!(self.reads < MAX_READS, "frmr has hung");
        let (datagram, from_kernel) = match self.pending.next().ok_or(Errno::AGAIN)? {
            Delivery::Datagram(datagram) => (datagram, true),
            Delivery::Foreign(datagram) => (datagram, false),
            Delivery::Failure(errno) => return Err(errno),
        };
        self.datagram = if datagram.len() <= size { datagram } else { Bytes::new() };
        Ok(Arrival { datagram: &self.datagram, from_kernel })
    }
}
