//! The socket addresses of a connection, written as `inet_ntop` writes them.

use crate::error::Result;
use crate::netlink::{Attribute, malformed};
use crate::text::{Text, put};

const SOCKADDR_STORAGE_SIZE: usize = 128;
const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;
const AF_IB: u16 = 27;

#[derive(Clone, Copy)]
enum Host {
    V4([u8; 4]),
    /// Or an InfiniBand GID, which is written the same way.
    V6([u8; 16]),
}

#[derive(Clone, Copy)]
pub struct Address {
    host: Host,
    pub port: u16,
}

impl Address {
    /// `None` for a family that is new to us.
    pub fn decode(attribute: Attribute) -> Result<Option<Self>> {
        let bytes =
            <&[u8; SOCKADDR_STORAGE_SIZE]>::try_from(attribute.payload).map_err(|_| malformed())?;
        let &[f0, f1, p0, p1, a, b, c, d, ref rest @ ..] = bytes;
        let long = Host::V6(rest.first_chunk().copied().unwrap_or_default());
        let (host, port) = match attribute.order().u16([f0, f1]) {
            AF_INET => (Host::V4([a, b, c, d]), [p0, p1]),
            AF_INET6 => (long, [p0, p1]),
            // The port is the low end of the service id that follows the GID.
            AF_IB => (long, [rest[22], rest[23]]),
            _ => return Ok(None),
        };
        Ok(Some(Self { host, port: u16::from_be_bytes(port) }))
    }

    pub fn put_host(&self, text: &mut Vec<u8>) {
        let (prefix, v4) = match self.host {
            Host::V4(v4) => ("", v4),
            Host::V6([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, v4 @ ..]) => ("::ffff:", v4),
            Host::V6([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, v4 @ ..])
                if !matches!(v4, [0, 0, ..]) =>
            {
                ("::", v4)
            }
            Host::V6(v6) => return put_groups(text, v6.as_chunks().0),
        };
        let [a, b, c, d] = v4.map(u32::from);
        put!(text, "{prefix}{a}.{b}.{c}.{d}");
    }

    pub fn put_with_port(&self, text: &mut Vec<u8>) {
        self.put_host(text);
        text.push(b':');
        text.put_decimal(self.port.into());
    }
}

/// The first longest run of two or more zero groups becomes `::`.
fn put_groups(text: &mut Vec<u8>, groups: &[[u8; 2]]) {
    let mut gap = 0..0;
    let mut run = 0;
    for (position, group) in groups.iter().enumerate() {
        run = if *group == [0, 0] { run + 1 } else { 0 };
        if run > gap.len().max(1) {
            gap = position + 1 - run..position + 1;
        }
    }
    for (position, &group) in groups.iter().enumerate() {
        if !gap.contains(&position) {
            if position != 0 && position != gap.end {
                text.push(b':');
            }
            text.put_hex(u16::from_be_bytes(group).into());
        } else if position == gap.start {
            text.put("::");
        }
    }
}
