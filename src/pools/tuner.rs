//! Sends pins to one device, and keeps watch on its pools meanwhile.
//!
//! A workload creates a pool whenever none serves its size. If that happens between a listing
//! and a send, the new pool may take the pin. Only a guarded key is safe from that.

use rustix::io::Errno;

use super::event::{Event, Outcome, Refusal, Remedy, Report};
use super::map::PoolMap;
use super::progress::Progress;
use crate::error::{Cause, Error, Result};
use crate::host::{Host, Milliseconds};
use crate::rdma::Kernel;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::settings::Aging;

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
pub type Sent = Result<Result<(), Box<Refusal>>>;

/// What is asked of where a key lands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// Anywhere, as with `rdma`.
    None,
    /// On no pool of more than this many blocks.
    UpTo(u64),
    /// On the pool of its own size, with no chance of a race.
    Certain,
}

#[repr(C)]
pub struct Tuner<'a> {
    pub map: PoolMap,
    pub host: &'a dyn Host,
    pub report: &'a mut Report,
    trusted_until: Milliseconds,
    /// A process has been seen to have the device open.
    is_in_use: bool,
    /// The keys sent since the latest listing, without their flags, as empty pools.
    sent: Vec<Pool>,
    pub kernel: Kernel<'a>,
}

impl<'a> Tuner<'a> {
    /// Locks the device, lists its pools and does `work`. An error ends up in `report`.
    pub fn work_on(
        host: &dyn Host,
        report: &mut Report,
        work: &mut dyn FnMut(&mut Tuner) -> Result,
    ) {
        let mut socket = host.transport();
        let worked = host.lock(report.device.index).and_then(|_lock| {
            let (kernel, map, sent) = (Kernel::new(&mut *socket), PoolMap::default(), Vec::new());
            let mut tuner =
                Tuner { kernel, host, report, map, sent, trusted_until: 0, is_in_use: false };
            tuner.list()?;
            work(&mut tuner)
        });
        report.error = worked.err();
    }

    #[inline(never)]
    pub fn now(&self) -> Milliseconds {
        self.host.now()
    }

    /// Lists the pools, and mends any that has taken a pin which was not meant for it.
    pub fn list(&mut self) -> Result {
        let start = self.now();
        let before = self.map.update(self.kernel.pools(&self.report.device, true)?);
        let end = self.now();
        self.trusted_until =
            end + if self.is_in_use { 1 } else { LISTING_LIFE + 4 * (end - start) };
        self.report.has_pools |= !self.map.pools().is_empty();

        let mut sent = std::mem::take(&mut self.sent);
        pool::sort(&mut sent);
        let mut strays = Vec::new();
        for pool in self.map.pools() {
            if pool.pinned > 0 && pool::find(&before, &pool.key).is_none() {
                let size = pool.key.with_flags(0);
                if pool::find(&sent, &size).is_none()
                    && sent.iter().any(|sent| self.map.may_reach(&sent.key, &size))
                {
                    strays.push(Pool::empty(pool.key));
                }
            }
        }
        strays.iter().try_for_each(|stray| self.mend(stray))
    }

    pub fn list_if_outdated(&mut self) -> Result {
        if self.sent.is_empty() { Ok(()) } else { self.list() }
    }

    fn mend(&mut self, stray: &Pool) -> Result {
        let remedy = match self.restore(stray, true)? {
            false => Remedy::OutOfReach,
            true if self.map.pool(&stray.key).held() > 0 => Remedy::InUse,
            true => Remedy::Emptied,
        };
        self.report.events.push(Event::Stray { pool: stray.key, remedy });
        Ok(())
    }

    pub fn give_aging(&mut self, aging: Aging) -> Result {
        let sent = self.kernel.set_aging(&self.report.device, aging.seconds);
        let outcome =
            self.answer(sent)?.map_or_else(|it| Outcome::Refused(*it), |()| Outcome::Done);
        self.report.events.push(Event::Aging { aging, outcome });
        Ok(())
    }

