//! `metrics`.

use super::command::{Action, Command, action};
use crate::card::{Depth, no_answer};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::machine::Need;
use crate::metrics::{self, DeviceMetrics};
use crate::rdma::selector::Selector;

pub static COMMAND: Command = Command {
    name: "metrics",
    purpose: "print Prometheus metrics",
    usage: "[[dev] DEV] [--from FILE] [--output FILE]\n\n\
        The output suits node_exporter's textfile collector.\n",
    examples: &[("frmr metrics --output frmr.prom", "write a file for node_exporter")],
    options: Flags::of(&[Flag::From, Flag::Output]),
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, _: &Options) -> Result<Action> {
    let selector = words.optional_device()?.unwrap_or_else(Selector::all);
    action(move |machine, console| {
        let mut devices = Vec::new();
        let meant = machine.devices(&selector, Need::Location)?;
        let cards = machine.read_cards(&meant, Depth::METRICS);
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
    })
}
