//! `save`: the present pins, as settings.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;
use crate::suggest::deliver::{Destination, deliver};
use crate::suggest::draft::Draft;
use crate::suggest::{advice, reading};

pub static VERB: Verb = Verb {
    name: "save",
    spelling: Spelling::WHOLE,
    purpose: "print the present pins as settings",
    usage: "[[dev] DEV] [--from FILE] [--output FILE]\n\n\
        --output keeps the file's aging lines and other devices' lines.\n",
    examples: &[example("frmr save --output frmr.conf", "keep the present pins")],
    options: Flags::RESULTS.and(&[Flag::From]),
    output: OutputUse::Merge,
    has_results: true,
    parse,
};

struct Save {
    devices: Selector,
    destination: Destination,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let devices = words.optional_device()?.unwrap_or_else(Selector::all);
    Ok(Box::new(Save { devices, destination: Destination::of(options) }))
}

impl Command for Save {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        self.run_in_batch(machine, console).map(drop)
    }

    fn run_in_batch(&self, machine: &mut Machine, console: &mut Console) -> Result<Vec<Draft>> {
        console.begin_results(self.destination.format);
        let readings = reading::read(machine, console, &self.devices)?;
        let drafts: Vec<_> = readings.into_iter().map(advice::present_pins).collect();
        deliver(machine, console, &drafts, &self.destination).map(|()| drafts)
    }
}
