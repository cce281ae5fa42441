//! `apply --follow`: the pipeline again on each of the kernel's events, and while waiting may help.

use std::time::Duration;

use super::history::History;
use super::pass::Request;
use super::render::tell;
use super::render::text::{self, Complaint};
use super::wait::POLL;
use crate::error::{Cause, Result};
use crate::host::Milliseconds;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::Kernel;

/// mlx5 announces a device before it has its pools, and no event tells of those.
const POOLS_WAIT: Milliseconds = 10_000;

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
    request: Request,
    wait: Milliseconds,
) -> Result {
    let wait = if wait > 0 { wait } else { POOLS_WAIT };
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
        history: History::new(request),
        told: Vec::new(),
        error_told: None,
        has_told_unknown: false,
    };
    let (mut retry, mut pools_wait) = (FIRST_RETRY, wait);
    loop {
        if follower.settle(machine, console, pools_wait)? || events.await_event(retry) {
            // Whatever they say, and also if some were lost, the devices are listed again.
            events.next_events(&mut |_| Ok(()))?;
            (retry, pools_wait) = (FIRST_RETRY, wait);
        } else {
            (retry, pools_wait) = (LAST_RETRY.min(retry * 2), 0);
        }
    }
}

struct Follower<'a> {
    history: History<'a>,
    /// The latest complaints about each device, with its index.
    told: Vec<(u32, Complaint)>,
    /// What stopped the latest pass as a whole.
    error_told: Option<String>,
    has_told_unknown: bool,
}

impl Follower<'_> {
    /// Makes passes while a device may yet get its pools, for at most `wait`. Tells whether all
    /// is well, so that only an event can bring more work.
    fn settle(
        &mut self,
        machine: &mut Machine,
        console: &mut Console,
        wait: Milliseconds,
    ) -> Result<bool> {
        let deadline = machine.host.now() + wait;
        self.history.retry_failures();
        loop {
            let devices = self.history.latest.request.list_devices(machine);
            let passed = devices.and_then(|devices| self.history.next_pass(machine, devices));
            // This keeps the memory of an endless run flat.
            self.history.earlier.clear();
            let error = passed.as_ref().err().map(ToString::to_string);
            if let Some(message) = error.as_ref().filter(|_| error != self.error_told) {
                console.say(message);
            }
            self.error_told = error;
            if let Err(error) = passed {
                // Settings that do not suit the devices stay so until the devices change.
                return Ok(error.cause() == Cause::Usage);
            }
            let has_time = machine.host.now() < deadline;
            self.tell(console, has_time)?;
            let pass = &self.history.latest;
            let mut awaited = pass.reports.iter().filter(|report| pass.awaits(report));
            if !has_time || awaited.clone().next().is_none() {
                return Ok(!awaited.any(|it| it.has_failed()) && !self.history.has_retries());
            }
            machine.host.sleep(POLL);
        }
    }

    /// Tells of the latest pass, but of no complaint that has not changed.
    fn tell(&mut self, console: &mut Console, has_time: bool) -> Result {
        let pass = &self.history.latest;
        tell::pass(console, pass, Format::Text);
        console.output.flush();
        // Until there is a device, every line would be named.
        if !self.has_told_unknown && !pass.devices.is_empty() {
            self.has_told_unknown = true;
            text::unmatched(pass).for_each(|notice| console.say(notice));
        }
        self.told.retain(|(index, _)| pass.devices.iter().any(|device| device.index == *index));
        for report in pass.reports.iter().filter(|report| !(has_time && pass.awaits(report))) {
            let (index, mut news) =
                (report.device.index, text::complaints([report], pass.request.mode));
            self.told.retain(|(of, told)| *of != index || news.contains(told));
            news.retain(|new| !self.told.iter().any(|(_, told)| told == new));
            tell::complaints(console, &pass.request.settings.file, &news);
            self.told.extend(news.into_iter().map(|new| (index, new)));
            if report.failed_by(Cause::Unprivileged) || report.failed_by(Cause::Unsupported) {
                return Err(failure!("cannot go on following the devices"));
            }
        }
        Ok(())
    }
}
