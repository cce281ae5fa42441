//! The socket addresses of a connection, written as `inet_ntop` writes them.

use crate::error::Result;
use crate::netlink::{Attribute, malformed};
use crate::text::Text;

const SOCKADDR_STORAGE_SIZE: usize = 128;
const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;
const AF_IB: u16 = 27;

#[derive(Clone, Copy)]
pub struct Address {
    /// An IPv6 address or an InfiniBand GID, which are written alike. IPv4 has the first four bytes.
    host: [u8; 16],
    is_v4: bool,
    pub port: u16,
}

impl Address {
    /// `None` for a family that is new to us.
    pub fn decode(attribute: Attribute) -> Result<Option<Self>> {
        let bytes =
            <&[u8; SOCKADDR_STORAGE_SIZE]>::try_from(attribute.payload).map_err(|_| malformed())?;
        let family = attribute.order().u16([bytes[0], bytes[1]]);
        let (start, port) = match family {
            AF_INET => (4, [bytes[2], bytes[3]]),
            AF_INET6 => (8, [bytes[2], bytes[3]]),
            // The port is the low end of the service id that follows the GID.
            AF_IB => (8, [bytes[30], bytes[31]]),
            _ => return Ok(None),
        };
        let host = *bytes.get(start..).and_then(<[u8]>::first_chunk).ok_or_else(malformed)?;
        Ok(Some(Self { host, is_v4: family == AF_INET, port: u16::from_be_bytes(port) }))
    }

    pub fn put_host(&self, text: &mut Vec<u8>) {
        let number = u128::from_be_bytes(self.host);
        let (prefix, v4) = match number >> 32 {
            _ if self.is_v4 => ("", number >> 96),
            0xffff => ("::ffff:", number),
            0 if number > 0xffff => ("::", number),
            _ => return put_groups(text, self.host.as_chunks().0),
        };
        text.put(prefix);
        for shift in (0..4).rev() {
            text.put_decimal((v4 as u64) >> (8 * shift) & 0xff);
            text.put(if shift > 0 { "." } else { "" });
        }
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
