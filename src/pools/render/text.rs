//! Reports for people: changes in the words of the settings file, and messages.

use super::reason::Why;
use crate::host::input_name;
use crate::pools::event::{Event, Left, Outcome, Refusal};
use crate::pools::pass::{Pass, Request};
use crate::pools::report::{Report, RunMode};
use crate::pools::steps::Intent;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::{Origin, PinRequest};
use crate::text::Size;

const NOTEWORTHY_BYTES: u64 = 1 << 20;

/// A line for each setting that changed, or would.
pub fn changes(report: &Report, mode: RunMode, intent: Intent) -> impl Iterator<Item = String> {
    let device = &report.device;
    let may_lack_pools = !report.has_pools && report.support != PoolSupport::Certain;
    news(report, mode, intent).filter_map(move |event| {
        let (setting, mut remarks) = match event {
            Event::Aging { aging, .. } => (format!("aging {}", aging.seconds), Vec::new()),
            Event::Pin { request, pool, .. } => {
                // Only sending the key would show whether the driver rewrites it.
                let is_as_written = intent != Intent::Apply
                    && mode != RunMode::Live
                    && pool.key.blocks == request.key.blocks;
                let key = if is_as_written { request.key } else { pool.key };
                let before = if pool.is_short() {
                    format!("was {} with only {} handles", pool.pinned, pool.held())
                } else {
                    format!("was {}", pool.pinned)
                };
                (format!("pinned {key} {}", request.count), vec![before])
            }
            Event::Stray { .. } | Event::Flush { .. } => return None,
        };
        if may_lack_pools {
            remarks.push("if the device has pools".to_string());
        }
        let hash = if remarks.is_empty() { "" } else { "  # " };
        Some(format!("dev {device} {setting}{hash}{}", remarks.join("; ")))
    })
}

/// A line for each pool that handles were freed from.
pub fn freed(report: &Report) -> impl Iterator<Item = String> {
    report.events.iter().filter_map(|event| match event {
        Event::Flush { pool, freed: freed @ 1.., .. } => {
            Some(format!("dev {} key {pool} freed {freed}", report.device))
        }
        _ => None,
    })
}

/// The events that were carried out, and are worth a line.
fn news(report: &Report, mode: RunMode, intent: Intent) -> impl Iterator<Item = &Event> {
    report.events.iter().filter(move |event| {
        let is_news = match event {
            Event::Aging { .. } => mode != RunMode::Check,
            _ => intent != Intent::Apply || event.differs(),
        };
        is_news && report.has_carried_out(event, mode)
    })
}

/// What is no failure, but may surprise: above all, pins that went to another key than was written.
pub fn notices(report: &Report, request: &Request) -> Vec<String> {
    let mut notices = Vec::new();
    if report.events.is_empty()
        && report.error.is_none()
        && request.scope.is_some()
        && !request.prunes
    {
        let file = input_name(&request.settings.file);
        notices.push(format!("no line of {file} is for this device"));
    }
    if report.is_in_doubt && request.mode != RunMode::Live && report.has(Event::differs) {
        notices.push(
            "only a real run can tell whether the card keeps relaxed, unordered and ats in a key. \
             If it does not, those counts go to the pools without them"
                .into(),
        );
    }
    notices.extend(report.events.iter().filter_map(|event| match event {
        Event::Pin {
            request: PinRequest { key, count: 1.., .. },
            pool,
            outcome: Outcome::Planned,
        } if key.is_too_large_for_old_cards()
            && pool.held() == 0
            && request.mode != RunMode::Live =>
        {
            Some(format!("only a real run can tell whether the card has pools as large as {key}"))
        }
        Event::Pin { request, outcome: Outcome::Bypassed, .. } if request.count > 0 => Some(
            format!("{} is left out: this card keeps no pools for regions that large", request.key),
        ),
        _ => None,
    }));
    if let (Some(excess), Intent::AsRdma) = (report.excess, request.intent) {
        notices.push(format!("warning: {}", Why::new(excess)));
    }
    let events = news(report, request.mode, request.intent);
    notices.extend(events.filter_map(|event| other_pool(event, request)));
    notices.into_iter().map(|notice| format!("{}: {notice}", report.device)).collect()
}

fn other_pool(event: &Event, &Request { intent, mode, .. }: &Request) -> Option<String> {
    let Event::Pin { request, pool, .. } = event else { return None };
    let (key, pool, is_loose) = (request.key, pool.key, intent == Intent::AsRdma);
    if pool.blocks == 0 && request.count > 0 && !is_loose {
        Some(format!("warning: no region has 0 blocks, so {key} is of no use"))
    } else if pool.blocks != key.blocks && is_loose {
        Some(format!(
            "warning: the pin for {key} lands on the larger pool {pool}, and any handles that it \
             makes are too small for that pool; 'frmr set' avoids this"
        ))
    } else if pool.blocks != key.blocks {
        Some(format!("{key} has no pool of its own, so the pin goes to {pool}, which serves it"))
    } else if pool != key && mode == RunMode::Live {
        Some(format!(
            "the driver rewrote the key {key} as {pool}, whose pin is now {}",
            request.count
        ))
    } else {
        None
    }
}

pub fn guards(report: &Report, mode: RunMode) -> Option<String> {
    let (first, others) = report.guards.split_first()?;
    let pools = match others.len() {
        0 => format!("pool {first}"),
        more => format!("pools {first} and {more} more"),
    };
    let verb = match mode {
        RunMode::Live => "created",
        RunMode::DryRun => "would create",
        RunMode::Check => return None,
    };
    Some(format!("{}: {verb} the empty {pools} to guard the pins", report.device))
}

