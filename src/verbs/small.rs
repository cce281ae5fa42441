//! What stands in for the other verbs in the build for appliances.

use super::{Context, OutputUse, Verb};
use crate::cli::options::lacking;
use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::{Error, Result};
use crate::rdma::Query;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::rdma::table::POOLS;
use crate::text::{Inert, put};

pub static SHOW: Verb = Verb {
    name: "show",
    spelling: Spelling::WHOLE,
    purpose: "list the pools",
    usage: "[dev DEV]\n",
    options: Flags::of(&[]),
    output: OutputUse::None,
    has_results: false,
    parse,
};

/// The error for the next word, whether the full build knows it or not.
pub fn lacks(words: &Words) -> Error {
    lacking(&format_args!("'{}'", Inert(words.rest().first().map_or(&[], Vec::as_slice))))
}

fn parse(words: &mut Words, _: &Options, context: Option<&mut Context>) -> Result {
    words.take("pools frmr_pools");
    let mut selector = None;
    while !words.is_empty() {
        words.take("dev").ok_or_else(|| lacks(words))?;
        words.device_once(&mut selector)?;
    }
    let Some(context) = context else { return Ok(()) };
    show(context, &selector.unwrap_or_else(Selector::all))
}

fn show(context: &mut Context, selector: &Selector) -> Result {
    for device in &context.devices(selector, false)? {
        let output = &mut context.output;
        let listed = context.kernel.dump(Query::new(&POOLS, device, false), &mut |entry| {
            let Pool { key, queue, in_use, max_in_use, pinned } = &Pool::decode(entry)?;
            put!(
                &mut output.buffer,
                "dev {device} key {key} queue {queue} in_use {in_use} max_in_use {max_in_use} \
                 pinned {pinned} \n"
            );
            output.spill();
            output.check()
        });
        context.carry_on(device, listed)?;
    }
    Ok(())
}
