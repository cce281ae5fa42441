//! Whether a RoCE port has a GID that a program in this network namespace can connect with.
//!
//! The kernel makes a GID of each IP address of the port's interface, and of the VLANs and
//! macvlans on it, in whichever namespace they are.

use std::net::{IpAddr, Ipv6Addr};

use super::device::Device;
use super::query::Port;
use super::uapi::PORT_ACTIVE;
use crate::host::Facts;

/// Software RoCE has the largest table.
const MAX_GIDS: u32 = 1024;
/// A host may have hundreds of ports that are down, and addresses take the first free entries.
const MAX_GIDS_WHILE_DOWN: u32 = 8;
const MAX_LIST_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Addressed,
    Unaddressed,
}

/// `None` if it cannot be seen.
pub fn addressing(facts: &dyn Facts, device: &Device, port: &Port) -> Option<Addressing> {
    let directory = format!("/sys/class/infiniband/{device}/ports/{}/gids", port.number);
    let count = if port.state == PORT_ACTIVE { MAX_GIDS } else { MAX_GIDS_WHILE_DOWN };
    let mut gids =
        (0..count).map_while(|index| facts.line(&format!("{directory}/{index}"))).peekable();
    gids.peek()?;
    let mut addresses = gids
        .filter_map(|gid| str::from_utf8(&gid).ok()?.parse::<Ipv6Addr>().ok())
        .filter(|gid| !gid.is_unspecified() && !gid.is_unicast_link_local())
        .map(|gid| gid.to_canonical());
    let is_addressed = if port.interface.is_some() {
        addresses.next().is_some()
    } else {
        // Names of interfaces repeat from one namespace to the next, so addresses are compared.
        let own = own_addresses(facts)?;
        addresses.any(|address| own.contains(&address))
    };
    Some(if is_addressed { Addressing::Addressed } else { Addressing::Unaddressed })
}

fn own_addresses(facts: &dyn Facts) -> Option<Vec<IpAddr>> {
    let read = |path| String::from_utf8(facts.long_file(path, MAX_LIST_BYTES)?).ok();
    let routes = read("/proc/self/net/fib_trie")?;
    let (mut addresses, mut leaf) = (Vec::new(), None);
    for line in routes.lines().map(str::trim) {
        match line.strip_prefix("|-- ") {
            Some(address) => leaf = address.parse::<IpAddr>().ok(),
            None => addresses.extend(leaf.filter(|_| line == "/32 host LOCAL")),
        }
    }
    // A kernel may have no IPv6.
    for line in read("/proc/self/net/if_inet6").unwrap_or_default().lines() {
        let bits = line.split(' ').next().and_then(|hex| u128::from_str_radix(hex, 16).ok());
        addresses.extend(bits.map(|bits| IpAddr::from(Ipv6Addr::from(bits))));
    }
    Some(addresses)
}
