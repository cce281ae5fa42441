//! Hands settings out to their devices, and keeps account of which are still to come.

use super::event::{Event, Outcome, Refusal, Report};
use super::job::Job;
use super::plan::Intent;
use crate::cli::script::Place;
use crate::error::{Cause, Result};
use crate::rdma::device::Device;
use crate::rdma::identity::{Function, Prospect};
use crate::rdma::selector::{self, Selector};
use crate::settings::bind::Binding;
use crate::settings::{Aging, Settings};
use crate::text::Inert;

/// How far the pipeline goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Check,
    DryRun,
    Live,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    pub file: &'a [u8],
    /// The devices to keep to.
    pub scope: Option<&'a Selector>,
    pub intent: Intent,
    pub stage: Stage,
    pub prunes: bool,
}

pub struct Run<'a> {
    pub request: Request<'a>,
    binding: Binding,
    scoping: Binding,
    /// The devices that have had their settings, and those that turned out to have no pools.
    visits: Vec<Visit>,
    pub reports: Vec<Report>,
}

/// A device is visited again if it lacks pools, or if more comes to be asked of it.
#[derive(Clone, Copy)]
struct Visit {
    device: u32,
    asked: (usize, bool),
    aging: Option<Aging>,
    has_pools: bool,
}

impl<'a> Run<'a> {
    pub fn new(request: Request<'a>) -> Self {
        let (binding, scoping, visits, reports) = Default::default();
        Self { request, binding, scoping, visits, reports }
    }

    pub fn devices(&self) -> &[Device] {
        &self.binding.devices
    }

    /// Binds the settings to `devices`, and gives a job for each that has not had them.
    pub fn bind(&mut self, devices: Vec<Device>) -> Result<Vec<Job>> {
        let Request { settings, file, scope, intent, .. } = self.request;
        if let Some(line) = settings.pin_without_device.filter(|_| devices.len() > 1) {
            let error = usage!(
                "a pin spends hardware resources, so it needs 'dev DEV' or 'dev all'; the devices \
                 are {}",
                Inert(&selector::names(&devices))
            );
            return Err(if line == 0 { error } else { error.at(&Place { file, line }) });
        }
        let all = Selector::all();
        self.scoping.update(&mut [scope.unwrap_or(&all)].into_iter(), devices.clone());
        self.binding.update(&mut settings.selectors(), devices);

        let prunes = self.request.prunes && self.unbound_targets().next().is_none();
        let mut earlier = std::mem::take(&mut self.visits);
        let (mut jobs, mut visits) = (Vec::new(), Vec::new());
        for (device, targets) in self.in_scope() {
            let asked = (targets.len(), prunes);
            let last = earlier.iter().position(|visit| visit.device == device.index);
            let last = last.map(|at| earlier.swap_remove(at)).filter(|visit| visit.has_pools);
            if let Some(last) = last.filter(|last| last.asked == asked) {
                visits.push(last);
            } else if prunes || scope.is_some() || !targets.is_empty() {
                let mut settings = settings.for_device(targets);
                let aging = settings.aging;
                // Setting the period again would restart every pool's timer.
                settings.aging.take_if(|_| last.is_some_and(|last| last.aging == aging));
                visits.push(Visit { device: device.index, asked, aging, has_pools: false });
                jobs.push(Job { settings, intent, prunes, report: Report::new(device) });
            }
        }
        // What was not done on a device that has gone, or that is now tried again, no longer counts.
        for report in &mut self.reports {
            let index = report.device.index;
            if !visits.iter().any(|visit| visit.device == index && visit.has_pools) {
                report.keep_only_deeds();
            }
        }
        self.reports.retain(|report| !report.events.is_empty() || report.error.is_some());
        self.visits = visits;
        Ok(jobs)
    }

