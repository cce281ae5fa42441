//! `resource set`, which sends each key as it is, as `rdma` does, and then looks where it went.

use super::cost;
use super::event::{Event, Outcome};
use super::job::{Job, read_back};
use super::map::PoolMap;
use super::plan::{Action, Step};
use super::tuner::{Aim, Care, Tuner, first_stride};
use crate::error::Result;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::pool::Pool;
use crate::settings::Wish;

pub fn plan(job: &mut Job, kernel: &mut Kernel) {
    let (map, limit) = job.report.survey(kernel);
    let step = |wish: &Wish| Step {
        wish: *wish,
        pool: likely_pool(&map, wish),
        action: Action::Send(wish.key),
    };
    let steps: Vec<Step> = job.settings.wishes.iter().map(step).collect();
    job.report_plan(&steps);
    cost::weigh_handles(&mut job.report, &map, limit);
}

pub fn execute(Job { settings, report, .. }: &mut Job, host: &dyn Host) {
    let mut planned = std::mem::take(&mut report.events);
    Tuner::work_on(host, report, &mut |tuner| {
        settings.aging.map_or(Ok(()), |aging| tuner.give_aging(aging))?;
        settings.wishes.iter().try_for_each(|&wish| pin(tuner, wish))
    });
    report.events.extend(planned.drain(report.events.len().min(planned.len())..));
}

fn likely_pool(map: &PoolMap, wish: &Wish) -> Pool {
    map.reachable(&wish.key).next().copied().unwrap_or(Pool::empty(wish.key))
}

fn pin(tuner: &mut Tuner, wish: Wish) -> Result {
    let aim = Aim { key: wish.key, care: Care::None };
    let before = tuner.map.clone();
    let least_held = before.reachable(&wish.key).map(Pool::held).min().unwrap_or(0);
    let first_count =
        u64::from(wish.count).min(least_held.saturating_add(first_stride(&wish.key))) as u32;
    let sent = tuner.send(aim, first_count)?;
    tuner.list()?;

    // If no pool has changed, the one that was hit had this pin already.
    let old = |now: &Pool| before.find(&now.key).copied().unwrap_or(Pool::empty(now.key));
    let has_changed = |now: &&Pool| old(now).pinned != now.pinned || old(now).is_short();
    let landings = || tuner.map.reachable(&wish.key).filter(|pool| pool.pinned == first_count);
    let now = landings().find(has_changed).or_else(|| landings().next()).copied();
    let now = now.unwrap_or_else(|| likely_pool(&before, &wish));
    let pool = old(&now);

    let outcome = match sent {
        Ok(()) if first_count == wish.count => Outcome::Done,
        Ok(()) => tuner.pin(aim, &pool, wish.count, now.held())?,
        Err(refusal) => tuner.put_back(aim, &pool, now.held(), refusal)?,
    };
    tuner.list()?;
    let mut event = Event::Pin { wish, pool, outcome };
    read_back(&tuner.map, &mut event);
    tuner.report.events.push(event);
    Ok(())
}
