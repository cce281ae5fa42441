//! Takes settings to each of their devices, and waits for those that have not come.

use super::Context;
use super::lines::Place;
use super::pin::{Outcome, Pinner};
use crate::error::{Cause, Error, Result};
use crate::host::Milliseconds;
use crate::host::file::input_name;
use crate::rdma::device::Device;
use crate::rdma::selector::{self, Selector};
use crate::text::{Inert, add_to_list};
use crate::tuning::plan::Mode;
use crate::tuning::settings::{DeviceSettings, Settings};

const POLL: Milliseconds = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Change,
    /// The silent dry run before a `set`.
    Rehearsal,
    DryRun,
    Check,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub settings: &'a Settings,
    pub file: &'a [u8],
    /// The devices to keep to.
    pub only: Option<&'a Selector>,
    pub mode: Mode,
    pub purpose: Purpose,
    pub prune: bool,
    pub wait: Milliseconds,
}

#[derive(Default)]
pub struct Report {
    /// Lines in the words of the settings file.
    pub changes: Vec<u8>,
    /// What the plan, the kernel or a missing device stood in the way of.
    pub not_done: Vec<Error>,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.not_done.is_empty()
    }
}

/// What a run that waits has got through so far.
#[derive(Default)]
struct State {
    report: Report,
    /// Devices that have had their settings. A new name may bring new ones.
    settled: Vec<(u32, Vec<u8>)>,
    /// For each target, whether a device with pools has had its settings.
    served: Vec<bool>,
    /// What is still missing, to report if the time runs out.
    missing: Vec<Error>,
    is_waiting: bool,
}

