//! What a device is running out of, and what holds the room.

use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::Snapshot;

/// From this share of a limit on, in percent, it counts as near.
const NEAR: u64 = 80;
/// Fewer than this fill no card, and the driver makes fewer for itself.
const FEW_HANDLES: u64 = 16;
const FEW_BYTES: u64 = 64 << 10;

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

/// Whether firmware has refused a handle, and nothing shows that room has been made since. The
/// count of refusals never falls, so only the handles can tell.
pub fn is_refusing(snapshot: &Snapshot, firmware: &FirmwareCounters) -> bool {
    let usage = snapshot.usage();
    let peak_tables =
        snapshot.pools.iter().map(|it| it.key.table_bytes().saturating_mul(it.max_in_use));
    // Firmware can run out of handles or of room for their tables.
    let is_below_peaks = usage.handles() < usage.peaks / 2
        && usage.table_bytes < peak_tables.fold(0, u64::saturating_add) / 2;
    // Pins that were taken off leave no peak behind.
    let freed = firmware.mkeys_created().unwrap_or(0).saturating_sub(usage.handles());
    let is_emptied =
        usage.table_bytes < FEW_BYTES && usage.handles() < FEW_HANDLES && freed >= FEW_HANDLES;
    firmware.failures.is_some_and(|failures| failures > 0) && !is_below_peaks && !is_emptied
}

/// Whether more handles would do harm.
pub fn is_full(snapshot: &Snapshot, firmware: &FirmwareCounters) -> bool {
    is_refusing(snapshot, firmware) || shortages(snapshot).any(|it| it.kind == b"mr")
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
