//! `capture`: makes every request that `show` can make, and keeps the replies.

use super::Context;
use crate::capture::{self, Recorder};
use crate::cli::Options;
use crate::error::{Cause, Result};
use crate::host::{Fact, file};
use crate::rdma::device::Device;
use crate::rdma::objects::{DUMPED, SUMMARY, has_hidden_entries};
use crate::rdma::owner::process_id;
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query};

pub fn capture(context: &mut Context, options: &Options) -> Result {
    if context.output.is_terminal() {
        return Err(usage!(
            "a capture is binary and can hold memory keys, so it is not written to a terminal; \
             use --output FILE"
        ));
    }
    if options.output.is_none() {
        file::protect_stdout();
    }
    capture::begin(&mut context.output.buffer, context.host);
    let mut devices = Vec::new();
    let listed = record(context, &mut |kernel| kernel.devices().map(|listed| devices = listed));
    listed.inspect_err(|_| context.output.buffer.clear())?;

    let mut threads = Vec::new();
    for device in &devices {
        note(context, device.pci_fact());
        for details in [false, true] {
            let saved = record(context, &mut |kernel| kernel.summary(device, details).map(drop));
            context.carry_on(device, saved.map_err(|error| error.at(&SUMMARY.name)))?;
        }
        for object in DUMPED {
            let query = Query::new(object, device, true);
            let plain = has_hidden_entries(object).then_some(Query { details: false, ..query });
            let raw = Query { raw: true, ..query };
            let raw_plain = plain.map(|plain| Query { raw: true, ..plain });
            for query in [Some(query), plain, Some(raw), raw_plain].into_iter().flatten() {
                if !query.raw || object.raw_command.is_some() {
                    save_dump(context, device, query, &mut threads)?;
                }
            }
        }
    }
    capture::end(&mut context.output.buffer, context.host);
    Ok(())
}

/// `threads` are those whose names have been saved, in ascending order.
fn save_dump(
    context: &mut Context,
    device: &Device,
    query: Query,
    threads: &mut Vec<u32>,
) -> Result {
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
        dumped => context.carry_on(device, dumped.map_err(|error| error.at(&query.object.name))),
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
