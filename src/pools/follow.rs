//! `apply --follow`: the pipeline again on each of the kernel's events.

use super::pipeline::{advance, list_devices};
use super::render::{tell, text};
use super::run::Run;
use super::wait::POLL;
use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::Kernel;

/// mlx5 announces a device before it has its pools, and no event tells of those.
pub const POOLS_WAIT: Milliseconds = 10_000;

/// Ends only on an error. A line whose device is missing is none, since that may yet come.
pub fn follow(
    machine: &mut Machine,
    console: &mut Console,
    run: &mut Run,
    wait: Milliseconds,
) -> Result {
    let mut socket = machine.host.transport();
    let mut events = Kernel::new(&mut *socket);
    // Before the first listing, so that no device slips between the two.
    events.subscribe()?;
    let mut deadline = machine.host.now() + wait;
    loop {
        let devices = list_devices(machine, run)?;
        advance(machine, run, devices)?;
        tell::pass(console, run, Format::Text);
        let has_time = machine.host.now() < deadline;
        let (awaited, settled): (Vec<_>, Vec<_>) =
            run.latest().iter().partition(|report| has_time && run.awaits(report));
        for complaint in text::complaints(settled.iter().copied(), run.request.stage) {
            console.say(complaint.origin.label(&run.request.settings.file, complaint.message));
        }
        if settled.iter().any(|report| report.error.as_ref().is_some_and(Error::ends_command)) {
            return Err(failure!("cannot go on following the devices"));
        }
        let is_waiting = !awaited.is_empty();
        run.forget_devices_that_have_gone();
        console.output.flush();
        if is_waiting {
            machine.host.sleep(POLL);
        } else {
            // Whatever they say, and also if some were lost, the devices are listed again.
            events.next_events(&mut |_| Ok(()))?;
            deadline = machine.host.now() + wait;
        }
    }
}
