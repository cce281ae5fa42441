//! The kernel's events, as `rdma monitor` prints them.

use super::device_fields::EVENT;
use super::filter::Filter;
use super::list::Narrowing;
use super::printer::Printer;
use super::row::{Decoder, Row};
use super::style::Style;
use super::syntax::Syntax;
use crate::error::Result;
use crate::netlink::Attributes;
use crate::output::Output;
use crate::rdma::uapi::attr;
use crate::text::Text;

pub struct EventPrinter {
    decoder: Decoder,
    printer: Printer<'static>,
    is_json: bool,
}

impl EventPrinter {
    pub fn new(style: Style) -> Self {
        let printer = Printer::new(style, &EVENT, Filter::NONE);
        Self { decoder: Decoder::new(&EVENT, false), printer, is_json: style.is_json() }
    }

    pub fn print(&mut self, text: &mut Vec<u8>, event: Attributes) -> Result {
        self.decoder.decode(event, |row| {
            if self.is_json {
                self.printer.plain_row(text, row)
            } else {
                put_line(text, row)
            }
            Ok(())
        })
    }

    pub fn finish(&mut self, output: &mut Output) {
        self.printer.finish(output);
    }
}

fn put_line(text: &mut Vec<u8>, row: &Row) {
    for (field, cell) in row.fields().filter(|(_, cell)| !cell.is_absent()) {
        let (before, after) = match field.attribute() {
            Some(attr::EVENT_TYPE) => ("", "\t"),
            Some(attr::DEV_INDEX) => ("dev ", ""),
            Some(attr::PORT_INDEX) => (" port ", ""),
            Some(attr::NDEV_INDEX) => (" netdev ", ""),
            _ => (" ", ""),
        };
        text.put(before);
        Syntax::Text.put_cell(text, field.kind, cell, &Narrowing::NONE);
        text.put(after);
    }
    text.push(b'\n');
}
