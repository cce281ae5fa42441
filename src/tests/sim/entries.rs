//! The parts of objects that take more than one attribute.

use std::net::SocketAddr;

use super::numbers::*;
use super::wire::{Bytes, attribute, long, nest, string, word};

pub fn region(number: u32, length: u64) -> Bytes {
    [long(MRLEN, length), word(MRN, number)].concat()
}

pub fn odp(kind: &str) -> Bytes {
    nest(DRIVER, &[string(DRIVER_STRING, "odp"), string(DRIVER_STRING, kind)])
}

/// The queue pairs of a shared receive queue.
pub fn queue_pairs(ranges: &[(u32, u32)]) -> Bytes {
    let entry = |&(first, last): &(u32, u32)| {
        if first == last {
            nest(QP_ENTRY, &[word(LQPN, first)])
        } else {
            nest(QP_ENTRY, &[word(MIN_RANGE, first), word(MAX_RANGE, last)])
        }
    };
    nest(QP, &ranges.iter().map(entry).collect::<Vec<_>>())
}

/// A `sockaddr_storage`.
pub fn address(kind: u16, address: SocketAddr) -> Bytes {
    let port = address.port().to_be_bytes();
    let mut bytes = match address {
        SocketAddr::V4(v4) => [&[2, 0], &port, &v4.ip().octets()[..]].concat(),
        SocketAddr::V6(v6) => [&[10, 0], &port, &[0; 4][..], &v6.ip().octets()].concat(),
    };
    bytes.resize(128, 0);
    attribute(kind, &bytes)
}
