//! `dev`: the devices, their names and their namespaces.

use std::os::fd::{AsRawFd, OwnedFd};

use rustix::io::Errno;

use super::as_rdma::{self, NAME_IS_TAKEN, SHORT_NAME_LENGTH};
use super::{Context, OutputUse, Verb, help, show};
use crate::cli::{Options, Spelling, Words};
use crate::error::{Reason, Result};
use crate::listing::grammar;
use crate::listing::machine::DEV;
use crate::rdma::device::NAME_LENGTH;
use crate::rdma::uapi::{DEV_TYPE_SMI, attr, command};
use crate::rdma::{Hints, request};
use crate::text::{Inert, parse_digits};

pub static VERB: Verb = Verb {
    name: "dev",
    spelling: Spelling::RDMA,
    purpose: "list, rename or move devices",
    usage: "[show [DEV] [FIELD VALUE]...]\n       \
        frmr dev set DEV [netns NSNAME|PID] [name NAME]\n       \
        frmr dev set DEV adaptive-moderation on|off\n       \
        frmr dev add NAME type SMI parent DEV\n       \
        frmr dev delete DEV\n",
    options: as_rdma::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

const SET_HINTS: Hints = &[
    NAME_IS_TAKEN,
    (
        Errno::OPNOTSUPP,
        "it can move only in exclusive mode, and only if its driver supports that; see \
         'frmr system'",
    ),
    (Errno::INVAL, "the kernel cannot use that name, or that file is not a network namespace"),
];

const ADD_HINTS: Hints = &[
    (Errno::OPNOTSUPP, "only a multi-plane InfiniBand card can have an SMI device"),
    (Errno::EXIST, "it has an SMI device already; 'frmr dev' lists it"),
];

const DELETE_HINTS: Hints = &[(
    Errno::OPNOTSUPP,
    "only a device from 'dev add' can be deleted; for software RoCE use 'frmr link delete'",
)];

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    match words.command("show list set add delete help")? {
        "help" => help::about_verb(&VERB, options, context),
        "set" => parse_set(words, options, context),
        "add" => parse_add(words, options, context),
        "delete" => as_rdma::parse_delete(words, options, context, command::DELDEV, DELETE_HINTS),
        _ => show::prepare(grammar::parse_named(words, &DEV)?, options, context),
    }
}

fn parse_set(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    as_rdma::check_options(options)?;
    let word = words.value("dev")?;
    let (mut name, mut namespace, mut moderation) = (None, None, None);
    loop {
        match words.keyword("name netns adaptive-moderation")? {
            "name" => name = Some(as_rdma::name(words, "name", NAME_LENGTH)?),
            "netns" => namespace = Some(words.value("netns")?),
            _ => moderation = Some(words.switch()?),
        }
        if words.is_empty() {
            break;
        }
    }
    let Some(context) = context else { return Ok(()) };
    context.put_empty_list(options);
    let devices = context.targets_called(word)?;
    let namespace = namespace.map(|it| open_namespace(context, it)).transpose()?;
    match (name, devices.as_slice()) {
        (Some(name), [device]) if namespace.is_none() && *name != *device.name => {
            as_rdma::check_is_free(context, name)?
        }
        (Some(_), [_, _, ..]) => {
            return Err(usage!("'{}' means several devices; rename one at a time", Inert(word)));
        }
        _ => {}
    }
    for device in &devices {
        let start = || request(command::SET, &[(attr::DEV_INDEX, device.index)]);
        // The kernel would drop this from a message with either of the others.
        if let Some(is_on) = moderation {
            let mut request = start();
            request.u8(attr::DEV_DIM, is_on.into());
            context.change(device, request, &[])?;
        }
        let mut request = start();
        if let Some(namespace) = &namespace {
            request.u32(attr::NET_NS_FD, namespace.as_raw_fd() as u32);
        }
        if let Some(name) = name {
            request.string(attr::DEV_NAME, name);
        }
        if name.is_some() || namespace.is_some() {
            context.change(device, request, SET_HINTS)?;
        }
    }
    Ok(())
}

/// A name from `ip netns`, the id of a process, or a path.
fn open_namespace(context: &Context, word: &[u8]) -> Result<OwnedFd> {
    let mut opened = Err(Errno::NOENT);
    let mut try_path = |before: &[u8], after: &[u8]| {
        if opened.is_err() {
            opened = context.host.open(&[before, word, after].concat());
        }
    };
    if word.contains(&b'/') {
        try_path(b"", b"");
    } else {
        try_path(b"/run/netns/", b"");
        try_path(b"/var/run/netns/", b"");
    }
    if parse_digits(word, 10).is_ok() {
        try_path(b"/proc/", b"/ns/net");
    }
    opened.map_err(|errno| {
        failure!(
            "cannot open the network namespace '{}': {}; give a name from 'ip netns', or a pid",
            Inert(word),
            Reason(errno)
        )
    })
}

fn parse_add(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    as_rdma::check_options(options)?;
    let name = as_rdma::name(words, "add", SHORT_NAME_LENGTH)?;
    words.require("type")?;
    words.keyword_in(Spelling { prefixes: false, any_case: true }, "SMI")?;
    words.require("parent")?;
    let parent = words.value("dev")?;
    let Some(context) = context else { return Ok(()) };
    context.put_empty_list(options);
    as_rdma::check_is_free(context, name)?;
    let meant = context.targets_called(parent)?;
    let mut parents = meant.iter().filter(|device| !device.is_sub_device);
    let (Some(parent), None) = (parents.next(), parents.next()) else {
        return Err(usage!("the parent must be one device, and not a sub-device"));
    };
    let mut request = request(command::NEWDEV, &[(attr::DEV_INDEX, parent.index)]);
    request.string(attr::DEV_NAME, name);
    request.u8(attr::DEV_TYPE, DEV_TYPE_SMI);
    context.change(parent, request, ADD_HINTS)
}
