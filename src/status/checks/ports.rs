//! Ports that carry no traffic. One that nobody has set up is ordinary beside one that works.

use std::collections::BTreeMap;

use crate::card::PortState;
use crate::listing::names::Names;
use crate::rdma::address::PciAddress;
use crate::rdma::gids::Addressing;
use crate::rdma::query::Port;
use crate::rdma::uapi::{PORT_ARMED, PORT_INIT, physical};
use crate::status::finding::{Finding, Level, some_of};
use crate::status::state::{DeviceState, MachineState};
use crate::text::Inert;

/// One finding for each cause.
pub fn inactive(state: &DeviceState, machine: &MachineState) -> Vec<Finding> {
    let mut alike = BTreeMap::<_, Vec<&Port>>::new();
    for port in state.network_ports().filter(|it| !it.is_active()) {
        let level = Level::problem_if(is_missed(port, state, machine));
        alike.entry((level, reason(&port.port))).or_default().push(&port.port);
    }
    let finding = |((level, why), ports): ((Level, &'static str), Vec<&Port>)| {
        let first = ports.first()?;
        let name = Names::PortState.name(first.state.into());
        let message = match ports.len() {
            1 => format!("Port {} is {name}: {why}.", first.number),
            _ => format!("Ports {} are {name}: {why}.", some_of(ports.iter().map(|it| it.number))),
        };
        let finding = Finding::new("port-down", level, message).because(why);
        Some(finding.next_for(state, |dev| format!("frmr link show {dev}/{}", first.number)))
    };
    alike.into_iter().filter_map(finding).collect()
}

fn reason(port: &Port) -> &'static str {
    match (port.state, port.physical_state) {
        (PORT_INIT, _) => "no subnet manager has set it up. Start one, such as opensm",
        (PORT_ARMED, _) => "the subnet manager has not finished with it. See that one's log",
        (_, Some(physical::DISABLED)) if port.interface.is_some() => {
            "its interface is switched off, or has no carrier"
        }
        (_, Some(physical::DISABLED)) => "it is switched off. Enable it, or its switch's port",
        (_, Some(physical::POLLING)) => "nothing answers. Check the cable and its other end",
        (_, Some(physical::LINK_UP)) => {
            "the cable has a link, but this function has none. On a virtual function, check its \
             link state and its GUID on the host"
        }
        _ => "it has no link. Check the cable and its other end",
    }
}

/// Whether anything shows that jobs are meant to use this inactive port.
fn is_missed(port: &PortState, state: &DeviceState, machine: &MachineState) -> bool {
    let has_link = |state: &DeviceState| state.network_ports().any(PortState::is_active);
    let has_cable = matches!(port.port.state, PORT_INIT | PORT_ARMED);
    let was_up = state
        .card
        .errors
        .iter()
        .any(|it| (it.port, it.name) == (port.port.number, "link_downed") && it.count > 0);
    has_cable
        || was_up
        || port.addressing.as_ref().is_some_and(|it| *it != Addressing::Unaddressed)
        || state.has_job() && !has_link(state)
        || !machine.devices.iter().any(has_link)
        || is_dead_rail(state, machine)
}

/// Whether the device's card has fewer working ports than most cards of its model.
fn is_dead_rail(state: &DeviceState, machine: &MachineState) -> bool {
    let card = |state: &DeviceState| Some(state.device.location.function?.address().card());
    let mut cards = Vec::<(Option<PciAddress>, usize)>::new();
    for like in machine.devices_like(state) {
        let working = like.network_ports().filter(|it| it.is_usable()).count();
        match cards.iter_mut().find(|it| it.0 == card(like)) {
            Some((_, sum)) => *sum += working,
            None => cards.push((card(like), working)),
        }
    }
    let own = cards.iter().find(|it| it.0 == card(state)).map_or(0, |it| it.1);
    2 * cards.iter().filter(|it| it.1 > own).count() > cards.len()
}

/// Active RoCE ports that have no GID to connect with.
pub fn unaddressed(state: &DeviceState, machine: &MachineState) -> Vec<Finding> {
    let finding = |PortState { port, addressing, bond, .. }: &PortState| {
        let interface = bond.as_ref().map(|bond| &bond.name).or(port.interface.as_ref());
        let (cause, why) = match (addressing, interface) {
            (Some(Addressing::OnlyOn(name)), _) => {
                ("down", format!("its address is on the interface {}, which is down", Inert(name)))
            }
            (_, Some(name)) => (
                "address",
                format!(
                    "its interface {} has no IP address beyond a link-local one. Give it one",
                    Inert(name)
                ),
            ),
            (_, None) => (
                "interface",
                "it has no interface with an address in this network namespace. A container needs \
                 a macvlan on it, a virtual function with an address, or the host's network"
                    .to_string(),
            ),
        };
        let mut ports = machine.devices.iter().flat_map(DeviceState::network_ports);
        let is_missed = matches!(addressing, Some(Addressing::OnlyOn(_)))
            || state.has_job() && !state.network_ports().any(PortState::is_usable)
            || !ports.any(PortState::is_usable)
            || is_dead_rail(state, machine);
        let message = format!("Port {} has no usable GID: {why}.", port.number);
        Finding::new("no-gid", Level::problem_if(is_missed), message).because(cause)
    };
    state.network_ports().filter(|it| it.is_active() && !it.is_usable()).map(finding).collect()
}

/// It is only advice, since some machines use their cards for raw Ethernet alone.
pub fn without_roce(state: &DeviceState) -> Option<Finding> {
    let is_ethernet = state.network_ports().any(|it| it.link_layer.as_deref() == Some(b"Ethernet"));
    let message = "RoCE is switched off, so the device is only for raw Ethernet. If jobs need RDMA, \
                   turn on the card's devlink parameter enable_roce, and reload it.";
    (is_ethernet && state.device.protocol().is_empty() && !state.card.is_switch)
        .then(|| Finding::new("no-roce", Level::Advice, message))
}

/// A port stays active as long as any member of its bond has a link.
pub fn degraded_bond(state: &DeviceState) -> Option<Finding> {
    let mut bonds = state.network_ports().filter_map(|it| it.bond.as_ref());
    let bond = bonds.find(|bond| !bond.members_without_link.is_empty())?;
    let members = some_of(bond.members_without_link.iter().map(|name| Inert(name)));
    let message = format!(
        "The bond {} has no link on {members}. Check the cable and its other end.",
        Inert(&bond.name)
    );
    Some(Finding::new("bond-degraded", Level::Problem, message))
}
