//! The queries that may wait for firmware.

use super::state::{CardState, PortState};
use crate::error::Cause;
use crate::host::Facts;
use crate::rdma::device::Device;
use crate::rdma::pcie::Slot;
use crate::rdma::query::{self, Port};
use crate::rdma::{Kernel, error_counters, gids, interface, link, sysfs};

/// How much to ask of a card. Each step adds to what the earlier ones have read.
#[derive(Clone, Copy)]
pub struct Depth(&'static [ReadStep]);

type ReadStep = fn(&mut Kernel, &dyn Facts, &Device, &mut CardState);

impl Depth {
    /// Enough to see that it answers.
    pub const FIRST_PORT: Self =
        Self(&[|kernel, _, device, card| query_ports(kernel, device, 1, card)]);
    pub const PORTS: Self = Self(&[ports]);
    pub const ERRORS: Self = Self(&[ports, kinds, errors]);
    pub const LINKS: Self = Self(&[ports, kinds, links, partition_keys]);
    pub const METRICS: Self = Self(&[ports, kinds, errors, links, traffic]);
    pub const HEALTH: Self = Self(&[ports, kinds, errors, links, health]);
    pub const ALL: Self = Self(&[ports, kinds, errors, links, health, partition_keys, traffic]);
}

pub fn read_card(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    device: &Device,
    depth: Depth,
) -> CardState {
    let mut card = CardState::default();
    depth.0.iter().for_each(|step| step(kernel, facts, device, &mut card));
    card
}

fn ports(kernel: &mut Kernel, _: &dyn Facts, device: &Device, card: &mut CardState) {
    query_ports(kernel, device, device.ports, card);
}

fn query_ports(kernel: &mut Kernel, device: &Device, last: u32, card: &mut CardState) {
    for number in 1..=last.min(device.ports) {
        let asked = kernel.ask(&query::PORT, Some(device.link(number)), &mut |reply| {
            Port::decode(reply).map(|port| card.ports.push(PortState::new(port)))
        });
        match asked {
            // An old capture holds no ports, and the removal of a device shows when its pools are read.
            Err(error) if error.ends_command() || error.cause() == Cause::Removed => break,
            asked => card.failed_queries.extend(asked.err()),
        }
    }
}

/// What kind of device and of ports it has.
fn kinds(kernel: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    card.verbs_node = Some(kernel.character_device(b"uverbs", Some(device)));
    // A switch has a port for every possible function. Its uplink is the last, except in a bond.
    card.is_switch = device.ports > 1 && sysfs::is_switch(facts, device);
    if card.is_switch {
        for PortState { port, leads_to_network, .. } in &mut card.ports {
            *leads_to_network =
                port.interface.as_ref().is_some_and(|it| interface::is_uplink(facts, it));
        }
        if card.network_ports().next().is_none() {
            card.ports.last_mut().into_iter().for_each(|last| last.leads_to_network = true);
        }
    }
    for state in card.network_ports_mut() {
        let path = sysfs::port_path(device, state.port.number, "link_layer");
        state.link_layer = path.and_then(|path| facts.line(&path));
    }
}

fn errors(kernel: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    let (mut errors, mut has_counters) = (error_counters::of_device(facts, device), false);
    for state in card.ports.iter().filter(|it| it.leads_to_network) {
        match error_counters::of_port(kernel, device, state.port.number) {
            Ok(counts) => {
                has_counters |= counts.is_some();
                errors.extend(counts.into_iter().flatten());
            }
            Err(error) => card.failed_queries.push(error),
        }
    }
    card.has_unknown_counters = has_counters && (errors.is_empty() || card.driver().is_none());
    errors.extend(error_counters::of_pcie_link(facts, device));
    for state in card.network_ports() {
        if state.is_infiniband() {
            errors.extend(error_counters::of_infiniband_link(facts, device, state.port.number));
        } else if device.is_pf() || device.location.function.is_none() {
            // A virtual function loses its carrier whenever it moves to a pod.
            errors.extend(error_counters::of_ethernet_link(facts, &state.port));
        }
    }
    card.errors = errors;
}

/// What only `status` judges.
fn health(_: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    card.temperature = sysfs::temperature(facts, device);
    for state in card.network_ports_mut() {
        state.bond = state.port.interface.as_ref().and_then(|it| interface::bond(facts, it));
        if device.is_roce() {
            state.addressing = gids::addressing(facts, device, &state.port);
        } else if state.is_infiniband() && state.is_active() {
            state.is_full_member = link::is_full_member(facts, device, state.port.number);
        }
    }
}

fn links(_: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    let driver = card.verbs_node().and_then(|node| node.driver).filter(|_| device.is_roce());
    card.slot = Slot::read(facts, device);
    for state in card.network_ports_mut() {
        state.rate = link::rate(facts, device, &state.port);
        state.roce_mtu = driver.and_then(|driver| link::roce_mtu(facts, &state.port, driver));
    }
}

fn partition_keys(_: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    for state in card.network_ports_mut().filter(|it| it.is_infiniband()) {
        state.partition_keys = link::partition_keys(facts, device, state.port.number);
    }
}

fn traffic(_: &mut Kernel, facts: &dyn Facts, device: &Device, card: &mut CardState) {
    for state in card.network_ports_mut() {
        state.traffic = link::traffic(facts, device, state.port.number);
    }
}
