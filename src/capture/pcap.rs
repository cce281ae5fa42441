//! Classic pcap with `LINKTYPE_NETLINK`. The file's byte order is that of the messages in it.

use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::netlink::ByteOrder;

pub const FILE_HEADER_SIZE: usize = 24;
const RECORD_HEADER_SIZE: usize = 16;
const LINK_HEADER_SIZE: usize = 16;

const MAGIC_MICROSECONDS: u32 = 0xa1b2_c3d4;
const MAGIC_NANOSECONDS: u32 = 0xa1b2_3c4d;
const VERSION: [u16; 2] = [2, 4];
const SNAPSHOT_LENGTH: u32 = 65535;
const LINKTYPE_NETLINK: u32 = 253;
const ARPHRD_NETLINK: u16 = 824;

/// The packet types that the kernel's own netlink tap uses.
const PACKET_USER: u16 = 6;
const PACKET_KERNEL: u16 = 7;

const NETLINK_USERSOCK: u16 = 2;
const NETLINK_RDMA: u16 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packet {
    Request,
    Reply,
    Note,
}

fn put_numbers(file: &mut Vec<u8>, numbers: &[u32]) {
    for number in numbers {
        file.extend_from_slice(&number.to_ne_bytes());
    }
}

pub fn put_header(file: &mut Vec<u8>) {
    put_numbers(file, &[MAGIC_MICROSECONDS]);
    file.extend_from_slice(VERSION.map(u16::to_ne_bytes).as_flattened());
    put_numbers(file, &[0, 0, SNAPSHOT_LENGTH, LINKTYPE_NETLINK]);
}

pub fn put_packet(file: &mut Vec<u8>, time: Milliseconds, packet: Packet, datagram: &[u8]) {
    let length = (LINK_HEADER_SIZE + datagram.len()) as u32;
    put_numbers(file, &[(time / 1000) as u32, (time % 1000 * 1000) as u32, length, length]);
    let (direction, family) = match packet {
        Packet::Request => (PACKET_KERNEL, NETLINK_RDMA),
        Packet::Reply => (PACKET_USER, NETLINK_RDMA),
        Packet::Note => (PACKET_USER, NETLINK_USERSOCK),
    };
    let link_header = [direction, ARPHRD_NETLINK, 0, 0, 0, 0, 0, family];
    file.extend_from_slice(link_header.map(u16::to_be_bytes).as_flattened());
    file.extend_from_slice(datagram);
}

/// The file's byte order, and the records after its header.
pub fn split_header(file: &[u8]) -> Result<(ByteOrder, &[u8])> {
    let has_magic = |order: &ByteOrder| {
        matches!(order.u32_at(file, 0), Some(MAGIC_MICROSECONDS | MAGIC_NANOSECONDS))
    };
    let Some(order) = [ByteOrder::Native, ByteOrder::Swapped].into_iter().find(has_magic) else {
        let way_out = match file {
            [0x0a, 0x0d, 0x0d, 0x0a, ..] => "it is pcapng, which 'editcap -F pcap' converts",
            [0x1f, 0x8b, ..] => "it is compressed, which 'gunzip' undoes",
            _ if is_base64(file) => "it is base64, which 'base64 -di' decodes",
            _ => "make one with 'frmr capture'",
        };
        return Err(fatal!("not a classic pcap file; {way_out}"));
    };
    let (&[.., a, b, c, d], records) =
        file.split_first_chunk::<FILE_HEADER_SIZE>().ok_or_else(cut_short)?;
    match order.u32([a, b, c, d]) {
        LINKTYPE_NETLINK => Ok((order, records)),
        other => Err(fatal!(
            "holds packets of link type {other}, not netlink; make one with 'frmr capture'"
        )),
    }
}

/// Whether it starts like a pcap file of either byte order, or a gzip file, in base64.
fn is_base64(file: &[u8]) -> bool {
    matches!(file.trim_ascii_start().first_chunk(), Some(b"1MOy" | b"obLD" | b"H4sI"))
}

/// Takes the first record off `records`, and gives its datagram.
pub fn take_packet<'a>(records: &mut &'a [u8], order: ByteOrder) -> Result<(Packet, &'a [u8])> {
    let (Some(saved), Some(original)) = (order.u32_at(records, 8), order.u32_at(records, 12))
    else {
        return Err(cut_short());
    };
    let body = records.get(RECORD_HEADER_SIZE..).ok_or_else(cut_short)?;
    let (packet, rest) = body.split_at_checked(saved as usize).ok_or_else(cut_short)?;
    *records = rest;
    let Some((&[d0, d1, .., f0, f1], datagram)) = packet.split_first_chunk::<LINK_HEADER_SIZE>()
    else {
        return Err(damaged());
    };
    match (u16::from_be_bytes([d0, d1]), u16::from_be_bytes([f0, f1])) {
        _ if saved != original => Err(damaged()),
        (PACKET_KERNEL, NETLINK_RDMA) => Ok((Packet::Request, datagram)),
        (PACKET_USER, NETLINK_RDMA) => Ok((Packet::Reply, datagram)),
        (PACKET_USER, NETLINK_USERSOCK) => Ok((Packet::Note, datagram)),
        _ => Err(damaged()),
    }
}

/// How many requests and notes there are, up to the first damage.
pub fn count_all_but_replies(mut records: &[u8], order: ByteOrder) -> usize {
    let packets = std::iter::from_fn(|| take_packet(&mut records, order).ok());
    packets.filter(|&(packet, _)| packet != Packet::Reply).count()
}

fn cut_short() -> Error {
    fatal!("the capture is cut short; copy or make it again")
}

pub fn damaged() -> Error {
    fatal!("the capture is damaged, or 'frmr capture' did not write it")
}