    /// Takes in what the jobs have found.
    pub fn settle(&mut self, jobs: Vec<Job>) {
        let first = self.reports.len();
        for Job { mut report, .. } in jobs {
            // A check sends nothing, so it cannot tell a cold device from one without pools.
            let is_cold = !report.has_pools && report.events.iter().any(Event::differs);
            let lacks_pools = report.failed_by(Cause::NoPools)
                || self.request.stage == Stage::Check && report.error.is_none() && is_cold;
            if lacks_pools {
                report.error = None;
                report.set_outcomes(Outcome::Refused(Refusal::NoPools));
            }
            let index = report.device.index;
            if let Some(visit) = self.visits.iter_mut().find(|visit| visit.device == index) {
                visit.has_pools = !lacks_pools && !report.failed_by(Cause::Removed);
            }
            for earlier in self.reports.iter().filter(|earlier| earlier.device.index == index) {
                report.drop_repeats_of(earlier);
            }
            self.reports.push(report);
        }
        let unserved = self.unserved_targets();
        let mut reports = std::mem::take(&mut self.reports);
        for report in reports.iter_mut().skip(first).filter(|report| report.lacks_pools()) {
            let targets = self.in_scope().find(|(device, _)| device.index == report.device.index);
            let is_needed = |target: &usize| unserved.get(*target) == Some(&true);
            let is_needed = targets.is_some_and(|(_, targets)| targets.iter().any(is_needed));
            if !is_needed && report.prospect != Prospect::Certain {
                report.set_outcomes(Outcome::Skipped);
            }
        }
        self.reports = reports;
    }

    /// Whether a device or its pools may yet come and change the result.
    pub fn is_incomplete(&self) -> bool {
        let is_awaited = |report: &Report| {
            let was_asked_for = self.request.scope.is_some() && report.was_skipped();
            (report.lacks_pools() || was_asked_for) && report.prospect != Prospect::Never
                || report.failed_by(Cause::Removed)
        };
        self.unknown_scope().is_some()
            || self.unknown_targets().next().is_some()
            || self.reports.iter().any(is_awaited)
    }

    /// Whether a line for several devices may be for this function, which has no device yet.
    pub fn may_be_for(&self, function: &Function) -> bool {
        let may_mean = |selector: &Selector| {
            selector.is_wildcard()
                && (!selector.is_pf() || matches!(function, Function::Physical(_)))
        };
        self.request.scope.is_none_or(may_mean) && self.request.settings.selectors().any(may_mean)
    }

    pub fn unknown_scope(&self) -> Option<&Selector> {
        self.request.scope.filter(|_| !self.scoping.is_bound(0))
    }

    /// The targets whose lack of a device is a failure.
    pub fn unknown_targets(&self) -> impl Iterator<Item = usize> {
        // With a scope, lines for other devices are passed over, but they do hold up pruning.
        let matter = self.request.scope.is_none() || self.request.prunes;
        let is_pruning = self.request.prunes;
        self.unbound_targets().filter(move |&target| matter && (is_pruning || self.counts(target)))
    }

    fn unbound_targets(&self) -> impl Iterator<Item = usize> {
        (0..self.request.settings.targets.len()).filter(|&target| !self.binding.is_bound(target))
    }

    /// A check passes over aging periods, which cannot be read back.
    fn counts(&self, target: usize) -> bool {
        let has_pins = self.request.settings.targets.get(target).is_some_and(|it| it.has_pins);
        has_pins || self.request.stage != Stage::Check
    }

    /// For each target, whether it still needs a device with pools.
    fn unserved_targets(&self) -> Vec<bool> {
        // A line for several devices may have its pools outside the scope. A check cannot rely on that.
        let has_others = self.request.scope.is_some() && self.request.stage != Stage::Check;
        let needs_pools = |(target, selector): (usize, &Selector)| {
            self.counts(target) && !(has_others && selector.is_wildcard())
        };
        let mut unserved: Vec<bool> =
            self.request.settings.selectors().enumerate().map(needs_pools).collect();
        for (device, targets) in self.in_scope() {
            if self.visits.iter().any(|visit| visit.device == device.index && visit.has_pools) {
                for &target in targets {
                    unserved.get_mut(target).into_iter().for_each(|unserved| *unserved = false);
                }
            }
        }
        unserved
    }

    fn in_scope(&self) -> impl Iterator<Item = (&Device, &[usize])> {
        let scoped = self.binding.iter().zip(self.scoping.iter());
        scoped.filter(|(_, (_, scopes))| !scopes.is_empty()).map(|(bound, _)| bound)
    }
}
