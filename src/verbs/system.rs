//! `system`: the settings of the whole RDMA core.

use super::verb::{Command, OutputUse, Parsed, Verb, example};
use super::{rdma_changes, show, usage};
use crate::cli::{Options, Spelling, Words};
use crate::error::Result;
use crate::listing::device_fields::SYSTEM;
use crate::listing::grammar;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::changes::{self, SystemSetting};

pub static VERB: Verb = Verb {
    name: "system",
    spelling: Spelling::RDMA,
    purpose: "show or change the settings of the RDMA core",
    usage: "[show]\n       \
        frmr system set [netns shared|exclusive] [privileged-qkey on|off]\n",
    examples: &[example("frmr system set netns exclusive", "let namespaces own devices")],
    options: rdma_changes::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Parsed {
    match words.command(&["show", "set", "help"])? {
        "help" => usage::print_help(&VERB, options),
        "set" => parse_set(words, options),
        _ => {
            // `rdma` takes a setting's name, and shows every setting all the same.
            if words.rest().len() == 1 {
                words.take_any(&["netns", "privileged-qkey", "monitor", "copy-on-fork"]);
            }
            show::command(grammar::parse_filters(words, &SYSTEM)?, options)
        }
    }
}

/// Each setting, after its keyword.
struct SetSystem(Vec<(&'static str, SystemSetting)>);

fn parse_set(words: &mut Words, options: &Options) -> Parsed {
    rdma_changes::check_options(options)?;
    let mut settings = Vec::new();
    while settings.is_empty() || !words.is_empty() {
        let keyword = words.keyword(&["netns", "privileged-qkey"])?;
        let setting = if keyword == "netns" {
            let mode = words.keyword_in(Spelling::WHOLE, &["shared", "exclusive"])?;
            SystemSetting::SharedNamespaces(mode == "shared")
        } else {
            SystemSetting::PrivilegedQkey(words.switch()?)
        };
        settings.push((keyword, setting));
    }
    Ok(Box::new(SetSystem(settings)))
}

impl Command for SetSystem {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        for &(keyword, setting) in &self.0 {
            console.note_change(keyword, machine.kernel.change(changes::set_system(setting)))?;
        }
        Ok(())
    }
}
