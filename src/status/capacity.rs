//! What a device is running out of, and what holds the room.

use super::state::DeviceState;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::Snapshot;

/// From this share of a limit on, in percent, it counts as near.
const NEAR: u64 = 80;

/// Whether `part` is at least this percentage of `whole`.
pub fn reaches(part: u64, percent: u64, whole: u64) -> bool {
    whole > 0 && part.saturating_mul(100) >= whole.saturating_mul(percent)
}

pub fn is_near(part: u64, limit: u64) -> bool {
    reaches(part, NEAR, limit)
}

/// A kind of object of which a device has nearly as many as it may.
pub struct Shortage<'a> {
    pub kind: &'a [u8],
    pub used: u64,
    pub limit: u64,
}

pub fn shortages(snapshot: &Snapshot) -> impl Iterator<Item = Shortage<'_>> {
    let handles = snapshot.usage().handles();
    snapshot.summary.counts.iter().filter_map(move |count| {
        let used = if count.name == b"mr" { handles } else { count.current };
        let limit = count.limit.filter(|&limit| is_near(used, limit))?;
        Some(Shortage { kind: &count.name, used, limit })
    })
}

/// Whether more handles may do harm.
pub fn is_short_of_room(state: &DeviceState) -> bool {
    state.firmware.has_lacked_room() != Some(false)
        || shortages(&state.snapshot).any(|it| it.kind == b"mr")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MkeyHolder {
    /// Idle handles that no pin keeps.
    Spares,
    /// Idle handles that a pin keeps.
    Pins,
    Regions,
}

/// What has the largest share of the handles and of their tables, since firmware can run out of
/// either. With it comes its number of handles.
pub fn main_mkey_holder(snapshot: &Snapshot) -> Option<(MkeyHolder, u64)> {
    let usage = snapshot.usage();
    let sum = |handles: fn(&Pool) -> u64| {
        snapshot.pools.iter().fold((0u64, 0u64), |(count, bytes), pool| {
            let more = pool.key.table_bytes().saturating_mul(handles(pool));
            (count.saturating_add(handles(pool)), bytes.saturating_add(more))
        })
    };
    let holders = [
        (MkeyHolder::Spares, sum(Pool::reclaimable)),
        (MkeyHolder::Pins, sum(|pool| u64::from(pool.queue) - pool.reclaimable())),
        (MkeyHolder::Regions, (usage.busy, sum(|pool| pool.in_use).1)),
    ];
    let percent = |part: u64, whole: u64| part.saturating_mul(100) / whole.max(1);
    let share =
        |(count, bytes)| percent(count, usage.handles()) + percent(bytes, usage.table_bytes);
    let (holder, (count, _)) = holders.into_iter().max_by_key(|&(_, held)| share(held))?;
    (count > 0).then_some((holder, count))
}
