//! Keeps two runs from pinning on one device at once, which would create each handle twice.
//!
//! A file in `/run` reaches across network namespaces. A privileged port reaches across mount
//! and pid namespaces, and works where there is no `/run`. A run takes each that it can. Only
//! root can hold either, and the kernel releases both when their holder dies.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{self, FlockOperation, OFlags};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use super::{Host, Lock, Milliseconds, file};
use crate::error::Result;
use crate::text::{parse_digits, put};

const PATIENCE_SECONDS: u64 = 120;
const RETRY: Milliseconds = 20;

/// IANA has not assigned it. The socket never listens, so nothing can connect to it.
const PORT: u16 = 4;

pub fn acquire(host: &dyn Host, device: u32) -> Result<Lock> {
    let start = host.now();
    let mut is_told = false;
    let mut wait = || {
        let seconds = (host.now() - start) / 1000;
        if seconds >= 1 && !std::mem::replace(&mut is_told, true) {
            host.show_progress(b"frmr: waiting for another frmr to end\n");
        }
        if seconds >= PATIENCE_SECONDS {
            return Err(failure!(
                "another frmr has been changing its pools for {PATIENCE_SECONDS} seconds; \
                 try again when it has ended"
            ));
        }
        host.sleep(RETRY);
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
            socket => return Ok([file, socket.ok()]),
        }
    }
}

/// Anyone may write to a `/run` that was mounted by hand, so only root's private file counts.
fn open_file(device: u32) -> Option<OwnedFd> {
    let mut path = Vec::new();
    put!(&mut path, "/run/frmr-{device}.lock");
    let flags = OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = rustix::process::geteuid().is_root().then(|| file::open(&path, flags))?.ok()?;
    let status = file::status_of(file.as_fd()).ok()?;
    (status.owner == 0 && status.mode & 0o077 == 0).then_some(file)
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
    let first = file::read_start(b"/proc/sys/net/ipv4/ip_unprivileged_port_start");
    first.is_none_or(|first| parse_digits(first.trim_ascii(), 10).is_ok_and(|it| it > PORT.into()))
}
