//! `resource`: the words of `rdma resource`, for what `show` and `set` do.

use super::{Context, OutputUse, Verb, as_rdma, help, set, show};
use crate::cli::{Flag, Options, Spelling, Words};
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
    options: as_rdma::OPTIONS.and(&[Flag::DryRun]),
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    match words.command("show list set help")? {
        "set" => {
            words.require("frmr_pools pools")?;
            set::parse(words, options, context, &set::AS_RDMA)?;
            options.allow("resource set", set::OPTIONS)
        }
        "help" => help::about_verb(&VERB, options, context),
        _ => {
            let listing = grammar::parse_resource_show(words)?;
            options.allow("resource show", as_rdma::OPTIONS)?;
            show::prepare(listing, options, context)
        }
    }
}
