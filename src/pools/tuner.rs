//! Sends pins to one device, and keeps watch on its pools meanwhile.
//!
//! A workload creates a pool whenever none serves its size. If that happens between a listing
//! and a send, the new pool may take the pin. Only a guarded key is safe from that, so
//! any other is sent only while no process has the device open.

mod drain;
mod progress;
mod trigger;

use rustix::io::Errno;

use super::event::{Event, Outcome, Refusal, Remedy};
use super::folding;
use super::map::{PoolMap, serves};
use super::report::Report;
use super::steps::{EmptyPools, Intent};
use crate::error::{Cause, Error, Result};
use crate::host::{Host, Lock, Milliseconds};
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::Aging;
use progress::Progress;

/// Nothing interrupts a pin, so a large one goes in strides. They double while they are quick.
const FIRST_STRIDE: u64 = 256;
const LONGEST_STRIDE: u64 = 8192;
const STRIDE_BYTES: u64 = 32 << 20;
const QUICK_STRIDE: Milliseconds = 100;

/// A huge pin comes down by this much at a time.
const STRIDE_DOWN: u64 = 1 << 17;

/// The kernel warns if one pin makes more than this.
const MAX_HANDLES_AT_ONCE: u64 = 1 << 20;

/// A listing of an idle device is trusted for this long, and for four times what it took.
const LISTING_LIFE: Milliseconds = 10;

/// The outer error stops the work on the device; the inner one is this pin's alone.
pub type Sent = Result<Result<(), Refusal>>;

/// Where a key may land.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    /// As with `rdma`.
    Anywhere,
    /// On no pool of more than this many blocks.
    UpTo(u64),
}

pub struct Tuner<'a> {
    pub map: PoolMap,
    /// What has become of the settings so far.
    pub events: Vec<Event>,
    strays: Vec<Event>,
    device: &'a Device,
    host: &'a dyn Host,
    kernel: Kernel<'a>,
    /// It has listed a pool, or taken a setting.
    has_pools: bool,
    took_pins: bool,
    trusted_until: Milliseconds,
    guards: Vec<PoolKey>,
    lock: Lock,
    /// The keys sent since the latest listing.
    sent: Vec<PoolKey>,
}

