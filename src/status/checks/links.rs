//! Links that work, but not as well as they could. Each may be meant, so all are advice.

use crate::card::PortState;
use crate::rdma::pcie::{PcieLink, Slot};
use crate::status::finding::{Finding, Level, Subject, some_of};
use crate::status::state::{DeviceState, MachineState};
use crate::text::Inert;

pub fn slow(state: &DeviceState, machine: &MachineState) -> Option<Finding> {
    let (port, best, other) =
        below_its_like(state, machine, |it| Some(it.rate.as_ref()?.gigabits.0))?;
    let message = format!(
        "Port {} runs at {}, and the like card {} at {}. Check the cable and the switch's port.",
        port.port.number,
        Inert(&port.rate.as_ref()?.text),
        other.device,
        Inert(&best.rate.as_ref()?.text)
    );
    Some(Finding::new("slow-link", Level::Advice, message).next("frmr -t show port"))
}

pub fn small_mtu(state: &DeviceState, machine: &MachineState) -> Option<Finding> {
    let (port, best, other) = below_its_like(state, machine, |it| it.roce_mtu)?;
    let message = format!(
        "Port {} has a RoCE MTU of {}, and the like card {} one of {}. If they are for one \
         network, give their interfaces the same MTU.",
        port.port.number, port.roce_mtu?, other.device, best.roce_mtu?
    );
    Some(Finding::new("mtu-differs", Level::Advice, message).next("frmr -t show port"))
}

/// An active port whose `figure` is below that of a port on a card of the same model, with the
/// best such port and its device.
fn below_its_like<'a>(
    state: &'a DeviceState,
    machine: &'a MachineState,
    figure: fn(&PortState) -> Option<u64>,
) -> Option<(&'a PortState, &'a PortState, &'a DeviceState)> {
    let active = |state: &'a DeviceState| state.network_ports().filter(|it| it.is_active());
    active(state).find_map(|port| {
        let like =
            machine.devices_like(state).flat_map(|like| active(like).map(move |it| (it, like)));
        let like = like.filter(|(it, _)| it.link_layer == port.link_layer);
        let (best, device) = like.max_by_key(|(it, _)| figure(it))?;
        (figure(port)? < figure(best)?).then_some((port, best, device))
    })
}

/// A link that is as good as its slot is only in an older slot.
pub fn narrow_pcie(state: &DeviceState) -> Option<Finding> {
    let Slot { link, best_of_card, best_of_bridge, .. } = state.card.slot;
    let (link, card, bridge) = (link?, best_of_card?, best_of_bridge?);
    let best =
        PcieLink { speed: card.speed.min(bridge.speed), lanes: card.lanes.min(bridge.lanes) };
    let message = format!(
        "Its PCIe link runs at {link}, though the card and its slot can both do {best}. Reseat \
         the card, and check its riser and the slot's settings."
    );
    (link.speed < best.speed || link.lanes < best.lanes)
        .then(|| Finding::new("pcie-link", Level::Advice, message))
}

/// Two limited members of a partition cannot reach each other.
pub fn no_partition(state: &DeviceState) -> Option<Finding> {
    let port = state.network_ports().find(|it| it.is_full_member == Some(false))?.port.number;
    let message = format!(
        "Port {port} is a full member of no partition, so it reaches only full members, such as \
         the subnet manager. Add it to the jobs' partition there."
    );
    Some(
        Finding::new("no-partition", Level::Advice, message)
            .next_for(state, |dev| format!("frmr show port {dev}/{port}")),
    )
}

pub fn lax_arp(machine: &MachineState) -> impl Iterator<Item = Finding> {
    machine.shared_subnets.iter().filter(|it| it.has_lax_arp).map(|subnet| {
        let names = some_of(subnet.interfaces.iter().map(|name| Inert(name)));
        let message = format!(
            "The RoCE interfaces {names} are in one subnet, and one may answer ARP for another. \
             Peers then send to the wrong card."
        );
        Finding::new("shared-subnet", Level::Advice, message)
            .about(Subject::Other(names))
            .next("sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2")
    })
}
