//! The state and the findings, on one screen.

use super::capacity::is_short_of_room;
use super::finding::{Finding, Subject, has_problem, some_of};
use super::state::{DeviceState, MachineState, firmware_version};
use crate::card::PortState;
use crate::listing::names::Names;
use crate::output::table::{Column, TextTable};
use crate::output::{self, CONSOLE_WIDTH};
use crate::rdma::gids::Addressing;
use crate::rdma::pcie::Slot;
use crate::text::{Inert, Nanoseconds, Size};

const MAX_PORTS: usize = 4;
/// With more devices than this, those that neither work nor are in use get no row.
const MAX_ROWS: usize = 12;

const ALL_CLEAR: [&str; 2] = [
    "No problem found.",
    "Cards, ports and settings were checked; the fabric and the other end were not.",
];

#[derive(Clone, Copy)]
pub enum View {
    Overview,
    Details,
}

pub fn lines(machine: &MachineState, findings: &[Finding], view: View) -> Vec<String> {
    let mut lines = match view {
        View::Overview => overview(&machine.devices),
        View::Details => machine.devices.iter().flat_map(details).collect(),
    };
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.extend(alike(findings).iter().flat_map(|group| finding_lines(group)));
    if !findings.iter().any(|it| matches!(it.id, "handles-age-out" | "cold-registrations")) {
        lines.extend(saving(&machine.devices).iter().flat_map(|it| wrap(it)));
    }
    if !has_problem(findings) {
        lines.extend(ALL_CLEAR.map(String::from));
    }
    if !machine.unseen.is_empty() {
        lines.extend(wrap(&format!("Not seen: {}.", machine.unseen.join(", "))));
    }
    lines
}

fn wrap(text: &str) -> Vec<String> {
    output::wrap(text, CONSOLE_WIDTH)
}

