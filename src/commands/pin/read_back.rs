//! Checks the pins that were sent, and mends what a pool that appeared meanwhile has upset.

use super::Pinner;
use crate::commands::flush;
use crate::error::{Error, Result};
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::tuning::plan::Step;

impl Pinner<'_, '_> {
    /// One listing checks them all. A step comes with an error if a new pool has stopped it.
    pub(super) fn read_back(&mut self, sent: Vec<(Step, Option<Error>)>) -> Result {
        self.list_if_outdated()?;
        let before = self.reach.clone();
        self.reach.update(self.latest.clone());
        let is_bystander = |pool: &&Pool| {
            pool.pinned != 0
                && before.find(&pool.key).is_none()
                && sent.iter().all(|(step, _)| step.pool.key != pool.key)
        };
        for (step, stopped) in &sent {
            let key = &step.pool.key;
            let now = self.reach.find(key).copied().unwrap_or(Pool::empty(*key));
            let mut error = match stopped {
                Some(error) => failure!("{error}"),
                None if self.reach.find(key).is_some() && now.holds(step.wish.count) => {
                    self.outcome.add_pin(self.device, step, self.mode, false);
                    continue;
                }
                None => failure!(
                    "the pin of {key} did not hold: it reads back as pinned {} with {} handles",
                    now.pinned,
                    now.held()
                ),
            };
            if let Some(&bystander) = self.reach.reachable(key).find(is_bystander) {
                let state = if self.lower(&bystander, 0) {
                    "has been unpinned and emptied"
                } else {
                    "is out of reach"
                };
                error = failure!(
                    "{error}; the new pool {} took handles that are too small for it, and {state}",
                    bystander.key
                );
            }
            if now.pinned > step.pool.pinned {
                let is_lowered = self.lower(&now, step.pool.pinned);
                let (state, count) =
                    if is_lowered { ("is back", step.pool.pinned) } else { ("stays", now.pinned) };
                error = failure!("{error}; the pin of {key} {state} at {count}");
            }
            self.outcome.failures.push((step.wish.line, error));
        }
        Ok(())
    }

    /// Tells whether the pool could be reached.
    fn lower(&mut self, pool: &Pool, count: u32) -> bool {
        let key = self.reach.sure_key(pool, count);
        let is_lowered = key.is_ok_and(|key| self.send(key, count.into()).is_ok());
        if is_lowered {
            self.free_spare(&pool.key);
        }
        is_lowered
    }

    /// Tidies up after a failure, so its own failure adds nothing.
    pub(super) fn free_spare(&mut self, key: &PoolKey) {
        if self.list().is_err() {
            return;
        }
        let mut reach = self.reach.clone();
        reach.update(self.latest.clone());
        if let Some(&pool) = reach.find(key) {
            let _ = flush::drain(self.context, self.device, &mut reach, &[pool]);
            self.is_current = false;
        }
    }
}
