//! What stands in for the other verbs in the build for appliances.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flags, Options, Spelling, Words, lacking};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::Query;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::rdma::table::POOLS;
use crate::text::Inert;

pub static SHOW: Verb = Verb {
    name: "show",
    spelling: Spelling::WHOLE,
    purpose: "list the pools",
    usage: "[[dev] DEV]\n",
    examples: &[example("frmr show", "the pools")],
    options: Flags::of(&[]),
    output: OutputUse::None,
    has_results: false,
    parse,
};

/// The error for the next word, whether the full build knows it or not.
pub fn lacks(words: &Words) -> Error {
    lacking(format_args!("'{}'", Inert(words.rest().first().map_or(&[], Vec::as_slice))))
}

struct ShowPools(Selector);

fn parse(words: &mut Words, _: &Options) -> Parsed {
    words.take_any(&["pools", "frmr_pools"]);
    let mut devices = None;
    while !words.is_empty() {
        if !words.take("dev") {
            return Err(lacks(words));
        }
        devices = Some(words.device(devices)?);
    }
    Ok(Box::new(ShowPools(devices.unwrap_or_else(Selector::all))))
}

impl Command for ShowPools {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        for device in &machine.devices_to_list(&self.0)? {
            let listed = machine.kernel.dump(Query::new(&POOLS, device, false), &mut |entry| {
                let Pool { key, queue, in_use, max_in_use, pinned } = Pool::decode(entry)?;
                console.print_line(format_args!(
                    "dev {device} key {key} queue {queue} in_use {in_use} max_in_use {max_in_use} \
                     pinned {pinned} "
                ));
                console.output.spill();
                console.output.check()
            });
            console.carry_on(device, listed)?;
        }
        Ok(())
    }
}
