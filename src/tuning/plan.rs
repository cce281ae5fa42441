//! What to send for each wish, so that no pool gets handles that are too small for it.
//!
//! The plan is made from the pools as they were before the first step. Wishes come in
//! ascending size, and a key never reaches a smaller pool, so no step upsets a later one.

use super::reach::{CARD_FLAGS, Reach, Route};
use super::settings::Wish;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Sends every pin that is safe, and presumes nothing of the driver.
    Set,
    /// Sends what differs, and presumes that the driver drops the flags that no card keeps.
    Apply,
    /// Sends every key as it is, as `rdma` does.
    Loose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub wish: Wish,
    /// The pool that the wish is for; an empty one if it does not exist yet.
    pub pool: Pool,
    /// `pool` has fewer flags than the wish, and is its pool only if the driver drops them.
    pub is_guess: bool,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Send(PoolKey),
    /// Safe to send, but only the next listing tells where it lands.
    Probe(PoolKey),
    Refuse(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The key of the step's pool may reach a larger pool.
    Shadowed(Overlap),
    /// The wish has no pool of its own, and a larger one may or may not serve it.
    Unsure(Overlap),
    /// The pool has flags that the driver drops from every key sent.
    Rewritten,
    /// This wish asks another count of the same pool.
    Conflict(Wish),
    /// The device's limit on regions.
    OverLimit(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    pub larger: PoolKey,
    /// A pool that serves the wish too, and can be pinned.
    pub instead: Option<PoolKey>,
}

impl Step {
    /// The pool that no other wish may pin differently.
    pub fn claim(&self) -> PoolKey {
        if self.is_guess { self.wish.key } else { self.pool.key }
    }

    /// Whether the device is not yet as the wish asks, judged without sending anything.
    pub fn differs(&self) -> bool {
        match self.action {
            Action::Keep => false,
            Action::Send(_) | Action::Probe(_) => !self.pool.holds(self.wish.count),
            Action::Refuse(_) => true,
        }
    }
}

/// One step for each wish, in their order.
pub fn plan(reach: &Reach, wishes: &[Wish], mode: Mode, limit: Option<u64>) -> Vec<Step> {
    let mut steps = Vec::with_capacity(wishes.len());
    for &wish in wishes {
        let mut step = plan_step(reach, wish, mode);
        if let Some(limit) = limit.filter(|&limit| u64::from(wish.count) > limit) {
            step.action = Action::Refuse(Obstacle::OverLimit(limit));
        }
        steps.push(step);
    }
    settle_claims(reach, &mut steps);
    steps
}

fn plan_step(reach: &Reach, wish: Wish, mode: Mode) -> Step {
    let Wish { key, count, .. } = wish;
    let step = |pool: &Pool, action| Step { wish, pool: *pool, is_guess: false, action };
    let send =
        |key| if reach.open_flags(&key) == 0 { Action::Send(key) } else { Action::Probe(key) };
    let pin = |pool: &Pool| match reach.route(pool, count) {
        _ if mode == Mode::Apply && pool.holds(count) => Action::Keep,
        Route::Direct => send(pool.key),
        Route::Alias(alias) => Action::Send(alias),
        Route::Shadowed(_) if pool.holds(count) => Action::Keep,
        Route::Shadowed(larger) => {
            let instead = reach.stand_in(&key).filter(|_| count > pool.pinned);
            Action::Refuse(Obstacle::Shadowed(Overlap { larger, instead }))
        }
    };
    let doubtful_flags =
        reach.open_flags(&key) & if mode == Mode::Apply { CARD_FLAGS } else { u32::MAX };
    let is_guess = |pool: &Pool| key.access_flags & !pool.key.access_flags & doubtful_flags != 0;
    let unborn = Pool::empty(reach.rewritten(&key));

    if mode == Mode::Loose {
        let pool = reach.find(&key).or_else(|| reach.reachable(&key).next());
        return step(pool.unwrap_or(&unborn), Action::Probe(key));
    }
    if let Some(own) = reach.find(&key) {
        let is_rewritten = key.access_flags & !unborn.key.access_flags != 0;
        return step(
            own,
            if is_rewritten { Action::Refuse(Obstacle::Rewritten) } else { pin(own) },
        );
    }

    let same_size = reach.reachable(&key).take_while(|pool| pool.key.blocks == key.blocks).last();
    match (same_size, reach.shadow(&key)) {
        // Pools are never removed, so a mistyped unpin must not put another out of reach.
        (None, None) if mode == Mode::Set && count == 0 && reach.would_shadow(&key) => {
            step(&unborn, Action::Keep)
        }
        // With a count of 0 too: without a pool of its own it could mean a larger one next time.
        (None, None) => step(&unborn, send(key)),
        (Some(pool), None) if is_guess(pool) => {
            Step { is_guess: true, ..step(pool, Action::Probe(key)) }
        }
        (Some(pool), None) if pin(pool) != Action::Keep => step(pool, send(key)),
        (Some(pool), _) if !is_guess(pool) => step(pool, pin(pool)),
        (None, Some(larger)) if !is_guess(larger) && reach.reachable(&key).nth(1).is_none() => {
            step(larger, pin(larger))
        }
        _ => {
            // An earlier run may have had fewer pools to choose from, and pinned one.
            // One that differs in both size and flags is too weak a sign of that.
            let is_done = |pool: &&Pool| {
                mode == Mode::Apply
                    && pool.holds(count)
                    && (!is_guess(pool) || pool.key.blocks == key.blocks)
            };
            match reach.reachable(&key).filter(is_done).min_by_key(|pool| is_guess(pool)) {
                Some(pool) => Step { is_guess: is_guess(pool), ..step(pool, Action::Keep) },
                None => step(&unborn, unsure(reach, &key)),
            }
        }
    }
}

fn unsure(reach: &Reach, key: &PoolKey) -> Action {
    let larger = reach.shadow(key).map_or(*key, |larger| larger.key);
    Action::Refuse(Obstacle::Unsure(Overlap { larger, instead: reach.stand_in(key) }))
}

/// Of the wishes for one pool, the first does the work if all agree, and none if they do not.
fn settle_claims(reach: &Reach, steps: &mut [Step]) {
    let claims = sorted_claims(steps.iter().map(Step::claim));
    for rivals in claims.chunk_by(|a, b| a.0 == b.0) {
        let wish_at = |&(_, position): &(PoolKey, usize)| steps.get(position).map(|step| step.wish);
        let Some(first) = rivals.first().and_then(wish_at) else { continue };
        let dissenter = rivals.iter().filter_map(wish_at).find(|wish| wish.count != first.count);
        let mut is_sent = false;
        for &(_, position) in rivals {
            let Some(step) = steps.get_mut(position) else { continue };
            match (dissenter, step.action) {
                (Some(other), _) => {
                    let other = if step.wish.count == first.count { other } else { first };
                    step.action = Action::Refuse(Obstacle::Conflict(other));
                }
                (None, Action::Send(_)) if is_sent => step.action = Action::Keep,
                (None, Action::Send(_)) => is_sent = true,
                (None, _) => {}
            }
        }
    }
    // A pool that another wish names outright is no sign that a guess has been met.
    for step in steps.iter_mut().filter(|step| step.is_guess && is_claimed(&claims, &step.pool.key))
    {
        step.pool = Pool::empty(step.wish.key);
        if step.action == Action::Keep {
            step.action = unsure(reach, &step.wish.key);
        }
    }
}

/// The wishes that unpin every pool which none of `steps` is, or may be, for.
pub fn prunings(reach: &Reach, steps: &[Step]) -> Vec<Wish> {
    let claims = sorted_claims(steps.iter().map(|step| step.pool.key));
    let unsure: Vec<_> = steps
        .iter()
        .filter(|step| matches!(step.action, Action::Refuse(Obstacle::Unsure(_))))
        .collect();
    let may_be_meant = |pool| unsure.iter().any(|step| reach.may_reach(&step.wish.key, pool));
    let mut wishes = Vec::new();
    for pool in reach.pools() {
        if pool.pinned > 0 && !is_claimed(&claims, &pool.key) && !may_be_meant(pool) {
            wishes.push(Wish { key: pool.key, count: 0, line: 0 });
        }
    }
    wishes
}

/// Each key with its position.
fn sorted_claims(keys: impl Iterator<Item = PoolKey>) -> Vec<(PoolKey, usize)> {
    let mut claims: Vec<_> = keys.zip(0..).collect();
    claims.sort_unstable();
    claims
}

fn is_claimed(claims: &[(PoolKey, usize)], key: &PoolKey) -> bool {
    claims.get(claims.partition_point(|claim| claim.0 < *key)).is_some_and(|claim| claim.0 == *key)
}
