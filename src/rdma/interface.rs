//! What `/sys` and `/proc` say of network interfaces.

use std::net::{IpAddr, Ipv6Addr};

use crate::host::Facts;
use crate::text::{Inert, parts};

const MAX_LIST_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Bond {
    pub name: Vec<u8>,
    /// The interface that was asked about only stands by, so the bond's addresses are not on it.
    pub is_standby: bool,
    pub members_without_link: Vec<Vec<u8>>,
}

pub struct Subnet {
    pub interface: Vec<u8>,
    pub prefix: u32,
    pub mask: u32,
}

/// The bond that `interface` is, or is a member of.
pub fn bond(facts: &dyn Facts, interface: &[u8]) -> Option<Bond> {
    let master = facts.link(&path(interface, "master"));
    let of_bond = |name: &[u8]| Some((facts.line(&path(name, "bonding/slaves"))?, name.to_vec()));
    let (members, name) = of_bond(interface).or_else(|| of_bond(parts(&master?, b'/').last()?))?;
    let without_link = parts(&members, b' ').filter(|member| is_down(facts, member));
    Some(Bond {
        name,
        is_standby: facts
            .line(&path(interface, "bonding_slave/state"))
            .is_some_and(|it| it == b"backup"),
        members_without_link: without_link.map(Vec::from).collect(),
    })
}

pub fn is_down(facts: &dyn Facts, interface: &[u8]) -> bool {
    facts.line(&path(interface, "operstate")).is_some_and(|state| state.ends_with(b"down"))
}

pub fn number(facts: &dyn Facts, interface: &[u8], file: &str) -> Option<u64> {
    facts.number(&path(interface, file))
}

/// Whether it answers ARP requests for the addresses of other interfaces, as it does by default.
pub fn answers_for_others(facts: &dyn Facts, interface: &[u8]) -> Option<bool> {
    let setting = |name| {
        let of = |it| facts.number(&format!("/proc/sys/net/ipv4/conf/{}/{name}", Inert(it)));
        Some(of(b"all")?.max(of(interface)?))
    };
    Some(matches!(setting("arp_ignore")?, 0 | 3) && setting("arp_filter")? == 0)
}

/// The IPv4 subnets that are reached without a gateway.
pub fn subnets(facts: &dyn Facts) -> Vec<Subnet> {
    let subnet = |line: &str| {
        let words = Vec::from_iter(line.split_whitespace());
        let [interface, prefix, "00000000", _, _, _, _, mask, ..] = words[..] else { return None };
        let number = |hex| u32::from_str_radix(hex, 16).ok().map(u32::from_be);
        let mask = number(mask).filter(|&mask| mask != 0)?;
        Some(Subnet { interface: interface.into(), prefix: number(prefix)?, mask })
    };
    table(facts, "route").unwrap_or_default().lines().filter_map(subnet).collect()
}

/// Whether it is a switch's uplink, such as `p0`, and not a representor, such as `pf0vf1`.
pub fn is_uplink(facts: &dyn Facts, interface: &[u8]) -> bool {
    let name = facts.line(&path(interface, "phys_port_name"));
    matches!(name.as_deref(), Some([b'p', b'0'..=b'9', ..]))
}

/// Only the machine's first network namespace has this setting.
pub fn is_first_namespace(facts: &dyn Facts) -> bool {
    facts.exists("/proc/sys/net/core/netdev_budget")
}

/// The IP addresses of this network namespace.
pub fn own_addresses(facts: &dyn Facts) -> Option<Vec<IpAddr>> {
    let (mut addresses, mut leaf) = (Vec::new(), None);
    for line in table(facts, "fib_trie")?.lines().map(str::trim) {
        match line.strip_prefix("|-- ") {
            Some(address) => leaf = address.parse::<IpAddr>().ok(),
            None => addresses.extend(leaf.filter(|_| line == "/32 host LOCAL")),
        }
    }
    // A kernel may have no IPv6.
    for line in table(facts, "if_inet6").unwrap_or_default().lines() {
        let bits = line.split(' ').next().and_then(|hex| u128::from_str_radix(hex, 16).ok());
        addresses.extend(bits.map(|bits| IpAddr::from(Ipv6Addr::from(bits))));
    }
    Some(addresses)
}

fn table(facts: &dyn Facts, name: &str) -> Option<String> {
    let text = facts.long_file(&format!("/proc/self/net/{name}"), MAX_LIST_BYTES)?;
    Some(String::from_utf8_lossy(&text).into())
}

fn path(interface: &[u8], file: &str) -> String {
    format!("/sys/class/net/{}/{file}", Inert(interface))
}
