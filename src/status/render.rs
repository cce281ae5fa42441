//! The state and the findings, for a console and for programs.

use super::checks::Finding;
use super::state::{DeviceState, MachineState};
use crate::listing::names::Names;
use crate::output::json::{Json, Object};
use crate::output::{self, CONSOLE_WIDTH};
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::question::Port;
use crate::rdma::uapi::attr;
use crate::text::{Inert, Size};

const MAX_PORTS: usize = 4;

pub fn lines(machine: &MachineState, findings: &[Finding]) -> Vec<String> {
    let mut lines: Vec<String> = machine.devices.iter().flat_map(device_lines).collect();
    if !lines.is_empty() {
        lines.push(String::new());
    }
    for Finding { device, message, next, .. } in findings {
        lines
            .extend(wrap(&device.map_or(message.clone(), |device| format!("{device}: {message}"))));
        lines.push(format!("  $ {next}"));
    }
    if findings.is_empty() && machine.errors.is_empty() {
        lines.push("Nothing is wrong.".to_string());
    }
    if !machine.unseen.is_empty() {
        lines.extend(wrap(&format!("Not seen: {}.", machine.unseen.join(", "))));
    }
    lines
}

fn wrap(text: &str) -> Vec<String> {
    output::wrap(text, CONSOLE_WIDTH)
}

fn firmware_version(device: &Device) -> Option<&[u8]> {
    device.description().optional_string(attr::FW_VERSION).ok().filter(|it| !it.is_empty())
}

fn state(port: &Port) -> &'static str {
    Names::PortState.name(port.state.into())
}

fn device_lines(state: &DeviceState) -> Vec<String> {
    let usage = state.snapshot.usage();
    let mut lines = wrap(&heading(state));
    lines.push(format!("  {usage}"));
    if usage.table_bytes > 0 {
        lines.push(format!("  their tables take about {}", Size(usage.table_bytes)));
    }
    if usage.cold > 0 {
        lines.push(format!("  at least {} registrations found no handle waiting", usage.cold));
    }
    lines.extend(firmware_line(state.firmware).iter().flat_map(|line| wrap(line)));
    lines
}

fn heading(DeviceState { device, ports, .. }: &DeviceState) -> String {
    let mut heading = device.to_string();
    heading.extend(device.location.function.map(|function| format!(" at {function}")));
    heading.extend(firmware_version(device).map(|it| format!(", firmware {}", Inert(it))));
    for port in ports.iter().take(MAX_PORTS) {
        heading += &format!(", port {} {}", port.number, state(port));
        heading.extend(port.interface.as_ref().map(|it| format!(" on {}", Inert(it))));
    }
    if ports.len() > MAX_PORTS {
        heading += &format!(" and {} more ports", ports.len() - MAX_PORTS);
    }
    heading
}

fn firmware_line(counters: FirmwareCounters) -> Option<String> {
    let (keys, mean) = (counters.mkeys_created()?, counters.mean_nanoseconds.unwrap_or(0));
    Some(format!(
        "  firmware: {keys} keys made in {} ms ({} us each), {} failed, {} held",
        keys.saturating_mul(mean) / 1_000_000,
        mean / 1000,
        counters.failures.unwrap_or(0),
        Size(counters.held_bytes.unwrap_or(0))
    ))
}

pub fn json(machine: &MachineState, findings: &[Finding]) -> Object {
    let finding = |Finding { id, device, message, next }: &Finding| {
        Object::new()
            .with("id", *id)
            .with("ifname", device.map(|device| device.name.as_slice()))
            .with("message", message.as_str())
            .with("next", next.as_str())
    };
    Object::new()
        .with("devices", Json::array(machine.devices.iter().map(device_json)))
        .with("findings", Json::array(findings.iter().map(finding)))
        .with("unseen", Json::array(machine.unseen.iter().copied()))
}

fn device_json(DeviceState { device, snapshot, ports, firmware, .. }: &DeviceState) -> Object {
    let usage = snapshot.usage();
    let port = |port: &Port| {
        let object = Object::new().with("port", port.number).with("state", state(port));
        object.with("netdev", port.interface.as_deref())
    };
    Object::new()
        .with("ifname", device.name.as_slice())
        .with("address", device.location.function.map(Json::text))
        .with("firmware", firmware_version(device))
        .with("ports", Json::array(ports.iter().map(port)))
        .with("regions", usage.regions)
        .with("handles", usage.handles())
        .with("idle_handles", usage.idle)
        .with("limit", usage.limit)
        .with("table_bytes", usage.table_bytes)
        .with("cold_registrations", usage.cold)
        .with("keys_created", firmware.mkeys_asked_for)
        .with("key_mean_ns", firmware.mean_nanoseconds)
        .with("key_failures", firmware.failures)
        .with("firmware_bytes", firmware.held_bytes)
}
