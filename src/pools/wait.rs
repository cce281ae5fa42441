//! `apply --wait`: the pipeline again and again, until the devices and their pools have come.

use super::pipeline::{advance, list_devices};
use super::render::tell;
use super::run::Run;
use crate::error::Result;
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::address::Function;
use crate::rdma::sysfs::pending_functions;

pub const POLL: Milliseconds = 50;

/// Makes one pass at least, and tells of each as it ends.
pub fn apply_within(
    machine: &mut Machine,
    console: &mut Console,
    run: &mut Run,
    wait: Milliseconds,
    format: Format,
) -> Result {
    let deadline = machine.host.now() + wait;
    loop {
        let time_left = deadline.saturating_sub(machine.host.now());
        match list_devices(machine, run) {
            Ok(devices) => {
                advance(machine, run, devices)?;
                tell::pass(console, run, format);
                if time_left == 0 || !run.is_incomplete() && late_function(machine, run).is_none() {
                    return Ok(());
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

/// A function on the bus that has no device yet, and that a line may be for.
pub fn late_function(machine: &Machine, run: &Run) -> Option<Function> {
    let functions = pending_functions(machine.facts, run.devices()).into_iter();
    functions.map(|it| it.function).find(|&function| run.may_be_for(function))
}