fn alike(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let kind = |it: &Finding| (it.id, it.level, it.cause);
    let mut groups = Vec::<Vec<&Finding>>::new();
    for finding in findings {
        match groups.iter_mut().find(|it| it.first().is_some_and(|it| kind(it) == kind(finding))) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

/// The first finding speaks for the group.
fn finding_lines(group: &[&Finding]) -> Vec<String> {
    let Some((first, others)) = group.split_first() else { return Vec::new() };
    let mut text = match &first.subject {
        Subject::Device(name) => format!("{}: {}: ", first.level.name(), Inert(name)),
        _ => format!("{}: ", first.level.name()),
    };
    text += &first.message;
    if !others.is_empty() {
        let name = |it: &&Finding| match &it.subject {
            Subject::Device(name) => Inert(name).to_string(),
            Subject::Other(name) => name.clone(),
            Subject::Machine => "the machine".to_string(),
        };
        text += &format!(" Likewise {}.", some_of(others.iter().map(name)));
    }
    let mut lines = wrap(&text);
    lines.extend(first.next.iter().map(|command| format!("  $ {command}")));
    lines
}

/// Whether tuning is worth it, where no finding says so.
fn saving(devices: &[DeviceState]) -> Option<String> {
    let time = devices
        .iter()
        .filter(|it| !is_short_of_room(it))
        .filter_map(DeviceState::cold_time)
        .max()?;
    Some(format!("More pins would save the first job after a boot at most {time} on a device."))
}

fn overview(devices: &[DeviceState]) -> Vec<String> {
    let is_up = |it: &&DeviceState| {
        it.is_in_use()
            || it.snapshot.usage().handles() > 0
            || it.network_ports().any(PortState::is_active)
    };
    let mut shown = Vec::from_iter(devices);
    if shown.len() > MAX_ROWS {
        shown.retain(is_up);
    }
    let mut lines = table(&shown);
    if shown.len() < devices.len() {
        let hidden = devices.len() - shown.len();
        lines.push(format!(
            "{hidden} devices that are down and unused are left out; 'frmr link' has all."
        ));
    }
    lines
}

fn table(devices: &[&DeviceState]) -> Vec<String> {
    if devices.is_empty() {
        return Vec::new();
    }
    let left = ["device", "address", "link", "rate", "netdev"].map(Column::left);
    let right = ["regions", "handles", "idle", "tables"].map(Column::right);
    let mut table = TextTable::new(left.into_iter().chain(right).collect());
    let rows = Vec::from_iter(devices.iter().map(|it| row(it)));
    rows.iter().for_each(|row| _ = table.measure(row.as_bytes()));
    table.fit(CONSOLE_WIDTH);
    let mut text = Vec::new();
    table.put_header(&mut text);
    rows.iter().for_each(|row| table.put_line(&mut text, row.as_bytes()));
    String::from_utf8_lossy(&text).lines().map(String::from).collect()
}

fn row(state: &DeviceState) -> String {
    let (device, usage) = (&state.device, state.snapshot.usage());
    let address = device.location.function.map(|it| it.to_string()).unwrap_or_default();
    let link = Vec::from_iter(state.network_ports().take(MAX_PORTS).map(port_state)).join(",");
    let rates = state.network_ports().take(MAX_PORTS).filter_map(|it| it.rate.as_ref());
    let rates = Vec::from_iter(rates.map(|it| format!("{}G", it.gigabits))).join(",");
    let interface = state.network_ports().find_map(|it| it.port.interface.as_deref());
    let tables =
        if usage.table_bytes > 0 { Size(usage.table_bytes).to_string() } else { "".into() };
    format!(
        "{device}\t{address}\t{link}\t{rates}\t{}\t{}\t{}\t{}\t{tables}",
        Inert(interface.unwrap_or_default()),
        usage.regions,
        usage.handles(),
        usage.idle
    )
}

fn port_state(state: &PortState) -> &'static str {
    Names::PortState.name(state.port.state.into())
}

fn details(state: &DeviceState) -> Vec<String> {
    let usage = state.snapshot.usage();
    let mut lines = wrap(&heading(state));
    let links = state.network_ports().take(MAX_PORTS).filter_map(link_details);
    let links = links.chain(slot_details(&state.card.slot));
    lines.extend(
        links.flat_map(|it| output::wrap(&it, CONSOLE_WIDTH - 2)).map(|it| format!("  {it}")),
    );
    lines.push(format!("  {usage}"));
    if usage.table_bytes > 0 {
        lines.push(format!("  their tables take about {}", Size(usage.table_bytes)));
    }
    if usage.cold > 0 {
        lines.push(format!("  the pools' peaks are {} handles above their pins", usage.cold));
    }
    let time = state.firmware.wait_nanoseconds().map(Nanoseconds);
    if let Some((handles, time)) = state.firmware.mkeys_created().zip(time) {
        lines.push(format!(
            "  firmware: {handles} handles made in {time} ({} each), {} refused, {} held",
            Nanoseconds(state.firmware.mean_nanoseconds.unwrap_or(0)),
            state.firmware.refusals,
            Size(state.firmware.held_bytes.unwrap_or(0))
        ));
    }
    lines
}

fn link_details(state: &PortState) -> Option<String> {
    let mut facts = Vec::from_iter(state.link_layer.iter().map(|it| Inert(it).to_string()));
    facts.extend(state.rate.iter().map(|it| Inert(&it.text).to_string()));
    facts.extend(state.roce_mtu.map(|mtu| format!("RoCE MTU {mtu}")));
    if let Some(Addressing::Addressed { address, .. }) = &state.addressing {
        facts.push(format!("address {address}"));
    }
    facts.extend(state.port.lid.map(|lid| format!("LID {lid}")));
    let keys = state.partition_keys.as_ref().filter(|keys| !keys.is_empty());
    facts.extend(keys.map(|keys| {
        format!("partition keys {}", some_of(keys.iter().map(|it| format!("{it:#06x}"))))
    }));
    (!facts.is_empty()).then(|| format!("port {}: {}", state.port.number, facts.join(", ")))
}

fn slot_details(slot: &Slot) -> Option<String> {
    let mut facts = Vec::from_iter(slot.link.map(|link| format!("PCIe link {link}")));
    facts.extend(slot.best_of_card.map(|best| format!("the card's best is {best}")));
    facts.extend(slot.numa_node.map(|node| format!("NUMA node {node}")));
    (!facts.is_empty()).then(|| facts.join(", "))
}

fn heading(state: &DeviceState) -> String {
    let device = &state.device;
    let mut heading = device.to_string();
    heading.extend(device.location.function.map(|function| format!(" at {function}")));
    heading.extend(firmware_version(device).map(|it| format!(", firmware {}", Inert(it))));
    let shown = Vec::from_iter(state.network_ports().take(MAX_PORTS));
    for it in &shown {
        heading += &format!(", port {} {}", it.port.number, port_state(it));
        heading.extend(it.port.interface.as_ref().map(|name| format!(" on {}", Inert(name))));
    }
    if state.card.ports.len() > shown.len() {
        heading += &format!(" and {} more ports", state.card.ports.len() - shown.len());
    }
    heading
}