impl Tuner<'_> {
    /// Locks the device, lists its pools and does `work`. Gives the report of that, and what
    /// `work` returned if nothing stopped it.
    pub fn work_on<T>(
        host: &dyn Host,
        device: &Device,
        work: impl FnOnce(&mut Tuner) -> Result<T>,
    ) -> (Report, Option<T>) {
        let mut socket = host.transport();
        let mut tuner = Tuner {
            map: PoolMap::default(),
            events: Vec::new(),
            strays: Vec::new(),
            device,
            host,
            kernel: Kernel::new(&mut *socket),
            has_pools: false,
            took_pins: false,
            trusted_until: 0,
            guards: Vec::new(),
            lock: Lock::default(),
            sent: Vec::new(),
        };
        let lock = host.lock(device.index);
        let was_unlocked = lock.as_ref().is_ok_and(|lock| !lock.is_held());
        let worked = lock.and_then(|lock| {
            tuner.lock = lock;
            tuner.list()?;
            work(&mut tuner)
        });
        let report = Report {
            events: [tuner.events, tuner.strays].concat(),
            has_pools: tuner.has_pools,
            took_pins: tuner.took_pins,
            guards: tuner.guards,
            was_unlocked,
            error: worked.as_ref().err().cloned(),
            ..Report::new(device)
        };
        (report, worked.ok())
    }

    fn now(&self) -> Milliseconds {
        self.host.now()
    }

    /// Lists the pools, and mends any that has taken a pin which was not meant for it. That takes
    /// a pin for which no guard can be made, and a process that opens the device just as it is sent.
    pub fn list(&mut self) -> Result {
        let start = self.now();
        let listed = self.map.relisted(self.kernel.pools(self.device, true)?);
        let before = std::mem::replace(&mut self.map, listed);
        let end = self.now();
        self.trusted_until = end + LISTING_LIFE + 4 * (end - start);
        self.has_pools |= !self.map.pools().is_empty();

        let sent = std::mem::take(&mut self.sent);
        let is_stray = |pool: &&Pool| {
            pool.pinned > 0
                && before.find(&pool.key).is_none()
                && !sent.contains(&pool.key)
                && sent.iter().any(|key| serves(&pool.key, key))
        };
        let strays = Vec::from_iter(self.map.pools().iter().filter(is_stray).map(|pool| pool.key));
        strays.into_iter().try_for_each(|stray| self.mend(stray))
    }

    pub fn is_in_use(&mut self) -> Result<bool> {
        Ok(self.kernel.summary(self.device, false)?.is_in_use())
    }

    pub fn list_if_outdated(&mut self) -> Result {
        if self.sent.is_empty() { Ok(()) } else { self.list() }
    }

    fn mend(&mut self, stray: PoolKey) -> Result {
        let remedy = match self.restore(&Pool::empty(stray), true)? {
            false => Remedy::OutOfReach,
            true if self.map.pool(&stray).held() > 0 => Remedy::InUse,
            true => Remedy::Emptied,
        };
        self.strays.push(Event::Stray { pool: stray, remedy });
        Ok(())
    }

    /// Sending the period restarts every pool's timer. So while handles are aging, `apply` does
    /// not repeat it until they have had the time to go.
    pub fn give_aging(&mut self, aging: Aging, intent: Intent) -> Result {
        let (now, period) = (self.host.time(), Milliseconds::from(aging.seconds) * 1000);
        let is_recent = self.lock.last_aging().is_some_and(|(seconds, time)| {
            seconds == aging.seconds && (time..time.saturating_add(3 * period)).contains(&now)
        });
        let is_aging = self.map.pools().iter().any(|pool| pool.reclaimable() > 0);
        let outcome = if intent == Intent::Apply && is_recent && is_aging {
            Outcome::Kept
        } else {
            let sent = self.kernel.set_aging(self.device, aging.seconds);
            self.answer(sent)?.map_or_else(Outcome::Refused, |()| Outcome::Done)
        };
        if outcome == Outcome::Done {
            self.lock.note_aging(aging.seconds, now);
        }
        self.events.push(Event::Aging { aging, outcome });
        Ok(())
    }

    /// Learns what the card does with these keys.
    pub fn probe(&mut self, keys: impl Iterator<Item = PoolKey>) -> Result {
        for key in keys {
            // A card without ATS refuses the first.
            for probe in [1, 0].map(|ats| folding::probe(key.access_flags, ats)) {
                if !self.map.folding.is_known(&key)
                    && self.send(&probe, Landing::UpTo(0), 0)?.is_ok()
                {
                    self.map.folding = self.map.folding.after(&probe);
                }
            }
        }
        self.list_if_outdated()
    }

    /// A pool that fails here is reported when it fails to be filled, or to guard a pin.
    pub fn create_empty(&mut self, EmptyPools { pools, mut guards }: EmptyPools) -> Result {
        for key in &pools {
            let _ = self.send(key, Landing::UpTo(key.blocks), 0)?;
        }
        self.list_if_outdated()?;
        guards.retain(|guard| self.map.find(guard).is_some());
        self.guards.extend(guards);
        Ok(())
    }

    /// One message. Even a count that lowers a pin would make handles in a new pool.
    pub fn send(&mut self, key: &PoolKey, landing: Landing, count: u32) -> Sent {
        if landing != Landing::Anywhere && count > 0 && !self.map.is_guarded(key) {
            if self.now() >= self.trusted_until {
                self.list()?;
            }
            if self.is_in_use()? {
                return Ok(Err(Refusal::Unguarded));
            }
        }
        let most_blocks = match landing {
            Landing::Anywhere => u64::MAX,
            Landing::UpTo(blocks) => blocks,
        };
        if let Some(larger) = self.map.reachable(key).find(|pool| pool.key.blocks > most_blocks) {
            return Ok(Err(Refusal::Overtaken(larger.key)));
        }
        let sent = self.kernel.set_pinned(self.device, *key, count);
        self.took_pins |= sent.is_ok();
        if landing != Landing::Anywhere {
            self.sent.push(*key);
        }
        // The refusal of a key that not every driver takes says nothing about the device.
        let is_unusual = key.vendor_key != 0 || key.ats != 0 || key.is_too_large_for_old_cards();
        match sent {
            Err(error) if key.unknown_flags() != 0 => refusal_of(error),
            Err(error) if is_unusual && error.errno() == Some(Errno::OPNOTSUPP) => {
                refusal_of(error)
            }
            sent => self.answer(sent),
        }
    }

    /// A refusal may also mean that the device has gone, or has no pools. So far the kernel gives
    /// `EINVAL` for both.
    fn answer(&mut self, sent: Result) -> Sent {
        let answer = sent.map_or_else(refusal_of, |()| Ok(Ok(())))?;
        self.has_pools |= answer.is_ok();
        if let Err(Refusal::Kernel(errno @ (Errno::INVAL | Errno::NODEV | Errno::OPNOTSUPP))) =
            answer
        {
            self.list()?;
            let support =
                PoolSupport::of(&mut self.kernel, self.host, self.device, self.map.pools());
            if !self.has_pools && (errno == Errno::INVAL || support == PoolSupport::Never) {
                return Err(Error::new(Cause::NoPools, "the device has no pools"));
            }
        }
        Ok(answer)
    }

    /// Takes the pin of `old`, which has `held` handles by now, to `goal` in strides.
    pub fn pin(
        &mut self,
        key: &PoolKey,
        landing: Landing,
        old: &Pool,
        goal: u32,
        mut held: u64,
    ) -> Result<Outcome> {
        let mut progress = Progress::new(self.host);
        let mut stride = first_stride(&old.key);
        while let now = self.map.pool(&old.key)
            && now.is_too_full_for(goal)
        {
            let count = (now.held() - STRIDE_DOWN).min(u32::MAX.into()) as u32;
            let sent = self.send(key, landing, count)?;
            self.list()?;
            if sent.is_err() || !self.drain_one(&old.key)? {
                let refusal = sent.err().unwrap_or(Refusal::DidNotHold { pinned: count, held });
                // A stride down from many idle handles may be above the old pin.
                let is_restored =
                    count > old.pinned && self.send(key, landing, old.pinned)?.is_ok();
                let left_at = if is_restored { old.pinned } else { count };
                return Ok(Outcome::Failed { refusal, left_at });
            }
        }
        loop {
            let count = u64::from(goal).min(held.saturating_add(stride)) as u32;
            let start = self.now();
            match self.send(key, landing, count)? {
                Ok(()) if count == goal => return Ok(Outcome::Done),
                Ok(()) => held = count.into(),
                Err(refusal) => return self.put_back(key, landing, old, held, refusal),
            }
            if self.now() - start < QUICK_STRIDE {
                stride = longest_stride(&old.key).min(stride * 2);
            }
            let (device, pool) = (self.device, &old.key);
            progress.show(&format!("{device}: {pool}: {held} of {goal} handles"));
        }
    }

    /// Gives a pool that `key` has failed to fill the pin of `old` again. `held` handles exist.
    pub fn put_back(
        &mut self,
        key: &PoolKey,
        landing: Landing,
        old: &Pool,
        held: u64,
        refusal: Refusal,
    ) -> Result<Outcome> {
        // Handles that were idle before would go with the new ones, so then aging has to do.
        let frees = held > old.held() && old.reclaimable() == 0;
        match refusal {
            Refusal::Kernel(Errno::OPNOTSUPP) => return Ok(Outcome::Refused(refusal)),
            // The kernel keeps a count even if it fails to make the handles.
            Refusal::Kernel(_) => {
                let is_far_short = u64::from(old.pinned) > held.saturating_add(MAX_HANDLES_AT_ONCE);
                let count = if is_far_short { held as u32 } else { old.pinned };
                let _ = self.send(key, landing, count)?;
                if frees {
                    self.list()?;
                    self.drain_one(&self.map.folding.fold(&old.key))?;
                }
            }
            _ if held > old.held() => drop(self.restore(old, frees)?),
            _ => return Ok(Outcome::Refused(refusal)),
        }
        Ok(Outcome::Failed { refusal, left_at: old.pinned })
    }

    /// Only the pool itself tells whether a pin holds.
    pub fn read_back(&self, event: Event) -> Event {
        let Event::Pin { request, pool, outcome } = event else { return event };
        let listed = self.map.find(&self.map.folding.fold(&pool.key));
        let now = listed.copied().unwrap_or(Pool::empty(pool.key));
        let failed = |refusal| event.with_outcome(Outcome::Failed { refusal, left_at: now.pinned });
        match outcome {
            Outcome::Done if now.holds(request.count) => {
                Event::Pin { request, pool: Pool { key: now.key, ..pool }, outcome }
            }
            Outcome::Done => failed(match self.map.shadow(&pool.key) {
                Some(larger) => Refusal::Overtaken(larger.key),
                None => Refusal::DidNotHold { pinned: now.pinned, held: now.held() },
            }),
            Outcome::Failed { refusal, .. } => failed(refusal),
            _ => event,
        }
    }

    /// Gives a listed pool the pin of `old` again, and tells whether it could be reached.
    pub fn restore(&mut self, old: &Pool, frees: bool) -> Result<bool> {
        self.list_if_outdated()?;
        let Ok(key) = self.map.unambiguous_key(&self.map.pool(&old.key), old.pinned) else {
            return Ok(false);
        };
        let is_restored = self.send(&key, Landing::UpTo(old.key.blocks), old.pinned)?.is_ok();
        self.list_if_outdated()?;
        if is_restored && frees {
            self.drain_one(&old.key)?;
        }
        Ok(is_restored)
    }
}

pub fn first_stride(key: &PoolKey) -> u64 {
    FIRST_STRIDE.min(longest_stride(key))
}

fn longest_stride(key: &PoolKey) -> u64 {
    (STRIDE_BYTES / key.table_bytes().max(1)).clamp(1, LONGEST_STRIDE)
}

fn refusal_of(error: Error) -> Sent {
    match error.cause() {
        Cause::Refused(errno) => Ok(Err(Refusal::Kernel(errno))),
        _ => Err(error),
    }
}