    /// One message. While the device is in use, one that could stray has a listing on each side.
    pub fn send(&mut self, key: &PoolKey, care: Care, count: u32) -> Sent {
        let is_exposed = care != Care::None && count > 0 && !self.map.is_guarded(key);
        if is_exposed {
            if !self.is_in_use && self.kernel.summary(&self.report.device, false)?.is_in_use() {
                (self.is_in_use, self.trusted_until) = (true, 0);
            }
            if self.now() >= self.trusted_until {
                self.list()?;
            }
            if self.is_in_use && care == Care::Certain && !self.map.is_guarded(key) {
                return refuse(Refusal::Unguarded);
            }
        }
        let most_blocks = match care {
            Care::None => u64::MAX,
            Care::UpTo(blocks) => blocks,
            Care::Certain => key.blocks,
        };
        if let Some(larger) = self.map.reachable(key).find(|pool| pool.key.blocks > most_blocks) {
            return refuse(Refusal::Overtaken(larger.key));
        }
        let sent = self.kernel.set_pinned(&self.report.device, *key, count);
        if care != Care::None {
            self.sent.push(Pool::empty(key.with_flags(0)));
        }
        // Unknown flags get the same `EINVAL` as a device without pools.
        let answer = match sent {
            Err(error) if key.unknown_flags() != 0 => refusal_of(error)?,
            sent => self.answer(sent)?,
        };
        if is_exposed && self.is_in_use {
            self.list()?;
        }
        Ok(answer)
    }

    /// `EINVAL` may also mean that the device has gone, or has no pools.
    fn answer(&mut self, sent: Result) -> Sent {
        let answer = sent.map_or_else(refusal_of, |()| Ok(Ok(())))?;
        self.report.has_pools |= answer.is_ok();
        if answer.as_ref().is_err_and(|it| matches!(**it, Refusal::Kernel(Errno::INVAL))) {
            self.list()?;
            if !self.report.has_pools {
                return Err(Error::new(Cause::NoPools, format_args!("")));
            }
        }
        Ok(answer)
    }

    /// Takes the pin of `old`, which has `held` handles by now, to `goal` in strides.
    pub fn pin(
        &mut self,
        key: &PoolKey,
        care: Care,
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
            let sent = self.send(key, care, count)?;
            self.list()?;
            if sent.is_err() || !self.drain_one(&old.key)? {
                let refusal =
                    sent.err().map_or(Refusal::DidNotHold { pinned: count, held }, |it| *it);
                return Ok(Outcome::Failed { refusal, left_at: count });
            }
        }
        loop {
            let count = u64::from(goal).min(held.saturating_add(stride)) as u32;
            let start = self.now();
            match self.send(key, care, count)? {
                Ok(()) if count == goal => return Ok(Outcome::Done),
                Ok(()) => held = count.into(),
                Err(refusal) => return self.put_back(key, care, old, held, &refusal),
            }
            if self.now() - start < QUICK_STRIDE {
                stride = longest_stride(&old.key).min(stride * 2);
            }
            let (device, pool) = (&self.report.device, &old.key);
            progress.show(format_args!("{device}: {pool}: {held} of {goal} handles"));
        }
    }

    /// Gives a pool that `key` has failed to fill the pin of `old` again. `held` handles exist.
    pub fn put_back(
        &mut self,
        key: &PoolKey,
        care: Care,
        old: &Pool,
        held: u64,
        refusal: &Refusal,
    ) -> Result<Outcome> {
        // Handles that were idle before would go with the new ones, so then aging has to do.
        let frees = held > old.held() && old.spare() == 0;
        match refusal {
            Refusal::Kernel(Errno::OPNOTSUPP) => return Ok(Outcome::Refused(*refusal)),
            // The kernel keeps a count even if it fails to make the handles.
            Refusal::Kernel(_) => {
                let is_far_short = u64::from(old.pinned) > held.saturating_add(MAX_HANDLES_AT_ONCE);
                let count = if is_far_short { held as u32 } else { old.pinned };
                let care = if care == Care::Certain { Care::UpTo(old.key.blocks) } else { care };
                let _ = self.send(key, care, count)?;
                if frees {
                    self.list()?;
                    self.drain_one(&self.map.rewritten(&old.key))?;
                }
            }
            _ if held > old.held() => drop(self.restore(old, frees)?),
            _ => return Ok(Outcome::Refused(*refusal)),
        }
        Ok(Outcome::Failed { refusal: *refusal, left_at: old.pinned })
    }

    /// Gives a listed pool the pin of `old` again, and tells whether it could be reached.
    pub fn restore(&mut self, old: &Pool, frees: bool) -> Result<bool> {
        self.list_if_outdated()?;
        let Ok(key) = self.map.sure_key(&self.map.pool(&old.key), old.pinned) else {
            return Ok(false);
        };
        let is_restored = self.send(&key, Care::UpTo(old.key.blocks), old.pinned)?.is_ok();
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

#[inline(never)]
fn refuse(refusal: Refusal) -> Sent {
    Ok(Err(Box::new(refusal)))
}

fn refusal_of(error: Error) -> Sent {
    match error.cause() {
        Cause::Refused(errno) => refuse(Refusal::Kernel(errno)),
        _ => Err(error),
    }
}
