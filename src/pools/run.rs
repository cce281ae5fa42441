//! Hands settings out to their devices, and keeps account of which are still to come.
//!
//! A run makes passes over the devices. Each pass visits those in its scope that have not had
//! their settings: new ones, those that had no pools last time, and those that more lines have come
//! to mean. A device without pools is a failure only if it is certain to get pools, or if one of
//! its lines has found no device with pools. Otherwise it is skipped.

use std::collections::{BTreeMap, BTreeSet};

use super::event::{Event, Outcome, Refusal};
use super::plan::Task;
use super::report::{Report, Stage};
use super::steps::Intent;
use crate::error::{Cause, ExitStatus, Result};
use crate::rdma::address::Function;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::{Aging, Binding, DeviceSettings, Settings, Target, TargetId};

/// For all the devices together.
const MAX_SETTINGS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    /// The devices to keep to.
    pub scope: Option<&'a Selector>,
    pub intent: Intent,
    pub stage: Stage,
    pub prunes: bool,
    /// The pins may take more than half of the memory.
    pub is_forced: bool,
}

pub struct Run<'a> {
    pub request: Request<'a>,
    devices: Vec<Device>,
    lines: Binding,
    scope: Binding,
    /// By the device's index.
    visits: BTreeMap<u32, Visit>,
    earlier: Vec<Report>,
    latest: Vec<Report>,
}

/// A device is visited again if it lacks pools, if more comes to be asked of it, or for a retry.
#[derive(Clone, Copy, Default)]
struct Visit {
    target_count: usize,
    prunes: bool,
    /// The period that it has been given.
    aging: Option<Aging>,
    has_pools: bool,
    is_worth_retrying: bool,
    is_retry_due: bool,
}

