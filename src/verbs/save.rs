//! `save`: the present pins, as settings.

use super::{Context, OutputUse, Verb, draft, runner};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::pools::learn::Pin;
use crate::rdma::pool::Pool;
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
    parse: |words, _| {
        let selector = words.device()?.unwrap_or_else(Selector::all);
        runner(move |context, options| save(context, &selector, options))
    },
};

fn save(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    let is_json = context.gather_errors(options);
    let mut drafts = draft::read(context, selector)?;
    for draft in &mut drafts {
        draft.pins = draft.map.pools().iter().filter(|pool| pool.pinned > 0).map(pin).collect();
        draft.replaces = !draft.map.pools().is_empty();
        if draft.pins.is_empty() {
            draft.comment(format_args!("no pool is pinned"));
        }
        draft.comment(format_args!("the aging period cannot be read back, so it is not saved"));
    }
    draft::deliver(context, drafts, is_json, options)
}

fn pin(pool: &Pool) -> Pin {
    let note =
        if pool.is_short() { format!("holds only {} now", pool.held()) } else { String::new() };
    Pin::new(pool.key, pool.pinned.into(), pool.pinned.into(), note)
}
