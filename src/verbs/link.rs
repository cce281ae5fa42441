//! `link`: the ports, and the devices that software makes of network interfaces.

use super::rdma_changes::{self, SHORT_NAME_LENGTH};
use super::verb::{Command, OutputUse, Parsed, Verb, example};
use super::{show, usage};
use crate::cli::{Options, Spelling, Words};
use crate::error::Result;
use crate::listing::device_fields::LINK;
use crate::listing::grammar;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::changes;
use crate::rdma::device::NAME_LENGTH;
use crate::text::Inert;

pub static VERB: Verb = Verb {
    name: "link",
    spelling: Spelling::RDMA,
    purpose: "list ports, or add and delete software devices",
    usage: "[show [DEV[/PORT]] [FIELD VALUE]...]\n       \
        frmr link add NAME type rxe|siw netdev INTERFACE\n       \
        frmr link delete DEV\n",
    examples: &[
        example("frmr link", "whether the ports are up"),
        example("frmr link add rxe0 type rxe netdev eth0", "add software RoCE"),
    ],
    options: rdma_changes::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Parsed {
    match words.command(&["show", "list", "add", "delete", "help"])? {
        "help" => usage::print_help(&VERB, options),
        "add" => parse_add(words, options),
        "delete" => rdma_changes::parse_delete(words, options, changes::delete_link),
        _ => match grammar::parse_named(words, &LINK)? {
            listing if listing.port == Some(0) => {
                Err(usage!("a link needs a port's number, not '-'"))
            }
            listing => show::command(listing, options),
        },
    }
}

struct AddLink {
    name: Vec<u8>,
    kind: Vec<u8>,
    interface: Vec<u8>,
}

fn parse_add(words: &mut Words, options: &Options) -> Parsed {
    rdma_changes::check_options(options)?;
    let name = rdma_changes::name(words, "add", NAME_LENGTH)?.to_vec();
    let mut after = |keyword| {
        words.require(keyword)?;
        rdma_changes::name(words, keyword, SHORT_NAME_LENGTH).map(Vec::from)
    };
    Ok(Box::new(AddLink { name, kind: after("type")?, interface: after("netdev")? }))
}

impl Command for AddLink {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        rdma_changes::check_is_free(machine, &self.name)?;
        let change = changes::add_link(&self.name, &self.kind, &self.interface);
        console.note_change(Inert(&self.name), machine.kernel.change(change))
    }
}
