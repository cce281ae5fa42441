//! One pass over the devices: which lines are for which, and what the reports come to.
//!
//! A device without pools is a failure only if it is certain to get pools, or if one of its lines
//! has found no device with pools. Otherwise it is skipped.

use super::event::{Event, Outcome, Refusal};
use super::plan::Task;
use super::report::{Report, RunMode};
use super::steps::Intent;
use crate::error::{Cause, ExitStatus, Result};
use crate::machine::{Machine, Need};
use crate::rdma::address::Function;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::{Binding, Settings, Target, TargetId};

/// For all the devices together.
const MAX_SETTINGS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    /// The devices to keep to.
    pub scope: Option<&'a Selector>,
    pub intent: Intent,
    pub mode: RunMode,
    pub prunes: bool,
    /// The pins may take more than half of the memory.
    pub is_forced: bool,
}

impl Request<'_> {
    /// Every device, with all that the lines may call it.
    pub fn list_devices(&self, machine: &mut Machine) -> Result<Vec<Device>> {
        machine.all_devices(
            &Vec::from_iter(self.settings.selectors().chain(self.scope)),
            Need::Location,
        )
    }
}

pub struct Pass<'a> {
    pub request: Request<'a>,
    pub devices: Vec<Device>,
    /// Which devices each line is for.
    pub binding: Binding,
    scope: Binding,
    pub reports: Vec<Report>,
}

impl<'a> Pass<'a> {
    pub fn new(request: Request<'a>) -> Self {
        let (binding, scope) = (Binding::default(), Binding::default());
        Self { request, devices: Vec::new(), binding, scope, reports: Vec::new() }
    }

    /// Binds the settings to `devices`. A line stays with a device that it was bound to before.
    pub fn bind(&mut self, devices: Vec<Device>) -> Result {
        let Request { settings, scope, .. } = self.request;
        settings.check_devices(&devices)?;
        self.binding = self.binding.renewed(&Vec::from_iter(settings.selectors()), &devices);
        self.scope = self.scope.renewed(&[scope.unwrap_or(&Selector::all())], &devices);
        self.devices = devices;
        let targets = self.devices_in_scope().flat_map(|it| self.binding.targets_of(it.index));
        match settings.targets_with(targets).map(|it| it.settings.len()).sum::<usize>() {
            total if total > MAX_SETTINGS => Err(usage!(
                "there are {total} settings for all the devices together, and the limit is \
                 {MAX_SETTINGS}; give 'dev DEV' to do some at a time"
            )),
            _ => Ok(()),
        }
    }

    /// One for each device in the scope of which anything is asked.
    pub fn tasks(&self) -> Vec<Task> {
        let prunes = self.request.prunes && self.unknown_targets().next().is_none();
        let is_asked = |it: &&Device| {
            prunes
                || self.request.scope.is_some()
                || self.binding.targets_of(it.index).next().is_some()
        };
        self.devices_in_scope().filter(is_asked).map(|it| self.task(it, prunes)).collect()
    }

    pub fn task(&self, device: &Device, prunes: bool) -> Task {
        let settings = self.request.settings.for_device(self.binding.targets_of(device.index));
        Task { device: device.clone(), settings, intent: self.request.intent, prunes }
    }

    /// Ends the pass. `served` has the indexes of the devices with pools that earlier ones have left alone.
    pub fn record(&mut self, reports: Vec<Report>, served: &[u32]) {
        let Request { settings, scope, mode, .. } = self.request;
        let noted = |report: Report| {
            // A check sends nothing, so it cannot tell a cold device from one without pools.
            let is_cold = !report.has_pools && report.error.is_none() && report.has(Event::differs);
            match report.failed_by(Cause::NoPools) || mode == RunMode::Check && is_cold {
                true => Report {
                    error: None,
                    ..report.with_outcomes(Outcome::Refused(Refusal::NoPools))
                },
                false => report,
            }
        };
        let reports = Vec::from_iter(reports.into_iter().map(noted));
        let with_pools =
            reports.iter().filter(|it| it.has_reached_pools()).map(|it| it.device.index);
        let is_served =
            self.binding.meaning_any(&Vec::from_iter(with_pools.chain(served.iter().copied())));
        // A line for several devices may have its pools outside the scope. A check cannot rely on that.
        let has_others = scope.is_some() && mode != RunMode::Check;
        let needs_pools = |target: &Target| {
            self.matters_in_this_mode(target) && !(has_others && target.selector.is_wildcard())
        };
        let skipped_if_possible = |report: Report| {
            let unserved =
                self.binding.targets_of(report.device.index).filter(|&id| !is_served(id));
            let is_needed = report.support == PoolSupport::Certain
                || settings.targets_with(unserved).any(needs_pools);
            if report.lacks_pools() && !is_needed {
                report.with_outcomes(Outcome::Skipped)
            } else {
                report
            }
        };
        self.reports = reports.into_iter().map(skipped_if_possible).collect();
    }

    pub fn has(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.reports.iter().any(|report| report.has(&test))
    }

    /// The estimated memory of the tables of the pins that have been reported.
    pub fn table_bytes(&self) -> u64 {
        self.reports.iter().map(Report::table_bytes).fold(0, u64::saturating_add)
    }

    pub fn exit_status(&self) -> ExitStatus {
        let falls_short = self.lacks_devices() || self.has(Event::is_failure);
        match self.request.mode {
            _ if self.reports.iter().any(|report| report.error.is_some()) => ExitStatus::Failure,
            RunMode::Check if falls_short || self.has(Event::differs) => ExitStatus::CheckFailed,
            _ if falls_short => ExitStatus::Failure,
            _ => ExitStatus::Success,
        }
    }

    /// Whether a device or its pools may yet come and change the result.
    pub fn is_incomplete(&self) -> bool {
        self.lacks_devices() || self.reports.iter().any(|report| self.awaits(report))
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

    /// With a scope, the targets whose name no device or interface has.
    pub fn targets_passed_over(&self) -> impl Iterator<Item = &Target> {
        let Request { settings, scope, prunes, .. } = self.request;
        let unbound =
            settings.targets.iter().enumerate().filter(|&(id, _)| !self.binding.is_bound(id));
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
            !self.binding.is_bound(id)
                && (prunes || scope.is_none() && self.matters_in_this_mode(target))
        })
    }

    /// A check passes over aging periods, which cannot be read back.
    fn matters_in_this_mode(&self, target: &Target) -> bool {
        self.request.mode != RunMode::Check || target.has_pins()
    }

    fn devices_in_scope(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(|device| self.scope.targets_of(device.index).next().is_some())
    }
}
