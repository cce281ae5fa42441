//! `resource set`, which sends each key as it is, as `rdma` does, and then looks where it went.

use super::event::{Event, Outcome};
use super::job::{Manner, Task, read_back};
use super::map::PoolMap;
use super::plan::{Action, Step};
use super::tuner::{Care, Tuner, first_stride};
use crate::error::Result;
use crate::gather::Gather;
use crate::rdma::pool::Pool;
use crate::settings::Wish;

pub static AS_RDMA: Manner = Manner { plan, execute, is_loose: true };

fn plan(task: &Task, map: &PoolMap) -> Vec<Step> {
    let step = |wish: &Wish| Step {
        wish: *wish,
        pool: likely_pool(map, wish),
        action: Action::Send(wish.key),
    };
    task.settings.wishes.iter().map(step).gather()
}

fn execute(task: &Task, tuner: &mut Tuner, reached: &mut usize) -> Result {
    for wish in &task.settings.wishes {
        pin(tuner, wish)?;
        *reached += 1;
    }
    Ok(())
}

fn likely_pool(map: &PoolMap, wish: &Wish) -> Pool {
    map.reachable(&wish.key).next().copied().unwrap_or(Pool::empty(wish.key))
}

fn pin(tuner: &mut Tuner, wish: &Wish) -> Result {
    let before = tuner.map.clone();
    let least_held = before.reachable(&wish.key).map(Pool::held).min().unwrap_or(0);
    let first_count =
        u64::from(wish.count).min(least_held.saturating_add(first_stride(&wish.key))) as u32;
    let sent = tuner.send(&wish.key, Care::None, first_count)?;
    tuner.list()?;

    // If no pool has changed, the one that was hit had this pin already.
    let mut landing = None;
    for now in tuner.map.reachable(&wish.key).filter(|pool| pool.pinned == first_count) {
        let old = before.pool(&now.key);
        let has_changed = old.pinned != now.pinned || old.is_short();
        if has_changed || landing.is_none() {
            landing = Some(now);
        }
        if has_changed {
            break;
        }
    }
    let likely = likely_pool(&before, wish);
    let now = landing.unwrap_or(&likely);
    let (pool, held) = (before.pool(&now.key), now.held());

    let outcome = match sent {
        Ok(()) if first_count == wish.count => Outcome::Done,
        Ok(()) => tuner.pin(&wish.key, Care::None, &pool, wish.count, held)?,
        Err(refusal) => tuner.put_back(&wish.key, Care::None, &pool, held, &refusal)?,
    };
    tuner.list()?;
    let mut event = Event::Pin { wish: *wish, pool, outcome };
    read_back(&tuner.map, &mut event);
    tuner.report.events.push(event);
    Ok(())
}
