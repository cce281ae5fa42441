//! `suggest`: the pins for a workload that has run, or that is described, as settings.

use std::mem::swap;

use super::advice::Advice;
use super::draft::{self, Draft};
use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::host::input_name;
use crate::index::Index;
use crate::pools::learn::cap::Cap;
use crate::pools::learn::ladder::{self, Sizes};
use crate::pools::learn::{self, regions};
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::text::Inert;

pub static VERB: Verb = Verb {
    name: "suggest",
    spelling: Spelling::WHOLE,
    purpose: "print pins for a workload",
    usage: "[dev DEV] [regions COUNT SIZE[,FLAG]...]...\n\n\
        Run it after the workload, or describe the workload's regions. A FLAG is\n\
        relaxed, unordered, odp, huge, dmabuf or ats; see 'frmr help key'.\n  \
        --output FILE       add to a settings file, keeping each pool's higher count\n  \
        --replace           forget the file's old pins\n  \
        --headroom PERCENT  add to each count\n  \
        --exact             add no spare handles and no empty pools\n  \
        --max-memory SIZE   the most table memory for each device\n  \
        --max-handles N     the most handles for each device\n  \
        --from FILE         read a capture; give it once for each machine\n  \
        --as DEV            write one set of lines, for DEV\n",
    options: Flags::RESULTS.and(&[
        Flag::From,
        Flag::Headroom,
        Flag::Exact,
        Flag::Replace,
        Flag::As,
        Flag::MaxMemory,
        Flag::MaxHandles,
    ]),
    output: OutputUse::Merge,
    has_results: true,
    parse,
};

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    let (mut device, mut described) = (None, Vec::new());
    while !words.is_empty() {
        if words.keyword("dev regions")? == "dev" {
            words.device_once(&mut device)?;
        } else {
            let (count, size) = (words.value("regions")?, words.value("regions COUNT")?);
            regions::parse(&mut described, count, size, rustix::param::page_size() as u64)?;
        }
    }
    let mut written_as = options.written_as.as_deref();
    if !described.is_empty() {
        if options.is_given(Flag::From) {
            return Err(usage!("--from does not go with 'regions', which needs no earlier run"));
        }
        written_as = written_as.or(device.as_ref().map(|it| &it.0[..])).or(Some(b"pf"));
    }
    let mut drafts = Vec::new();
    if let Some(id) = written_as {
        check_id(id)?;
        draft::add(&mut drafts, id, &mut |draft| swap(&mut draft.pins, &mut described));
    }
    let device = device.unwrap_or_else(Selector::all);
    let Some(context) = context else { return Ok(()) };
    let is_json = context.gather_errors(options);
    match drafts.first_mut() {
        Some(described) if !described.pins.is_empty() => advise(described, false, options),
        _ => learn_from_all(context, &device, &mut drafts, options)?,
    }
    draft::deliver(context, &mut drafts, is_json, options)
}

/// The word goes into a settings file as it is.
fn check_id(word: &[u8]) -> Result {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:*?[]!^".contains(byte);
    if word.is_empty() || !word.iter().all(is_plain) {
        return Err(usage!(
            "cannot write lines for '{}': use pf, all, an address, or a plain name or glob",
            Inert(word)
        ));
    }
    Ok(())
}

/// Reads one capture at a time, so that a fleet takes no more memory than a machine. If there is a
/// draft already, it is to serve every device.
fn learn_from_all(
    context: &mut Context,
    selector: &Selector,
    drafts: &mut Vec<Draft>,
    options: &Options,
) -> Result {
    let is_one = !drafts.is_empty();
    let is_pooled = is_one || !options.earlier_captures.is_empty();
    let mut ids = Index::default();
    let mut learn = |context: &mut Context| {
        let mut read = Vec::new();
        draft::read(context, selector, &mut read)?;
        for draft in &mut read {
            learn_from_peaks(draft, options);
            if is_pooled {
                draft.index = None;
                ids.add(&draft.id, if is_one { 0 } else { drafts.len() });
            }
            match ids.get(&draft.id).first().and_then(|&known| drafts.get_mut(known)) {
                Some(known) => absorb(known, draft),
                None => draft::add(drafts, b"", &mut |new| swap(new, draft)),
            }
        }
        Ok(())
    };
    for path in &options.earlier_captures {
        context.on_capture(path, &mut learn)?;
    }
    learn(context).map_err(|error| match &options.from {
        Some(path) if !options.earlier_captures.is_empty() => error.at(&input_name(path)),
        _ => error,
    })
}

fn learn_from_peaks(draft: &mut Draft, options: &Options) {
    for pool @ &Pool { ref key, max_in_use: peak, .. } in draft.map.pools() {
        if peak > 0 && learn::can_pin(pool) {
            learn::add(&mut draft.pins, key, peak, peak, format_args!("peak {peak} in {key}"));
        } else if peak > 0 {
            let why =
                if key.has_kernel_key() { "netlink cannot name it" } else { "it is too large" };
            let warning = format_args!("warning: cannot pin {key} (peak {peak}): {why}");
            draft::comment(&mut draft.comments, warning);
        }
    }
    advise(draft, true, options);
}

/// Lays out the draft's regions, which may move to other pools or are known not to.
fn advise(draft: &mut Draft, may_move: bool, options: &Options) {
    let sizes = if options.has(Flag::Exact) { Sizes::PowersOfTwo } else { Sizes::Frugal };
    draft.replaces = !draft.pins.is_empty();
    draft.advice = Some(Advice {
        sizes,
        keeps_old_pins: !options.has(Flag::Replace),
        cap: Cap {
            handles: options.max_handles.unwrap_or(u64::MAX),
            bytes: options.max_memory.unwrap_or(u64::MAX),
        },
        headroom_percent: options.headroom_percent,
        regions: Cap::used_by(&draft.pins).handles,
    });
    match may_move && sizes == Sizes::Frugal {
        true => learn::add_up_with_spares(&mut draft.pins),
        false => ladder::add_up(&mut draft.pins, sizes),
    }
    let raise = |count: u64| count.saturating_mul(100 + options.headroom_percent).div_ceil(100);
    for pin in &mut draft.pins {
        (pin.count, pin.needed) = (raise(pin.count), raise(pin.needed));
    }
}

/// Makes `known` serve the workload of `other` too.
fn absorb(known: &mut Draft, other: &mut Draft) {
    let Some(mut advice) = other.advice else { return };
    advice.regions = advice.regions.max(known.advice.map_or(0, |known| known.regions));
    known.advice = Some(advice);
    known.replaces |= other.replaces;
    if !other.map.pools().is_empty() {
        swap(&mut known.map, &mut other.map);
    }
    if let Some(limit) = other.region_limit {
        known.region_limit = Some(limit.min(known.region_limit.unwrap_or(limit)));
    }
    ladder::keep_higher(&mut known.pins, &mut other.pins, advice.sizes);
    if known.comments.is_empty() {
        swap(&mut known.comments, &mut other.comments);
    }
}
