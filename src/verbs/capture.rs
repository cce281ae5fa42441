//! `capture`: makes every request that `show` can make, and keeps the replies.

use super::{Context, OutputUse, Verb, runner};
use crate::capture::{self, Recorder};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Cause, Result};
use crate::host::Fact;
use crate::listing::owner::process_id;
use crate::rdma::device::Device;
use crate::rdma::table::TABLES;
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query};

pub static VERB: Verb = Verb {
    name: "capture",
    spelling: Spelling::WHOLE,
    purpose: "save all that show can list, to read with --from",
    usage: "[--output FILE]\n\n\
        The format is pcap. It can hold memory keys, so the file is private.\n",
    options: Flags::of(&[Flag::Details, Flag::Output]),
    output: OutputUse::Private,
    has_results: false,
    parse: |_, _| runner(capture),
};

fn capture(context: &mut Context, options: &Options) -> Result {
    if context.output.is_terminal() {
        return Err(usage!(
            "a capture is binary and can hold memory keys, so it is not written to a terminal; \
             use --output FILE"
        ));
    }
    if options.output.is_none() {
        context.host.make_stdout_private();
    }
    capture::begin(&mut context.output.buffer, context.host);
    let mut devices = Vec::new();
    let listed = record(context, &mut |kernel| kernel.devices().map(|listed| devices = listed));
    listed.inspect_err(|_| context.output.buffer.clear())?;

    let mut threads = Vec::new();
    for device in &devices {
        let saved = save_device(context, device, &mut threads);
        context.carry_on(device, saved)?;
    }
    capture::end(&mut context.output.buffer, context.host);
    Ok(())
}

fn save_device(context: &mut Context, device: &Device, threads: &mut Vec<u32>) -> Result {
    note(context, device.pci_fact());
    for details in [false, true] {
        let saved = record(context, &mut |kernel| kernel.summary(device, details).map(drop));
        go_on(context, device, "summary", saved)?;
    }
    for table in TABLES {
        let mut failure = Ok(());
        for raw in [false, true].into_iter().filter(|&raw| !raw || table.raw_command.is_some()) {
            for details in [true, false].into_iter().filter(|&all| all || table.hides_entries) {
                let query = Query { raw, ..Query::new(table, device, details) };
                failure = failure.and(save_dump(context, query, threads));
            }
        }
        go_on(context, device, table.name, failure)?;
    }
    Ok(())
}

/// One listing that fails does not keep the others out, unless the device has gone.
fn go_on(context: &mut Context, device: &Device, listing: &str, saved: Result) -> Result {
    match saved {
        Err(error) if error.cause() == Cause::Removed => Err(error),
        saved => context.carry_on(device, saved.map_err(|error| error.at(&listing))),
    }
}

/// `threads` are those whose names have been saved, in ascending order.
fn save_dump(context: &mut Context, query: Query, threads: &mut Vec<u32>) -> Result {
    let mut unnamed = Vec::new();
    let mut meet = |thread: u32, unnamed: &mut Vec<u32>| {
        if let Err(position) = threads.binary_search(&thread) {
            threads.insert(position, thread);
            unnamed.push(thread);
        }
    };
    let dumped = record(context, &mut |kernel| {
        kernel.dump(query, &mut |entry| {
            if let Some(thread) = entry.optional_number(attr::PID, 4)? {
                meet(thread as u32, &mut unnamed);
            }
            Ok(())
        })
    });
    while let Some(thread) = unnamed.pop() {
        note(context, Fact::Comm(thread));
        if let Some(process) = process_id(note(context, Fact::Process(thread)).as_deref()) {
            meet(process, &mut unnamed);
        }
    }
    match dumped {
        // What the kernel cannot list is no fault of the capture's, and replays as the same error.
        Err(error) if error.cause() == Cause::Unsupported || query.raw => context.output.check(),
        dumped => dumped,
    }
}

fn record(context: &mut Context, requests: &mut dyn FnMut(&mut Kernel) -> Result) -> Result {
    let mut recorder = Recorder {
        live: context.kernel.transport(),
        host: context.host,
        output: &mut context.output,
    };
    requests(&mut Kernel::new(&mut recorder))
}

fn note(context: &mut Context, fact: Fact) -> Option<Vec<u8>> {
    let text = context.facts.look_up(fact)?;
    capture::note(&mut context.output.buffer, context.host, fact, &text);
    Some(text)
}
