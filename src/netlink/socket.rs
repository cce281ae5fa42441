//! The transport to a running kernel.

use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::io::{Errno, retry_on_intr};
use rustix::net::netlink::SocketAddrNetlink;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

use super::link::{Arrival, Transport};
use crate::error::{Reason, Result};

/// The kernel does its work inside our own system calls, so no reply is ever late.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Socket(Option<OwnedFd>);

impl Socket {
    fn descriptor(&self) -> Result<&OwnedFd, Errno> {
        self.0.as_ref().ok_or(Errno::NOTCONN)
    }
}

impl Transport for Socket {
    fn open(&mut self) -> Result {
        let protocol = Some(net::netlink::RDMA);
        let opened = net::socket_with(
            AddressFamily::NETLINK,
            SocketType::RAW,
            SocketFlags::CLOEXEC,
            protocol,
        )
        .and_then(|socket| {
            set_socket_timeout(self.0.insert(socket), Timeout::Recv, Some(REPLY_TIMEOUT))
        });
        opened.map_err(|errno| match errno {
            Errno::PROTONOSUPPORT | Errno::AFNOSUPPORT | Errno::NOSYS => fatal!(
                "this kernel has no RDMA support: load ib_core and the card's driver, \
                 or read a capture with --from FILE"
            ),
            _ => fatal!("cannot open an RDMA netlink socket: {}", Reason(errno)),
        })
    }

    fn send(&mut self, request: &[u8]) -> Result {
        match retry_on_intr(|| net::send(self.descriptor()?, request, SendFlags::empty())) {
            Ok(_) => Ok(()),
            Err(errno) => Err(failure!("cannot write to netlink: {}", Reason(errno))),
        }
    }

    fn receive(&mut self, buffer: &mut Vec<u8>) -> Result<Arrival, Errno> {
        let (_, length, sender) =
            net::recvfrom(self.descriptor()?, spare_capacity(buffer), RecvFlags::TRUNC)?;
        let sender = sender.and_then(|address| SocketAddrNetlink::try_from(address).ok());
        Ok(Arrival { length, from_kernel: sender.is_some_and(|sender| sender.pid() == 0) })
    }
}
