//! `statistic`: the counters of ports, queue pairs and regions.

use super::counting::{self, Change};
use super::{Context, OutputUse, Verb, as_rdma, help, show};
use crate::cli::{Options, Spelling, Words, quantity};
use crate::error::Result;
use crate::listing::grammar;
use crate::listing::machine::{COUNTERS, ENABLED, MR_COUNTERS, QP_COUNTERS, QP_MODE, SUPPORTED};
use crate::rdma::selector::Selector;
use crate::text::{Inert, parts};

pub static VERB: Verb = Verb {
    name: "statistic",
    spelling: Spelling::RDMA,
    purpose: "show counters, and choose what is counted",
    usage: "[show [link LINK] [FIELD VALUE]...]\n       \
        frmr statistic show mr [dev DEV] [FIELD VALUE]...\n       \
        frmr statistic mode [supported] [link LINK]\n       \
        frmr statistic set link LINK optional-counters NAME,...\n       \
        frmr statistic unset link LINK optional-counters\n       \
        frmr statistic qp show|mode [link LINK] [FIELD VALUE]...\n       \
        frmr statistic qp set link LINK auto { off | type,pid on }\n           \
        [optional-counters on|off]\n       \
        frmr statistic qp bind link LINK lqpn N [cntn N]\n       \
        frmr statistic qp unbind link LINK cntn N [lqpn N]\n\n\
        LINK is DEV/PORT, or DEV for all of its ports.\n",
    options: as_rdma::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    let object = match words.command("show list qp mr mode set unset help")? {
        "qp" => match words.command("show list mode set bind unbind help")? {
            "show" | "list" => &QP_COUNTERS,
            "mode" => &QP_MODE,
            "help" => return help::about_verb(&VERB, options, context),
            "set" => return parse_change(words, options, context, "auto"),
            command => return parse_change(words, options, context, command),
        },
        "help" => return help::about_verb(&VERB, options, context),
        command @ ("set" | "unset") => return parse_change(words, options, context, command),
        "mode" => match words.take("show supported help") {
            Some("supported") => &SUPPORTED,
            Some("help") => return help::about_verb(&VERB, options, context),
            _ => &ENABLED,
        },
        "mr" => &MR_COUNTERS,
        _ if words.take("mr").is_some() => &MR_COUNTERS,
        _ => &COUNTERS,
    };
    let listing = match object.on_port() && words.take("link").is_some() {
        true => grammar::parse_named(words, object),
        false => grammar::parse_filters(words, object),
    };
    show::prepare(listing?, options, context)
}

fn parse_change(
    words: &mut Words,
    options: &Options,
    context: Option<&mut Context>,
    command: &str,
) -> Result {
    as_rdma::check_options(options)?;
    words.require("link dev")?;
    let mut selector = Selector(words.value("dev")?.to_vec());
    let port = grammar::take_port(&mut selector)?;
    if port == Some(0) {
        return Err(usage!("counters need a port's number, not '-'"));
    }
    let change = match command {
        "auto" => parse_auto(words)?,
        "set" | "unset" => {
            let keyword = words.keyword("optional-counters")?;
            Change::Optional(if command == "set" { Some(words.value(keyword)?) } else { None })
        }
        "bind" => {
            let (queue_pair, counter) = numbers(words, "lqpn", "cntn")?;
            Change::Bind { queue_pair, counter }
        }
        _ => {
            let (counter, queue_pair) = numbers(words, "cntn", "lqpn")?;
            Change::Unbind { counter, queue_pair }
        }
    };
    let Some(context) = context else { return Ok(()) };
    context.put_empty_list(options);
    for device in &context.targets(&selector)? {
        let changed = device.ports_of(port).and_then(|mut ports| {
            ports.try_for_each(|port| counting::send(context, device, port, &change))
        });
        context.carry_on(device, changed)?;
    }
    Ok(())
}

/// `auto { off | CRITERIA on } [optional-counters on|off]`
fn parse_auto(words: &mut Words) -> Result<Change<'static>> {
    words.require("auto")?;
    let mut criteria = 0;
    if words.take("off").is_none() {
        for word in parts(words.value("auto")?, b',') {
            criteria |= match word {
                b"type" => 1,
                b"pid" => 2,
                _ => {
                    return Err(usage!(
                        "unknown mode '{}'; write type, pid, 'type,pid' or off",
                        Inert(word)
                    ));
                }
            };
        }
        words.require("on")?;
    }
    let with_optional = words.take("optional-counters").map(|_| words.switch()).transpose()?;
    Ok(Change::Auto { criteria, with_optional })
}

/// `FIRST N [SECOND N]`
fn numbers(
    words: &mut Words,
    first: &'static str,
    second: &'static str,
) -> Result<(u32, Option<u32>)> {
    let number = |words: &mut Words, keyword| {
        words.require(keyword)?;
        Ok(quantity::count(keyword, words.value(keyword)?, 0, u32::MAX.into())? as u32)
    };
    Ok((number(words, first)?, if words.is_empty() { None } else { Some(number(words, second)?) }))
}
