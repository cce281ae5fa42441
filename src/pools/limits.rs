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
    let steps = plans.iter().flat_map(|plan| &plan.steps);
    let bytes = steps.map(|step| step.event().table_bytes()).fold(other_tables, u64::saturating_add);
    let is_excess = bytes > memory / 2 && plans.iter().any(Plan::raises);
    is_excess.then_some(Refusal::TooMuchMemory { bytes, memory })
}