impl Job<'_> {
    pub fn run(&self, context: &mut Context) -> Result<Report> {
        let deadline = context.host.uptime() + self.wait;
        let mut state = State::default();
        state.served.resize(self.settings.targets.len(), false);
        loop {
            let time_left =
                if self.wait == 0 { 0 } else { deadline.saturating_sub(context.host.uptime()) };
            match context.kernel.devices() {
                Ok(devices) => match self.attempt(context, &devices, &mut state) {
                    // What was done before it is still told.
                    Err(error) if !state.report.is_empty() => {
                        state.report.not_done.push(error);
                        return Ok(state.report);
                    }
                    attempted => attempted?,
                },
                // The RDMA core itself may not be loaded yet.
                Err(_) if time_left > 0 => state.is_waiting = true,
                Err(error) => return Err(error),
            }
            if !state.is_waiting || time_left == 0 {
                state.report.not_done.append(&mut state.missing);
                return Ok(state.report);
            }
            // Whoever gives up on the wait should know what is done.
            if self.purpose == Purpose::Change {
                context.output.buffer.append(&mut state.report.changes);
                context.output.flush();
            }
            context.host.sleep(POLL.min(time_left));
        }
    }

    /// Gives its settings to each of `devices` that has not had them.
    fn attempt(&self, context: &mut Context, devices: &[Device], state: &mut State) -> Result {
        if let Some(line) = self.settings.pin_without_device.filter(|_| devices.len() > 1) {
            let names = selector::names(devices);
            let error = usage!(
                "a pin spends hardware resources, so it needs 'dev DEV' or 'dev all'; the devices \
                 are {}",
                Inert(&names)
            );
            return Err(self.locate(line, error));
        }
        let in_scope = self.only.unwrap_or(&Selector::all()).marks(devices, context.facts);
        let marks: Vec<_> = self
            .settings
            .targets
            .iter()
            .map(|target| target.selector.marks(devices, context.facts))
            .collect();
        let _lock = if self.purpose == Purpose::Change { Some(context.host.lock()?) } else { None };

        state.is_waiting = false;
        for (position, device) in devices.iter().enumerate() {
            let targets: Vec<bool> =
                marks.iter().map(|marks| marks.get(position) == Some(&true)).collect();
            let is_settled = state
                .settled
                .iter()
                .any(|(index, name)| *index == device.index && *name == device.name);
            if is_settled || in_scope.get(position) != Some(&true) {
                continue;
            }
            if !self.prune && !targets.contains(&true) {
                if self.only.is_some() {
                    context.say(&format_args!(
                        "{device}: no line of {} is for this device",
                        input_name(self.file)
                    ));
                    state.settled.push((device.index, device.name.clone()));
                }
                continue;
            }
            let settings = self.settings.for_device(&targets);
            if self.tune(context, device, &settings, &mut state.report)? {
                state.settled.push((device.index, device.name.clone()));
                for (served, is_meant) in state.served.iter_mut().zip(targets) {
                    *served |= is_meant;
                }
            } else {
                // The device that was asked for may be about to get its pools.
                state.is_waiting |= self.only.is_some() && targets.contains(&true);
            }
        }

        state.missing = self.missing(devices, &in_scope, &marks, &state.served);
        state.is_waiting |= !state.missing.is_empty();
        Ok(())
    }

    /// The devices and pools that the settings are for, and that are not there.
    /// `marks` tells, for each target, which of `devices` it means.
    fn missing(
        &self,
        devices: &[Device],
        in_scope: &[bool],
        marks: &[Vec<bool>],
        served: &[bool],
    ) -> Vec<Error> {
        let mut missing = Vec::new();
        if let Some(only) = self.only.filter(|_| !in_scope.contains(&true)) {
            missing.push(only.unknown(devices));
        }
        for ((target, marks), &served) in self.settings.targets.iter().zip(marks).zip(served) {
            let mut names = Vec::new();
            for ((device, &is_meant), &is_in_scope) in devices.iter().zip(marks).zip(in_scope) {
                if is_meant && is_in_scope {
                    add_to_list(&mut names, &device.name);
                }
            }
            // A check of one device cannot be content with another's pools.
            let is_optional = target.selector.is_wildcard() && self.purpose != Purpose::Check;
            let is_for_others = self.only.is_some() && (names.is_empty() || is_optional);
            let error = match self.purpose {
                _ if served || is_for_others => continue,
                Purpose::Check if !target.has_pins => continue,
                _ if names.is_empty() => target.selector.unknown(devices),
                Purpose::Check => failure!(
                    "{}: no pools, so none of the pins is in place; 'frmr apply' makes them",
                    Inert(&names)
                ),
                _ => failure!(
                    "{}: no FRMR pools: the driver does not use them (so far only mlx5 does), or \
                     has not set them up yet",
                    Inert(&names)
                ),
            };
            missing.push(self.locate(target.first_line, error));
        }
        missing
    }

    /// Tells whether the device is done with, or may yet get its pools.
    fn tune(
        &self,
        context: &mut Context,
        device: &Device,
        settings: &DeviceSettings,
        report: &mut Report,
    ) -> Result<bool> {
        let mut outcome = Outcome::default();
        let tuned =
            Pinner::new(context, device, self.mode, self.purpose != Purpose::Change, &mut outcome)
                .and_then(|mut pinner| self.carry_out(&mut pinner, settings));
        let has_work = !outcome.changes.is_empty() || !outcome.failures.is_empty();
        // A check cannot tell a cold device from one without pools.
        if outcome.lacks_pools || self.purpose == Purpose::Check && !outcome.has_pools && has_work {
            return Ok(false);
        }
        report.changes.append(&mut outcome.changes);
        if self.purpose == Purpose::DryRun {
            report.changes.append(&mut outcome.guesses);
        }
        if self.purpose != Purpose::Rehearsal {
            for notice in &outcome.notices {
                context.say(&format_args!("{device}: {notice}"));
            }
        }
        for (line, error) in outcome.failures {
            report.not_done.push(self.locate(line, error.at(device)));
        }
        match tuned {
            Err(error) if error.cause() == Cause::Removed && self.wait > 0 => return Ok(false),
            Err(error) if error.ends_command() => return Err(error),
            Err(error) if self.purpose == Purpose::Check => context.fail(error.at(device)),
            // This must not hold up the other devices, and the real run will meet it again.
            Err(_) if self.purpose == Purpose::Rehearsal => {}
            Err(error) => report.not_done.push(error.at(device)),
            Ok(()) => {}
        }
        Ok(true)
    }

    fn carry_out(&self, pinner: &mut Pinner, settings: &DeviceSettings) -> Result {
        if let Some(aging) = settings.aging.filter(|_| self.purpose != Purpose::Check) {
            pinner.set_aging(aging)?;
        }
        // Before the pins, whose new pools may put an old one out of reach, and again
        // after them, when it is known which pools they were for.
        if self.prune && self.purpose == Purpose::Change {
            pinner.prune(&settings.wishes, false)?;
        }
        // Loose keys may all land on one pool, so each is read back before the next.
        let batch = if self.mode == Mode::Loose { 1 } else { usize::MAX };
        settings.wishes.chunks(batch).try_for_each(|wishes| pinner.pin(wishes))?;
        if self.prune { pinner.prune(&settings.wishes, true) } else { Ok(()) }
    }

    fn locate(&self, line: u32, error: Error) -> Error {
        if line == 0 { error } else { error.at(&Place { file: self.file, line }) }
    }
}
