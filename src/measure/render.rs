//! The report, for people and for programs.

use super::cost::{Cost, Growth, Handles, Measurement, MissingCounts};
use super::reading::Keys;
use crate::output::json::{Json, JsonObject};
use crate::output::shell::device_word;
use crate::output::{CONSOLE_WIDTH, wrap};
use crate::rdma::error_counters::{ErrorCount, Meaning};
use crate::settings::DEFAULT_FILE;
use crate::text::Nanoseconds;

pub const SETTINGS_DIRECTORY: &str = "/etc/rdma";

/// What the advice depends on, beside the costs.
#[derive(Clone, Copy)]
pub struct Situation {
    pub is_for_all_devices: bool,
    pub has_settings_directory: bool,
}

pub fn text(costs: &[Cost], situation: Situation) -> String {
    let mut lines = Vec::new();
    for cost in costs {
        let heading = format!("{}: {}.", cost.device, headline(&cost.outcome));
        lines.push(wrap(&heading, CONSOLE_WIDTH - 2).join("\n  "));
        let notes = notes(cost).into_iter().flat_map(|note| wrap(&note, CONSOLE_WIDTH - 2));
        let advice = advice(cost, situation).into_iter();
        let advice = advice.map(|(purpose, command)| format!("{purpose:31} {command}"));
        lines.extend(notes.chain(advice).map(|line| format!("  {line}")));
    }
    lines.push(match costs {
        [] => "There was no RDMA device to measure.".into(),
        _ => "This counts all that happened on each device, and not only the command.".into(),
    });
    lines.join("\n") + "\n"
}

fn headline(outcome: &Measurement) -> String {
    let waited = |keys: &Keys| format!("{} spent waiting for firmware", Nanoseconds(keys.wait_ns));
    match outcome {
        Measurement::Counted(Handles { keys, .. }) if keys.asked_for == 0 && keys.refused == 0 => {
            "0 handles created, so no registration waited for one".into()
        }
        Measurement::Counted(Handles { keys, growth, at_most }) => {
            let from = if growth.handles < *at_most {
                format!("{} to ", growth.handles)
            } else {
                String::new()
            };
            format!("{from}{} created, {}", counted(*at_most, "handle"), waited(keys))
        }
        Measurement::AtLeast(Growth { handles: 0, .. }, _) => {
            "the pools did not grow, which does not prove that no handle was created".into()
        }
        Measurement::AtLeast(growth, _) => {
            format!("at least {} created", counted(growth.handles, "handle"))
        }
        Measurement::KeysOnly(keys) => {
            format!("{} created, {}", counted(keys.created(), "key"), waited(keys))
        }
        Measurement::NoPools => "it has no pools, so there are no handles to count".into(),
        Measurement::OldKernel => "no handles can be counted".into(),
        Measurement::Reloaded => {
            "it was reloaded during the run, which drops its pools, so there is no count".into()
        }
        Measurement::Added => "it appeared during the run, so there is no count".into(),
        Measurement::Removed => "it went away during the run, so there is no count".into(),
        Measurement::Unreadable => "its pools could not be read, so there is no count".into(),
    }
}

fn notes(cost: &Cost) -> Vec<String> {
    let mut notes = Vec::new();
    match &cost.outcome {
        Measurement::Counted(handles) => {
            if handles.growth.handles < handles.at_most {
                notes.push(format!(
                    "The pools do not show {} of them: either handles were freed during the \
                     run, or those were keys outside the pools.",
                    handles.at_most - handles.growth.handles
                ));
            }
            if handles.outside_pools() > 0 {
                notes.push(format!(
                    "The time includes {} made outside the pools, which no tuning saves.",
                    counted(handles.outside_pools(), "key")
                ));
            }
        }
        Measurement::AtLeast(_, MissingCounts::NoDebugfs) => notes.push(
            "This is a lower bound. The count and the time need mlx5, root and debugfs.".into(),
        ),
        Measurement::AtLeast(_, MissingCounts::Reset) => notes
            .push("This is a lower bound: the driver's counters were reset during the run.".into()),
        Measurement::KeysOnly(_) | Measurement::OldKernel => {
            notes.push("This kernel has no pools to tune: they need Linux 7.1 or later.".into())
        }
        _ => {}
    }
    if let Some(Growth { for_pins: count @ 1.., .. }) = growth(&cost.outcome) {
        notes.push(format!("Pins were raised during the run, and account for up to {count}."));
    }
    if let Some(Keys { refused: count @ 1.., .. }) = keys(&cost.outcome) {
        notes.push(format!("Firmware refused {}.", counted(count, "key")));
    }
    for ErrorCount { port, name, meaning, count, .. } in &cost.risen {
        let place = if *port == 0 { "The device".into() } else { format!("Port {port}") };
        let what =
            if *meaning == Meaning::Failure { "failures" } else { "lost or repeated packets" };
        notes.push(format!("{place}: {name} rose by {count}. It counts {what}."));
    }
    if cost.has_unknown_counters {
        notes.push("Errors were not looked for: frmr does not know this driver's counters.".into());
    }
    notes
}

