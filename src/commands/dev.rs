//! `dev`: the devices, their names and their namespaces.

use std::fs::File;
use std::os::fd::AsFd;

use super::command::{Action, Command, change};
use super::rdma_changes::{self, SHORT_NAME_LENGTH};
use super::{show, usage};
use crate::cli::{Options, Tool, Words};
use crate::error::Result;
use crate::host::open_namespace;
use crate::listing::device_fields::DEV;
use crate::listing::grammar;
use crate::rdma::changes;
use crate::rdma::device::NAME_LENGTH;

pub static COMMAND: Command = Command {
    name: "dev",
    tool: Tool::Rdma,
    purpose: "list, rename or move devices",
    usage: "[show [DEV] [FIELD VALUE]...]\n       \
        frmr dev set DEV [netns NSNAME|PID] [name NAME]\n       \
        frmr dev set DEV adaptive-moderation on|off\n       \
        frmr dev add NAME type SMI parent DEV\n       \
        frmr dev delete DEV\n",
    examples: &[("frmr dev set mlx5_0 name rail0", "rename a device")],
    options: rdma_changes::OPTIONS,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    match words.command(&["show", "list", "set", "add", "delete", "help"])? {
        "help" => usage::print_help(&COMMAND, options),
        "set" => parse_set(words, options),
        "add" => parse_add(words, options),
        "delete" => rdma_changes::parse_delete(words, options, changes::delete_sub_device),
        _ => show::list(grammar::parse_named(words, &DEV)?, options),
    }
}

fn parse_set(words: &mut Words, options: &Options) -> Result<Action> {
    let format = rdma_changes::check_options(options)?;
    let selector = words.device(None)?;
    let (mut name, mut namespace, mut moderation) = (None, None, None);
    while (&name, &namespace, moderation) == (&None, &None, None) || !words.is_empty() {
        match words.keyword(&["name", "netns", "adaptive-moderation"])? {
            "name" => name = Some(rdma_changes::name(words, "name", NAME_LENGTH)?),
            "netns" => namespace = Some(words.value("netns")?.to_vec()),
            _ => moderation = Some(words.switch()?),
        }
    }
    change(move |machine, console| {
        console.print_empty_list(format);
        let devices = machine.devices_to_change(&selector)?;
        let namespace = namespace.map(|it| open_namespace(machine.host, &it)).transpose()?;
        let (name, namespace) = (name.as_deref(), namespace.as_ref().map(File::as_fd));
        match (name, devices.as_slice()) {
            (Some(name), [device]) if namespace.is_none() && name != device.name => {
                rdma_changes::check_is_free(machine, name)?
            }
            (Some(_), [_, _, ..]) => {
                return Err(usage!("'{selector}' means several devices; rename one at a time"));
            }
            _ => {}
        }
        for device in &devices {
            if let Some(is_on) = moderation {
                let request = changes::set_moderation(device, is_on);
                console.note_change(device, machine.kernel.change(request))?;
            }
            if name.is_some() || namespace.is_some() {
                let moved = changes::move_or_rename(&mut machine.kernel, device, namespace, name);
                console.note_change(device, moved)?;
            }
        }
        Ok(())
    })
}

fn parse_add(words: &mut Words, options: &Options) -> Result<Action> {
    let format = rdma_changes::check_options(options)?;
    let name = rdma_changes::name(words, "add", SHORT_NAME_LENGTH)?;
    words.require("type")?;
    words.ignores_case = true;
    words.whole_keyword(&["SMI"])?;
    words.ignores_case = false;
    words.require("parent")?;
    let parent = words.device(None)?;
    change(move |machine, console| {
        console.print_empty_list(format);
        rdma_changes::check_is_free(machine, &name)?;
        let mut parents = machine.devices_to_change(&parent)?;
        parents.retain(|device| !device.is_sub_device);
        let [parent] = parents.as_slice() else {
            return Err(usage!("the parent must be one device, and not a sub-device"));
        };
        console.note_change(parent, machine.kernel.change(changes::add_sub_device(parent, &name)))
    })
}
