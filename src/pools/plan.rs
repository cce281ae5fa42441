//! What to send for each wish, so that no pool gets handles that are too small for it.
//!
//! Wishes come in ascending size, and a key never reaches a smaller pool, so no step upsets a
//! later one.

use super::event::{Event, Outcome, Refusal};
use super::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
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
pub struct Step {
    pub wish: Wish,
    /// The pool that the wish is for; an empty one if it does not exist yet.
    pub pool: Pool,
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
        Event::Pin { wish: self.wish, pool: self.pool, outcome }
    }
}

/// One step for each wish, in their order.
pub fn plan(map: &PoolMap, wishes: &[Wish], intent: Intent) -> Vec<Step> {
    let mut steps: Vec<Step> = wishes.iter().map(|&wish| decide(map, wish, intent)).collect();
    settle_claims(&mut steps);
    steps
}

pub fn resolve<'a>(map: &'a PoolMap, key: &PoolKey) -> Resolution<'a> {
    let mut reachable = map.reachable(key);
    match (reachable.next(), reachable.next()) {
        (None, _) => Resolution::New,
        (Some(pool), _) if pool.key.blocks == key.blocks => Resolution::Own(pool),
        (Some(pool), None) => Resolution::ServedBy(pool),
        (Some(pool), Some(_)) => Resolution::Ambiguous(pool),
    }
}

fn decide(map: &PoolMap, wish: Wish, intent: Intent) -> Step {
    let Wish { key, count, .. } = wish;
    let is_set = intent == Intent::Set;
    let refuse = |larger: PoolKey, is_raise: bool| {
        let instead = map.stand_in(&key).filter(|_| is_raise);
        Action::Refuse(Refusal::Overlap { larger, instead })
    };
    let (pool, action) = match resolve(map, &key) {
        // Pools are never removed, so a mistyped unpin must not put another out of reach.
        Resolution::New if is_set && count == 0 && map.would_shadow(&key) => (None, Action::Keep),
        // With a count of 0 too: without a pool of its own it could mean a larger one next time.
        Resolution::New => {
            // On an old card the key may unpin another pool, which must then be within reach.
            let mut pinned = map.fallbacks(&key).filter(|pool| pool.pinned > 0);
            let obstacle = pinned.find_map(|pool| map.shadow(&pool.key));
            (None, obstacle.map_or(Action::Send(key), |larger| refuse(larger.key, false)))
        }
        Resolution::ServedBy(pool) if is_set && map.untried_flags(&key) != 0 => {
            (None, refuse(pool.key, true))
        }
        Resolution::Own(pool) | Resolution::ServedBy(pool) => match map.sure_key(pool, count) {
            Ok(sure) if is_set || !pool.holds(count) => (Some(pool), Action::Send(sure)),
            Err(larger) if !pool.holds(count) => (Some(pool), refuse(larger, count > pool.pinned)),
            _ => (Some(pool), Action::Keep),
        },
        // An earlier run may have had fewer pools to choose from, and pinned one.
        Resolution::Ambiguous(smallest) => {
            match map.reachable(&key).find(|pool| !is_set && pool.holds(count)) {
                Some(pinned) => (Some(pinned), Action::Keep),
                None => (None, refuse(smallest.key, true)),
            }
        }
    };
    let unborn = if map.untried_flags(&key) != 0 { key } else { map.rewritten(&key) };
    let pool = pool.copied().unwrap_or(Pool::empty(unborn));
    let is_too_large = pool.key.blocks > u32::MAX.into() && pool.needs_handles_for(count);
    Step {
        wish,
        pool,
        action: if is_too_large { Action::Refuse(Refusal::TooLarge) } else { action },
    }
}

/// Of the wishes for one pool, the first does the work if all agree, and none if they do not.
fn settle_claims(steps: &mut [Step]) {
    let claims = sorted_claims(steps);
    for rivals in claims.chunk_by(|a, b| a.0 == b.0) {
        let wish_at = |&(_, position): &(PoolKey, usize)| steps.get(position).map(|step| step.wish);
        let Some(first) = rivals.first().and_then(wish_at) else { continue };
        let dissenter = rivals.iter().filter_map(wish_at).find(|wish| wish.count != first.count);
        for (rank, &(_, position)) in rivals.iter().enumerate() {
            let Some(step) = steps.get_mut(position) else { continue };
            if let Some(other) = dissenter {
                let other = if step.wish.count == first.count { other } else { first };
                step.action = Action::Refuse(Refusal::Conflict(other));
            } else if rank > 0 && matches!(step.action, Action::Send(_)) {
                step.action = Action::Keep;
            }
        }
    }
}

/// The steps that unpin every pool which none of `steps` is, or may be, for.
pub fn prunings(map: &PoolMap, steps: &[Step]) -> Vec<Step> {
    let claims = sorted_claims(steps);
    let is_claimed = |pool: &Pool| claims.binary_search_by_key(&pool.key, |claim| claim.0).is_ok();
    let is_ambiguous = |step: &&Step| {
        matches!(step.action, Action::Refuse(_)) && map.find(&step.pool.key).is_none()
    };
    let ambiguous: Vec<_> = steps.iter().filter(is_ambiguous).collect();
    let may_be_meant =
        |pool: &Pool| ambiguous.iter().any(|step| map.may_reach(&step.wish.key, pool));
    let unnamed = |pool: &&Pool| pool.pinned > 0 && !is_claimed(pool) && !may_be_meant(pool);
    map.pools().iter().filter(unnamed).map(|pool| unpinning(map, pool)).collect()
}

pub fn unpinning(map: &PoolMap, pool: &Pool) -> Step {
    decide(map, Wish { key: pool.key, count: 0, line: 0 }, Intent::Apply)
}

/// The steps whose keys are sent before any pool is filled, with the count that they have now.
///
/// They create the missing pools empty, so that each guards the one below it, and they show
/// which flags the driver keeps. A pool that would overlap a smaller wish must wait until that
/// one is filled.
pub fn openings(map: &PoolMap, steps: &[Step]) -> Vec<Step> {
    let is_due = |step: &&Step| {
        matches!(step.action, Action::Send(_) | Action::Refuse(Refusal::Conflict(_)))
    };
    let mut due: Vec<Step> = steps.iter().filter(is_due).copied().collect();
    let wished = wished_pools(map, &due);
    due.retain(|&Step { wish: Wish { key, .. }, pool, .. }| match resolve(map, &key) {
        Resolution::New => !wished.would_shadow(&key),
        _ => map.is_in_doubt(&key) && map.reachable(&key).nth(1).is_none() && !pool.is_short(),
    });
    due
}

/// The pools that `steps` would give a fresh device.
pub fn wished_pools(map: &PoolMap, steps: &[Step]) -> PoolMap {
    let mut pools: Vec<_> =
        steps.iter().map(|step| Pool::empty(map.rewritten(&step.wish.key))).collect();
    pools.sort_unstable_by_key(|pool| pool.key);
    map.with_pools(pools)
}

/// Each step's pool with its position.
fn sorted_claims(steps: &[Step]) -> Vec<(PoolKey, usize)> {
    let mut claims: Vec<_> = steps.iter().map(|step| step.pool.key).zip(0..).collect();
    claims.sort_unstable();
    claims
}
