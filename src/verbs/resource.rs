//! `resource`: the words of `rdma resource`, for what `show` and `set` do.

use super::{OutputUse, Runner, Verb, help, set, show};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::listing::grammar;

pub static VERB: Verb = Verb {
    name: "resource",
    spelling: Spelling::RDMA,
    purpose: "the same words and output as 'rdma resource'",
    usage: "[show [DEV]]\n       \
        frmr resource show OBJECT [dev DEV | link DEV[/PORT]] [FIELD VALUE]...\n       \
        frmr resource set frmr_pools dev DEV SETTING...\n\n\
        OBJECT is qp, cm_id, cq, mr, pd, ctx, srq or frmr_pools.\n\
        SETTING is 'aging SECONDS' or 'pinned KEY COUNT'.\n\
        Any prefix of a word will do.\n",
    // `rdma` ignores -f outside a batch.
    options: Flags::LISTING.and(&[Flag::DryRun, Flag::Force]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Result<Runner> {
    match if words.is_empty() { "show" } else { words.keyword("show list set help")? } {
        "set" => {
            words.keyword("frmr_pools pools")?;
            let runner = set::parse(words, options, &set::AS_RDMA)?;
            options.allow("resource set", set::OPTIONS).map(|()| runner)
        }
        "help" => Ok(help::about_verb(&VERB)),
        _ => {
            let listing = grammar::parse_resource_show(words)?;
            options.allow("resource show", Flags::LISTING.and(&[Flag::Force]))?;
            show::prepare(listing, options)
        }
    }
}
