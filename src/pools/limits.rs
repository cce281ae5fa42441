//! The safety checks: whether the pins, taken together, ask too much of a device or of the machine.

use super::event::Refusal;
use super::plan::Plan;
use super::steps::Step;
use crate::rdma::pool::Pool;

/// How a plan passes the device's limit on regions. One that only lowers pins is never refused.
pub fn excess_of_handles(plan: &Plan) -> Option<Refusal> {
    let limit = plan.snapshot.summary.region_limit()?;
    let costliest = plan.raises().max_by_key(|step| step.request.count)?.request;
    let total = plan.total(|_| 1);
    (total > limit).then_some(Refusal::OverLimit { total, limit, costliest })
}

/// How the machine's pins would pass half of its `memory` after the `plans`. The `others` are
/// for its other devices. Another run may carry those out, so they count, but never for less.
pub fn excess_of_memory(plans: &[&Plan], others: &[&Plan], memory: u64) -> Option<Refusal> {
    let bytes_of = |pool: &Pool| pool.key.table_bytes();
    let cost = |step: &&Step| step.event().table_bytes();
    let costliest = plans.iter().flat_map(|plan| plan.raises()).max_by_key(cost)?.request;
    let of_others = others.iter().map(|plan| plan.total(bytes_of).max(plan.in_place(bytes_of)));
    let bytes =
        plans.iter().map(|plan| plan.total(bytes_of)).chain(of_others).fold(0, u64::saturating_add);
    (bytes > memory / 2).then_some(Refusal::TooMuchMemory { bytes, memory, costliest })
}