impl<'a> Run<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self {
            request,
            devices: Vec::new(),
            lines: Binding::default(),
            scope: Binding::default(),
            visits: BTreeMap::new(),
            earlier: Vec::new(),
            latest: Vec::new(),
        }
    }

    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        self.earlier.iter().chain(&self.latest)
    }

    /// The reports of the latest pass.
    pub fn latest(&self) -> &[Report] {
        &self.latest
    }

    pub fn has(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.reports().any(|report| report.has(&test))
    }

    /// The estimated memory of the tables of the pins that have been reported.
    pub fn table_bytes(&self) -> u64 {
        self.reports().map(Report::table_bytes).fold(0, u64::saturating_add)
    }

    /// What the settings ask of a device, whether it is in the scope or not.
    pub fn settings_of(&self, device: &Device) -> DeviceSettings {
        self.request.settings.for_device(self.lines.targets_of(device.index))
    }

    /// The devices that have a line which means none of `others`.
    pub fn devices_with_lines_beyond(&self, others: &[u32]) -> Vec<u32> {
        let served = BTreeSet::from_iter(others.iter().flat_map(|&it| self.lines.targets_of(it)));
        let indexes = self.devices.iter().map(|device| device.index);
        indexes.filter(|&it| self.lines.targets_of(it).any(|id| !served.contains(&id))).collect()
    }

    /// Begins a pass: binds the settings to `devices`, and gives a task for each that has not
    /// had them.
    pub fn tasks_for(&mut self, devices: Vec<Device>) -> Result<Vec<Task>> {
        let Request { settings, scope, intent, .. } = self.request;
        settings.check_devices(&devices)?;
        self.lines = self.lines.renewed(settings.selectors(), &devices);
        self.scope = self.scope.renewed([scope.unwrap_or(&Selector::all())], &devices);
        self.devices = devices;
        self.check_size()?;

        let prunes = self.request.prunes && self.unknown_targets().next().is_none();
        let (mut visits, mut tasks) = (BTreeMap::new(), Vec::new());
        for device in self.devices_in_scope() {
            let target_count = self.lines.targets_of(device.index).count();
            let last = self.visit_with_pools(device);
            let is_done = |last: &Visit| {
                last.target_count == target_count && last.prunes == prunes && !last.is_retry_due
            };
            if let Some(last) = last.filter(is_done) {
                visits.insert(device.index, last);
            } else if prunes || scope.is_some() || target_count > 0 {
                let mut settings = self.settings_of(device);
                let aging = last.and_then(|last| last.aging);
                // Setting the period again would restart every pool's timer.
                settings.aging.take_if(|wanted| Some(*wanted) == aging);
                visits.insert(
                    device.index,
                    Visit { target_count, prunes, aging, ..Visit::default() },
                );
                tasks.push(Task { device: device.clone(), settings, intent, prunes });
            }
        }
        self.visits = visits;
        self.retire_reports();
        Ok(tasks)
    }

    /// What was not done on a device that has gone, or that is now tried again, no longer counts.
    fn retire_reports(&mut self) {
        let reports =
            std::mem::take(&mut self.earlier).into_iter().chain(std::mem::take(&mut self.latest));
        let retired = |report: Report| match self.visit_with_pools(&report.device) {
            Some(_) => report,
            None => report.only_changes(),
        };
        let is_news = |report: &Report| !report.events.is_empty() || report.error.is_some();
        self.earlier = reports.map(retired).filter(is_news).collect();
    }

    fn check_size(&self) -> Result {
        let targets =
            self.devices_in_scope().flat_map(|device| self.lines.targets_of(device.index));
        let total: usize =
            self.request.settings.targets_with(targets).map(|it| it.settings.len()).sum();
        if total > MAX_SETTINGS {
            return Err(usage!(
                "there are {total} settings for all the devices together, and the limit is \
                 {MAX_SETTINGS}; give 'dev DEV' to do some at a time"
            ));
        }
        Ok(())
    }

    /// Ends a pass, with a report for each of its tasks.
    pub fn record(&mut self, reports: Vec<Report>) {
        let reports: Vec<Report> = reports.into_iter().map(|it| self.note_visit(it)).collect();
        let without_pools = self.targets_without_pools();
        let skipped_if_possible = |report: Report| {
            let is_needed = report.support == PoolSupport::Certain
                || self
                    .lines
                    .targets_of(report.device.index)
                    .any(|target| without_pools.contains(&target));
            if report.lacks_pools() && !is_needed {
                report.with_outcomes(Outcome::Skipped)
            } else {
                report
            }
        };
        self.latest = reports.into_iter().map(skipped_if_possible).collect();
    }

    /// Notes whether the device has pools, and gives the report as that leaves it.
    fn note_visit(&mut self, mut report: Report) -> Report {
        // A check sends nothing, so it cannot tell a cold device from one without pools.
        let is_cold = !report.has_pools && report.error.is_none() && report.has(Event::differs);
        let lacks_pools =
            report.failed_by(Cause::NoPools) || self.request.stage == Stage::Check && is_cold;
        if lacks_pools {
            report =
                Report { error: None, ..report.with_outcomes(Outcome::Refused(Refusal::NoPools)) };
        }
        let index = report.device.index;
        if let Some(visit) = self.visits.get_mut(&index) {
            visit.has_pools = !lacks_pools && !report.is_out_of_reach();
            visit.is_worth_retrying = report.is_worth_retrying();
            visit.aging = report.aging_given().or(visit.aging);
        }
        let earlier = self.earlier.iter().filter(|earlier| earlier.device.index == index);
        earlier.fold(report, Report::without_repeats_of)
    }

    pub fn exit_status(&self) -> ExitStatus {
        let falls_short = self.lacks_devices() || self.has(Event::is_failure);
        match self.request.stage {
            _ if self.reports().any(|report| report.error.is_some()) => ExitStatus::Failure,
            Stage::Check if falls_short || self.has(Event::differs) => ExitStatus::CheckFailed,
            _ if falls_short => ExitStatus::Failure,
            _ => ExitStatus::Success,
        }
    }

    /// Whether a device or its pools may yet come and change the result.
    pub fn is_incomplete(&self) -> bool {
        self.lacks_devices() || self.reports().any(|report| self.awaits(report))
    }

    fn lacks_devices(&self) -> bool {
        self.unknown_scope().is_some() || self.unknown_targets().next().is_some()
    }

    /// Whether the report's device may yet get its pools.
    pub fn awaits(&self, report: &Report) -> bool {
        let may_be_mlx5 = self.request.scope.is_some() || report.device.is_card();
        (report.lacks_pools() || report.was_skipped() && may_be_mlx5)
            && report.support != PoolSupport::Never
            || report.is_out_of_reach()
    }

    /// Keeps the memory of an endless run flat.
    pub fn forget_earlier_reports(&mut self) {
        self.earlier.clear();
    }

    /// Whether some device that has pools lacks a setting that waiting may bring.
    pub fn has_retries(&self) -> bool {
        self.visits.values().any(|visit| visit.has_pools && visit.is_worth_retrying)
    }

    /// The next pass also visits those devices.
    pub fn retry_failures(&mut self) {
        self.visits.values_mut().for_each(|visit| visit.is_retry_due = visit.is_worth_retrying);
    }

    /// With a scope, the targets whose name no device or interface has.
    pub fn targets_passed_over(&self) -> impl Iterator<Item = &Target> {
        let Request { settings, scope, prunes, .. } = self.request;
        let unbound =
            settings.targets.iter().enumerate().filter(|&(id, _)| !self.lines.is_bound(id));
        // Without a scope, and when pruning, they are failures.
        unbound.map(|(_, target)| target).filter(move |Target { selector, .. }| {
            scope.is_some() && !prunes && selector.is_name() && !selector.is_wildcard()
        })
    }

    /// Whether a line for several devices may be for this function, which has no device yet.
    pub fn may_be_for(&self, function: Function) -> bool {
        let may_mean = |selector: &Selector| {
            selector.is_wildcard()
                && (!selector.is_pf() || matches!(function, Function::Physical(_)))
        };
        self.request.scope.is_none_or(may_mean) && self.request.settings.selectors().any(may_mean)
    }

    pub fn unknown_scope(&self) -> Option<&Selector> {
        self.request.scope.filter(|_| self.devices_in_scope().next().is_none())
    }

    /// The targets that lack a device, where that is a failure.
    pub fn unknown_targets(&self) -> impl Iterator<Item = (TargetId, &Target)> {
        let Request { settings, scope, prunes, .. } = self.request;
        settings.targets.iter().enumerate().filter(move |&(id, target)| {
            // With a scope, lines for other devices are passed over, but they do hold up pruning.
            !self.lines.is_bound(id)
                && (prunes || scope.is_none() && self.matters_at_this_stage(target))
        })
    }

    /// A check passes over aging periods, which cannot be read back.
    fn matters_at_this_stage(&self, target: &Target) -> bool {
        self.request.stage != Stage::Check || target.has_pins()
    }

    /// The targets that still need a device with pools.
    fn targets_without_pools(&self) -> BTreeSet<TargetId> {
        let devices = self.devices.iter().filter(|device| self.visit_with_pools(device).is_some());
        let mut with_pools = BTreeSet::new();
        with_pools.extend(devices.flat_map(|device| self.lines.targets_of(device.index)));
        // A line for several devices may have its pools outside the scope. A check cannot rely on that.
        let has_others = self.request.scope.is_some() && self.request.stage != Stage::Check;
        let needs_pools = |target: &Target| {
            self.matters_at_this_stage(target) && !(has_others && target.selector.is_wildcard())
        };
        let targets = self.request.settings.targets.iter().enumerate();
        targets
            .filter(|(id, target)| !with_pools.contains(id) && needs_pools(target))
            .map(|(id, _)| id)
            .collect()
    }

    fn devices_in_scope(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(|device| self.scope.targets_of(device.index).next().is_some())
    }

    fn visit_with_pools(&self, device: &Device) -> Option<Visit> {
        self.visits.get(&device.index).copied().filter(|visit| visit.has_pools)
    }
}
