//! `flush`.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{ExitStatus, Result};
use crate::host::map_side_by_side;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::pools::event::Event;
use crate::pools::flush::Flush;
use crate::pools::render::{json, text};
use crate::pools::report::{Report, Stage};
use crate::pools::steps::Intent;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "flush",
    spelling: Spelling::WHOLE,
    purpose: "free the idle handles above each pin now",
    usage: "[dev DEV] [key KEY] [--dry-run] [--unpin]\n\n\
        Pins and the aging period stay as they are. With --unpin the pins go too,\n\
        and so every idle handle is freed.\n",
    examples: &[example("frmr flush --dry-run", "see what would be freed")],
    options: Flags::RESULTS.and(&[Flag::DryRun, Flag::Unpin, Flag::From]),
    output: OutputUse::Replace,
    has_results: true,
    parse,
};

struct FlushDevices {
    devices: Selector,
    flush: Flush,
    stage: Stage,
    format: Format,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let (mut devices, mut key) = (None, None);
    while !words.is_empty() {
        match words.keyword(&["dev", "key"])? {
            "dev" => devices = Some(words.device(devices)?),
            _ if key.is_some() => return Err(usage!("'key' is given twice")),
            _ => key = Some(PoolKey::parse(words.value("key")?)?),
        }
    }
    let stage = if options.has(Flag::DryRun) { Stage::DryRun } else { Stage::Live };
    if stage == Stage::Live {
        options.refuse_capture()?;
    }
    Ok(Box::new(FlushDevices {
        devices: devices.unwrap_or_else(Selector::all),
        flush: Flush { key, unpins: options.has(Flag::Unpin) },
        stage,
        format: options.results_format(),
    }))
}

impl Command for FlushDevices {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let devices = machine.devices_to_change(&self.devices)?;
        let reports: Vec<Report> = if self.stage == Stage::Live {
            map_side_by_side(machine.host, devices, |device, host| {
                self.flush.execute(host, &device)
            })
        } else {
            devices.iter().map(|device| self.flush.preview(&mut machine.kernel, device)).collect()
        };
        let is_blank = |report: &Report| report.events.is_empty() && report.error.is_none();
        if let Some(key) = self.flush.key.filter(|_| reports.iter().all(is_blank)) {
            return Err(failure!("there is no pool {key}; 'frmr show' lists them"));
        }
        self.tell(console, &reports);
        Ok(())
    }
}

impl FlushDevices {
    fn tell(&self, console: &mut Console, reports: &[Report]) {
        let any = |test: fn(&Report) -> bool| reports.iter().any(test);
        console.begin_results(self.format);
        for report in reports.iter().filter(|_| self.format == Format::Text) {
            let lines = text::changes(report, self.stage, Intent::Apply).chain(text::freed(report));
            lines.for_each(|line| console.print_line(line));
        }
        let has_freed = any(|report| report.has(|event| event.has_freed() || event.differs()));
        console.has_changed |= has_freed && self.stage == Stage::Live;
        let is_freeing = any(|report| report.is_freeing);
        if is_freeing {
            console.say(
                "the handles have left their pools, but freeing may still go on: the driver's \
                 counters in debugfs do not show that it has ended",
            );
        }
        if any(|report| report.error.is_some() || report.has(Event::is_failure)) {
            console.status = ExitStatus::Failure;
            if !has_freed {
                console.abandon_output();
            }
        } else if !has_freed {
            console.hint("no pool has idle handles above its pin");
        }
        for complaint in text::complaints(reports, self.stage) {
            console.complain(complaint.message);
        }
        if let Format::Json { pretty } = self.format {
            console.print_results(
                json::of_reports(reports, self.stage).with("freeing", is_freeing),
                pretty,
            );
        }
    }
}
