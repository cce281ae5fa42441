//! What netlink does not tell: `/proc` and `/sys`, or what a capture kept of them.

use crate::text::{cut, parse_digits, parts};

/// The kinds of [`Fact`]. A capture keeps each in a note of this type.
pub mod kind {
    /// For the thread with the fact's number: its name, and its process's id.
    pub const THREAD_NAME: u16 = 0x102;
    pub const PROCESS: u16 = 0x103;
    /// For the device with that index, the name of its parent in sysfs.
    pub const PARENT: u16 = 0x104;
    /// The machine's, in bytes.
    pub const MEMORY: u16 = 0x105;
    /// For the fact's path: its text, its target, or the names in it.
    pub const FILE: u16 = 0x106;
    pub const LINK: u16 = 0x107;
    pub const DIRECTORY: u16 = 0x108;
    /// The piece of a long file that has the fact's number.
    pub const PIECE: u16 = 0x109;
    /// A line `PID PINNED LIMIT` for each.
    pub const MEMLOCK_USERS: u16 = 0x10a;
    pub const HOLDERS: u16 = 0x10b;
    pub const PARAMETERS: u16 = 0x10c;
    /// It has no text.
    pub const EXISTS: u16 = 0x10d;
    pub const ACCESS: u16 = 0x10e;
    pub const OWN_MEMLOCK: u16 = 0x10f;
    /// A line `COUNT NAME` for each of a device's counts of errors. Only a capture has these.
    pub const TOTALS: u16 = 0x111;
    /// A line `INDEX TEXT` for each entry.
    pub const TABLE: u16 = 0x112;
    pub const DEVICE_NUMBER: u16 = 0x113;
    /// The PCI addresses that have had a device in the boot whose id is the path. Only a state file has it.
    pub const FUNCTIONS: u16 = 0x114;
}

/// A long file is read in pieces of this size, and ends in an empty one.
pub const PIECE_SIZE: usize = 32 * 1024;

/// Something to look up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact<'a> {
    pub kind: u16,
    /// A thread, a device's index, or a piece of a file.
    pub number: u32,
    pub path: &'a [u8],
}

impl<'a> Fact<'a> {
    pub fn numbered(kind: u16, number: u32) -> Self {
        Self { kind, number, path: b"" }
    }

    pub fn at(kind: u16, path: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { kind, number: 0, path: path.as_ref() }
    }
}

pub trait Facts {
    /// `None` if it could not be seen. Numbers are decimal, and a list has an item on each line.
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Granted,
    Denied,
    Missing,
    /// It is the file of another device.
    Stale,
}

/// A process under a limit, which has a device open. The amounts are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemlockUser {
    pub pid: u32,
    pub pinned: u64,
    pub limit: u64,
}

fn decimal<T: TryFrom<u64>>(digits: &[u8]) -> Option<T> {
    parse_digits(digits, 10).ok()?.try_into().ok()
}

impl dyn Facts + '_ {
    fn list(&self, fact: Fact) -> Option<Vec<Vec<u8>>> {
        Some(
            parts(&self.look_up(fact)?, b'\n').filter(|it| !it.is_empty()).map(Vec::from).collect(),
        )
    }

    pub fn thread_name(&self, thread: u32) -> Option<Vec<u8>> {
        self.look_up(Fact::numbered(kind::THREAD_NAME, thread))
    }

    pub fn process_of(&self, thread: u32) -> Option<u32> {
        decimal(&self.look_up(Fact::numbered(kind::PROCESS, thread))?)
    }

    /// The name in sysfs of the parent of the RDMA device with this index and name.
    pub fn device_parent(&self, index: u32, name: &[u8]) -> Option<Vec<u8>> {
        self.look_up(Fact { kind: kind::PARENT, number: index, path: name })
    }

    /// The machine's memory, in bytes.
    pub fn memory(&self) -> Option<u64> {
        decimal(&self.look_up(Fact::numbered(kind::MEMORY, 0))?)
    }

    /// A small file in `/proc` or `/sys`.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        self.look_up(Fact::at(kind::FILE, path))
    }

    /// A file of one line, without its line feed.
    pub fn line(&self, path: &str) -> Option<Vec<u8>> {
        Some(self.file(path)?.trim_ascii_end().to_vec())
    }

    /// A file that holds a decimal number.
    pub fn number(&self, path: &str) -> Option<u64> {
        decimal(&self.line(path)?)
    }

    /// A file that may be long. Reading stops once there are `limit` bytes.
    pub fn long_file(&self, path: &str, limit: u64) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        for number in 0.. {
            let piece = self.look_up(Fact { number, ..Fact::at(kind::PIECE, path) })?;
            text.extend_from_slice(&piece);
            if piece.is_empty() || text.len() as u64 >= limit {
                break;
            }
        }
        Some(text)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.look_up(Fact::at(kind::EXISTS, path)).is_some()
    }

    /// Where a link leads.
    pub fn link(&self, path: &str) -> Option<Vec<u8>> {
        self.look_up(Fact::at(kind::LINK, path))
    }

    /// The names in a directory.
    pub fn directory(&self, path: &str) -> Option<Vec<Vec<u8>>> {
        self.list(Fact::at(kind::DIRECTORY, path))
    }

    /// A directory of files that are named 0, 1 and so on, without the entries that are all zeros.
    pub fn table(&self, path: &str) -> Option<Vec<(u32, Vec<u8>)>> {
        let entry = |line: &Vec<u8>| {
            let (index, text) = cut(line, b' ');
            Some((decimal(index)?, text?.to_vec()))
        };
        self.list(Fact::at(kind::TABLE, path))?.iter().map(entry).collect()
    }

    /// The parameters on the kernel's command line that start with `frmr.`.
    pub fn kernel_parameters(&self) -> Option<Vec<Vec<u8>>> {
        self.list(Fact::numbered(kind::PARAMETERS, 0))
    }

    /// Whether the caller can open the device with this `number` through this file.
    pub fn access(&self, path: &str, number: Option<u64>) -> Option<Access> {
        let found =
            self.look_up(Fact::at(kind::DEVICE_NUMBER, path)).and_then(|it| decimal::<u64>(&it));
        match self.look_up(Fact::at(kind::ACCESS, path))?.as_slice() {
            _ if found.zip(number).is_some_and(|(found, number)| found != number) => {
                Some(Access::Stale)
            }
            b"granted" => Some(Access::Granted),
            b"denied" => Some(Access::Denied),
            b"missing" => Some(Access::Missing),
            _ => None,
        }
    }

    /// The memory that the caller may lock, in bytes. It is `u64::MAX` if no limit binds it.
    pub fn own_memlock(&self) -> Option<u64> {
        decimal(&self.look_up(Fact::numbered(kind::OWN_MEMLOCK, 0))?)
    }

    pub fn memlock_users(&self) -> Option<Vec<MemlockUser>> {
        let user = |line: &Vec<u8>| {
            let [pid, pinned, limit] = Vec::from_iter(parts(line, b' '))[..] else { return None };
            Some(MemlockUser {
                pid: decimal(pid)?,
                pinned: decimal(pinned)?,
                limit: decimal(limit)?,
            })
        };
        self.list(Fact::numbered(kind::MEMLOCK_USERS, 0))?.iter().map(user).collect()
    }

    /// The processes that have this file of `/dev/infiniband` open.
    pub fn holders(&self, node: &[u8]) -> Option<Vec<u32>> {
        self.list(Fact::at(kind::HOLDERS, node))?.iter().map(|pid| decimal(pid)).collect()
    }
}
