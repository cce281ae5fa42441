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
