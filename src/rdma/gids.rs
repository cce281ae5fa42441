//! A port's GIDs.
//!
//! On RoCE the kernel makes a GID of each IP address of the port's interface, and of the bonds,
//! VLANs and macvlans on it, in whichever network namespace they are.

use std::cell::LazyCell;
use std::net::{IpAddr, Ipv6Addr};

use super::device::Device;
use super::query::Port;
use super::uapi::PORT_ACTIVE;
use super::{interface, sysfs};
use crate::host::Facts;

/// Software RoCE has the largest table.
const MAX_GIDS: u32 = 1024;
/// A host may have hundreds of ports that are down, and addresses take the first free entries.
const MAX_GIDS_WHILE_DOWN: u32 = 8;

/// Whether programs can connect through a RoCE port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// This is the first of its addresses that they can use.
    Addressed {
        address: IpAddr,
        interface: Option<Vec<u8>>,
    },
    /// Its only addresses are on interfaces that are down, such as this one.
    OnlyOn(Vec<u8>),
    Unaddressed,
}

/// `None` if it cannot be seen.
pub fn addressing(facts: &dyn Facts, device: &Device, port: &Port) -> Option<Addressing> {
    let directory = sysfs::port_path(device, port.number, "")?;
    let count = if port.state == PORT_ACTIVE { MAX_GIDS } else { MAX_GIDS_WHILE_DOWN };
    let mut gids =
        (0..count).map_while(|index| Some((index, gid(facts, &directory, index)?))).peekable();
    gids.peek()?;
    // Names of interfaces repeat from one namespace to the next, so addresses are compared.
    let own = LazyCell::new(|| interface::own_addresses(facts));
    let is_own = |gid: Ipv6Addr| Some(own.as_ref()?.contains(&gid.to_canonical()));
    // The host serves its pods' addresses too, but a pod needs one of its own.
    let takes_any = port.interface.is_some() || interface::is_first_namespace(facts);

    let mut addressing = Addressing::Unaddressed;
    for (index, gid) in gids.filter(|(_, it)| !it.is_unspecified() && !it.is_unicast_link_local()) {
        match facts.line(&format!("{directory}gid_attrs/ndevs/{index}")) {
            Some(name) if interface::is_down(facts, &name) && is_own(gid) == Some(true) => {
                addressing = Addressing::OnlyOn(name)
            }
            interface if takes_any || is_own(gid)? => {
                return Some(Addressing::Addressed { address: gid.to_canonical(), interface });
            }
            _ => {}
        }
    }
    Some(addressing)
}

fn gid(facts: &dyn Facts, directory: &str, index: u32) -> Option<Ipv6Addr> {
    parse(&facts.line(&format!("{directory}gids/{index}"))?)
}

fn parse(gid: &[u8]) -> Option<Ipv6Addr> {
    str::from_utf8(gid).ok()?.parse().ok()
}

pub struct GidEntry {
    pub index: u32,
    pub gid: Vec<u8>,
    pub roce_version: Option<u64>,
    /// It may be in another network namespace.
    pub interface: Option<Vec<u8>>,
    pub address: Option<String>,
}

/// The entries that are in use. They come from the kernel's cache, and not from firmware.
pub fn table(facts: &dyn Facts, device: &Device, port: u32) -> Option<Vec<GidEntry>> {
    let directory = sysfs::port_path(device, port, "")?;
    let entry = |(index, gid): (u32, Vec<u8>)| {
        // An empty entry of InfiniBand has only the subnet's prefix.
        let address = parse(&gid).filter(|it| device.is_roce() || it.to_bits() as u64 != 0)?;
        let attribute = |name| facts.line(&format!("{directory}gid_attrs/{name}/{index}"));
        let kind = device.is_roce().then(|| attribute("types")).flatten();
        Some(GidEntry {
            index,
            gid,
            roce_version: kind.map(|kind| if kind == b"RoCE v2" { 2 } else { 1 }),
            interface: attribute("ndevs"),
            address: device.is_roce().then(|| address.to_canonical().to_string()),
        })
    };
    Some(facts.table(&format!("{directory}gids"))?.into_iter().filter_map(entry).collect())
}
