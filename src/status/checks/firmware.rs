//! A card that is silent, hot, slow, or out of room.

use crate::error::Error;
use crate::rdma::device::Device;
use crate::rdma::sysfs::Temperature;
use crate::status::capacity::{self, MkeyHolder, Shortage};
use crate::status::finding::{AT_SOME_TIME, Finding, Level, Subject, some_of};
use crate::status::state::{DeviceState, MachineState};
use crate::status::totals::{REFUSED, UNANSWERED};
use crate::text::{Inert, Nanoseconds};

/// Healthy firmware makes a handle in about a quarter of a millisecond.
const SLOW: Nanoseconds = Nanoseconds(10_000_000);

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

pub fn heat(state: &DeviceState) -> Option<Finding> {
    let Temperature { now, critical } =
        state.card.temperature.filter(|it| it.now >= it.critical)?;
    let message = format!(
        "The card's temperature is {now} C, and {critical} C is critical. Check the fans and the airflow."
    );
    Some(Finding::new("too-hot", Level::Problem, message))
}

pub fn slowness(state: &DeviceState) -> Option<Finding> {
    let mean = state.firmware.mean_nanoseconds.map(Nanoseconds).filter(|&mean| mean >= SLOW)?;
    let message = format!(
        "Firmware has been slow, {AT_SOME_TIME}: a new handle has taken {mean} on average, where \
         less than 1 ms is usual. The kernel's log may say why."
    );
    Some(Finding::new("slow-firmware", Level::Advice, message).next(SHOW_LOG))
}

/// The commands that timed out, or that the driver did not send to a card in error.
pub fn lost_commands(state: &DeviceState) -> Option<Finding> {
    let (count, when, level) = match state.rise(UNANSWERED) {
        Some((rise, period)) => (rise, period, Level::Problem),
        None => (state.firmware.unanswered(), AT_SOME_TIME, Level::Advice),
    };
    let message =
        format!("A request for a handle has got no answer from firmware {}, {when}.", times(count));
    (count > 0)
        .then(|| Finding::new("handles-refused", level, message).because(UNANSWERED).next(SHOW_LOG))
}

pub fn refusals(state: &DeviceState) -> Option<Finding> {
    let (firmware, rise) = (&state.firmware, state.rise(REFUSED));
    let (count, when) =
        rise.or((firmware.refusals > 0).then_some((firmware.refusals, AT_SOME_TIME)))?;
    let mut refused = format!("Firmware has refused to make a handle {}, {when}", times(count));
    if let (Some(status), Some(syndrome)) =
        (firmware.last_failed_status, firmware.last_failed_syndrome)
    {
        refused += &format!(" (status {status:#x}, syndrome {syndrome:#x})");
    }
    let advice =
        |rest: &str| Finding::new("handles-refused", Level::Advice, format!("{refused}.{rest}"));
    Some(match (firmware.has_lacked_room(), main_holder(state)) {
        (None, _) => advice(""),
        (Some(false), _) => advice(
            " That status does not mean a lack of room, and some programs provoke it on purpose.",
        )
        .because("other"),
        _ if rise.is_some() => out_of_handles(state, "handles-refused", &refused),
        (_, Some(MainHolder { what, listing, .. })) => {
            advice(&format!(" It lacked room then. Now {what}."))
                .next_for(state, |dev| format!("{listing} dev {dev}"))
        }
        (_, None) => advice(" It lacked room then, and holds no handles now."),
    })
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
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

fn out_of_handles(state: &DeviceState, id: &'static str, symptom: &str) -> Finding {
    let finding = |why: &str| Finding::new(id, Level::Problem, format!("{symptom}. {why}."));
    match main_holder(state) {
        Some(MainHolder { what, cure, command, .. }) => {
            finding(&format!("Room is short: {what}{cure}"))
                .because(command)
                .next_for(state, |dev| format!("{command} dev {dev}"))
        }
        None => finding("The device holds none, so see the kernel's log").next(SHOW_LOG),
    }
}

/// What holds most of the room for handles. Each holder has its own cure.
struct MainHolder {
    what: String,
    cure: &'static str,
    command: &'static str,
    /// The command that only shows it.
    listing: &'static str,
}

fn main_holder(state: &DeviceState) -> Option<MainHolder> {
    let (pools, owners) = ("frmr -t show", "frmr -t show owner");
    let (what, cure, command, listing) = match capacity::main_mkey_holder(&state.snapshot)? {
        (MkeyHolder::Spares, count) => {
            (format!("{count} handles are idle"), "", "frmr flush", pools)
        }
        (MkeyHolder::Pins, count) => (
            format!("pins keep {count} idle handles"),
            ". Take them off, and lower them in the settings",
            "frmr flush --unpin",
            pools,
        ),
        (MkeyHolder::Regions, count) => {
            let holder = state.largest_holders.get(b"mr".as_slice());
            let holder = holder.map(|it| format!(", and {it} holds most")).unwrap_or_default();
            (
                format!("regions use {count} handles{holder}"),
                ". If that is a leak, restart it",
                owners,
                owners,
            )
        }
    };
    Some(MainHolder { what, cure, command, listing })
}
