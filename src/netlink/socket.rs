//! The transport to a running kernel.

use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::netlink::SocketAddrNetlink;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{self, AddressFamily, Protocol, RecvFlags, SendFlags, SocketFlags, SocketType};

use super::connection::{Arrival, DATAGRAM_SIZE, Transport};
use crate::error::{Result, Strerror};

/// The kernel does its work inside our own system calls, so no reply is ever late.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Socket {
    protocol: Protocol,
    descriptor: Option<OwnedFd>,
    /// Only its spare capacity is used, so pages that no datagram reaches stay untouched.
    buffer: Vec<u8>,
}

impl Socket {
    pub fn new(protocol: Protocol) -> Self {
        Self { protocol, descriptor: None, buffer: Vec::new() }
    }

    fn descriptor(&self) -> Result<&OwnedFd, Errno> {
        self.descriptor.as_ref().ok_or(Errno::NOTCONN)
    }
}

impl Transport for Socket {
    fn open(&mut self) -> Result<(), Errno> {
        let (family, protocol) = (AddressFamily::NETLINK, Some(self.protocol));
        let socket = net::socket_with(family, SocketType::RAW, SocketFlags::CLOEXEC, protocol)?;
        self.buffer.reserve_exact(DATAGRAM_SIZE);
        set_socket_timeout(self.descriptor.insert(socket), Timeout::Recv, Some(REPLY_TIMEOUT))
    }

    fn send(&mut self, request: &[u8]) -> Result {
        match retry_on_intr(|| net::send(self.descriptor()?, request, SendFlags::empty())) {
            Ok(_) => Ok(()),
            Err(errno) => Err(failure!("cannot write to netlink: {}", Strerror(errno))),
        }
    }

    fn join(&mut self, groups: u32) -> Result<(), Errno> {
        net::bind(self.descriptor()?, &SocketAddrNetlink::new(0, groups))?;
        set_socket_timeout(self.descriptor()?, Timeout::Recv, None)
    }

    fn await_datagram(&mut self, patience: Duration) -> bool {
        let (Ok(socket), Ok(patience)) = (self.descriptor(), patience.try_into()) else {
            return true;
        };
        poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&patience)) != Ok(0)
    }

    fn is_root(&self) -> bool {
        rustix::process::geteuid().is_root()
    }

    fn receive(&mut self, size: usize) -> Result<Arrival<'_>, Errno> {
        let socket = self.descriptor.as_ref().ok_or(Errno::NOTCONN)?;
        let room = self.buffer.spare_capacity_mut().get_mut(..size).ok_or(Errno::MSGSIZE)?;
        let ((read, _), length, sender) = net::recvfrom(socket, room, RecvFlags::TRUNC)?;
        let sender = sender.and_then(|address| SocketAddrNetlink::try_from(address).ok());
        let from_kernel = sender.is_some_and(|sender| sender.pid() == 0);
        let is_cut_off = length > read.len();
        Ok(Arrival { datagram: if is_cut_off { &[] } else { read }, from_kernel })
    }
}
