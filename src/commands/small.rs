//! What stands in for the other commands in the build for appliances.

use super::command::{Action, Command, OutputUse, action};
use crate::cli::{Options, Words, lacking};
use crate::error::{Error, Result};
use crate::machine::Need;
use crate::rdma::DumpRequest;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::rdma::table::POOLS;
use crate::text::Inert;

pub static SHOW: Command = Command {
    name: "show",
    purpose: "list the pools",
    usage: "[[dev] DEV]\n",
    examples: &[("frmr show", "the pools")],
    output: OutputUse::None,
    parse,
    ..Command::DEFAULT
};

/// The error for the next word, whether the full build knows it or not.
pub fn lacks(words: &Words) -> Error {
    lacking(format_args!("'{}'", Inert(words.rest().first().map_or(&[], Vec::as_slice))))
}

fn parse(words: &mut Words, _: &Options) -> Result<Action> {
    words.take_any(&["pools", "frmr_pools"]);
    // A word that is no device may be one of the full build's.
    let (typo, is_bare) = (lacks(words), !words.is_next("dev"));
    let device = words.optional_device().map_err(|it| if is_bare { typo.clone() } else { it })?;
    let selector = device.unwrap_or_else(Selector::all);
    words.bare_device.iter_mut().for_each(|it| it.typo = typo.clone());
    if !words.is_empty() {
        return Err(lacks(words));
    }
    action(move |machine, console| {
        for device in &machine.devices(&selector, Need::Name)? {
            let listed =
                machine.kernel.dump(DumpRequest::new(&POOLS, device, false), &mut |entry| {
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
    })
}
