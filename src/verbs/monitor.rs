//! `monitor`: the kernel's events, as they come.

use super::{Context, OutputUse, Verb, help};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::listing::events::EventPrinter;
use crate::listing::style::Style;
use crate::rdma::Kernel;

pub static VERB: Verb = Verb {
    name: "monitor",
    spelling: Spelling::RDMA,
    purpose: "print devices as they come, go or are renamed",
    usage: "[--count N]\n\n\
        It ends after N events, if that is given. For ports and pools, use 'frmr watch'.\n",
    options: Flags::RDMA.and(&[Flag::Force, Flag::Count]),
    output: OutputUse::None,
    has_results: false,
    parse: |words, options, context| match words.take("help") {
        Some(_) => help::about_verb(&VERB, options, context),
        None => {
            let Some(context) = context else { return Ok(()) };
            monitor(context, options)
        }
    },
};

fn monitor(context: &mut Context, options: &Options) -> Result {
    let mut socket = context.host.transport();
    let mut kernel = Kernel::new(&mut *socket);
    kernel.subscribe()?;
    let mut printer = EventPrinter::new(Style::new(options));
    let mut events = 0;
    while events < options.count.unwrap_or(u64::MAX) {
        let is_complete = kernel.next_events(&mut |event| {
            events += 1;
            printer.print(&mut context.output.buffer, event)
        })?;
        if !is_complete {
            context.say(&"some events were lost, because they came faster than they were read");
        }
        context.output.flush();
        context.output.check()?;
    }
    printer.finish(&mut context.output);
    Ok(())
}
