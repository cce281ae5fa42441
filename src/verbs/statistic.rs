//! `statistic`: the counters of ports, queue pairs and regions.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use super::{rdma_changes, show, usage};
use crate::cli::{Options, Spelling, Words, quantity};
use crate::error::Result;
use crate::listing::device_fields::{
    COUNTERS, ENABLED, MR_COUNTERS, QP_COUNTERS, QP_MODE, SUPPORTED,
};
use crate::listing::grammar;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::counting::Counting;
use crate::rdma::device::Device;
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
    examples: &[example("frmr statistic show link mlx5_0/1", "the counters of a port")],
    options: rdma_changes::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Parsed {
    let object = match words
        .command(&["show", "list", "qp", "mr", "mode", "set", "unset", "help"])?
    {
        "qp" => match words.command(&["show", "list", "mode", "set", "bind", "unbind", "help"])? {
            "mode" => &QP_MODE,
            "set" => return parse_change(words, options, parse_auto),
            "bind" => return parse_change(words, options, parse_bind),
            "unbind" => return parse_change(words, options, parse_unbind),
            "help" => return usage::print_help(&VERB, options),
            _ => &QP_COUNTERS,
        },
        "set" => return parse_change(words, options, parse_optional),
        "unset" => return parse_change(words, options, parse_no_optional),
        "help" => return usage::print_help(&VERB, options),
        "mode" => match words.take_any(&["show", "supported", "help"]) {
            Some("supported") => &SUPPORTED,
            Some("help") => return usage::print_help(&VERB, options),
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
    show::command(listing, options)
}

struct SetCounting {
    devices: Selector,
    port: Option<u32>,
    counting: Counting,
    format: Format,
}

/// `link LINK`, and then what `parse_counting` takes.
fn parse_change(
    words: &mut Words,
    options: &Options,
    parse_counting: fn(&mut Words) -> Result<Counting>,
) -> Parsed {
    rdma_changes::check_options(options)?;
    words.keyword(&["link", "dev"])?;
    let (devices, port) = grammar::split_link(&words.device(None)?)?;
    if port == Some(0) {
        return Err(usage!("counters need a port's number, not '-'"));
    }
    let counting = parse_counting(words)?;
    if words.takes_only_names && port.is_none() && !matches!(counting, Counting::Auto { .. }) {
        return Err(usage!("this change needs a port, as in '{devices}/1'"));
    }
    Ok(Box::new(SetCounting { devices, port, counting, format: options.format() }))
}

impl Command for SetCounting {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        console.print_empty_list(self.format);
        let mut devices = machine.devices_to_change(&self.devices)?;
        show::leave_out_silent(machine, console, &mut devices);
        for device in devices {
            let changed = self.change_ports(machine, console, &device);
            console.carry_on(&device, changed)?;
        }
        Ok(())
    }
}

impl SetCounting {
    fn change_ports(
        &self,
        machine: &mut Machine,
        console: &mut Console,
        device: &Device,
    ) -> Result {
        for port in device.ports_of(self.port)? {
            for change in self.counting.changes(&mut machine.kernel, device, port)? {
                console
                    .note_change(format_args!("{device}/{port}"), machine.kernel.change(change))?;
            }
        }
        Ok(())
    }
}

/// `optional-counters NAME,...`
fn parse_optional(words: &mut Words) -> Result<Counting> {
    words.require("optional-counters")?;
    Ok(Counting::Optional(parts(words.value("optional-counters")?, b',').map(Vec::from).collect()))
}

fn parse_no_optional(words: &mut Words) -> Result<Counting> {
    words.require("optional-counters").map(|()| Counting::Optional(Vec::new()))
}

/// `auto { off | CRITERIA on } [optional-counters on|off]`
fn parse_auto(words: &mut Words) -> Result<Counting> {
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
    Ok(Counting::Auto { by_type, by_process, with_optional })
}

fn parse_bind(words: &mut Words) -> Result<Counting> {
    let (queue_pair, counter) = numbers(words, "lqpn", "cntn")?;
    Ok(Counting::Bind { queue_pair, counter })
}

fn parse_unbind(words: &mut Words) -> Result<Counting> {
    let (counter, queue_pair) = numbers(words, "cntn", "lqpn")?;
    Ok(Counting::Unbind { counter, queue_pair })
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
