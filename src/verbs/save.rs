//! `save`: the present pins, as settings.

use super::{Context, OutputUse, Verb, draft};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::pools::learn;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "save",
    spelling: Spelling::WHOLE,
    purpose: "print the present pins as settings",
    usage: "[dev DEV] [--from FILE] [--output FILE]\n\n\
        --output keeps the file's aging lines and other devices' lines.\n",
    options: Flags::RESULTS.and(&[Flag::From]),
    output: OutputUse::Merge,
    has_results: true,
    parse: |words, options, context| {
        let selector = words.device()?.unwrap_or_else(Selector::all);
        let Some(context) = context else { return Ok(()) };
        save(context, &selector, options)
    },
};

fn save(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    let is_json = context.gather_errors(options);
    let mut drafts = Vec::new();
    draft::read(context, selector, &mut drafts)?;
    for draft in &mut drafts {
        for pool in draft.map.pools() {
            let (pins, count) = (&mut draft.pins, pool.pinned.into());
            if pool.is_short() {
                let held = pool.held();
                learn::add(pins, &pool.key, count, count, format_args!("holds only {held} now"));
            } else if count > 0 {
                learn::add(pins, &pool.key, count, count, format_args!(""));
            }
        }
        draft.replaces = !draft.map.pools().is_empty();
        if draft.pins.is_empty() {
            draft::comment(&mut draft.comments, format_args!("no pool is pinned"));
        }
        let aging = format_args!("the aging period cannot be read back, so it is not saved");
        draft::comment(&mut draft.comments, aging);
    }
    draft::deliver(context, &mut drafts, is_json, options)
}
