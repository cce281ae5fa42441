//! `apply --wait`: the pipeline again and again, until the devices and their pools have come.

use super::pipeline::{advance, list_devices};
use super::render::tell;
use super::run::Run;
use crate::error::Result;
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::address::Function;
use crate::rdma::sysfs::{FunctionState, PendingFunction, is_mlx5_loading, pending_functions};

pub const POLL: Milliseconds = 50;

/// Makes one pass at least, and tells of each as it ends. Gives a function on the bus that a
/// line may be for, if one still lacks its device.
pub fn apply_within(
    machine: &mut Machine,
    console: &mut Console,
    run: &mut Run,
    wait: Milliseconds,
    format: Format,
) -> Result<Option<Function>> {
    let deadline = machine.host.now() + wait;
    let mut late = Vec::new();
    loop {
        let time_left = deadline.saturating_sub(machine.host.now());
        match list_devices(machine, run) {
            Ok(devices) => {
                advance(machine, run, devices)?;
                tell::pass(console, run, format);
                if wait > 0 {
                    late = late_functions(machine, run, &late);
                }
                if time_left == 0 || !run.is_incomplete() && late.is_empty() {
                    return Ok(late.first().copied());
                }
            }
            // The RDMA core itself may not be loaded yet.
            Err(_) if time_left > 0 => {}
            Err(error) => return Err(error),
        }
        // Whoever gives up on the wait should know what is done.
        console.output.flush();
        machine.host.sleep(POLL.min(time_left));
    }
}

/// The functions that a line may be for, and that may yet get a device. Those in `before` were
/// so at the last pass.
fn late_functions(machine: &Machine, run: &Run, before: &[Function]) -> Vec<Function> {
    // Asked first: the loading may end between the two questions.
    let is_loading = is_mlx5_loading(machine.facts);
    let may_come = |PendingFunction { function, state }: &PendingFunction| match state {
        FunctionState::Unbound | FunctionState::RdmaUnbound | FunctionState::RdmaBound => true,
        // It looks the same in the middle of its probe, which a run can see begin.
        FunctionState::Childless => is_loading || before.contains(function),
        FunctionState::WithoutRdma => is_loading,
    };
    let pending = pending_functions(machine.facts, run.devices()).into_iter().filter(may_come);
    pending.map(|it| it.function).filter(|&function| run.may_be_for(function)).collect()
}
