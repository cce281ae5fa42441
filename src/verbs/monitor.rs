//! `monitor`: the kernel's events, as they come.

use super::usage;
use super::verb::{Command, OutputUse, Parsed, Verb, example};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::listing::events::EventPrinter;
use crate::listing::style::Style;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::Kernel;

pub static VERB: Verb = Verb {
    name: "monitor",
    spelling: Spelling::RDMA,
    purpose: "print devices as they come, go or are renamed",
    usage: "[--count N]\n\n\
        It ends after N events, if that is given. For ports and pools, use 'frmr watch'.\n",
    examples: &[example("frmr monitor --count 1", "wait for the next event")],
    options: Flags::RDMA.and(&[Flag::Force, Flag::Count]),
    output: OutputUse::None,
    has_results: false,
    parse,
};

struct Monitor {
    style: Style,
    count: Option<u64>,
}

fn parse(words: &mut Words, options: &Options) -> Parsed {
    if words.take("help") {
        return usage::print_help(&VERB, options);
    }
    Ok(Box::new(Monitor { style: Style::new(options), count: options.count }))
}

impl Command for Monitor {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        let mut socket = machine.host.transport();
        let mut kernel = Kernel::new(&mut *socket);
        kernel.subscribe()?;
        let mut printer = EventPrinter::new(self.style);
        let mut events = 0;
        while events < self.count.unwrap_or(u64::MAX) {
            let is_complete = kernel.next_events(&mut |event| {
                events += 1;
                printer.print(&mut console.output.buffer, event)
            })?;
            if !is_complete {
                console.say("some events were lost, because they came faster than they were read");
            }
            console.output.flush();
            console.output.check()?;
        }
        printer.finish(&mut console.output);
        Ok(())
    }
}
