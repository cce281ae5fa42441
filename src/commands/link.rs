//! `link`: the ports, and the devices that software makes of network interfaces.

use super::command::{Action, Command, change};
use super::rdma_changes::{self, SHORT_NAME_LENGTH};
use super::{show, usage};
use crate::cli::{Options, Tool, Words};
use crate::error::Result;
use crate::listing::device_fields::LINK;
use crate::listing::grammar;
use crate::rdma::changes;
use crate::rdma::device::NAME_LENGTH;
use crate::text::Inert;

pub static COMMAND: Command = Command {
    name: "link",
    tool: Tool::Rdma,
    purpose: "list ports, or add and delete software devices",
    usage: "[show [DEV[/PORT]] [FIELD VALUE]...]\n       \
        frmr link add NAME type rxe|siw netdev INTERFACE\n       \
        frmr link delete DEV\n",
    examples: &[
        ("frmr link", "whether the ports are up"),
        ("frmr link add rxe0 type rxe netdev eth0", "add software RoCE"),
    ],
    options: rdma_changes::OPTIONS,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    match words.command(&["show", "list", "add", "delete", "help"])? {
        "help" => usage::print_help(&COMMAND, options),
        "add" => parse_add(words, options),
        "delete" => rdma_changes::parse_delete(words, options, changes::delete_link),
        _ => match grammar::parse_named(words, &LINK)? {
            listing if listing.port == Some(0) => {
                Err(usage!("a link needs a port's number, not '-'"))
            }
            listing => show::list(listing, options),
        },
    }
}

fn parse_add(words: &mut Words, options: &Options) -> Result<Action> {
    rdma_changes::check_options(options)?;
    let name = rdma_changes::name(words, "add", NAME_LENGTH)?;
    let mut after = |keyword| {
        words.require(keyword)?;
        rdma_changes::name(words, keyword, SHORT_NAME_LENGTH)
    };
    let request = changes::add_link(&name, &after("type")?, &after("netdev")?);
    change(move |machine, console| {
        rdma_changes::check_is_free(machine, &name)?;
        console.note_change(Inert(&name), machine.kernel.change(request))
    })
}
