//! `suggest`: the pins for a workload that has run, or that is described, as settings.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;
use crate::suggest::advice;
use crate::suggest::cap::Cap;
use crate::suggest::deliver::{Destination, deliver};
use crate::suggest::draft::{Draft, Policy};
use crate::suggest::ladder::Sizes;
use crate::suggest::learn::{PastRuns, learn};
use crate::suggest::regions::{Pages, Regions};

pub static VERB: Verb = Verb {
    name: "suggest",
    spelling: Spelling::WHOLE,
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
        example("frmr suggest --output frmr.conf", "learn from the workload that has run"),
        example("frmr suggest regions 4000 2M,relaxed", "pins for 4,000 buffers of 2 MiB"),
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
    output: OutputUse::Merge,
    has_results: true,
    parse,
};

struct Suggest {
    workload: Workload,
    policy: Policy,
    destination: Destination,
}

enum Workload {
    Described { id: Selector, regions: Vec<Regions>, pages: Pages },
    Past(PastRuns),
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let (mut devices, mut regions) = (None, Vec::new());
    while !words.is_empty() {
        if words.keyword(&["dev", "regions"])? == "dev" {
            devices = Some(words.device(devices)?);
        } else {
            let (count, size) = (words.value("regions")?, words.value("regions COUNT")?);
            regions.push(Regions::parse(count, size)?);
        }
    }
    let written_as = options.written_as.as_deref().map(Selector::new);
    let workload = if regions.is_empty() {
        if options.page_size.or(options.huge_page_size).is_some() {
            return Err(usage!(
                "--page-size and --huge-page-size go only with 'regions': the pools of an earlier \
                 run already count blocks"
            ));
        }
        Workload::Past(PastRuns {
            devices: devices.unwrap_or_else(Selector::all),
            captures: options.captures.clone(),
            written_as: written_as.map(writable).transpose()?,
        })
    } else if options.is_given(Flag::From) {
        return Err(usage!("--from does not go with 'regions', which needs no earlier run"));
    } else {
        let id = written_as.or(devices).unwrap_or_else(|| Selector::new(b"pf"));
        let pages = Pages::new(options.page_size, options.huge_page_size)?;
        Workload::Described { id: writable(id)?, regions, pages }
    };
    let policy = Policy {
        sizes: if options.has(Flag::Exact) { Sizes::Exact } else { Sizes::Frugal },
        keeps_old_pins: !options.has(Flag::Replace),
        cap: Cap {
            handles: options.max_handles.unwrap_or(u64::MAX),
            bytes: options.max_memory.unwrap_or(u64::MAX),
        },
        headroom_percent: options.headroom_percent,
    };
    Ok(Box::new(Suggest { workload, policy, destination: Destination::of(options) }))
}

/// The word goes into a settings file as it is, and means what it means there.
fn writable(id: Selector) -> Result<Selector> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:*?[]!^".contains(byte);
    if id.word().is_empty() || !id.word().iter().all(is_plain) {
        return Err(usage!(
            "cannot write lines for '{id}': use pf, all, an address, or a plain name or glob"
        ));
    }
    Ok(Selector::new(id.word()))
}

impl Command for Suggest {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        self.run_in_batch(machine, console).map(drop)
    }

    fn run_in_batch(&self, machine: &mut Machine, console: &mut Console) -> Result<Vec<Draft>> {
        console.begin_results(self.destination.format);
        let drafts = match &self.workload {
            Workload::Described { id, regions, pages } => {
                let warnings = regions.iter().flat_map(Regions::warnings);
                warnings.chain(pages.warning(regions)).for_each(|it| console.say_at_length(&it));
                vec![advice::for_regions(id.clone(), regions, *pages, self.policy)]
            }
            Workload::Past(past) => learn(machine, console, past, self.policy)?,
        };
        deliver(machine, console, &drafts, &self.destination).map(|()| drafts)
    }
}
