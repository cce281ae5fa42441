//! Ports that carry no traffic. One that nobody has set up is ordinary beside one that works.

use std::collections::BTreeMap;

use crate::card::{PortState, leads_to_network};
use crate::listing::names::Names;
use crate::rdma::gids::Addressing;
use crate::rdma::query::Port;
use crate::rdma::uapi::{PORT_ARMED, PORT_INIT, physical};
use crate::status::finding::{Finding, Level, some_of};
use crate::status::state::{DeviceState, MachineState};
use crate::text::Inert;

/// One finding for each cause, since a switch may have hundreds of ports.
pub fn inactive(state: &DeviceState, machine: &MachineState) -> Vec<Finding> {
    // A port of a switch that has no representor is always down.
    let exists = |port: &Port| leads_to_network(&state.device, port) || port.interface.is_some();
    let mut alike = BTreeMap::<_, Vec<&Port>>::new();
    for port in state.card.ports.iter().filter(|it| !it.is_active() && exists(&it.port)) {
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
    let was_up = port.counters.of_link.iter().any(|&(name, n)| name == "link_downed" && n > 0);
    leads_to_network(&state.device, &port.port)
        && (has_cable
            || was_up
            || port.addressing == Some(Addressing::Addressed)
            || state.has_job() && !has_link(state)
            || !machine.devices.iter().any(has_link))
}

/// Active RoCE ports that have no GID to connect with.
pub fn unaddressed(state: &DeviceState, machine: &MachineState) -> Vec<Finding> {
    let finding = |PortState { port, addressing, .. }: &PortState| {
        let (cause, why) = match (addressing.as_ref()?, &port.interface) {
            (Addressing::Addressed, _) => return None,
            (_, Some(name)) => {
                ("address", format!("its interface {} has no IP address. Give it one", Inert(name)))
            }
            (_, None) => (
                "interface",
                "it has no interface with an address in this network namespace. Give the \
                 container a macvlan on it, a virtual function, or the host's network"
                    .to_string(),
            ),
        };
        let is_stranded = state.has_job() && !state.network_ports().any(PortState::is_usable);
        let mut ports = machine.devices.iter().flat_map(DeviceState::network_ports);
        let level = Level::problem_if(is_stranded || !ports.any(PortState::is_usable));
        let message = format!("Port {} has no usable GID: {why}.", port.number);
        Some(Finding::new("no-gid", level, message).because(cause))
    };
    state.network_ports().filter(|it| it.is_active()).filter_map(finding).collect()
}
