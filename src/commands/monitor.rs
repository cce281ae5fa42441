//! `monitor`: the kernel's events, as they come.

use super::command::{Action, Command, OutputUse, action};
use super::usage;
use crate::cli::{Flag, Flags, Options, Tool, Words};
use crate::error::Result;
use crate::listing::events::EventPrinter;
use crate::listing::style::Style;
use crate::rdma::Kernel;

pub static COMMAND: Command = Command {
    name: "monitor",
    tool: Tool::Rdma,
    purpose: "print devices as they come, go or are renamed",
    usage: "[--count N]\n\n\
        It ends after N events, if that is given. For ports and pools, use 'frmr watch'.\n",
    examples: &[("frmr monitor --count 1", "wait for the next event")],
    options: Flags::RDMA.and(&[Flag::Force, Flag::Count]),
    output: OutputUse::None,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    if words.take("help") {
        return usage::print_help(&COMMAND, options);
    }
    let (style, count) = (Style::new(options), options.count);
    action(move |machine, console| {
        let mut socket = machine.host.transport();
        let mut kernel = Kernel::new(&mut *socket);
        kernel.subscribe()?;
        let mut printer = EventPrinter::new(style);
        let mut events = 0;
        while events < count.unwrap_or(u64::MAX) {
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
    })
}
