//! The passes of `apply --wait` and `apply --follow`, and what each leaves to the next.
//!
//! A pass visits the devices that have not had their settings: new ones, those that had no pools
//! last time, those that more lines have come to mean, and those that are due for a retry.

use super::pass::{Pass, Request};
use super::pipeline;
use super::report::Report;
use crate::error::Result;
use crate::machine::Machine;
use crate::rdma::device::Device;
use crate::settings::Aging;

pub struct History<'a> {
    pub latest: Pass<'a>,
    /// What the passes before have done, and what they have failed to do for good.
    pub earlier: Vec<Report>,
    /// Those to the devices that have pools.
    visits: Vec<Visit>,
}

#[derive(Clone, Copy)]
struct Visit {
    device: u32,
    /// How many targets meant the device, and whether it was pruned. `None` asks for a retry.
    asked: Option<(usize, bool)>,
    /// The period that it has been given.
    aging: Option<Aging>,
    is_worth_retrying: bool,
}

impl<'a> History<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self { latest: Pass::new(request), earlier: Vec::new(), visits: Vec::new() }
    }

    pub fn next_pass(&mut self, machine: &mut Machine, devices: Vec<Device>) -> Result {
        let pass = &mut self.latest;
        pass.bind(devices)?;
        let (mut done, mut due, mut tasks) = (Vec::new(), Vec::new(), Vec::new());
        for mut task in pass.tasks() {
            let device = task.device.index;
            let asked = Some((pass.binding.targets_of(device).count(), task.prunes));
            match self.visits.iter().find(|visit| visit.device == device) {
                Some(&last) if last.asked == asked => done.push(last),
                last => {
                    let aging = last.and_then(|last| last.aging);
                    // Setting the period again would restart every pool's timer.
                    task.settings.aging.take_if(|wanted| Some(*wanted) == aging);
                    due.push(Visit { device, asked, aging, is_worth_retrying: false });
                    tasks.push(task);
                }
            }
        }

        // What was not done on a device that has gone, or that is now tried again, no longer counts.
        let served = Vec::from_iter(done.iter().map(|visit| visit.device));
        self.earlier.append(&mut pass.reports);
        self.earlier
            .iter_mut()
            .filter(|it| !served.contains(&it.device.index))
            .for_each(Report::keep_only_changes);
        self.earlier.retain(|report| !report.events.is_empty() || report.error.is_some());
        self.visits = done;

        pass.record(pipeline::run(machine, pass, tasks)?, &served);
        for (report, visit) in pass.reports.iter_mut().zip(due) {
            if report.has_reached_pools() {
                let aging = report.aging_given().or(visit.aging);
                self.visits.push(Visit {
                    aging,
                    is_worth_retrying: report.is_worth_retrying(),
                    ..visit
                });
            }
            self.earlier
                .iter()
                .filter(|it| it.device.index == visit.device)
                .for_each(|it| report.drop_repeats_of(it));
        }
        Ok(())
    }

    /// Whether some device that has pools lacks a setting that waiting may bring.
    pub fn has_retries(&self) -> bool {
        self.visits.iter().any(|visit| visit.is_worth_retrying)
    }

    /// The next pass also visits those devices.
    pub fn retry_failures(&mut self) {
        self.visits.iter_mut().filter(|it| it.is_worth_retrying).for_each(|it| it.asked = None);
    }

    /// As one pass that has done it all.
    pub fn into_total(mut self) -> Pass<'a> {
        self.latest.reports.splice(..0, self.earlier);
        self.latest
    }
}
