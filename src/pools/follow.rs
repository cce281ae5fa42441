//! `apply --follow`: the pipeline again on each of the kernel's events, and while waiting may help.

use std::collections::BTreeMap;
use std::time::Duration;

use super::pipeline::{advance, list_devices};
use super::render::tell;
use super::render::text::{self, Complaint};
use super::run::Run;
use super::wait::POLL;
use crate::error::{Cause, Result};
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::Kernel;

/// mlx5 announces a device before it has its pools, and no event tells of those.
pub const POOLS_WAIT: Milliseconds = 10_000;

/// No event tells that the RDMA core has been loaded, either.
const CORE_POLL: Milliseconds = 1000;

/// Nor does one tell that a job has ended, or that a card answers again.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(300);

/// Ends only if no later try could work. A line whose device is missing is no failure, since that
/// may yet come.
pub fn follow(
    machine: &mut Machine,
    console: &mut Console,
    run: &mut Run,
    wait: Milliseconds,
) -> Result {
    let mut socket = machine.host.transport();
    let mut events = Kernel::new(&mut *socket);
    // Before the first listing, so that no device slips between the two.
    while let Err(error) = events.subscribe() {
        if error.cause() != Cause::Unsupported {
            return Err(error);
        }
        console.say_once("the RDMA core is not loaded; waiting for it");
        machine.host.sleep(CORE_POLL);
    }
    let mut follower = Follower {
        machine,
        console,
        run,
        told: BTreeMap::new(),
        error_told: None,
        has_told_unknown: false,
    };
    let (mut retry, mut pools_wait) = (FIRST_RETRY, wait);
    loop {
        if follower.settle(pools_wait)? || events.await_event(retry) {
            // Whatever they say, and also if some were lost, the devices are listed again.
            events.next_events(&mut |_| Ok(()))?;
            (retry, pools_wait) = (FIRST_RETRY, wait);
        } else {
            (retry, pools_wait) = (LAST_RETRY.min(retry * 2), 0);
        }
    }
}

struct Follower<'f, 'm, 'c, 'r> {
    machine: &'f mut Machine<'m>,
    console: &'f mut Console<'c>,
    run: &'f mut Run<'r>,
    /// The latest complaints about each device, by its index.
    told: BTreeMap<u32, Vec<Complaint>>,
    /// What stopped the latest pass as a whole.
    error_told: Option<String>,
    has_told_unknown: bool,
}

impl Follower<'_, '_, '_, '_> {
    /// Makes passes while a device may yet get its pools, for at most `wait`. Tells whether all
    /// is well, so that only an event can bring more work.
    fn settle(&mut self, wait: Milliseconds) -> Result<bool> {
        let deadline = self.machine.host.now() + wait;
        self.run.retry_failures();
        loop {
            let passed = list_devices(self.machine, self.run)
                .and_then(|devices| advance(self.machine, self.run, devices));
            let error = passed.as_ref().err().map(ToString::to_string);
            if let Some(message) = error.as_ref().filter(|_| error != self.error_told) {
                self.console.say(message);
            }
            self.error_told = error;
            if let Err(error) = passed {
                // Settings that do not suit the devices stay so until the devices change.
                return Ok(error.cause() == Cause::Usage);
            }
            let has_time = self.machine.host.now() < deadline;
            self.tell(has_time)?;
            let is_waiting = self.run.latest().iter().any(|report| self.run.awaits(report));
            if !(is_waiting && has_time) {
                let is_overdue =
                    self.run.latest().iter().any(|it| self.run.awaits(it) && it.has_failed());
                return Ok(!is_overdue && !self.run.has_retries());
            }
            self.machine.host.sleep(POLL);
        }
    }

    /// Tells of the latest pass, but of no complaint that has not changed.
    fn tell(&mut self, has_time: bool) -> Result {
        self.run.forget_earlier_reports();
        let (run, console) = (&*self.run, &mut *self.console);
        tell::pass(console, run, Format::Text);
        console.output.flush();
        // Until there is a device, every line would be named.
        if !self.has_told_unknown && !run.devices().is_empty() {
            self.has_told_unknown = true;
            text::unmatched(run).for_each(|notice| console.say(notice));
        }
        self.told.retain(|&index, _| run.devices().iter().any(|device| device.index == index));
        for report in run.latest().iter().filter(|report| !(has_time && run.awaits(report))) {
            let complaints = text::complaints([report], run.request.stage);
            let told = self.told.entry(report.device.index).or_default();
            let news = Vec::from_iter(complaints.iter().filter(|it| !told.contains(it)).cloned());
            tell::complaints(console, &run.request.settings.file, &news);
            *told = complaints;
            if report.failed_by(Cause::Unprivileged) || report.failed_by(Cause::Unsupported) {
                return Err(failure!("cannot go on following the devices"));
            }
        }
        Ok(())
    }
}
