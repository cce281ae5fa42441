//! Keeps two runs from pinning at once, which would create each handle twice.
//!
//! A file in `/run` reaches across network namespaces, and an abstract socket
//! works where there is no `/run`. A run takes each that it can, and the kernel
//! releases both when it dies.

use std::os::fd::OwnedFd;

use rustix::fs::{FlockOperation, OFlags, flock};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::{Host, Lock, Milliseconds, Stream, file};
use crate::error::Result;

const PATIENCE_SECONDS: u64 = 120;
const RETRY: Milliseconds = 20;

/// Anyone can bind the name, so its holder has this many tries to prove that it is root.
const TRIES_FOR_STRANGERS: u32 = 50;

pub fn acquire(host: &dyn Host) -> Result<Lock> {
    let start = host.now();
    let mut is_told = false;
    let mut wait = || {
        let seconds = (host.now() - start) / 1000;
        if seconds >= 1
            && !std::mem::replace(&mut is_told, true)
            && host.is_terminal(Stream::Stderr)
        {
            let _ = host.write(Stream::Stderr, b"frmr: waiting for another frmr to end\n");
        }
        if seconds >= PATIENCE_SECONDS {
            return Err(fatal!(
                "another frmr has been changing pools for {PATIENCE_SECONDS} seconds; \
                 try again when it has ended"
            ));
        }
        host.sleep(RETRY);
        Ok(())
    };

    let file =
        file::open(b"/run/frmr.lock", OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK).ok();
    while let Some(file) = &file
        && flock(file, FlockOperation::NonBlockingLockExclusive) == Err(Errno::AGAIN)
    {
        wait()?;
    }

    let mut strangers = 0;
    loop {
        match claim_name() {
            Ok(Claim::Ours(socket)) => return Ok([file, Some(socket)]),
            // Nobody accepts the connection, so it ends when the holder lets go.
            Ok(Claim::Root(connection)) => {
                strangers = 0;
                while rustix::io::read(&connection, &mut [0]) == Err(Errno::AGAIN) {
                    wait()?;
                }
            }
            Ok(Claim::Stranger) if strangers < TRIES_FOR_STRANGERS => strangers += 1,
            _ => return Ok([file, None]),
        }
        wait()?;
    }
}

/// Who holds the name.
enum Claim {
    Ours(OwnedFd),
    Root(OwnedFd),
    Stranger,
}

fn claim_name() -> Result<Claim, Errno> {
    let name = SocketAddrUnix::new_abstract_name(b"frmr.lock")?;
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    if net::bind(&socket, &name).is_ok() {
        net::listen(&socket, i32::MAX)?;
        return Ok(Claim::Ours(socket));
    }
    let holder = net::connect(&socket, &name).and_then(|()| net::sockopt::socket_peercred(&socket));
    Ok(match holder {
        Ok(holder) if holder.uid.is_root() => Claim::Root(socket),
        _ => Claim::Stranger,
    })
}
