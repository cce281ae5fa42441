//! Rows as the lines of a table.

use super::fields::{FieldWriter, put_link};
use crate::listing::field::{Kind, Layout, List, RowSource};
use crate::listing::list;
use crate::listing::row::Row;
use crate::output::Output;
use crate::output::table::{Column, TextTable};
use crate::rdma::device::Device;
use crate::rdma::summary::Summary;
use crate::text::{Inert, Text, parts, put};

/// Lines are held back to measure their columns, but only this many bytes of them at a time.
const HELD_BYTES: usize = 240 * 1024;

pub struct Columns<'a> {
    writer: FieldWriter<'a>,
    table: TextTable,
    held: Vec<u8>,
    /// A column has grown since the header was printed.
    needs_header: bool,
}

impl<'a> Columns<'a> {
    pub fn new(writer: FieldWriter<'a>) -> Self {
        let object = writer.object;
        let mut columns = vec![Column::left(if object.on_port() { "link" } else { "dev" })];
        for field in object.fields.iter().filter(|field| writer.style.shows(field)) {
            columns.push(match field.kind {
                Kind::Decimal(_) | Kind::Hex(_) | Kind::GigaRate => Column::right(field.heading()),
                _ => Column::left(field.heading()),
            });
            if field.kind == Kind::List(List::Counters) {
                columns.push(Column::right("value"));
            }
        }
        if let RowSource::Summary = object.source {
            columns.extend([Column::left("type"), Column::right("count"), Column::right("limit")]);
        }
        columns.push(Column::left("driver"));
        Self { writer, table: TextTable::new(columns), held: Vec::new(), needs_header: false }
    }

    pub fn summary(&mut self, output: &mut Output, device: &Device, summary: &Summary) {
        for count in &summary.counts {
            let mut line = Vec::new();
            put!(&mut line, "{device}\t{}\t{}\t", Inert(&count.name), count.current);
            if let Some(limit) = count.limit {
                line.put_decimal(limit);
            }
            self.add(output, &line);
        }
    }

    /// A row with counters takes a line for each.
    pub fn row(&mut self, output: &mut Output, device: &Device, row: &Row) {
        let column = row.fields().position(|(field, _)| field.kind == Kind::List(List::Counters));
        let Some(column) = column else { return self.add(output, &self.line(device, row, "")) };
        let narrowing = self.writer.filter.narrowing(column);
        let mut counters = list::counters(row.cell(Some(column)), &narrowing).peekable();
        if counters.peek().is_none() {
            self.add(output, &self.line(device, row, "\t"));
        }
        for counter in counters {
            let cells = format!("{}\t{}", Inert(counter.name), counter.value);
            self.add(output, &self.line(device, row, &cells));
        }
    }

    /// `counter` is the two cells of one counter, for a row that has counters.
    fn line(&self, device: &Device, row: &Row, counter: &str) -> Vec<u8> {
        let FieldWriter { style, syntax, object, filter } = self.writer;
        let mut line = Vec::with_capacity(128);
        if object.layout != Layout::Plain {
            put_link(&mut line, device, object.on_port().then_some(row.port));
        }
        for (column, (field, cell)) in row.fields().enumerate() {
            if style.shows(field) {
                line.push(b'\t');
                match field.kind {
                    Kind::List(List::Counters) => line.put(counter),
                    kind => syntax.put_cell(&mut line, kind, cell, &filter.narrowing(column)),
                }
            }
        }
        if let Some(details) = row.driver.filter(|_| style.driver_details()) {
            line.push(b'\t');
            self.writer.put_driver_details(&mut line, details);
        }
        line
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

    pub fn flush(&mut self, output: &mut Output) {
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
