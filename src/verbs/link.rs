//! `link`: the ports, and the devices that software makes of network interfaces.

use rustix::io::Errno;

use super::as_rdma::{self, SHORT_NAME_LENGTH};
use super::{Context, OutputUse, Verb, help, show};
use crate::cli::{Options, Spelling, Words};
use crate::error::Result;
use crate::listing::grammar;
use crate::listing::machine::LINK;
use crate::rdma::device::NAME_LENGTH;
use crate::rdma::uapi::{attr, command};
use crate::rdma::{Hints, request};
use crate::text::Inert;

pub static VERB: Verb = Verb {
    name: "link",
    spelling: Spelling::RDMA,
    purpose: "list ports, or add and delete software devices",
    usage: "[show [DEV[/PORT]] [FIELD VALUE]...]\n       \
        frmr link add NAME type rxe|siw netdev INTERFACE\n       \
        frmr link delete DEV\n",
    options: as_rdma::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

const ADD_HINTS: Hints = &[
    (Errno::NODEV, "there is no such network interface; 'ip link' lists them"),
    (Errno::EXIST, "the interface has such a device already, or the name is taken"),
    (
        Errno::INVAL,
        "the driver for this type is missing, or cannot use this interface; the types are rxe \
         (module rdma_rxe) and siw",
    ),
];

const DELETE_HINTS: Hints = &[(
    Errno::INVAL,
    "only a device from 'link add' can be deleted; a card's device goes when its driver is unloaded",
)];

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    match words.command("show list add delete help")? {
        "help" => help::about_verb(&VERB, options, context),
        "add" => parse_add(words, options, context),
        "delete" => as_rdma::parse_delete(words, options, context, command::DELLINK, DELETE_HINTS),
        _ => match grammar::parse_named(words, &LINK)? {
            listing if listing.port == Some(0) => {
                Err(usage!("a link needs a port's number, not '-'"))
            }
            listing => show::prepare(listing, options, context),
        },
    }
}

fn parse_add(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    as_rdma::check_options(options)?;
    let name = as_rdma::name(words, "add", NAME_LENGTH)?;
    let mut after = |keyword| {
        words.require(keyword)?;
        as_rdma::name(words, keyword, SHORT_NAME_LENGTH)
    };
    let (kind, interface) = (after("type")?, after("netdev")?);
    let Some(context) = context else { return Ok(()) };
    as_rdma::check_is_free(context, name)?;
    let mut request = request(command::NEWLINK, &[]);
    request.string(attr::DEV_NAME, name);
    request.string(attr::LINK_TYPE, kind);
    request.string(attr::NDEV_NAME, interface);
    context.change(&Inert(name), request, ADD_HINTS)
}
