//! `suggest`: the pins for a workload that has run, or that is described, as settings.

use super::advice::Advice;
use super::draft::{self, Draft};
use super::{Context, OutputUse, Runner, Verb, runner};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::pools::learn::cap::Cap;
use crate::pools::learn::ladder::{self, Sizes};
use crate::pools::learn::{self, Pin, regions};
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

fn parse(words: &mut Words, options: &Options) -> Result<Runner> {
    let (mut device, mut described) = (None, Vec::new());
    while !words.is_empty() {
        if words.keyword("dev regions")? == "dev" {
            words.device_once(&mut device)?;
        } else {
            let (count, size) = (words.value("regions")?, words.value("regions COUNT")?);
            described.push(regions::parse(count, size, rustix::param::page_size() as u64)?);
        }
    }
    let mut written_as = options.written_as.as_deref();
    if !described.is_empty() {
        if options.is_given(Flag::From) {
            return Err(usage!("--from does not go with 'regions', which needs no earlier run"));
        }
        written_as = written_as.or(device.as_ref().map(|it| &it.0[..])).or(Some(b"pf"));
    }
    let id = written_as.map(as_id).transpose()?;
    runner(move |context, options| {
        let is_json = context.gather_errors(options);
        let drafts = match id {
            Some(id) if !described.is_empty() => {
                let mut draft = Draft::called(&id);
                advise(&mut draft, described, false, options);
                vec![draft]
            }
            _ => learn_from_all(context, &device.unwrap_or_else(Selector::all), id, options)?,
        };
        draft::deliver(context, drafts, is_json, options)
    })
}

/// The word goes into a settings file as it is.
fn as_id(word: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:*?[]!^".contains(byte);
    if word.is_empty() || !word.iter().all(is_plain) {
        return Err(usage!(
            "cannot write lines for '{}': use pf, all, an address, or a plain name or glob",
            Inert(word)
        ));
    }
    Ok(format!("{}", Inert(word)))
}

/// Reads one capture at a time, so that a fleet takes no more memory than a machine.
fn learn_from_all(
    context: &mut Context,
    selector: &Selector,
    id: Option<String>,
    options: &Options,
) -> Result<Vec<Draft>> {
    let is_pooled = id.is_some() || !options.earlier_captures.is_empty();
    let mut drafts = Vec::<Draft>::new();
    drafts.extend(id.as_deref().map(Draft::called));
    let mut learn = |context: &mut Context| {
        for mut draft in draft::read(context, selector)? {
            learn_from_peaks(&mut draft, options);
            draft.index.take_if(|_| is_pooled);
            match drafts
                .iter_mut()
                .find(|known| is_pooled && (id.is_some() || known.id == draft.id))
            {
                Some(known) => absorb(known, draft),
                None => drafts.push(draft),
            }
        }
        Ok(())
    };
    for path in &options.earlier_captures {
        context.on_capture(path, &mut learn)?;
    }
    learn(context).map(|()| drafts)
}

fn learn_from_peaks(draft: &mut Draft, options: &Options) {
    for pool in draft.map.pools().iter().filter(|it| it.max_in_use > 0 && !learn::can_pin(it)) {
        let (key, peak) = (pool.key, pool.max_in_use);
        let why = if key.has_kernel_key() { "netlink cannot name it" } else { "it is too large" };
        draft.comments.push(format!("warning: cannot pin {key} (peak {peak}): {why}"));
    }
    advise(draft, learn::peaks(draft.map.pools()), true, options);
}

/// Gives the draft the pins for `regions`, which may move to other pools or are known not to.
fn advise(draft: &mut Draft, regions: Vec<Pin>, may_move: bool, options: &Options) {
    let sizes = if options.has(Flag::Exact) { Sizes::PowersOfTwo } else { Sizes::Frugal };
    draft.replaces = !regions.is_empty();
    draft.advice = Some(Advice {
        sizes,
        keeps_old_pins: !options.has(Flag::Replace),
        cap: Cap {
            handles: options.max_handles.unwrap_or(u64::MAX),
            bytes: options.max_memory.unwrap_or(u64::MAX),
        },
        headroom_percent: options.headroom_percent,
        regions: Cap::used_by(&regions).handles,
    });
    draft.pins = match may_move && sizes == Sizes::Frugal {
        true => learn::with_spares(regions),
        false => ladder::add_up(regions, sizes),
    };
    for pin in &mut draft.pins {
        for count in [&mut pin.count, &mut pin.needed] {
            *count = count.saturating_mul(100 + options.headroom_percent).div_ceil(100);
        }
    }
}

/// Makes `known` serve the workload of `other` too.
fn absorb(known: &mut Draft, other: Draft) {
    let Some(mut advice) = other.advice else { return };
    advice.regions = advice.regions.max(known.advice.map_or(0, |known| known.regions));
    known.advice = Some(advice);
    known.replaces |= other.replaces;
    if !other.map.pools().is_empty() {
        known.map = other.map;
    }
    known.region_limit = known.region_limit.into_iter().chain(other.region_limit).min();
    ladder::keep_higher(&mut known.pins, other.pins, advice.sizes);
    if known.comments.is_empty() {
        known.comments = other.comments;
    }
}
