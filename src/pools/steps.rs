//! What to send for each request, so that no pool gets handles that are too small for it.
//!
//! Requests come in ascending size, and a key never reaches a smaller pool, so no step upsets a
//! later one.

use std::collections::BTreeMap;

use super::event::{Event, Outcome, Refusal};
use super::map::{PoolMap, serves};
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
    /// Its count is that of all the requests for the pool.
    pub request: PinRequest,
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Keep,
    /// Another step is for the same pool, and has this one's count in it.
    Join,
    Send(PoolKey),
    Refuse(Refusal),
}

impl Step {
    /// Whether its pin could go to a pool that a workload creates, and make handles there.
    pub fn is_unguarded_in(&self, map: &PoolMap) -> bool {
        matches!(self.decision, Decision::Send(key) if self.request.count > 0 && !map.is_guarded(&key))
    }

    /// What a dry run reports.
    pub fn event(&self) -> Event {
        let outcome = match self.decision {
            Decision::Keep => Outcome::Kept,
            Decision::Join => Outcome::Joined,
            Decision::Send(_) => Outcome::Planned,
            Decision::Refuse(refusal) => Outcome::Refused(refusal),
        };
        Event::Pin { request: self.request, pool: self.pool, outcome }
    }
}

/// One step for each request, in their order.
///
/// Keys that lead to one pool are for different regions, so their counts add up. Unless the run
/// `prunes`, folded keys alone never lower a pin: the settings do not name that pool.
pub fn pinnings(map: &PoolMap, requests: &[PinRequest], intent: Intent, prunes: bool) -> Vec<Step> {
    if intent == Intent::AsRdma {
        let step = |&request: &PinRequest| Step {
            request,
            pool: likely_pool(map, &request.key),
            decision: Decision::Send(request.key),
        };
        return requests.iter().map(step).collect();
    }
    let pool_of = |request: &PinRequest| {
        let key = map.folding.fold(&request.key);
        match resolve(map, &key) {
            Resolution::Own(pool) | Resolution::ServedBy(pool) => pool.key,
            Resolution::New | Resolution::Ambiguous(..) => key,
        }
    };
    let is_named = |request: &PinRequest| map.folding.fold(&request.key) == request.key;
    // The request that speaks for each pool, with the count of them all.
    let mut leaders = BTreeMap::<PoolKey, PinRequest>::new();
    for request in requests {
        let leader = leaders.entry(pool_of(request)).or_insert(PinRequest { count: 0, ..*request });
        let count = leader.count.saturating_add(request.count);
        *leader = PinRequest { count, ..if is_named(request) { *request } else { *leader } };
    }
    let step = |request: &PinRequest| {
        let pool = map.pool(&pool_of(request));
        let leader = leaders.get(&pool.key).unwrap_or(request);
        let least = if is_named(leader) || prunes { 0 } else { pool.pinned };
        let request = PinRequest { count: leader.count.max(least), ..*request };
        match request.key == leader.key {
            true => decide(map, &request, intent, &|pool| leaders.contains_key(pool)),
            false => Step { pool, request, decision: Decision::Join },
        }
    };
    requests.iter().map(step).collect()
}

