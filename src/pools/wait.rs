//! `apply --wait`: the pipeline again and again, until the devices and their pools have come.

use super::history::History;
use super::pass::{Pass, Request};
use super::render::tell;
use crate::error::Result;
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::address::Function;
use crate::rdma::functions::{self, FunctionState, MLX5};

pub const POLL: Milliseconds = 50;

/// A function that is to have no device looks like one near the end of its probe. So those are
/// waited for until the driver has shown no sign of work for this long.
const SETTLING: Milliseconds = 2000;

/// Makes one pass at least, and tells of each as it ends. Gives all that they did, and a function
/// on the bus that a line may be for, if one still lacks its device.
pub fn apply_within<'a>(
    machine: &mut Machine,
    console: &mut Console,
    request: Request<'a>,
    wait: Milliseconds,
    format: Format,
) -> (Pass<'a>, Result<Option<Function>>) {
    let mut history = History::new(request);
    let ended = make_passes(machine, console, &mut history, wait, format);
    (history.into_total(), ended)
}

fn make_passes(
    machine: &mut Machine,
    console: &mut Console,
    history: &mut History,
    wait: Milliseconds,
    format: Format,
) -> Result<Option<Function>> {
    let deadline = machine.host.now() + wait;
    let mut settled_at = machine.host.now() + SETTLING;
    loop {
        let time_left = deadline.saturating_sub(machine.host.now());
        match history.latest.request.list_devices(machine) {
            Ok(devices) => {
                history.next_pass(machine, devices)?;
                let pass = &history.latest;
                tell::pass(console, pass, format);
                let late =
                    (wait > 0).then(|| late_function(machine, pass, &mut settled_at)).flatten();
                if time_left == 0 || !pass.is_incomplete() && late.is_none() {
                    return Ok(late);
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

/// A function that a line may be for, and that may yet get a device.
fn late_function(
    machine: &Machine,
    pass: &Pass,
    settled_at: &mut Milliseconds,
) -> Option<Function> {
    // Asked first: the loading may end between the two questions.
    let is_loading = functions::is_mlx5_loading(machine.facts);
    let mut pending = functions::pending(machine.facts, &pass.devices);
    pending.retain(|it| it.modules == MLX5 && pass.may_be_for(it.function));
    let settled = [FunctionState::Childless, FunctionState::WithoutRdma];
    let coming = pending.iter().find(|it| !settled.contains(&it.state));
    if is_loading || coming.is_some() {
        *settled_at = machine.host.now() + SETTLING;
    }
    coming.or(pending.first()).filter(|_| machine.host.now() < *settled_at).map(|it| it.function)
}
