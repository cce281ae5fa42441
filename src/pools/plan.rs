//! What to send for each wish, so that no pool gets handles that are too small for it.
//!
//! Wishes come in ascending size, and a key never reaches a smaller pool, so no step upsets a
//! later one.

use super::event::{Event, Outcome, Refusal};
use super::map::PoolMap;
use crate::gather::{Gather, sorted};
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::settings::Wish;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Send what differs.
    Apply,
    /// Send every pin that is safe, since a person has asked for just that.
    Set,
}

/// Which pool a key stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution<'a> {
    /// Its own, once the driver has dropped the flags that it does not keep.
    Own(&'a Pool),
    /// The one larger pool that serves it.
    ServedBy(&'a Pool),
    /// None; sending it creates one.
    New,
    /// One of several larger pools, of which this is the smallest.
    Ambiguous(&'a Pool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Step {
    /// The pool that the wish is for; an empty one if it does not exist yet.
    pub pool: Pool,
    pub wish: Wish,
    pub action: Action,
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Send(PoolKey),
    Refuse(Refusal),
}

impl Step {
    /// What a dry run reports.
    #[inline(never)]
    pub fn event(&self) -> Event {
        let outcome = match self.action {
            Action::Keep => Outcome::Kept,
            Action::Send(_) => Outcome::Planned,
            Action::Refuse(refusal) => Outcome::Refused(refusal),
        };
        Event::Pin { wish: self.wish, pool: self.pool, outcome }
    }
}

/// One step for each wish, in their order.
pub fn plan(map: &PoolMap, wishes: &[Wish], intent: Intent) -> Vec<Step> {
    let mut steps = wishes.iter().map(|wish| decide(map, wish, intent)).gather();
    settle_claims(&mut steps);
    steps
}

#[inline(never)]
pub fn resolve<'a>(map: &'a PoolMap, key: &PoolKey) -> Resolution<'a> {
    let mut reachable = map.reachable(key);
    match (reachable.next(), reachable.next()) {
        (None, _) => Resolution::New,
        (Some(pool), _) if pool.key.blocks == key.blocks => Resolution::Own(pool),
        (Some(pool), None) => Resolution::ServedBy(pool),
        (Some(pool), Some(_)) => Resolution::Ambiguous(pool),
    }
}

fn decide(map: &PoolMap, wish: &Wish, intent: Intent) -> Step {
    let (key, count) = (&wish.key, wish.count);
    let is_set = intent == Intent::Set;
    let is_untried = map.untried_flags(key) != 0;
    let unborn = Pool::empty(if is_untried { *key } else { map.rewritten(key) });
    let mut step = Step { wish: *wish, pool: unborn, action: Action::Keep };
    // The pool that is in the way, and whether another could be pinned in its place.
    let mut obstacle = None;
    match resolve(map, key) {
        // Pools are never removed, so a mistyped unpin must not put another out of reach.
        Resolution::New if is_set && count == 0 && map.would_shadow(key) => {}
        // With a count of 0 too: without a pool of its own it could mean a larger one next time.
        Resolution::New => {
            step.action = Action::Send(*key);
            // On an old card the key may unpin another pool, which must then be within reach.
            let mut pinned = map.fallbacks(key).filter(|pool| pool.pinned > 0);
            obstacle = pinned.find_map(|pool| map.shadow(&pool.key)).map(|larger| (larger, false));
        }
        Resolution::ServedBy(pool) if is_set && is_untried => obstacle = Some((pool, true)),
        Resolution::Own(pool) | Resolution::ServedBy(pool) => {
            step.pool = *pool;
            match (map.sure_key(pool, count), pool.holds(count)) {
                (Ok(sure), holds) if is_set || !holds => step.action = Action::Send(sure),
                (Err(larger), false) => obstacle = Some((larger, count > pool.pinned)),
                _ => {}
            }
        }
        // An earlier run may have had fewer pools to choose from, and pinned one.
        Resolution::Ambiguous(smallest) => {
            match map.reachable(key).find(|pool| !is_set && pool.holds(count)) {
                Some(pinned) => step.pool = *pinned,
                None => obstacle = Some((smallest, true)),
            }
        }
    }
    if step.pool.key.blocks > u32::MAX.into() && step.pool.needs_handles_for(count) {
        step.action = Action::Refuse(Refusal::TooLarge);
    } else if let Some((larger, is_raise)) = obstacle {
        let instead = map.stand_in(key).filter(|_| is_raise).map(|pool| pool.key);
        step.action = Action::Refuse(Refusal::Overlap { larger: larger.key, instead });
    }
    step
}

