//! What only `/sys` says of a port's link. On mlx5, each of these files asks firmware.

use super::device::Device;
use super::query::Port;
use super::sysfs::port_path;
use super::uapi::PORT_DOWN;
use super::{drivers, interface};
use crate::host::Facts;
use crate::text::{Tenths, parse_number};

/// This bit of a partition key lets the port reach the partition's limited members.
const FULL_MEMBER: u16 = 0x8000;

#[derive(Clone)]
pub struct Rate {
    pub gigabits: Tenths,
    /// Such as `400 Gb/sec (4X NDR)`.
    pub text: Vec<u8>,
}

/// What a port has carried since its counters were reset.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub bytes_sent: Option<u64>,
    pub bytes_received: Option<u64>,
    pub packets_sent: Option<u64>,
    pub packets_received: Option<u64>,
    /// The ticks in which it had data, and could not send.
    pub waits: Option<u64>,
}

/// A port without a link has a made-up rate.
pub fn rate(facts: &dyn Facts, device: &Device, port: &Port) -> Option<Rate> {
    let path = port_path(device, port.number, "rate").filter(|_| port.state != PORT_DOWN)?;
    let text = facts.line(&path)?;
    Some(Rate { gigabits: Tenths::leading(&text)?, text })
}

/// No file has it, so it is worked out as the driver does.
pub fn roce_mtu(facts: &dyn Facts, port: &Port, driver: u64) -> Option<u64> {
    let room = interface::number(facts, port.interface.as_ref()?, "mtu")?
        .checked_sub(drivers::roce_headers(driver))?;
    [4096, 2048, 1024, 512, 256].into_iter().find(|&mtu| mtu <= room)
}

pub fn partition_keys(facts: &dyn Facts, device: &Device, port: u32) -> Option<Vec<u16>> {
    let table = facts.table(&port_path(device, port, "pkeys")?)?;
    let keys: Option<Vec<u16>> = table.iter().map(|(_, text)| partition_key(text)).collect();
    Some(keys?.into_iter().filter(|key| key & !FULL_MEMBER != 0).collect())
}

/// Whether it is a full member of any partition. The first key nearly always tells.
pub fn is_full_member(facts: &dyn Facts, device: &Device, port: u32) -> Option<bool> {
    let first = partition_key(&facts.line(&port_path(device, port, "pkeys/0")?)?)?;
    Some(
        first > FULL_MEMBER
            || partition_keys(facts, device, port)?.iter().any(|&key| key > FULL_MEMBER),
    )
}

fn partition_key(text: &[u8]) -> Option<u16> {
    parse_number(text, 16).ok()?.try_into().ok()
}

pub fn traffic(facts: &dyn Facts, device: &Device, port: u32) -> Traffic {
    let count = |name| facts.number(&port_path(device, port, &format!("counters/{name}"))?);
    // Data is counted in words of four bytes, whatever the link's width.
    let bytes = |name| count(name)?.checked_mul(4);
    Traffic {
        bytes_sent: bytes("port_xmit_data"),
        bytes_received: bytes("port_rcv_data"),
        packets_sent: count("port_xmit_packets"),
        packets_received: count("port_rcv_packets"),
        waits: count("port_xmit_wait"),
    }
}