/// Commands, each with its purpose.
fn advice(cost: &Cost, situation: Situation) -> Vec<(&'static str, String)> {
    let device = device_word(&cost.device);
    // Keeping more handles would leave a card that refuses keys even less room.
    if keys(&cost.outcome).is_some_and(|keys| keys.refused > 0) {
        return vec![("To learn why:", format!("frmr status dev {device}"))];
    }
    let aging = format!("frmr set dev {device} aging 24h");
    match (&cost.outcome, growth(&cost.outcome)) {
        (_, Some(growth)) if !growth.is_small(growth.handles) => {
            let mut suggest = format!("frmr suggest --output {DEFAULT_FILE}");
            if !situation.is_for_all_devices {
                suggest += &format!(" dev {device}");
            }
            if !situation.has_settings_directory {
                suggest = format!("mkdir -p {SETTINGS_DIRECTORY} && {suggest}");
            }
            vec![("To keep them for the next run:", aging), ("To have them after a boot:", suggest)]
        }
        (Measurement::Counted(it), _) if !it.growth.is_small(it.at_most) => {
            vec![("If they aged out, to keep them:", aging)]
        }
        _ => Vec::new(),
    }
}

fn growth(outcome: &Measurement) -> Option<Growth> {
    match *outcome {
        Measurement::Counted(Handles { growth, .. }) | Measurement::AtLeast(growth, _) => {
            Some(growth)
        }
        _ => None,
    }
}

fn keys(outcome: &Measurement) -> Option<Keys> {
    match *outcome {
        Measurement::Counted(Handles { keys, .. }) | Measurement::KeysOnly(keys) => Some(keys),
        _ => None,
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn json(cost: &Cost, situation: Situation) -> JsonObject {
    let (keys, growth) = (keys(&cost.outcome), growth(&cost.outcome));
    let (outcome, created, outside_pools) = match &cost.outcome {
        Measurement::Counted(it) => ("counted", Some(it.at_most), Some(it.outside_pools())),
        Measurement::AtLeast(growth, _) => ("lower-bound", Some(growth.handles), None),
        Measurement::KeysOnly(keys) => ("no-pools", None, Some(keys.created())),
        Measurement::NoPools | Measurement::OldKernel => ("no-pools", None, None),
        Measurement::Reloaded => ("reloaded", None, None),
        Measurement::Added => ("added", None, None),
        Measurement::Removed => ("removed", None, None),
        Measurement::Unreadable => ("unreadable", None, None),
    };
    let counter = |counter: &ErrorCount| {
        JsonObject::new()
            .with("port", Some(counter.port).filter(|&port| port > 0))
            .with("name", counter.name)
            .with("rise", counter.count)
            .with("failure", counter.meaning == Meaning::Failure)
    };
    let risen = Json::array(cost.risen.iter().map(counter));
    let was_compared =
        !matches!(cost.outcome, Measurement::Reloaded | Measurement::Added | Measurement::Removed);
    JsonObject::new()
        .with("ifname", cost.device.name.as_slice())
        .with("outcome", outcome)
        .with("handles_created", created)
        .with("handles_at_least", growth.map(|it| it.handles))
        .with("handles_for_pins", growth.map(|it| it.for_pins))
        .with("wait_ns", keys.map(|it| it.wait_ns))
        .with("keys_outside_pools", outside_pools)
        .with("keys_refused", keys.map(|it| it.refused))
        .with("error_counters", (was_compared && !cost.has_unknown_counters).then_some(risen))
        .with(
            "next",
            Json::array(advice(cost, situation).iter().map(|(_, command)| Json::text(command))),
        )
}
