//! Whether the pins, taken together, ask too much of a device or of the machine.

use super::event::{Event, Outcome, Refusal, Report};
use super::job::Job;
use super::map::PoolMap;

/// The estimated memory of the handles' tables, once the pins in `reports` are in place.
pub fn table_bytes<'a>(reports: impl Iterator<Item = &'a Report>) -> u64 {
    reports.flat_map(|report| &report.events).map(Event::table_bytes).fold(0, u64::saturating_add)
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

/// Notes an excess for every job if the plans raise the tables past half of `memory`.
pub fn weigh_tables(jobs: &mut [Job], earlier: &[Report], memory: Option<u64>) {
    let bytes = table_bytes(earlier.iter().chain(jobs.iter().map(|job| &job.report)));
    if let Some(memory) = memory.filter(|memory| bytes > memory / 2)
        && jobs.iter().any(|job| raises(&job.report))
    {
        for job in jobs {
            job.report.excess.get_or_insert(Refusal::TooMuchMemory { bytes, memory });
        }
    }
}

/// Turns an excess into the refusal of all that the device was to be sent.
pub fn refuse_excess(report: &mut Report) {
    let Some(refusal) = report.excess else { return };
    for event in report.events.iter_mut().filter(|it| it.outcome() == Some(Outcome::Planned)) {
        event.set_outcome(Outcome::Refused(refusal));
    }
}

fn raises(report: &Report) -> bool {
    report.events.iter().any(|event| {
        matches!(event, Event::Pin { wish, pool, outcome: Outcome::Planned }
            if pool.needs_handles_for(wish.count))
    })
}
