//! What is read of one device, for `status` and `metrics` alike.

use crate::error::{Cause, Result};
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::question::Port;
use crate::rdma::summary::Summary;
use crate::rdma::usage::Usage;

pub struct Survey<'a> {
    pub device: &'a Device,
    pub ports: Vec<Port>,
    pub summary: Summary,
    pub pools: Vec<Pool>,
    pub usage: Usage,
    /// The keys made, their mean time in nanoseconds, the failures, and firmware's pages.
    pub counters: [Option<u64>; 4],
    /// The kernel is too old to have pools.
    pub lacks_pools: bool,
    /// [`Self::read`] has succeeded.
    pub is_complete: bool,
}

impl<'a> Survey<'a> {
    #[inline(never)]
    pub fn new(device: &'a Device) -> Self {
        Self {
            device,
            ports: Vec::new(),
            summary: Summary(Vec::new()),
            pools: Vec::new(),
            usage: Usage::default(),
            counters: [None; _],
            lacks_pools: false,
            is_complete: false,
        }
    }

    /// Fills in the summary, the pools, and what they add up to.
    #[inline(never)]
    pub fn read(&mut self, kernel: &mut Kernel) -> Result {
        self.summary = kernel.summary(self.device, false)?;
        match kernel.pools(self.device, true) {
            Ok(pools) => self.pools = pools,
            Err(error) if error.cause() == Cause::Unsupported => self.lacks_pools = true,
            Err(error) => return Err(error),
        }
        (self.usage, self.is_complete) = (Usage::new(&self.summary, &self.pools), true);
        Ok(())
    }
}
