//! `monitor`: the kernel's events, as they come.

use super::{Context, OutputUse, Verb, help};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::listing::filter::Filter;
use crate::listing::machine::EVENT;
use crate::listing::printer::{Printer, Style, Syntax};
use crate::listing::row::{Cell, Decoder, Row};
use crate::rdma::Kernel;
use crate::text::Text;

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

/// What stands before each field in text.
const LABELS: [&str; 6] = ["", "dev ", " ", " port ", " netdev ", " "];

fn monitor(context: &mut Context, options: &Options) -> Result {
    let (mut socket, filter) = (context.host.transport(), Filter::default());
    let mut kernel = Kernel::new(&mut *socket);
    kernel.subscribe()?;
    let mut printer = Printer::new(Style::new(options), &EVENT, &filter);
    let (decoder, mut events) = (Decoder::new(&EVENT, false), 0);
    while events < options.count.unwrap_or(u64::MAX) {
        let is_complete = kernel.next_events(&mut |event| {
            events += 1;
            decoder.decode(event, &mut |row| {
                match printer.is_json() {
                    true => printer.plain_row(&mut context.output.buffer, row),
                    false => put_event(&mut context.output.buffer, row, &filter),
                }
                Ok(())
            })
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

fn put_event(text: &mut Vec<u8>, row: &Row, filter: &Filter) {
    for ((field, cell), label) in row.fields().zip(&LABELS) {
        if !matches!(cell, Cell::Absent) {
            text.put(label);
            Syntax::Text.put_cell(text, field.kind, cell, filter, 0);
            text.put(if label.is_empty() { "\t" } else { "" });
        }
    }
    text.push(b'\n');
}
