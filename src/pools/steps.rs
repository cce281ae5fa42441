//! What to send for each request, so that no pool gets handles that are too small for it.
//!
//! Requests come in ascending size, and a key never reaches a smaller pool, so no step upsets a
//! later one.

use std::collections::{BTreeMap, BTreeSet};

use super::event::{Event, Outcome, Refusal};
use super::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::settings::{Origin, PinRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Send what differs.
    Apply,
    /// Send every pin that is safe, since a person has asked for just that.
    Set,
    /// Send every key as it is, safe or not, as `rdma` does.
    AsRdma,
}

/// Which pool a key stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Resolution<'a> {
    /// Its own, once the driver has dropped the flags that it does not keep.
    Own(&'a Pool),
    /// The one larger pool that serves it.
    ServedBy(&'a Pool),
    /// None; sending it creates one.
    New,
    /// One of several larger pools, of which these are the two smallest.
    Ambiguous(&'a Pool, &'a Pool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The pool that the request is for; an empty one if it does not exist yet.
    pub pool: Pool,
    pub request: PinRequest,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Send(PoolKey),
    Refuse(Refusal),
}

impl Step {
    /// What a dry run reports.
    pub fn event(&self) -> Event {
        let outcome = match self.action {
            Action::Keep => Outcome::Kept,
            Action::Send(_) => Outcome::Planned,
            Action::Refuse(refusal) => Outcome::Refused(refusal),
        };
        Event::Pin { request: self.request, pool: self.pool, outcome }
    }
}

/// One step for each request, in their order.
pub fn pinnings(map: &PoolMap, requests: &[PinRequest], intent: Intent) -> Vec<Step> {
    if intent == Intent::AsRdma {
        let step = |&request: &PinRequest| Step {
            request,
            pool: likely_pool(map, &request.key),
            action: Action::Send(request.key),
        };
        return requests.iter().map(step).collect();
    }
    settle_claims(requests.iter().map(|request| decide(map, request, intent)).collect())
}

/// The smallest pool that `key` may land on, or else the one that it would create.
pub fn likely_pool(map: &PoolMap, key: &PoolKey) -> Pool {
    map.reachable(key).next().copied().unwrap_or(Pool::empty(*key))
}

fn resolve<'a>(map: &'a PoolMap, key: &PoolKey) -> Resolution<'a> {
    let mut reachable = map.reachable(key);
    match (reachable.next(), reachable.next()) {
        (None, _) => Resolution::New,
        (Some(pool), _) if pool.key.blocks == key.blocks => Resolution::Own(pool),
        (Some(pool), None) => Resolution::ServedBy(pool),
        (Some(pool), Some(next)) => Resolution::Ambiguous(pool, next),
    }
}

fn decide(map: &PoolMap, request: &PinRequest, intent: Intent) -> Step {
    let (key, count) = (&request.key, request.count);
    let is_set = intent == Intent::Set;
    let is_untried = map.untried_flags(key) != 0;
    let unborn = Pool::empty(if is_untried { *key } else { map.rewritten(key) });
    let mut step = Step { request: *request, pool: unborn, action: Action::Keep };
    let overlap = |smaller: &Pool, larger: &Pool, is_raise: bool| {
        let instead = map.stand_in(key).filter(|_| is_raise).map(|pool| pool.key);
        Action::Refuse(Refusal::Overlap { smaller: smaller.key, larger: larger.key, instead })
    };
    match resolve(map, key) {
        // Pools are never removed, so a mistyped unpin must not put another out of reach.
        Resolution::New if is_set && count == 0 && map.would_shadow(key) => {}
        // With a count of 0 too: without a pool of its own it could mean a larger one next time.
        Resolution::New => {
            // On an old card the key may unpin another pool, which must then be within reach.
            let mut pinned = map.fallbacks(key).filter(|pool| pool.pinned > 0);
            let hidden = pinned.find_map(|pool| Some(overlap(pool, map.shadow(&pool.key)?, false)));
            step.action = hidden.unwrap_or(Action::Send(*key));
        }
        Resolution::ServedBy(pool) if is_set && is_untried => {
            step.action = overlap(&unborn, pool, true);
        }
        Resolution::Own(pool) | Resolution::ServedBy(pool) => {
            step.pool = *pool;
            match (map.sure_key(pool, count), pool.holds(count)) {
                (Ok(sure), holds) if is_set || !holds => step.action = Action::Send(sure),
                (Err(larger), false) => step.action = overlap(pool, larger, count > pool.pinned),
                _ => {}
            }
        }
        // An earlier run may have had fewer pools to choose from, and pinned one.
        Resolution::Ambiguous(smallest, next) => {
            match map.reachable(key).find(|pool| !is_set && pool.holds(count)) {
                Some(pinned) => step.pool = *pinned,
                None => step.action = overlap(smallest, next, true),
            }
        }
    }
    if step.pool.key.blocks > u32::MAX.into() && step.pool.needs_handles_for(count) {
        step.action = Action::Refuse(Refusal::TooLarge);
    }
    step
}

