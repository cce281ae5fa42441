//! Keeps two runs from pinning on one device at once, which would create each handle twice.
//!
//! A file in `/run` reaches across network namespaces. A privileged port reaches across mount
//! and pid namespaces, and works where there is no `/run`. A run takes each that it can. Only
//! root can hold either, and the kernel releases both when their holder dies.

use std::fs::File;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use rustix::fs::{self, FlockOperation, OFlags};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use super::clock::{Clock, Milliseconds};
use super::file;
use crate::error::Result;
use crate::text::parse_digits;

const PATIENCE_SECONDS: u64 = 120;
const RETRY: Milliseconds = 20;

/// IANA has not assigned it. The socket never listens, so nothing can connect to it.
const PORT: u16 = 4;

/// Keeps other runs from changing a device's pools until it is dropped.
#[derive(Default)]
pub struct Lock {
    file: Option<File>,
    port: Option<OwnedFd>,
}

impl Lock {
    /// False if neither part could be had.
    pub fn is_held(&self) -> bool {
        self.file.is_some() || self.port.is_some()
    }

    /// The aging period in seconds that frmr last gave the device, and the time of that. The
    /// kernel cannot tell, so the file keeps them.
    pub fn last_aging(&self) -> Option<(u32, Milliseconds)> {
        let (mut seconds, mut time) = ([0; 4], [0; 8]);
        self.file.as_ref()?.read_exact_at(&mut seconds, 0).ok()?;
        self.file.as_ref()?.read_exact_at(&mut time, 4).ok()?;
        Some((u32::from_ne_bytes(seconds), Milliseconds::from_ne_bytes(time)))
    }

    pub fn note_aging(&self, seconds: u32, time: Milliseconds) {
        let note = [seconds.to_ne_bytes().as_slice(), &time.to_ne_bytes()].concat();
        // Without the note, the period is only sent again.
        let _ = self.file.as_ref().map(|file| file.write_all_at(&note, 0));
    }

    /// Calls `tell` if the wait takes more than a second.
    pub fn acquire(clock: &dyn Clock, device: u32, tell: impl FnOnce()) -> Result<Self> {
        let (start, mut tell) = (clock.now(), Some(tell));
        let mut wait = || {
            let seconds = (clock.now() - start) / 1000;
            if let Some(tell) = tell.take_if(|_| seconds >= 1) {
                tell();
            }
            if seconds >= PATIENCE_SECONDS {
                return Err(failure!(
                    "another frmr has been changing its pools for {PATIENCE_SECONDS} seconds; \
                     try again when it has ended"
                ));
            }
            clock.sleep(RETRY);
            Ok(())
        };

        let file = open_file(device);
        while let Some(file) = &file
            && fs::flock(file, FlockOperation::NonBlockingLockExclusive) == Err(Errno::AGAIN)
        {
            wait()?;
        }
        loop {
            match bind_port(device) {
                Err(Errno::ADDRINUSE) if is_port_privileged() => wait()?,
                socket => return Ok(Self { file, port: socket.ok() }),
            }
        }
    }
}

/// For a simulated host.
#[cfg(any(test, fuzzing))]
impl From<File> for Lock {
    fn from(file: File) -> Self {
        Self { file: Some(file), port: None }
    }
}

/// Anyone may write to a `/run` that was mounted by hand, so only root's private file counts.
fn open_file(device: u32) -> Option<File> {
    if !rustix::process::geteuid().is_root() {
        return None;
    }
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = file::open(format!("/run/frmr-{device}.lock").as_bytes(), flags).ok()?;
    let status = fs::fstat(&file).ok()?;
    (status.st_uid == 0 && status.st_mode & 0o077 == 0).then_some(file)
}

/// Each device has an address of its own in 127.128.0.0/9.
fn bind_port(device: u32) -> Result<OwnedFd, Errno> {
    let socket =
        net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    // In an initramfs the loopback interface may be down.
    net::sockopt::set_ip_freebind(&socket, true)?;
    let address = Ipv4Addr::from_bits(0x7f80_0000 | (device & 0x3f_ffff));
    net::bind(&socket, &SocketAddrV4::new(address, PORT)).map(|()| socket)
}

/// An administrator may have opened the low ports to every user.
fn is_port_privileged() -> bool {
    let first = std::fs::read("/proc/sys/net/ipv4/ip_unprivileged_port_start").ok();
    first.is_none_or(|first| parse_digits(first.trim_ascii(), 10).is_ok_and(|it| it > PORT.into()))
}
