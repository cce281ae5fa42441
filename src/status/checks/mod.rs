//! The findings. Each check is a pure function of what was read.

mod access;
mod counters;
mod drivers;
mod firmware;
mod links;
mod pins;
mod ports;
mod processes;
mod tuning;

use super::finding::{Finding, Subject};
use super::state::{DeviceState, MachineState};

/// The problems come first, and within each level the causes come before their effects.
pub fn findings(machine: &MachineState) -> Vec<Finding> {
    let mut findings = drivers::missing_devices(machine);
    findings.extend(drivers::absent_devices(machine));
    findings.extend(drivers::vanished(machine));
    findings.extend(firmware::unread_devices(machine));
    findings.extend(on_each(machine, firmware::unanswered));
    findings.extend(on_each(machine, firmware::heat));
    findings.extend(access::missing_modules(machine));
    findings.extend(on_each(machine, |state| access::device_file(state, machine)));
    findings.extend(on_each(machine, access::no_provider));
    findings.extend(on_each(machine, |state| ports::inactive(state, machine)));
    findings.extend(on_each(machine, |state| ports::unaddressed(state, machine)));
    findings.extend(on_each(machine, ports::without_roce));
    findings.extend(on_each(machine, ports::degraded_bond));
    findings.extend(on_each(machine, links::no_partition));
    findings.extend(links::lax_arp(machine));
    findings.extend(on_each(machine, |state| links::slow(state, machine)));
    findings.extend(on_each(machine, links::narrow_pcie));
    findings.extend(on_each(machine, |state| links::small_mtu(state, machine)));
    findings.extend(on_each(machine, firmware::lost_commands));
    findings.extend(on_each(machine, firmware::refusals));
    findings.extend(on_each(machine, firmware::near_limits));
    findings.extend(on_each(machine, firmware::slowness));
    findings.extend(processes::locked_memory(machine));
    findings.extend(on_each(machine, counters::errors));
    findings.extend(on_each(machine, counters::full));
    findings.extend(pins::bad_settings(machine));
    findings.extend(on_each(machine, pins::differing));
    findings.extend(on_each(machine, pins::short_pool));
    findings.extend(on_each(machine, processes::orphans));
    findings.extend(on_each(machine, |state| tuning::advice(state, machine.memory)));
    findings.sort_by_key(|finding| finding.level);
    findings
}

fn on_each<F: IntoIterator<Item = Finding>>(
    machine: &MachineState,
    check: impl Fn(&DeviceState) -> F,
) -> impl Iterator<Item = Finding> {
    machine.devices.iter().flat_map(move |state| {
        check(state).into_iter().map(|it| it.about(Subject::Device(state.device.name.clone())))
    })
}
