//! `dev`: the devices, their names and their namespaces.

use std::fs::File;
use std::os::fd::AsFd;

use super::rdma_changes::{self, SHORT_NAME_LENGTH};
use super::verb::{Command, OutputUse, Parsed, Verb, example};
use super::{show, usage};
use crate::cli::{Options, Spelling, Words};
use crate::error::Result;
use crate::host::open_namespace;
use crate::listing::device_fields::DEV;
use crate::listing::grammar;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::changes;
use crate::rdma::device::NAME_LENGTH;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "dev",
    spelling: Spelling::RDMA,
    purpose: "list, rename or move devices",
    usage: "[show [DEV] [FIELD VALUE]...]\n       \
        frmr dev set DEV [netns NSNAME|PID] [name NAME]\n       \
        frmr dev set DEV adaptive-moderation on|off\n       \
        frmr dev add NAME type SMI parent DEV\n       \
        frmr dev delete DEV\n",
    examples: &[example("frmr dev set mlx5_0 name rail0", "rename a device")],
    options: rdma_changes::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

fn parse(words: &mut Words, options: &Options) -> Parsed {
    match words.command(&["show", "list", "set", "add", "delete", "help"])? {
        "help" => usage::print_help(&VERB, options),
        "set" => parse_set(words, options),
        "add" => parse_add(words, options),
        "delete" => rdma_changes::parse_delete(words, options, changes::delete_sub_device),
        _ => show::command(grammar::parse_named(words, &DEV)?, options),
    }
}

struct SetDevice {
    devices: Selector,
    name: Option<Vec<u8>>,
    namespace: Option<Vec<u8>>,
    moderation: Option<bool>,
    format: Format,
}

fn parse_set(words: &mut Words, options: &Options) -> Parsed {
    rdma_changes::check_options(options)?;
    let devices = words.device(None)?;
    let (mut name, mut namespace, mut moderation) = (None, None, None);
    loop {
        match words.keyword(&["name", "netns", "adaptive-moderation"])? {
            "name" => name = Some(rdma_changes::name(words, "name", NAME_LENGTH)?.to_vec()),
            "netns" => namespace = Some(words.value("netns")?.to_vec()),
            _ => moderation = Some(words.switch()?),
        }
        if words.is_empty() {
            return Ok(Box::new(SetDevice {
                devices,
                name,
                namespace,
                moderation,
                format: options.format(),
            }));
        }
    }
}

impl Command for SetDevice {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        console.print_empty_list(self.format);
        let devices = machine.devices_to_change(&self.devices)?;
        let namespace =
            self.namespace.as_ref().map(|it| open_namespace(machine.host, it)).transpose()?;
        let name = self.name.as_deref();
        match (name, devices.as_slice()) {
            (Some(name), [device]) if namespace.is_none() && name != device.name => {
                rdma_changes::check_is_free(machine, name)?
            }
            (Some(_), [_, _, ..]) => {
                return Err(usage!(
                    "'{}' means several devices; rename one at a time",
                    self.devices
                ));
            }
            _ => {}
        }
        for device in &devices {
            if let Some(is_on) = self.moderation {
                console.note_change(
                    device,
                    machine.kernel.change(changes::set_moderation(device, is_on)),
                )?;
            }
            if name.is_some() || namespace.is_some() {
                let namespace = namespace.as_ref().map(File::as_fd);
                let moved = changes::move_or_rename(&mut machine.kernel, device, namespace, name);
                console.note_change(device, moved)?;
            }
        }
        Ok(())
    }
}

struct AddSubDevice {
    name: Vec<u8>,
    parent: Selector,
    format: Format,
}

fn parse_add(words: &mut Words, options: &Options) -> Parsed {
    rdma_changes::check_options(options)?;
    let name = rdma_changes::name(words, "add", SHORT_NAME_LENGTH)?.to_vec();
    words.require("type")?;
    words.keyword_in(Spelling::ANY_CASE, &["SMI"])?;
    words.require("parent")?;
    let parent = words.device(None)?;
    Ok(Box::new(AddSubDevice { name, parent, format: options.format() }))
}

impl Command for AddSubDevice {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        console.print_empty_list(self.format);
        rdma_changes::check_is_free(machine, &self.name)?;
        let mut parents = machine.devices_to_change(&self.parent)?;
        parents.retain(|device| !device.is_sub_device);
        let [parent] = parents.as_slice() else {
            return Err(usage!("the parent must be one device, and not a sub-device"));
        };
        console
            .note_change(parent, machine.kernel.change(changes::add_sub_device(parent, &self.name)))
    }
}
