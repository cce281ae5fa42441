//! `apply --follow`: the pipeline again on each of the kernel's events.

use super::Context;
use super::apply::{POLL, devices, pass};
use crate::cli::Options;
use crate::error::Result;
use crate::host::Milliseconds;
use crate::pools::render::text;
use crate::pools::run::{Request, Run};
use crate::rdma::Kernel;

/// mlx5 announces a device before it has its pools, and no event tells of those.
const POOLS_WAIT: Milliseconds = 10_000;

/// Ends only on an error. A line whose device is missing is none, since that may yet come.
pub fn follow(context: &mut Context, run: &mut Run, options: &Options) -> Result {
    let Request { file, stage, .. } = run.request;
    let mut socket = context.host.transport();
    let mut events = Kernel::new(&mut *socket);
    // Before the first listing, so that no device slips between the two.
    events.subscribe()?;
    let wait = if options.wait > 0 { options.wait } else { POOLS_WAIT };
    let mut deadline = context.host.now() + wait;
    loop {
        let devices = devices(context, run)?;
        pass(context, run, devices, options)?;
        let has_time = context.host.now() < deadline;
        let mut is_waiting = false;
        for report in run.latest() {
            if has_time && run.awaits(report) {
                is_waiting = true;
                continue;
            }
            text::say_reports(std::slice::from_ref(report), stage, &mut |line, failure| {
                text::say_on_line(file, line, failure, &mut |it| context.say(it))
            });
            if report.error.as_ref().is_some_and(|error| error.ends_command()) {
                return Err(failure!("cannot go on following the devices"));
            }
        }
        run.forget_devices_that_have_gone();
        context.output.flush();
        if is_waiting {
            context.host.sleep(POLL);
        } else {
            // Whatever they say, and also if some were lost, the devices are listed again.
            events.next_events(&mut |_| Ok(()))?;
            deadline = context.host.now() + wait;
        }
    }
}
