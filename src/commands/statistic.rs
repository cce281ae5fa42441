//! `statistic`: the counters of ports, queue pairs and regions.

use super::command::{Action, Command, change};
use super::{rdma_changes, show, usage};
use crate::cli::{Options, Tool, Words, quantity};
use crate::error::Result;
use crate::listing::device_fields::{
    COUNTERS, ENABLED, MR_COUNTERS, QP_COUNTERS, QP_MODE, SUPPORTED,
};
use crate::listing::grammar;
use crate::rdma::counter_request::CounterRequest;
use crate::text::{Inert, parts};

pub static COMMAND: Command = Command {
    name: "statistic",
    tool: Tool::Rdma,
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
    examples: &[("frmr statistic show link mlx5_0/1", "the counters of a port")],
    options: rdma_changes::OPTIONS,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let object = match words
        .command(&["show", "list", "qp", "mr", "mode", "set", "unset", "help"])?
    {
        "qp" => match words.command(&["show", "list", "mode", "set", "bind", "unbind", "help"])? {
            "mode" => &QP_MODE,
            "set" => return parse_change(words, options, parse_auto),
            "bind" => return parse_change(words, options, parse_bind),
            "unbind" => return parse_change(words, options, parse_unbind),
            "help" => return usage::print_help(&COMMAND, options),
            _ => &QP_COUNTERS,
        },
        "set" => return parse_change(words, options, parse_optional),
        "unset" => return parse_change(words, options, parse_no_optional),
        "help" => return usage::print_help(&COMMAND, options),
        "mode" => match words.take_any(&["show", "supported", "help"]) {
            Some("supported") => &SUPPORTED,
            Some("help") => return usage::print_help(&COMMAND, options),
            _ => &ENABLED,
        },
        "mr" => &MR_COUNTERS,
        _ if words.take("mr") => &MR_COUNTERS,
        _ => &COUNTERS,
    };
    let listing = if object.on_port() && words.take("link") {
        grammar::parse_named(words, object)?
    } else {
        grammar::parse_filters(words, object)?
    };
    show::list(listing, options)
}

/// `link LINK`, and then what `parse_request` takes.
fn parse_change(
    words: &mut Words,
    options: &Options,
    parse_request: fn(&mut Words) -> Result<CounterRequest>,
) -> Result<Action> {
    let format = rdma_changes::check_options(options)?;
    words.keyword(&["link", "dev"])?;
    let (devices, port) = grammar::split_link(&words.device(None)?)?;
    if port == Some(0) {
        return Err(usage!("counters need a port's number, not '-'"));
    }
    let request = parse_request(words)?;
    if words.dialect.program == Tool::Rdma
        && port.is_none()
        && !matches!(request, CounterRequest::Auto { .. })
    {
        return Err(usage!("this change needs a port, as in '{devices}/1'"));
    }
    change(move |machine, console| {
        console.print_empty_list(format);
        let mut devices = machine.devices_to_change(&devices)?;
        show::leave_out_silent(machine, console, &mut devices);
        for device in &devices {
            let changed = device.ports_of(port).and_then(|ports| {
                for port in ports {
                    for message in request.changes(&mut machine.kernel, device, port)? {
                        console.note_change(
                            format_args!("{device}/{port}"),
                            machine.kernel.change(message),
                        )?;
                    }
                }
                Ok(())
            });
            console.carry_on(device, changed)?;
        }
        Ok(())
    })
}

/// `optional-counters NAME,...`
fn parse_optional(words: &mut Words) -> Result<CounterRequest> {
    words.require("optional-counters")?;
    Ok(CounterRequest::Optional(
        parts(words.value("optional-counters")?, b',').map(Vec::from).collect(),
    ))
}

fn parse_no_optional(words: &mut Words) -> Result<CounterRequest> {
    words.require("optional-counters").map(|()| CounterRequest::Optional(Vec::new()))
}

/// `auto { off | CRITERIA on } [optional-counters on|off]`
fn parse_auto(words: &mut Words) -> Result<CounterRequest> {
    words.require("auto")?;
    let (mut by_type, mut by_process) = (false, false);
    if !words.take("off") {
        for word in parts(words.value("auto")?, b',') {
            match word {
                b"type" => by_type = true,
                b"pid" => by_process = true,
                _ => {
                    return Err(usage!(
                        "unknown mode '{}'; write type, pid, 'type,pid' or off",
                        Inert(word)
                    ));
                }
            }
        }
        words.require("on")?;
    }
    let with_optional = words.take("optional-counters").then(|| words.switch()).transpose()?;
    Ok(CounterRequest::Auto { by_type, by_process, with_optional })
}

fn parse_bind(words: &mut Words) -> Result<CounterRequest> {
    let (queue_pair, counter) = numbers(words, "lqpn", "cntn")?;
    Ok(CounterRequest::Bind { queue_pair, counter })
}

fn parse_unbind(words: &mut Words) -> Result<CounterRequest> {
    let (counter, queue_pair) = numbers(words, "cntn", "lqpn")?;
    Ok(CounterRequest::Unbind { counter, queue_pair })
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
