//! The RoCE interfaces that are in one subnet.

use std::net::IpAddr;

use crate::host::Facts;
use crate::rdma::gids::Addressing;
use crate::rdma::interface;
use crate::status::state::{DeviceState, SharedSubnet};

pub fn shared(facts: &dyn Facts, devices: &[DeviceState]) -> Vec<SharedSubnet> {
    let addresses = devices.iter().flat_map(DeviceState::network_ports).filter_map(|port| {
        match &port.addressing {
            Some(Addressing::Addressed { address: IpAddr::V4(address), interface: Some(name) })
                if port.is_active() =>
            {
                Some((name, address.to_bits()))
            }
            _ => None,
        }
    });
    let addresses = Vec::from_iter(addresses);
    if addresses.len() < 2 {
        return Vec::new();
    }
    let mut subnets = interface::subnets(facts);
    subnets.retain(|it| {
        addresses
            .iter()
            .any(|&(name, address)| *name == it.interface && address & it.mask == it.prefix)
    });
    subnets.sort_by_key(|it| (it.prefix, it.mask));
    let shared =
        subnets.chunk_by(|a, b| (a.prefix, a.mask) == (b.prefix, b.mask)).filter_map(|alike| {
            let mut interfaces = Vec::from_iter(alike.iter().map(|it| it.interface.clone()));
            interfaces.dedup();
            let is_lax = |name: &Vec<u8>| interface::answers_for_others(facts, name) == Some(true);
            (interfaces.len() > 1)
                .then(|| SharedSubnet { has_lax_arp: interfaces.iter().any(is_lax), interfaces })
        });
    shared.collect()
}
