//! The safety checks: whether the pins, taken together, ask too much of a device or of the machine.

use super::event::Refusal;
use super::plan::Plan;

/// The machine's memory, and the tables of the pins that the plans do not cover.
#[derive(Clone, Copy)]
pub struct Budget {
    pub memory: u64,
    pub other_tables: u64,
}

/// Notes the excess of each plan. A device's own limit comes first, since no option lifts it.
/// Without a `budget`, memory is not checked.
pub fn check(plans: Vec<Plan>, budget: Option<Budget>) -> Vec<Plan> {
    let of_memory = budget.and_then(|budget| excess_of_memory(&plans, budget));
    let checked = |plan: Plan| Plan { excess: excess_of_handles(&plan).or(of_memory), ..plan };
    plans.into_iter().map(checked).collect()
}

/// A plan that only lowers pins is never refused.
fn excess_of_handles(plan: &Plan) -> Option<Refusal> {
    let limit = plan.snapshot.summary.region_limit()?;
    let before: u64 = plan.snapshot.pools.iter().map(|pool| u64::from(pool.pinned)).sum();
    let total = plan.sends().fold(before, |total, step| {
        (total + u64::from(step.request.count)).saturating_sub(step.pool.pinned.into())
    });
    (total > limit && plan.raises()).then_some(Refusal::OverLimit { total, limit })
}

fn excess_of_memory(plans: &[Plan], Budget { memory, other_tables }: Budget) -> Option<Refusal> {
    // A sub-device shares the address of its parent, and has no pools.
    let steps =
        plans.iter().filter(|plan| !plan.task.device.is_sub_device).flat_map(|plan| &plan.steps);
    let bytes =
        steps.map(|step| step.event().table_bytes()).fold(other_tables, u64::saturating_add);
    let is_excess = bytes > memory / 2 && plans.iter().any(Plan::raises);
    is_excess.then_some(Refusal::TooMuchMemory { bytes, memory })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pools::plan::Task;
    use crate::pools::steps::Intent;
    use crate::rdma::device::Device;
    use crate::rdma::key::PoolKey;
    use crate::rdma::pool::Pool;
    use crate::rdma::snapshot::{PoolSupport, Snapshot};
    use crate::rdma::summary::{Count, Summary};
    use crate::settings::{DeviceSettings, Origin, PinRequest};

    /// Takes a pool whose tables have 1,000 bytes from one pin to another, under a limit of 100.
    fn plan(&(from, to): &(u32, u32)) -> Plan {
        let key = PoolKey { blocks: 125, ..PoolKey::default() };
        let pins = vec![PinRequest { key, count: to, origin: Origin::Command }];
        let settings = DeviceSettings { aging: None, pins };
        let task =
            Task { device: Device::default(), settings, intent: Intent::Apply, prunes: false };
        let counts = vec![Count { name: b"mr".to_vec(), current: 0, limit: Some(100) }];
        let pools = vec![Pool { queue: from, pinned: from, ..Pool::empty(key) }];
        let snapshot = Snapshot { summary: Summary { counts }, pools, is_kernel_too_old: false };
        Plan::new(task, snapshot, PoolSupport::Certain)
    }

    #[test]
    fn only_a_raise_is_refused_and_the_devices_limit_comes_first() {
        let handles = Some(Refusal::OverLimit { total: 101, limit: 100 });
        let memory = |bytes| Some(Refusal::TooMuchMemory { bytes, memory: 200_000 });
        // Each device's pin before and after, the other tables, and each device's excess.
        let table = [
            (vec![(0, 100)], 0, vec![None]),
            (vec![(0, 100)], 1, vec![memory(100_001)]),
            (vec![(0, 60), (0, 60)], 0, vec![memory(120_000); 2]),
            (vec![(60, 60), (0, 60)], 0, vec![memory(120_000); 2]),
            (vec![(0, 101), (0, 1)], 0, vec![handles, memory(102_000)]),
            (vec![(500, 400), (60, 60)], 0, vec![None; 2]),
        ];
        for (pins, other_tables, expected) in table {
            let budget = Some(Budget { memory: 200_000, other_tables });
            let checked = check(pins.iter().map(plan).collect(), budget);
            assert_eq!(Vec::from_iter(checked.iter().map(|it| it.excess)), expected, "{pins:?}");
        }
    }
}
