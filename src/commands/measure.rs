//! `measure`.

use rustix::io::Errno;

use super::command::{Action, Command, action};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::{ExitStatus, Result, Strerror};
use crate::host::Stream;
use crate::machine::{Machine, Need};
use crate::measure::cost::{Cost, costs};
use crate::measure::reading::Reading;
use crate::measure::render::{self, SETTINGS_DIRECTORY, Situation};
use crate::output::json::{Json, JsonObject};
use crate::output::{Console, Format};
use crate::rdma::selector::Selector;
use crate::text::Inert;

pub static COMMAND: Command = Command {
    name: "measure",
    purpose: "run a command, and count the handles that it had to wait for",
    usage: "[[dev] DEV] [-j] [--output FILE] -- COMMAND...\n\n\
        Like time, it reports on stderr and exits with the command's status. It counts\n\
        all that happens on a device meanwhile. Without root and debugfs, the count is\n\
        a lower bound.\n",
    examples: &[
        ("frmr measure -- ./train --epochs 1", "what one run costs"),
        ("frmr measure dev mlx5_0 -- sleep 60", "a minute of a running service"),
    ],
    options: Flags::RESULTS,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    if options.has(Flag::Batch) {
        return Err(usage!("measure cannot be used in a batch"));
    }
    let Some((program, arguments)) = words.take_last(options.words_after_dashes).split_first()
    else {
        return Err(usage!("measure needs '--' and then a command, as in 'measure -- sleep 60'"));
    };
    let (program, arguments) = (program.clone(), arguments.to_vec());
    let selector = words.optional_device()?.unwrap_or_else(Selector::all);
    let (format, is_for_stderr) = (options.format(), !options.has(Flag::Output));
    action(move |machine, console| {
        // Only `all` may mean no device: the command may be about to add one.
        let devices = machine.devices(&selector, Need::Location);
        let devices = devices.map_err(|error| fatal!("{error}; the command was not started"))?;
        let before = Reading::of_each(machine, devices);

        let ran = machine.host.run_program(&program, &arguments);
        // As a shell gives it.
        let not_run = |errno| if errno == Errno::NOENT { 127 } else { 126 };
        console.status = ExitStatus::OfCommand(ran.unwrap_or_else(not_run));
        console.begin_results(format);
        ran.map_err(|errno| fatal!("cannot run '{}': {}", Inert(&program), Strerror(errno)))?;

        let after = read_again(machine, &selector, &before);
        let after =
            after.map_err(|error| error.at("the command has run, but cannot be measured"))?;
        let situation = Situation {
            is_for_all_devices: selector.is_all(),
            has_settings_directory: machine.facts.exists(SETTINGS_DIRECTORY),
        };
        report(console, &costs(&before, &after), situation, format);
        if is_for_stderr {
            // There is nowhere left to report a failure to.
            let _ = machine.host.write(Stream::Stderr, &std::mem::take(&mut console.output.buffer));
        }
        Ok(())
    })
}

/// A device that has been renamed is still meant.
fn read_again(
    machine: &mut Machine,
    selector: &Selector,
    before: &[Reading],
) -> Result<Vec<Reading>> {
    let mut devices = machine.all_devices(&[selector], Need::Location)?;
    let meant = selector.select(&devices).into_iter().chain(before.iter().map(|it| &it.device));
    let indexes = Vec::from_iter(meant.map(|device| device.index));
    devices.retain(|device| indexes.contains(&device.index));
    Ok(Reading::of_each(machine, devices))
}

fn report(console: &mut Console, costs: &[Cost], situation: Situation, format: Format) {
    for Cost { device, errors, .. } in costs {
        errors.iter().for_each(|error| console.complain(error.clone().at(device)));
    }
    let Some(pretty) = format.json() else { return console.print(&render::text(costs, situation)) };
    let devices = Json::array(costs.iter().map(|cost| render::json(cost, situation)));
    let status = u32::from(console.status.code());
    console.print_results(
        JsonObject::new().with("devices", devices).with("exit_status", status),
        pretty,
    );
}
