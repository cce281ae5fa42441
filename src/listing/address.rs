//! The socket addresses of a connection, written as `inet_ntop` writes them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use crate::error::Result;
use crate::netlink::{Attribute, malformed};

const SOCKADDR_STORAGE_SIZE: usize = 128;
const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;
const AF_IB: u16 = 27;

#[derive(Clone, Copy)]
pub struct Address {
    /// An InfiniBand GID is written like an IPv6 address.
    host: IpAddr,
    pub port: u16,
}

impl Address {
    /// `None` for a family that is new to us.
    pub fn decode(attribute: Attribute) -> Result<Option<Self>> {
        let bytes =
            <&[u8; SOCKADDR_STORAGE_SIZE]>::try_from(attribute.payload).map_err(|_| malformed())?;
        let ipv6 = || bytes[8..].first_chunk::<16>().copied().ok_or_else(malformed);
        let (host, port) = match attribute.order().u16([bytes[0], bytes[1]]) {
            AF_INET => ([bytes[4], bytes[5], bytes[6], bytes[7]].into(), [bytes[2], bytes[3]]),
            AF_INET6 => (ipv6()?.into(), [bytes[2], bytes[3]]),
            // The port is the low end of the service id that follows the GID.
            AF_IB => (ipv6()?.into(), [bytes[30], bytes[31]]),
            _ => return Ok(None),
        };
        Ok(Some(Self { host, port: u16::from_be_bytes(port) }))
    }

    pub fn host(&self) -> String {
        match self.host {
            IpAddr::V6(host) => ipv4_compatible(host).unwrap_or_else(|| host.to_string()),
            IpAddr::V4(host) => host.to_string(),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.host(), self.port)
    }
}

/// `::192.0.2.1`, the one form that `inet_ntop` has and std has not.
fn ipv4_compatible(host: Ipv6Addr) -> Option<String> {
    match host.segments() {
        [0, 0, 0, 0, 0, 0, 1..=u16::MAX, _] => Some(format!("::{}", host.to_ipv4()?)),
        _ => None,
    }
}
