//! `resource`: the words of `rdma resource`, for what `show` and `set` do.

use super::command::{Action, Command};
use super::{rdma_changes, set, show, usage};
use crate::cli::{Flag, Options, Tool, Words};
use crate::error::Result;
use crate::listing::grammar;

pub static COMMAND: Command = Command {
    name: "resource",
    tool: Tool::Rdma,
    purpose: "list queue pairs, regions and other objects, or set pools",
    usage: "[show [DEV]]\n       \
        frmr resource show OBJECT [dev DEV | link DEV[/PORT]] [FIELD VALUE]...\n       \
        frmr resource set frmr_pools dev DEV SETTING... [--dry-run]\n\n\
        OBJECT is qp, cm_id, cq, mr, pd, ctx, srq or frmr_pools.\n\
        SETTING is 'aging SECONDS' or 'pinned KEY COUNT'.\n\
        --dry-run prints what would be sent.\n\
        Any prefix of a word will do.\n",
    examples: &[("frmr resource show qp link mlx5_0/1", "the queue pairs of a port")],
    options: rdma_changes::OPTIONS.and(&[Flag::DryRun]),
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    match words.command(&["show", "list", "set", "help"])? {
        "set" => {
            words.keyword(&["frmr_pools", "pools"])?;
            let action = set::parse(words, options)?;
            options.allow("resource set", set::OPTIONS).map(|()| action)
        }
        "help" => usage::print_help(&COMMAND, options),
        _ => {
            let listing = grammar::parse_resource_show(words)?;
            options.allow("resource show", rdma_changes::OPTIONS)?;
            show::list(listing, options)
        }
    }
}
