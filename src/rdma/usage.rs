//! What a device's pools add up to.

use super::pool::Pool;
use super::summary::Summary;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub regions: u64,
    /// The handles in use. An implicit on-demand-paging region has several, and a region of a
    /// kernel user has one outside the pools, so this is a lower bound.
    pub busy: u64,
    pub idle: u64,
    /// On all the handles together.
    pub limit: Option<u64>,
    /// Estimates, for all the pools' handles and for the idle ones.
    pub table_bytes: u64,
    pub idle_bytes: u64,
    /// The sum of the pools' peaks, and the part of it above their pins.
    pub peaks: u64,
    pub cold: u64,
}

impl Usage {
    pub fn new(summary: &Summary, pools: &[Pool]) -> Self {
        let sum = |value: fn(&Pool) -> u64| pools.iter().map(value).fold(0, u64::saturating_add);
        let regions = summary.regions().map_or(0, |regions| regions.current);
        Self {
            regions,
            busy: sum(|pool| pool.in_use).max(regions),
            idle: sum(|pool| pool.queue.into()),
            limit: summary.region_limit().filter(|&limit| limit > 0),
            table_bytes: sum(Pool::table_bytes),
            idle_bytes: sum(|pool| pool.key.table_bytes().saturating_mul(pool.queue.into())),
            peaks: sum(|pool| pool.max_in_use),
            cold: sum(Pool::cold),
        }
    }

    pub fn handles(&self) -> u64 {
        self.busy.saturating_add(self.idle)
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self { regions, idle, .. }, handles) = (self, self.handles());
        match self.limit {
            Some(limit) => write!(
                f,
                "{handles} of {limit} handles ({}%)",
                handles.saturating_mul(100) / limit
            )?,
            None => write!(f, "{handles} handles (limit unknown)")?,
        }
        write!(f, ", {idle} idle; {regions} regions")
    }
}
