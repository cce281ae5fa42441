//! The state and the findings, for programs.

use super::finding::{Finding, Subject};
use super::state::{DeviceState, MachineState, firmware_version};
use crate::card::PortState;
use crate::listing::names::Names;
use crate::output::json::{Json, JsonObject};

/// Every finding has a command. Where the cure is in the message, this shows whether it has worked.
const LOOK_AGAIN: &str = "frmr status";

pub fn object(machine: &MachineState, findings: &[Finding]) -> JsonObject {
    JsonObject::new()
        .with("devices", Json::array(machine.devices.iter().map(device)))
        .with("findings", Json::array(findings.iter().map(finding)))
        .with("unseen", Json::array(machine.unseen.iter().copied()))
}

fn finding(Finding { id, level, subject, message, next, .. }: &Finding) -> JsonObject {
    let ifname = if let Subject::Device(name) = subject { Some(name.as_slice()) } else { None };
    JsonObject::new()
        .with("id", *id)
        .with("level", level.name())
        .with("ifname", ifname)
        .with("message", message.as_str())
        .with("next", next.as_deref().unwrap_or(LOOK_AGAIN))
}

fn device(DeviceState { device, snapshot, card, firmware, .. }: &DeviceState) -> JsonObject {
    let usage = snapshot.usage();
    JsonObject::new()
        .with("ifname", device.name.as_slice())
        .with("address", device.location.function.map(Json::text))
        .with("firmware", firmware_version(device))
        .with("ports", Json::array(card.ports.iter().map(port)))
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

fn port(PortState { port, rate, .. }: &PortState) -> JsonObject {
    JsonObject::new()
        .with("port", port.number)
        .with("state", Names::PortState.name(port.state.into()))
        .with("netdev", port.interface.as_deref())
        .with("rate", rate.as_ref().map(|it| Json::Tenths(it.gigabits)))
}
