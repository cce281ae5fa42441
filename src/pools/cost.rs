//! Whether the pins, taken together, ask too much of a device or of the machine.

use super::event::{Event, Outcome, Refusal, Report};
use super::map::PoolMap;

/// The estimated memory of the handles' tables, once the pins in `reports` are in place.
pub fn table_bytes(reports: &[Report]) -> u64 {
    let mut bytes = 0u64;
    for report in reports {
        report.events.iter().for_each(|event| bytes = bytes.saturating_add(event.table_bytes()));
    }
    bytes
}

/// Notes an excess if the plan raises the device's pins past its limit on regions.
pub fn weigh_handles(report: &mut Report, map: &PoolMap, limit: Option<u64>) {
    let before: u64 = map.pools().iter().map(|pool| u64::from(pool.pinned)).sum();
    let mut total = before;
    for event in &report.events {
        if let Event::Pin { wish, pool, outcome: Outcome::Planned } = event {
            total = (total + u64::from(wish.count)).saturating_sub(pool.pinned.into());
        }
    }
    if let Some(limit) = limit.filter(|&limit| total > limit && raises(report)) {
        report.excess = Some(Refusal::OverLimit { total, limit });
    }
}

/// Notes an excess in each of `plans` if they raise the tables, to `bytes`, past half of `memory`.
pub fn weigh_tables(plans: &mut [Report], bytes: u64, memory: Option<u64>) {
    if let Some(memory) = memory.filter(|memory| bytes > memory / 2)
        && plans.iter().any(raises)
    {
        for plan in plans {
            plan.excess.get_or_insert(Refusal::TooMuchMemory { bytes, memory });
        }
    }
}

/// Turns an excess into the refusal of all that the device was to be sent.
pub fn refuse_excess(report: &mut Report) {
    for event in &mut report.events {
        if let (Some(refusal), Some(Outcome::Planned)) = (&report.excess, event.outcome()) {
            event.set_outcome(&Outcome::Refused(*refusal));
        }
    }
}

fn raises(report: &Report) -> bool {
    report.has(|event| {
        matches!(event, Event::Pin { wish, pool, outcome: Outcome::Planned }
            if pool.needs_handles_for(wish.count))
    })
}
