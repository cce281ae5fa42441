//! A card that is silent, slow, or out of room.

use crate::error::Error;
use crate::rdma::device::Device;
use crate::status::capacity::{self, MkeyHolder, Shortage};
use crate::status::finding::{Finding, Level, Subject, some_of};
use crate::status::state::{DeviceState, MachineState};
use crate::text::{Inert, Nanoseconds};

/// Healthy firmware makes a handle in about a quarter of a millisecond.
const SLOW: Nanoseconds = Nanoseconds(10_000_000);
const STALLING: Nanoseconds = Nanoseconds(100_000_000);

const SHOW_LOG: &str = "dmesg | tail -n 20";

pub fn unread_devices(machine: &MachineState) -> impl Iterator<Item = Finding> {
    let finding = |(device, error): &(Device, Error)| {
        failed_query(&error.to_string()).about(Subject::Device(device.name.clone()))
    };
    machine.unread.iter().map(finding)
}

fn failed_query(errors: &str) -> Finding {
    let message = format!("A query failed: {errors}. The kernel's log may say why.");
    Finding::new("query-failed", Level::Problem, message).next(SHOW_LOG)
}

pub fn unanswered(DeviceState { card, .. }: &DeviceState) -> Option<Finding> {
    if card.is_silent {
        let message = "The card does not answer, so jobs on it hang. If the kernel's log shows \
                       that commands time out, reset the card or reboot.";
        return Some(Finding::new("no-answer", Level::Problem, message).next(SHOW_LOG));
    }
    (!card.failed_queries.is_empty()).then(|| failed_query(&some_of(&card.failed_queries)))
}

pub fn slowness(state: &DeviceState) -> Option<Finding> {
    let mean = state.firmware.mean_nanoseconds.map(Nanoseconds).filter(|&mean| mean >= SLOW)?;
    let message = format!(
        "Firmware is slow: a new handle has taken {mean} on average, where less than 1 ms is \
         usual. The kernel's log may say why."
    );
    Some(Finding::new("slow-firmware", Level::problem_if(mean >= STALLING), message).next(SHOW_LOG))
}

pub fn refusals(state: &DeviceState) -> Option<Finding> {
    let failures = state.firmware.failures.filter(|&failures| failures > 0)?;
    let times = if failures == 1 { "once".to_string() } else { format!("{failures} times") };
    let mut refused = format!("Firmware has refused to make a handle {times}");
    if let (Some(status), Some(syndrome)) =
        (state.firmware.last_failed_status, state.firmware.last_failed_syndrome)
    {
        refused += &format!(" (status {status:#x}, syndrome {syndrome:#x})");
    }
    if capacity::is_refusing(&state.snapshot, &state.firmware) {
        return Some(out_of_handles(state, "handles-refused", &refused));
    }
    let message =
        format!("{refused}. Most handles have been freed since, but the same load may fail again.");
    Some(Finding::new("handles-refused", Level::Advice, message))
}

pub fn near_limits(state: &DeviceState) -> Vec<Finding> {
    let near_limit = |Shortage { kind, used, limit }| {
        if kind == b"mr" {
            let exist = format!("{used} of at most {limit} handles exist");
            return out_of_handles(state, "near-limit", &exist);
        }
        let holder = state.largest_holders.get(kind).map(|it| format!(", and {it} holds most"));
        let (kind, holder) = (Inert(kind), holder.unwrap_or_default());
        let message = format!("{used} of at most {limit} {kind} objects exist{holder}.");
        Finding::new("near-limit", Level::Problem, message)
            .next_for(state, |dev| format!("frmr -t show owner dev {dev}"))
    };
    capacity::shortages(&state.snapshot).map(near_limit).collect()
}

/// Says what holds the room, since each holder has its own cure.
fn out_of_handles(state: &DeviceState, id: &'static str, symptom: &str) -> Finding {
    let finding = |why: &str| Finding::new(id, Level::Problem, format!("{symptom}. {why}."));
    let (why, command) = match capacity::main_mkey_holder(&state.snapshot) {
        Some((MkeyHolder::Spares, count)) => {
            (format!("{count} idle handles take the room"), "frmr flush")
        }
        Some((MkeyHolder::Pins, count)) => (
            format!(
                "Pins keep {count} idle handles; take them off, and lower them in the settings"
            ),
            "frmr flush --unpin",
        ),
        Some((MkeyHolder::Regions, count)) => {
            let holder = state.largest_holders.get(b"mr".as_slice());
            let holder = holder.map(|it| format!(", and {it} holds most")).unwrap_or_default();
            let why = format!("Regions use {count} handles{holder}; if that is a leak, restart it");
            (why, "frmr -t show owner")
        }
        None => return finding("The device holds none, so see the kernel's log").next(SHOW_LOG),
    };
    finding(&why).because(command).next_for(state, |dev| format!("{command} dev {dev}"))
}
