//! `suggest`: the pins for the workload that has run, as settings.

use super::draft::{self, Draft, Pin};
use super::{Context, OutputUse, Verb, runner};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::pools::learn::{self, can_pin};
use crate::rdma::selector::Selector;

/// A total beyond this share of the device's limit on regions gets a warning.
const NEAR_LIMIT_PERCENT: u64 = 80;
const MAX_EVIDENCE: usize = 4;

pub static VERB: Verb = Verb {
    name: "suggest",
    spelling: Spelling::WHOLE,
    purpose: "print pins for the workload that has run",
    usage: "[dev DEV] [--headroom PERCENT] [--from FILE] [--output FILE]\n\n\
        Run it after the workload. --output keeps aging lines and other devices' lines.\n",
    options: Flags::RESULTS.and(&[Flag::From, Flag::Headroom]),
    output: OutputUse::Merge,
    has_results: true,
    parse: |words, _| {
        let selector = words.device()?.unwrap_or_else(Selector::all);
        runner(move |context, options| suggest(context, &selector, options))
    },
};

fn suggest(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    let is_json = context.gather_errors(options);
    let mut drafts =
        draft::read(context, selector, "no pool has been used yet; run the workload first")?;
    drafts.iter_mut().for_each(|draft| describe(draft, options.headroom_percent));
    draft::deliver(context, drafts, is_json, options)
}

fn describe(draft: &mut Draft, headroom_percent: u64) {
    let (pools, limit) = (draft.map.pools().to_vec(), draft.region_limit);
    for suggestion in learn::suggest(&pools, headroom_percent) {
        let count = suggestion.count.min(limit.unwrap_or(u64::MAX)).min(u32::MAX.into()) as u32;
        let mut note = String::new();
        for pool in suggestion.evidence.iter().take(MAX_EVIDENCE) {
            let start = if note.is_empty() { ": peak" } else { " +" };
            note = format!("{note}{start} {} in {}", pool.max_in_use, pool.key);
        }
        if let more @ 1.. = suggestion.evidence.len().saturating_sub(MAX_EVIDENCE) {
            note = format!("{note} + {more} more pools");
        }
        draft.pins.push(Pin { key: suggestion.key, count, note });
    }
    let mut peaks = 0u64;
    for pool in pools.iter().filter(|pool| pool.max_in_use > 0) {
        if can_pin(pool) {
            peaks = peaks.saturating_add(pool.max_in_use);
        } else {
            let (key, peak) = (pool.key, pool.max_in_use);
            let why =
                if key.has_kernel_key() { "netlink cannot name it" } else { "it is too large" };
            draft.comment(format_args!("warning: cannot pin {key} (peak {peak}): {why}"));
        }
    }
    let total: u64 = draft.pins.iter().map(|pin| u64::from(pin.count)).sum();
    draft.replaces = total > 0;
    if total == 0 {
        return draft.comment(format_args!("no pool that can be pinned has been used"));
    }
    draft.comment(format_args!(
        "total {total} handles, for peaks that add up to {peaks} and {headroom_percent}% headroom"
    ));
    if let Some(limit) =
        limit.filter(|limit| total * 100 >= limit.saturating_mul(NEAR_LIMIT_PERCENT))
    {
        draft.comment(format_args!(
            "warning: that is near or above the device's limit of {limit} regions, which idle \
             handles use up too"
        ));
    }
}
