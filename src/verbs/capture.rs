//! `capture`: makes every request that a listing can make, and keeps the replies.

use std::cell::RefCell;

use super::{Context, OutputUse, Verb};
use crate::capture::{self, NotedFacts, Recorder};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Cause, Result};
use crate::host::{Fact, Facts};
use crate::listing::threads::process_id;
use crate::rdma::device::Device;
use crate::rdma::question::ABOUT_PORTS;
use crate::rdma::table::TABLES;
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query, selector};
use crate::status::Status;

pub static VERB: Verb = Verb {
    name: "capture",
    spelling: Spelling::WHOLE,
    purpose: "save all that frmr can list, to read with --from",
    usage: "[--output FILE]\n\n\
        The format is pcap. It can hold memory keys, so the file is private.\n",
    options: Flags::of(&[Flag::Details, Flag::Output]),
    output: OutputUse::Private,
    has_results: false,
    parse: |_, options, context| {
        let Some(context) = context else { return Ok(()) };
        capture(context, options)
    },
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
    let listed = record(context, &mut |kernel, facts| {
        facts.look_up(Fact::Memory);
        devices = kernel.devices()?;
        kernel.is_exclusive();
        Ok(())
    });
    listed.inspect_err(|_| context.output.buffer.clear())?;

    let mut threads = Vec::new();
    for device in &devices {
        let saved = save_device(context, device, &mut threads);
        context.carry_on(device, saved)?;
    }
    note_status(context, &mut devices);
    capture::end(&mut context.output, context.host);
    Ok(())
}

/// Keeps the facts that `status` looks up. The replies that it needs are saved already.
fn note_status(context: &mut Context, devices: &mut [Device]) {
    let facts = NotedFacts { host: context.host, notes: RefCell::default() };
    selector::identify(&mut context.kernel, &facts, devices, &mut [].into_iter());
    Status::default().examine(&mut context.kernel, &facts, devices, devices);
    context.output.buffer.append(&mut facts.notes.take());
}

fn save_device(context: &mut Context, device: &Device, threads: &mut Vec<u32>) -> Result {
    record(context, &mut |kernel, _| {
        kernel.verbs_node(device);
        for port in 1..device.ports + 1 {
            for question in &ABOUT_PORTS {
                // Many ports have no counters. A refusal replays as the same error.
                let _ = kernel.ask(question, Some((device.index, port)), &mut |_| Ok(()));
            }
        }
        Ok(())
    })?;
    for &details in &[false, true] {
        let saved = record(context, &mut |kernel, _| kernel.summary(device, details).map(drop));
        go_on(context, device, "summary", saved)?;
    }
    for table in &TABLES {
        let mut failure = Ok(());
        for &(raw, details) in &[(false, true), (false, false), (true, true), (true, false)] {
            if (!raw || table.raw_command.is_some()) && (details || table.hides_entries) {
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
    let dumped = record(context, &mut |kernel, facts| {
        kernel.dump(query, &mut |entry| {
            let mut next = entry.optional_number(attr::PID, 4)?.map(|thread| thread as u32);
            while let Some(thread) = next
                && let Err(position) = threads.binary_search(&thread)
            {
                threads.insert(position, thread);
                facts.look_up(Fact::Comm(thread));
                next = process_id(facts.look_up(Fact::Process(thread)).as_deref());
            }
            Ok(())
        })
    });
    match dumped {
        // What the kernel cannot list is no fault of the capture's, and replays as the same error.
        Err(error) if error.cause() == Cause::Unsupported || query.raw => context.output.check(),
        dumped => dumped,
    }
}

/// Keeps the replies that `ask` gets, and the facts that it looks up.
fn record(context: &mut Context, ask: &mut dyn FnMut(&mut Kernel, &dyn Facts) -> Result) -> Result {
    let (host, output) = (context.host, &mut context.output);
    let facts = NotedFacts { host, notes: RefCell::default() };
    let asked = ask(
        &mut Kernel::new(&mut Recorder { live: context.kernel.transport(), host, output }),
        &facts,
    );
    context.output.buffer.append(&mut facts.notes.take());
    asked
}
