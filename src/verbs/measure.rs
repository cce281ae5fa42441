//! `measure`.

use rustix::io::Errno;

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{ExitStatus, Result, Strerror};
use crate::host::Stream;
use crate::machine::Machine;
use crate::measure::cost::{Cost, costs};
use crate::measure::reading::Reading;
use crate::measure::render::{self, SETTINGS_FOLDER, Situation};
use crate::output::json::{Json, Object};
use crate::output::{Console, Format};
use crate::rdma::selector::Selector;
use crate::text::Inert;

pub static VERB: Verb = Verb {
    name: "measure",
    spelling: Spelling::WHOLE,
    purpose: "run a command, and count the handles that it had to wait for",
    usage: "[[dev] DEV] [-j] [--output FILE] -- COMMAND...\n\n\
        Like time, it reports on stderr and exits with the command's status. It counts\n\
        all that happens on a device meanwhile. Without root and debugfs, the count is\n\
        a lower bound.\n",
    examples: &[
        example("frmr measure -- ./train --epochs 1", "what one run costs"),
        example("frmr measure dev mlx5_0 -- sleep 60", "a minute of a running service"),
    ],
    options: Flags::RESULTS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

struct Measure {
    selector: Selector,
    program: Vec<u8>,
    arguments: Vec<Vec<u8>>,
    format: Format,
    is_for_stderr: bool,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    if options.has(Flag::Batch) {
        return Err(usage!("measure cannot be used in a batch"));
    }
    let command = words.take_last(options.words_after_dashes);
    let selector = words.optional_device();
    let Some((program, arguments)) = command.split_first() else {
        // No word that is left should be tried as a device.
        words.take_rest();
        return Err(usage!("measure needs '--' and then a command, as in 'measure -- sleep 60'"));
    };
    Ok(Box::new(Measure {
        selector: selector?.unwrap_or_else(Selector::all),
        program: program.clone(),
        arguments: arguments.to_vec(),
        format: options.format(),
        is_for_stderr: !options.has(Flag::Output),
    }))
}

impl Command for Measure {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let before = (self.read_before(machine))
            .map_err(|error| fatal!("{error}; the command was not started"))?;
        let ran = machine.host.run_program(&self.program, &self.arguments);
        // As a shell gives it.
        let not_run = |errno| if errno == Errno::NOENT { 127 } else { 126 };
        console.status = ExitStatus::OfCommand(ran.unwrap_or_else(not_run));
        console.begin_results(self.format);
        ran.map_err(|errno| fatal!("cannot run '{}': {}", Inert(&self.program), Strerror(errno)))?;
        let after = (self.read_after(machine, &before))
            .map_err(|error| error.at("the command has run, but cannot be measured"))?;
        self.report(machine, console, &costs(&before, &after));
        Ok(())
    }
}

impl Measure {
    /// Only `all` may mean no device: the command may be about to add one.
    fn read_before(&self, machine: &mut Machine) -> Result<Vec<Reading>> {
        let devices = machine.devices_to_read(&self.selector)?;
        Ok(Reading::of_each(machine, devices))
    }

    /// A device that has been renamed is still meant.
    fn read_after(&self, machine: &mut Machine, before: &[Reading]) -> Result<Vec<Reading>> {
        let devices = machine.identified_devices([&self.selector])?;
        let meant = self.selector.select(&devices).into_iter();
        let indexes =
            Vec::from_iter(meant.chain(before.iter().map(|it| &it.device)).map(|it| it.index));
        let devices = devices.into_iter().filter(|device| indexes.contains(&device.index));
        Ok(Reading::of_each(machine, devices.collect()))
    }

    fn report(&self, machine: &Machine, console: &mut Console, costs: &[Cost]) {
        for Cost { device, errors, .. } in costs {
            errors.iter().for_each(|error| console.complain(error.clone().at(device)));
        }
        let situation = Situation {
            is_for_all_devices: self.selector.is_all(),
            has_settings_folder: machine.facts.exists(SETTINGS_FOLDER),
        };
        match self.format {
            Format::Text => console.print(&render::text(costs, situation)),
            Format::Json { pretty } => {
                let devices = Json::array(costs.iter().map(|cost| render::json(cost, situation)));
                let status = u32::from(console.status.code());
                let results = Object::new().with("devices", devices).with("exit_status", status);
                console.print_results(results, pretty);
            }
        }
        if self.is_for_stderr {
            // There is nowhere left to report a failure to.
            let _ = machine.host.write(Stream::Stderr, &std::mem::take(&mut console.output.buffer));
        }
    }
}
