//! `suggest`: the pins for a workload that has run, or that is described, as settings.

use super::command::{Action, Command, action};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::suggest::cap::Cap;
use crate::suggest::deliver::Destination;
use crate::suggest::draft::Policy;
use crate::suggest::ladder::Sizes;
use crate::suggest::regions::{Pages, Regions};
use crate::suggest::request::{DraftRequest, DraftTopic, PastRuns};

pub static COMMAND: Command = Command {
    name: "suggest",
    purpose: "print pins for a workload",
    usage: "[[dev] DEV] [regions COUNT SIZE[,FLAG]...]...\n\n\
        Run it after the workload, or describe the workload's regions. A FLAG is\n\
        relaxed, unordered, odp, huge, dmabuf, data-direct or ats; see 'frmr help key'.\n  \
        --output FILE       add to a settings file, keeping each pool's higher count\n  \
        --replace           forget the file's old pins\n  \
        --headroom PERCENT  add to each count\n  \
        --exact             add no spare handles and no empty pools\n  \
        --max-memory SIZE   the most table memory for each device\n  \
        --max-handles N     the most handles for each device\n  \
        --from FILE         read a capture; give it once for each machine\n  \
        --as DEV            write one set of lines, for DEV\n\n\
        For regions on a machine whose pages differ from this one's:\n  \
        --page-size SIZE       its page, such as 64K on many arm64 servers\n  \
        --huge-page-size SIZE  its kernel's huge page, for regions with odp,huge\n",
    examples: &[
        ("frmr suggest --output frmr.conf", "learn from the workload that has run"),
        ("frmr suggest regions 4000 2M,relaxed", "pins for 4,000 buffers of 2 MiB"),
    ],
    options: Flags::RESULTS.and(&[
        Flag::From,
        Flag::Headroom,
        Flag::Exact,
        Flag::Replace,
        Flag::As,
        Flag::MaxMemory,
        Flag::MaxHandles,
        Flag::PageSize,
        Flag::HugePageSize,
    ]),
    has_results: true,
    parse: |words, options| carry_out(parse(words, options)?),
    ..Command::DEFAULT
};

pub fn carry_out(request: DraftRequest) -> Result<Action> {
    action(|machine, console| request.run(machine, console).map(drop))
}

pub fn parse(words: &mut Words, options: &Options) -> Result<DraftRequest> {
    let (mut devices, mut regions) = (None, Vec::new());
    while !words.is_empty() {
        if words.keyword_or_device(&["dev", "regions"], &mut devices)? == "regions" {
            let (count, size) = (words.value("regions")?, words.value("regions COUNT")?);
            regions.push(Regions::parse(count, size)?);
        }
    }
    let policy = Policy {
        sizes: if options.has(Flag::Exact) { Sizes::Exact } else { Sizes::Frugal },
        keeps_old_pins: !options.has(Flag::Replace),
        cap: Cap {
            handles: options.max_handles.unwrap_or(u64::MAX),
            bytes: options.max_memory.unwrap_or(u64::MAX),
        },
        headroom_percent: options.headroom_percent,
    };
    let written_as = options.written_as.as_deref().map(Selector::new);
    let topic = if regions.is_empty() {
        if options.page_size.or(options.huge_page_size).is_some() {
            return Err(usage!(
                "--page-size and --huge-page-size go only with 'regions': the pools of an earlier \
                 run already count blocks"
            ));
        }
        let runs = PastRuns {
            devices: devices.unwrap_or_else(Selector::all),
            captures: options.captures.clone(),
            written_as: written_as.map(writable).transpose()?,
        };
        DraftTopic::Peaks(runs, policy)
    } else if options.is_given(Flag::From) {
        return Err(usage!("--from does not go with 'regions', which needs no earlier run"));
    } else {
        let id = written_as.or(devices).unwrap_or_else(|| Selector::new(b"pf"));
        let pages = Pages::new(options.page_size, options.huge_page_size)?;
        DraftTopic::Regions { id: writable(id)?, regions, pages, policy }
    };
    Ok(DraftRequest { topic, destination: Destination::of(options) })
}

/// The word goes into a settings file as it is, and means what it means there.
fn writable(id: Selector) -> Result<Selector> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:*?[]!^".contains(byte);
    if id.word().is_empty() || !id.word().iter().all(is_plain) {
        return Err(usage!(
            "cannot write lines for '{id}': use pf, all, an address, or a plain name or glob"
        ));
    }
    Ok(Selector::in_settings(id.word()))
}
