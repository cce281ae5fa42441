//! Holds the pins to the settings. A command is only advised after a dry run of it has succeeded.

use crate::error::{ExitStatus, Result};
use crate::host::Facts;
use crate::machine::Machine;
use crate::output::shell::device_word;
use crate::pools::event::{Event, Outcome};
use crate::pools::pass::{Pass, Request};
use crate::pools::pipeline;
use crate::pools::report::{Report, RunMode};
use crate::pools::steps::Intent;
use crate::rdma::selector::Selector;
use crate::rdma::snapshot::PoolSupport;
use crate::settings::{self, Boot, DEFAULT_FILE, LIMIT_MIB, Loaded, Settings};
use crate::status::capacity::is_short_of_room;
use crate::status::state::{DeviceState, DifferingPins, MachineState, ShortPool};

/// The settings that a boot applies, if any. `file` is what could be read of their file.
pub fn load_settings(facts: &dyn Facts, file: Option<Vec<u8>>) -> Result<Option<Settings>> {
    let read_file = || match file {
        Some(text) if text.len() as u64 > LIMIT_MIB << 20 => {
            Err(usage!("{DEFAULT_FILE} is larger than {LIMIT_MIB} MiB"))
        }
        file => Ok(file),
    };
    match settings::load(DEFAULT_FILE.as_bytes(), read_file, &Boot::read(facts))? {
        Loaded::Settings(settings) => Ok(Some(settings)),
        Loaded::Nothing | Loaded::Off(_) => Ok(None),
    }
}

/// Gives the devices that the settings name, and that are not here.
pub fn compare(
    machine: &mut Machine,
    settings: &Settings,
    asked: &Selector,
    state: &mut MachineState,
) -> Result<Vec<Selector>> {
    let scope = Some(asked).filter(|it| !it.is_all());
    let pass = dry_run(machine, settings, scope, Intent::Apply)?;
    let succeeds = pass.exit_status() == ExitStatus::Success;
    for state in &mut state.devices {
        let command = succeeds.then(|| match scope {
            Some(_) => format!("frmr apply --cmdline dev {}", device_word(&state.device)),
            None => "frmr apply --cmdline".into(),
        });
        let report = pass.reports.iter().find(|it| it.device.index == state.device.index);
        state.differing_pins = report.and_then(|report| differing(report, command));
    }
    let unknown = pass.unknown_targets().map(|(_, target)| target.selector.clone());
    Ok(unknown.filter(|selector| !selector.is_wildcard()).collect())
}

fn differing(report: &Report, command: Option<String>) -> Option<DifferingPins> {
    let mut pins = DifferingPins { count: 0, of: 0, needs_handles: false, command };
    for event in &report.events {
        if let Event::Pin { request, pool, outcome } = event
            && *outcome != Outcome::Joined
        {
            pins.of += 1;
            pins.count += usize::from(event.differs() && pool.pinned != request.count);
            pins.needs_handles |= pool.needs_handles_for(request.count);
        }
    }
    let has_pools = report.error.is_none() && report.support == PoolSupport::Certain;
    (has_pools && pins.count > 0).then_some(pins)
}

/// Such a pool is filled if there is room, and otherwise its pin comes down to what it holds.
pub fn short_pool(machine: &mut Machine, state: &DeviceState) -> Option<ShortPool> {
    let pool = *state.snapshot.pools.iter().find(|it| it.is_short())?;
    let count = if is_short_of_room(state) { pool.held() as u32 } else { pool.pinned };
    let line = format!("dev all pinned {} {count}", pool.key);
    let succeeds = Settings::parse(b"", line.as_bytes()).is_ok_and(|settings| {
        let scope = Selector::exactly(&state.device.name);
        let pass = dry_run(machine, &settings, Some(&scope), Intent::Set);
        pass.is_ok_and(|pass| pass.exit_status() == ExitStatus::Success)
    });
    Some(ShortPool { pool, cure: succeeds.then_some(count) })
}

fn dry_run<'a>(
    machine: &mut Machine,
    settings: &'a Settings,
    scope: Option<&'a Selector>,
    intent: Intent,
) -> Result<Pass<'a>> {
    let mode = RunMode::DryRun;
    pipeline::single_pass(
        machine,
        Request { settings, scope, intent, mode, prunes: false, is_forced: false },
    )
}
