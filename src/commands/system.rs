//! `system`: the settings of the whole RDMA core.

use super::command::{Action, Command, change};
use super::{rdma_changes, show, usage};
use crate::cli::{Options, Tool, Words};
use crate::error::Result;
use crate::listing::device_fields::SYSTEM;
use crate::listing::grammar;
use crate::rdma::changes::{self, SystemSetting};

pub static COMMAND: Command = Command {
    name: "system",
    tool: Tool::Rdma,
    purpose: "show or change the settings of the RDMA core",
    usage: "[show]\n       \
        frmr system set [netns shared|exclusive] [privileged-qkey on|off]\n",
    examples: &[("frmr system set netns exclusive", "let namespaces own devices")],
    options: rdma_changes::OPTIONS,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    match if words.is_empty() { "show" } else { words.keyword(&["show", "set", "help"])? } {
        "help" => usage::print_help(&COMMAND, options),
        "set" => parse_set(words, options),
        _ => {
            // `rdma` takes a setting's name, and shows every setting all the same.
            if words.rest().len() == 1 {
                words.take_any(&["netns", "privileged-qkey", "monitor", "copy-on-fork"]);
            }
            show::list(grammar::parse_filters(words, &SYSTEM)?, options)
        }
    }
}

fn parse_set(words: &mut Words, options: &Options) -> Result<Action> {
    rdma_changes::check_options(options)?;
    let mut settings = Vec::new();
    while settings.is_empty() || !words.is_empty() {
        let keyword = words.keyword(&["netns", "privileged-qkey"])?;
        let setting = if keyword == "netns" {
            let mode = words.whole_keyword(&["shared", "exclusive"])?;
            SystemSetting::SharedNamespaces(mode == "shared")
        } else {
            SystemSetting::PrivilegedQkey(words.switch()?)
        };
        settings.push((keyword, setting));
    }
    change(move |machine, console| {
        settings.into_iter().try_for_each(|(keyword, setting)| {
            console.note_change(keyword, machine.kernel.change(changes::set_system(setting)))
        })
    })
}