/// Of the wishes for one pool, the first does the work if all agree, and none if they do not.
fn settle_claims(steps: &mut [Step]) {
    let place = std::ptr::from_ref::<Step>;
    let mut claims =
        sorted(steps.iter_mut(), &|a, b| a.pool.key.cmp(&b.pool.key).then(place(a).cmp(&place(b))));
    for rivals in claims.chunk_by_mut(|a, b| a.pool.key == b.pool.key) {
        let [first, others @ ..] = rivals else { continue };
        let dissenter = others.iter().find(|other| other.wish.count != first.wish.count);
        if let Some(dissenter) = dissenter {
            first.action = Action::Refuse(Refusal::Conflict(dissenter.wish));
        }
        let is_disputed = dissenter.is_some();
        for step in others {
            if step.wish.count != first.wish.count {
                step.action = Action::Refuse(Refusal::Conflict(first.wish));
            } else if is_disputed {
                step.action = first.action;
            } else if matches!(step.action, Action::Send(_)) {
                step.action = Action::Keep;
            }
        }
    }
}

/// Adds the steps that unpin every pool which none of `steps` is, or may be, for.
pub fn add_prunings(map: &PoolMap, steps: &mut Vec<Step>) {
    let (mut claimed, mut ambiguous) = (Vec::new(), Vec::new());
    for step in steps.iter() {
        claimed.push(step.pool);
        if matches!(step.action, Action::Refuse(_)) && map.find(&step.pool.key).is_none() {
            ambiguous.push(step.wish.key);
        }
    }
    pool::sort(&mut claimed);
    for pool in map.pools() {
        if pool.pinned > 0
            && pool::find(&claimed, &pool.key).is_none()
            && !ambiguous.iter().any(|key| map.may_reach(key, &pool.key))
        {
            steps.push(unpinning(map, pool));
        }
    }
}

#[inline(never)]
pub fn unpinning(map: &PoolMap, pool: &Pool) -> Step {
    decide(map, &Wish { key: pool.key, count: 0, line: 0 }, Intent::Apply)
}

/// The steps whose keys are sent before any pool is filled, with the count that they have now.
///
/// They create the missing pools empty, so that each guards the one below it, and they show
/// which flags the driver keeps. A pool that would overlap a smaller wish must wait until that
/// one is filled.
pub fn openings<'a>(map: &PoolMap, steps: &'a [Step]) -> Vec<&'a Step> {
    let is_due =
        |step: &Step| matches!(step.action, Action::Send(_) | Action::Refuse(Refusal::Conflict(_)));
    let wished = wished_pools(map, steps, is_due);
    let opens = |Step { wish: Wish { key, .. }, pool, .. }: &Step| match resolve(map, key) {
        Resolution::New => !wished.would_shadow(key),
        _ => map.is_in_doubt(key) && map.reachable(key).nth(1).is_none() && !pool.is_short(),
    };
    steps.iter().filter(|step| is_due(step) && opens(step)).gather()
}

/// The pools that those of `steps` which count would give a fresh device.
pub fn wished_pools(map: &PoolMap, steps: &[Step], counts: fn(&Step) -> bool) -> PoolMap {
    let mut pools = Vec::new();
    for step in steps.iter().filter(|step| counts(step)) {
        pools.push(Pool::empty(map.rewritten(&step.wish.key)));
    }
    pool::sort(&mut pools);
    map.with_pools(pools)
}
