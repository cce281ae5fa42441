//! Hands settings out to their devices, and keeps account of which are still to come.

use super::event::{Event, Outcome, Refusal, Report};
use super::job::Task;
use super::plan::Intent;
use crate::error::{Cause, Result};
use crate::gather::Gather;
use crate::rdma::device::Device;
use crate::rdma::identity::{Function, Prospect};
use crate::rdma::selector::Selector;
use crate::room;
use crate::settings::bind::Binding;
use crate::settings::{Aging, Settings, Target};

/// For all the devices together.
const MAX_SETTINGS: usize = 1 << 18;

/// Its wish, steps, events, pool and line of output, each in a list that may just have doubled.
const BYTES_FOR_A_SETTING: usize = 2048;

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

#[repr(C)]
pub struct Run<'a> {
    pub request: Request<'a>,
    pub reports: Vec<Report>,
    /// How many of them are from before the latest [`Self::bind`].
    earlier: usize,
    /// The scope counts as one more target, after those of the settings.
    binding: Binding,
    /// The devices that have had their settings, and those that turned out to have no pools.
    visits: Vec<Visit>,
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
    #[inline(never)]
    pub fn new(request: &Request<'a>) -> Self {
        Self {
            request: *request,
            binding: Binding::default(),
            visits: Vec::new(),
            reports: Vec::new(),
            earlier: 0,
        }
    }

    pub fn devices(&self) -> &[Device] {
        &self.binding.devices
    }

    /// The reports that the latest [`Self::bind`] has added.
    #[inline(never)]
    pub fn latest(&self) -> &[Report] {
        self.reports.get(self.earlier..).unwrap_or_default()
    }

    #[inline(never)]
    pub fn latest_mut(&mut self) -> &mut [Report] {
        self.reports.get_mut(self.earlier..).unwrap_or_default()
    }

    /// Binds the settings to `devices`, and adds a report with a task for each that has not had them.
    pub fn bind(&mut self, devices: Vec<Device>) -> Result {
        let Request { settings, file, scope, intent, .. } = self.request;
        settings.check_devices(file, &devices)?;
        self.binding.update(settings, devices);
        self.binding.bind(settings.targets.len(), scope.unwrap_or(&Selector::all()));

        self.check_size()?;
        let prunes = self.request.prunes && !self.has_unknown_targets();
        let (mut visits, mut added) = (Vec::new(), 0);
        for (device, targets) in self.binding.iter() {
            let Some(targets) = self.in_scope(targets) else { continue };
            let last = served(&self.visits, device);
            let asked = (targets.len(), prunes);
            if let Some(last) = last.filter(|last| last.asked == asked) {
                visits.push(*last);
            } else if prunes || scope.is_some() || !targets.is_empty() {
                let mut settings = settings.for_device(targets);
                let aging = settings.aging;
                // Setting the period again would restart every pool's timer.
                if last.is_some_and(|last| last.aging == aging) {
                    settings.aging = None;
                }
                visits.push(Visit { device: device.index, asked, aging, has_pools: false });
                let mut report = Report::new(device);
                report.task = Some(Box::new(Task { settings, intent, prunes }));
                self.reports.push(report);
                added += 1;
            }
        }
        self.visits = visits;
        // What was not done on a device that has gone, or that is now tried again, no longer counts.
        self.reports.retain_mut(|report| {
            if served(&self.visits, &report.device).is_none() {
                report.keep_only_deeds();
            }
            report.task.is_some() || !report.events.is_empty() || report.error.is_some()
        });
        self.earlier = self.reports.len() - added;
        Ok(())
    }

    fn check_size(&self) -> Result {
        let mut total = 0;
        for (_, targets) in self.binding.iter() {
            for &target in self.in_scope(targets).unwrap_or_default() {
                total +=
                    self.request.settings.targets.get(target).map_or(0, |it| it.settings.len());
            }
        }
        if total > MAX_SETTINGS {
            return Err(usage!(
                "there are {total} settings for all the devices together, and the limit is \
                 {MAX_SETTINGS}; give 'dev DEV' to do some at a time"
            ));
        }
        room::ensure(total + self.devices().len(), BYTES_FOR_A_SETTING)
    }

    /// Takes in what the latest reports have found.
    pub fn settle(&mut self) {
        let (earlier, latest) = self.reports.split_at_mut(self.earlier);
        for report in latest {
            report.task = None;
            // A check sends nothing, so it cannot tell a cold device from one without pools.
            let is_cold = !report.has_pools && report.has(Event::differs);
            let lacks_pools = report.failed_by(Cause::NoPools)
                || self.request.stage == Stage::Check && report.error.is_none() && is_cold;
            if lacks_pools {
                report.error = None;
                report.set_outcomes(&Outcome::Refused(Refusal::NoPools));
            }
            let index = report.device.index;
            if let Some(visit) = self.visits.iter_mut().find(|visit| visit.device == index) {
                visit.has_pools = !lacks_pools && !report.failed_by(Cause::Removed);
            }
            for earlier in earlier.iter().filter(|earlier| earlier.device.index == index) {
                report.drop_repeats_of(earlier);
            }
        }
        let unserved = self.unserved_targets();
        for report in self.reports.get_mut(self.earlier..).unwrap_or_default() {
            let is_needed = |(device, targets): (&Device, &[usize])| {
                device.index == report.device.index
                    && targets.iter().any(|&target| unserved.get(target) == Some(&true))
            };
            if report.lacks_pools()
                && report.prospect != Prospect::Certain
                && !self.binding.iter().any(is_needed)
            {
                report.set_outcomes(&Outcome::Skipped);
            }
        }
    }

    /// Whether a device or its pools may yet come and change the result.
    pub fn is_incomplete(&self) -> bool {
        self.unknown_scope().is_some()
            || self.has_unknown_targets()
            || self.reports.iter().any(|report| self.awaits(report))
    }

    /// Whether the report's device may yet get its pools.
    pub fn awaits(&self, report: &Report) -> bool {
        let was_asked_for = self.request.scope.is_some() && report.was_skipped();
        (report.lacks_pools() || was_asked_for) && report.prospect != Prospect::Never
            || report.failed_by(Cause::Removed)
    }

    /// Keeps the memory of an endless run flat: [`Self::bind`] drops the reports that this empties.
    pub fn forget_devices_that_have_gone(&mut self) {
        for report in &mut self.reports {
            if !self.binding.devices.iter().any(|device| device.index == report.device.index) {
                report.events.clear();
                report.error = None;
            }
        }
    }

    /// Whether a line for several devices may be for this function, which has no device yet.
    pub fn may_be_for(&self, function: &Function) -> bool {
        let may_mean = |selector: &Selector| {
            selector.is_wildcard()
                && (!selector.is_pf() || matches!(function, Function::Physical(_)))
        };
        self.request.scope.is_none_or(may_mean)
            && self.request.settings.targets.iter().any(|target| may_mean(&target.selector))
    }

    #[inline(never)]
    pub fn unknown_scope(&self) -> Option<&Selector> {
        self.request.scope.filter(|_| !self.binding.is_bound(self.request.settings.targets.len()))
    }

    /// Whether the target at this position lacks a device, and that is a failure.
    pub fn is_unknown(&self, position: usize) -> bool {
        let Request { settings, scope, prunes, .. } = self.request;
        // With a scope, lines for other devices are passed over, but they do hold up pruning.
        let matters = |target| prunes || scope.is_none() && self.counts(target);
        settings.targets.get(position).is_some_and(matters) && !self.binding.is_bound(position)
    }

    pub fn has_unknown_targets(&self) -> bool {
        (0..self.request.settings.targets.len()).any(|target| self.is_unknown(target))
    }

    /// A check passes over aging periods, which cannot be read back.
    fn counts(&self, target: &Target) -> bool {
        target.has_pins || self.request.stage != Stage::Check
    }

    /// For each target, whether it still needs a device with pools.
    fn unserved_targets(&self) -> Vec<bool> {
        // A line for several devices may have its pools outside the scope. A check cannot rely on that.
        let has_others = self.request.scope.is_some() && self.request.stage != Stage::Check;
        let needs_pools =
            |target: &Target| self.counts(target) && !(has_others && target.selector.is_wildcard());
        let mut unserved = self.request.settings.targets.iter().map(needs_pools).gather();
        for (device, targets) in self.binding.iter() {
            if served(&self.visits, device).is_some() {
                for &target in targets {
                    if let Some(unserved) = unserved.get_mut(target) {
                        *unserved = false;
                    }
                }
            }
        }
        unserved
    }

    /// A device's targets without the scope, if that is among them.
    fn in_scope<'t>(&self, targets: &'t [usize]) -> Option<&'t [usize]> {
        let (&last, rest) = targets.split_last()?;
        (last == self.request.settings.targets.len()).then_some(rest)
    }
}

/// The visit to `device`, if it found pools.
#[inline(never)]
fn served<'a>(visits: &'a [Visit], device: &Device) -> Option<&'a Visit> {
    visits.iter().find(|visit| visit.device == device.index && visit.has_pools)
}