/// The smallest pool that `key` may land on, or else the one that it would create.
pub fn likely_pool(map: &PoolMap, key: &PoolKey) -> Pool {
    map.reachable(&map.folding.fold(key)).next().copied().unwrap_or(Pool::empty(*key))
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

/// `is_claimed` tells whether some request is certainly for a pool.
fn decide(
    map: &PoolMap,
    request: &PinRequest,
    intent: Intent,
    is_claimed: &dyn Fn(&PoolKey) -> bool,
) -> Step {
    let (key, count) = (&map.folding.fold(&request.key), request.count);
    let is_set = intent == Intent::Set;
    let unborn = Pool::empty(if map.folding.is_known(&request.key) { *key } else { request.key });
    let mut step = Step { request: *request, pool: unborn, decision: Decision::Keep };
    let overlap = |smaller: &Pool, larger: &Pool, is_raise: bool| {
        let instead = map.stand_in(key).filter(|_| is_raise).map(|pool| pool.key);
        Decision::Refuse(Refusal::Overlap { smaller: smaller.key, larger: larger.key, instead })
    };
    match resolve(map, key) {
        // Pools are never removed, so a mistyped unpin must not put another out of reach.
        Resolution::New if is_set && count == 0 && map.would_shadow(key) => {}
        // With a count of 0 too: without a pool of its own it could mean a larger one next time.
        Resolution::New => step.decision = Decision::Send(*key),
        Resolution::Own(pool) | Resolution::ServedBy(pool) => {
            step.pool = *pool;
            match (map.unambiguous_key(pool, count), pool.holds(count)) {
                (Ok(sure), holds) if is_set || !holds => step.decision = Decision::Send(sure),
                (Err(larger), false) => step.decision = overlap(pool, larger, count > pool.pinned),
                _ => {}
            }
        }
        // An earlier run may have had fewer pools to choose from, and pinned one.
        Resolution::Ambiguous(smallest, next) => {
            match map
                .reachable(key)
                .find(|pool| !is_set && pool.holds(count) && !is_claimed(&pool.key))
            {
                Some(_) if count == 0 => {}
                Some(pinned) => step.pool = *pinned,
                None => step.decision = overlap(smallest, next, true),
            }
        }
    }
    if step.pool.key.blocks > u32::MAX.into() && step.pool.needs_handles_for(count) {
        step.decision = Decision::Refuse(Refusal::TooLarge);
    }
    step
}

/// The steps that unpin every pool which none of `steps` is, or may be, for.
pub fn prunings(map: &PoolMap, steps: &[Step]) -> Vec<Step> {
    let claimed = PoolMap::new(steps.iter().map(|step| step.pool).collect());
    let is_ambiguous = |step: &&Step| {
        matches!(step.decision, Decision::Refuse(_)) && map.find(&step.pool.key).is_none()
    };
    let ambiguous: Vec<&Step> = steps.iter().filter(is_ambiguous).collect();
    let is_unwanted = |pool: &&Pool| {
        pool.pinned > 0
            && claimed.find(&pool.key).is_none()
            && !ambiguous.iter().any(|step| serves(&pool.key, &map.folding.fold(&step.request.key)))
    };
    map.pools().iter().filter(is_unwanted).map(|pool| unpinning(map, pool)).collect()
}

pub fn unpinning(map: &PoolMap, pool: &Pool) -> Step {
    decide(
        map,
        &PinRequest { key: pool.key, count: 0, origin: Origin::Command },
        Intent::Apply,
        &|_| false,
    )
}

/// The pools to create empty before any is filled.
pub struct EmptyPools {
    /// In the order to create them.
    pub pools: Vec<PoolKey>,
    /// Those of them that no step asks for.
    pub guards: Vec<PoolKey>,
}

/// The missing pools of the steps, and a guard for each pin. A pool that would overlap a smaller
/// request, or the pool that serves one, must wait until that is filled. So the new pools change
/// no decision of the plan.
pub fn empty_pools(map: &PoolMap, steps: &[Step]) -> EmptyPools {
    let keys = steps.iter().flat_map(|step| [step.request.key, step.pool.key]);
    let requested = PoolMap::default().with_new(keys.map(|key| map.folding.fold(&key)));
    let (mut pools, mut guards) = (Vec::new(), Vec::new());
    for step in steps {
        let Decision::Send(key) = step.decision else { continue };
        pools.extend(Some(key).filter(|key| resolve(map, key) == Resolution::New));
        guards.extend(map.missing_guard(&key).filter(|_| step.request.count > 0));
    }
    pools.extend(&guards);
    pools.retain(|key| !requested.would_shadow(key));
    pools.sort();
    pools.dedup();
    guards.retain(|key| !requested.would_shadow(key) && requested.find(key).is_none());
    EmptyPools { pools, guards }
}