/// What the pins cost, if that is worth a word.
pub fn cost(pass: &Pass) -> Option<String> {
    let bytes = pass.table_bytes();
    (bytes >= NOTEWORTHY_BYTES && pass.has(|event| event.differs() && event.table_bytes() > 0))
        .then(|| format!("the tables of the pinned handles take about {} of memory", Size(bytes)))
}

/// Something that was not done, and the setting that it is about.
#[derive(Clone, PartialEq, Eq)]
pub struct Complaint {
    pub origin: Origin,
    pub message: String,
    pub refusal: Option<Refusal>,
}

impl Complaint {
    fn new(origin: Origin, message: impl ToString) -> Self {
        Self { origin, message: message.to_string(), refusal: None }
    }
}

/// What helps with the pins that are deferred.
pub const WAYS_OUT: &str = "such a pin needs a fresh device: put it in the settings file, and apply that \
    after a reload of the driver or a boot. Until then, a longer aging period keeps the handles \
    that jobs have made: 'frmr set aging 24h'.";

/// All that a run has not done. `is_exclusive` is the kernel's mode for network namespaces.
pub fn failures(pass: &Pass, is_exclusive: bool) -> Vec<Complaint> {
    let mut complaints = complaints(pass.reports.iter(), pass.request.mode);
    if let Some(scope) = pass.unknown_scope() {
        complaints
            .push(Complaint::new(Origin::Command, scope.unknown(&pass.devices, is_exclusive)));
    }
    for (_, target) in pass.unknown_targets() {
        complaints.push(Complaint::new(
            target.first,
            target.selector.unknown(&pass.devices, is_exclusive),
        ));
    }
    if pass.request.prunes && pass.unknown_targets().next().is_some() {
        complaints.push(Complaint::new(
            Origin::Command,
            "nothing is pruned while a line matches no device",
        ));
    }
    complaints
}

/// The lines for a name that nothing has yet. At boot no later run may come back to them.
pub fn passed_over(pass: &Pass) -> impl Iterator<Item = String> {
    pass.targets_passed_over().map(|target| {
        let notice = format!(
            "no device or network interface is called '{}' now, so its lines are passed over. \
             Names can change later in the boot; 'pf' and PCI addresses do not",
            target.selector
        );
        target.first.label(&pass.request.settings.file, notice)
    })
}

/// The lines that fit no device, for a run that waits for more.
pub fn unmatched(pass: &Pass) -> impl Iterator<Item = String> {
    pass.unknown_targets().map(|(_, target)| {
        let notice = format!("no device fits '{}' so far; its lines wait for one", target.selector);
        target.first.label(&pass.request.settings.file, notice)
    })
}

/// What failed on each device.
pub fn complaints<'r>(
    reports: impl IntoIterator<Item = &'r Report>,
    mode: RunMode,
) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    let (mut is_fatal_said, mut is_general_said) = (false, false);
    for report @ Report { device, .. } in reports {
        // Memory is the whole run's concern, and any other general refusal is each device's.
        is_general_said &= matches!(report.excess, Some(Refusal::TooMuchMemory { .. }));
        for event in &report.events {
            let is_general = event.refusal().is_some_and(Refusal::is_general);
            if let Some(failure) = failure(event, mode).filter(|_| !(is_general && is_general_said))
            {
                let message = format!("{device}: {failure}");
                let origin = match event.refusal() {
                    Some(
                        Refusal::OverLimit { costliest, .. }
                        | Refusal::TooMuchMemory { costliest, .. },
                    ) => costliest.origin,
                    _ => event.origin(),
                };
                complaints.push(Complaint { origin, message, refusal: event.refusal() });
            }
            is_general_said |= is_general;
        }
        let message = match &report.error {
            Some(error) if !error.ends_command() => format!("{device}: {error}"),
            // It is the same for every device.
            Some(error) if !is_fatal_said => {
                is_fatal_said = true;
                error.to_string()
            }
            _ => continue,
        };
        complaints.push(Complaint::new(Origin::Command, message));
    }
    complaints
}

fn failure(event: &Event, mode: RunMode) -> Option<String> {
    Some(match (event, event.refusal()) {
        (_, Some(Refusal::NoPools)) if mode == RunMode::Check => {
            "no pools, so none of the pins is in place; try 'frmr apply'".to_string()
        }
        (Event::Pin { request, pool, outcome }, Some(refusal)) if !refusal.is_general() => {
            let why = Why { refusal, unknown_flags: request.key.unknown_flags() };
            let failure = format!("cannot pin {} to {}: {why}", request.key, request.count);
            match *outcome {
                Outcome::Failed { left_at, .. } if why.unknown_flags == 0 => {
                    let state = if left_at == pool.pinned { "is back" } else { "stays" };
                    let failure = failure.trim_end_matches('.');
                    format!("{failure}; the pin of {} {state} at {left_at}", pool.key)
                }
                _ => failure,
            }
        }
        (_, Some(refusal @ Refusal::TooMuchMemory { .. })) => {
            format!("{}, or give -f to pin them anyway", Why::new(refusal))
        }
        (_, Some(refusal)) => Why::new(refusal).to_string(),
        (Event::Stray { pool, remedy }, _) => format!(
            "a workload created the pool {pool} just as a pin was sent, and it took handles that \
             are too small for it. {remedy}"
        ),
        (Event::Flush { pool, left: Some(Left { handles, blocker }), .. }, _) => format!(
            "could not free {handles} idle handles of {pool}: {blocker}. Aging will free them, \
             sooner after 'frmr set aging 1'"
        ),
        _ => return None,
    })
}
