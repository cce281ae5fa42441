//! What netlink does not tell.

use crate::text::parse_digits;

/// `/proc` and `/sys`, or what a capture kept of them. `None` means that it could not be seen.
pub trait Facts {
    fn thread_name(&self, thread: u32) -> Option<Vec<u8>>;
    fn process_of(&self, thread: u32) -> Option<u32>;
    /// The name in sysfs of the parent of the RDMA device with this index and name.
    fn device_parent(&self, index: u32, name: &[u8]) -> Option<Vec<u8>>;
    /// The machine's memory, in bytes.
    fn memory(&self) -> Option<u64>;
    /// A small file in `/proc` or `/sys`.
    fn file(&self, path: &str) -> Option<Vec<u8>>;
    /// A file that may be long. Reading stops after `limit` bytes.
    fn long_file(&self, path: &str, limit: u64) -> Option<Vec<u8>>;
    fn exists(&self, path: &str) -> bool;
    /// Where a link leads.
    fn link(&self, path: &str) -> Option<Vec<u8>>;
    /// The names in a folder.
    fn folder(&self, path: &str) -> Option<Vec<Vec<u8>>>;
    /// The parameters on the kernel's command line that start with `frmr.`.
    fn kernel_parameters(&self) -> Option<Vec<Vec<u8>>>;
    /// Whether the caller may read and write this file.
    fn access(&self, path: &str) -> Option<Access>;
    /// The memory that the caller may lock, in bytes. It is `u64::MAX` if no limit binds it.
    fn own_memlock(&self) -> Option<u64>;
    fn memlock_users(&self) -> Option<Vec<MemlockUser>>;
    /// The processes that have this file of `/dev/infiniband` open.
    fn holders(&self, node: &[u8]) -> Option<Vec<u32>>;

    /// A file of one line, without its line feed.
    fn line(&self, path: &str) -> Option<Vec<u8>> {
        Some(self.file(path)?.trim_ascii_end().to_vec())
    }

    /// A file that holds a decimal number.
    fn number(&self, path: &str) -> Option<u64> {
        parse_digits(&self.line(path)?, 10).ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Granted,
    Denied,
    Missing,
}

/// A process under a limit, which has pinned memory or has a device open. The amounts are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemlockUser {
    pub pid: u32,
    pub pinned: u64,
    pub limit: u64,
}