/// Of the requests for one pool, the first does the work if all agree, and none if they do not.
fn settle_claims(mut steps: Vec<Step>) -> Vec<Step> {
    let mut claims = BTreeMap::<PoolKey, Vec<&mut Step>>::new();
    for step in &mut steps {
        claims.entry(step.pool.key).or_default().push(step);
    }
    for mut rivals in claims.into_values() {
        let [first, others @ ..] = rivals.as_mut_slice() else { continue };
        let dissenter = others.iter().find(|other| other.request.count != first.request.count);
        if let Some(dissenter) = dissenter {
            first.action = Action::Refuse(Refusal::Conflict(dissenter.request));
        }
        let is_disputed = dissenter.is_some();
        for step in others {
            if step.request.count != first.request.count {
                step.action = Action::Refuse(Refusal::Conflict(first.request));
            } else if is_disputed {
                step.action = first.action;
            } else if matches!(step.action, Action::Send(_)) {
                step.action = Action::Keep;
            }
        }
    }
    steps
}

/// The steps that unpin every pool which none of `steps` is, or may be, for.
pub fn prunings(map: &PoolMap, steps: &[Step]) -> Vec<Step> {
    let claimed: BTreeSet<PoolKey> = steps.iter().map(|step| step.pool.key).collect();
    let is_ambiguous = |step: &&Step| {
        matches!(step.action, Action::Refuse(_)) && map.find(&step.pool.key).is_none()
    };
    let ambiguous: Vec<&Step> = steps.iter().filter(is_ambiguous).collect();
    let is_unwanted = |pool: &&Pool| {
        pool.pinned > 0
            && !claimed.contains(&pool.key)
            && !ambiguous.iter().any(|step| map.may_reach(&step.request.key, &pool.key))
    };
    map.pools().iter().filter(is_unwanted).map(|pool| unpinning(map, pool)).collect()
}

pub fn unpinning(map: &PoolMap, pool: &Pool) -> Step {
    decide(map, &PinRequest { key: pool.key, count: 0, origin: Origin::Command }, Intent::Apply)
}

/// The steps whose keys are sent before any pool is filled, with the count that they have now.
///
/// They create the missing pools empty, so that each guards the one below it, and they show
/// which flags the driver keeps. A pool that would overlap a smaller request, or the pool that
/// serves one, must wait until that is filled. So the new pools change no decision of the plan.
pub fn openings<'a>(map: &PoolMap, steps: &'a [Step]) -> Vec<&'a Step> {
    let is_due =
        |step: &Step| matches!(step.action, Action::Send(_) | Action::Refuse(Refusal::Conflict(_)));
    let keys = steps.iter().flat_map(|step| [step.request.key, step.pool.key]);
    let requested = fresh_pools(map, keys);
    let opens = |Step { request: PinRequest { key, .. }, pool, .. }: &Step| match resolve(map, key)
    {
        Resolution::New => !requested.would_shadow(key),
        _ => map.is_in_doubt(key) && map.reachable(key).nth(1).is_none() && !pool.is_short(),
    };
    steps.iter().filter(|step| is_due(step) && opens(step)).collect()
}

/// The pools that `keys` would give a fresh device.
pub fn fresh_pools(map: &PoolMap, keys: impl IntoIterator<Item = PoolKey>) -> PoolMap {
    map.with_pools(keys.into_iter().map(|key| Pool::empty(map.rewritten(&key))).collect())
}
