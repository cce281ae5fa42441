//! `metrics`.

use super::verb::{Command, OutputUse, Verb, example};
use crate::card::{Depth, no_answer};
use crate::cli::{Flag, Flags, Spelling};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;
use crate::status::metrics::{self, DeviceMetrics};

pub static VERB: Verb = Verb {
    name: "metrics",
    spelling: Spelling::WHOLE,
    purpose: "print Prometheus metrics",
    usage: "[[dev] DEV] [--from FILE] [--output FILE]\n\n\
        The output suits node_exporter's textfile collector.\n",
    examples: &[example("frmr metrics --output frmr.prom", "write a file for node_exporter")],
    options: Flags::of(&[Flag::From, Flag::Output]),
    output: OutputUse::Replace,
    has_results: false,
    parse: |words, _| Ok(Box::new(Metrics(words.optional_device()?.unwrap_or_else(Selector::all)))),
};

struct Metrics(Selector);

impl Command for Metrics {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let mut devices = Vec::new();
        let meant = machine.devices_to_read(&self.0)?;
        let cards = machine.read_cards(&meant, Depth::Ports);
        for (device, card) in meant.into_iter().zip(cards) {
            if card.is_silent {
                console.fail(no_answer().at(&device));
            }
            let read = DeviceMetrics::read(machine, device, card);
            console.carry_on(&read.device, read.snapshot.as_ref().map_err(Clone::clone))?;
            devices.push(read);
        }
        console.output.buffer.extend(metrics::text(&devices));
        Ok(())
    }
}
