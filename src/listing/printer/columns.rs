//! Rows as the lines of a table.

use std::fmt::Arguments;

use super::{Printer, Style, put_link};
use crate::listing::field::{Kind, Layout, List, Object};
use crate::listing::row::Row;
use crate::output::Output;
use crate::output::table::{Align, Table};
use crate::rdma::device::Device;
use crate::rdma::summary::Summary;
use crate::text::{Inert, Text, parts, put};

/// Lines are held back to measure their columns, but only this many bytes of them at a time.
const HELD_BYTES: usize = 240 * 1024;

#[derive(Default)]
pub(super) struct Columns {
    table: Table,
    held: Vec<u8>,
    /// A column has grown since the header was printed.
    needs_header: bool,
}

impl Columns {
    #[inline(never)]
    pub(super) fn set_up(&mut self, object: &Object, style: Style) {
        let table = &mut self.table;
        table.add(if object.on_port() { "link" } else { "dev" }, Align::Left);
        for field in object.fields.iter().filter(|field| style.shows(field)) {
            let is_number = matches!(field.kind, Kind::Decimal(_) | Kind::Hex(_));
            table.add(field.heading(), if is_number { Align::Right } else { Align::Left });
            if field.kind == Kind::List(List::Counters) {
                table.add("value", Align::Right);
            }
        }
        if object.fields.is_empty() {
            table.add("type", Align::Left);
            table.add("count,limit", Align::Right);
        }
        table.add("driver", Align::Left);
        self.held.reserve(1024);
    }

    fn add(&mut self, output: &mut Output, line: &[u8]) {
        if self.held.len() + line.len() > HELD_BYTES
            || self.held.try_reserve(line.len() + 1).is_err()
        {
            self.flush(output);
        }
        self.needs_header |= self.table.measure(line);
        self.held.extend_from_slice(line);
        self.held.push(b'\n');
    }

    pub(super) fn flush(&mut self, output: &mut Output) {
        if std::mem::take(&mut self.needs_header) {
            self.table.put_header(&mut output.buffer);
        }
        for line in parts(&self.held, b'\n').filter(|line| !line.is_empty()) {
            self.table.put_line(&mut output.buffer, line);
            output.spill();
        }
        self.held.clear();
    }
}

impl Printer<'_> {
    pub(super) fn table_summary(
        &mut self,
        output: &mut Output,
        device: &Device,
        summary: &Summary,
    ) {
        self.rows += 1;
        for count in &summary.0 {
            let mut line = Vec::new();
            put!(&mut line, "{device}\t{}\t{}\t", Inert(&count.name), count.current);
            if let Some(limit) = count.limit {
                line.put_decimal(limit);
            }
            self.table.add(output, &line);
        }
    }

    /// A row with counters takes a line for each.
    #[inline(never)]
    pub(super) fn table_row(&mut self, output: &mut Output, device: &Device, row: &Row) {
        self.rows += 1;
        let (mut line, mut counters) = (Vec::with_capacity(128), None);
        if self.layout != Layout::Plain {
            put_link(&mut line, device, row.object.on_port().then_some(row.port));
        }
        for (column, (field, cell)) in row.fields().enumerate() {
            if field.kind == Kind::List(List::Counters) {
                counters = Some((line.len(), column, cell));
            } else if self.style.shows(field) {
                line.push(b'\t');
                self.syntax.put_cell(&mut line, field.kind, cell, self.filter, column);
            }
        }
        if let Some(table) = row.driver.filter(|_| self.style.driver_details()) {
            line.push(b'\t');
            self.put_driver_details(&mut line, table);
        }
        let Some((place, column, cell)) = counters else { return self.table.add(output, &line) };
        let (before, after) = line.split_at_checked(place).unwrap_or_default();
        let mut add = |counter: Arguments| {
            let mut line = before.to_vec();
            line.put_format(counter);
            line.extend_from_slice(after);
            self.table.add(output, &line);
        };
        let mut is_added = false;
        self.filter.each_item(column, List::Counters, cell, &mut |name, value| {
            add(format_args!("\t{}\t{value}", Inert(name)));
            is_added = true;
        });
        if !is_added {
            add(format_args!("\t\t"));
        }
    }
}
