//! Rows as the lines of a table.

use super::{Printer, Style, put_link};
use crate::listing::field::{Kind, Object};
use crate::listing::row::Row;
use crate::output::table::{Align, Table};
use crate::rdma::device::Device;
use crate::rdma::summary::Summary;
use crate::text::{Inert, Text, put};

pub(super) fn table_for(object: &Object, style: Style) -> Table {
    let mut table = Table::default();
    table.add(if object.on_port() { "link" } else { "dev" }, Align::Left);
    for field in object.fields.iter().filter(|field| style.shows(field)) {
        let is_number = matches!(field.kind, Kind::Decimal(_) | Kind::Hex(_));
        table.add(field.heading(), if is_number { Align::Right } else { Align::Left });
    }
    if object.fields.is_empty() {
        table.add("type", Align::Left);
        table.add("count", Align::Right);
        table.add("limit", Align::Right);
    }
    table.add("driver", Align::Left);
    table
}

impl Printer<'_> {
    pub(super) fn table_summary(&mut self, text: &mut Vec<u8>, device: &Device, summary: &Summary) {
        for count in &summary.0 {
            let mut line = Vec::new();
            put!(&mut line, "{device}\t{}\t{}\t", Inert(&count.name), count.current);
            if let Some(limit) = count.limit {
                line.put_decimal(limit);
            }
            self.table_line(text, &line);
        }
    }

    #[inline(never)]
    pub(super) fn table_row(&mut self, text: &mut Vec<u8>, device: &Device, row: &Row) {
        let mut line = Vec::with_capacity(128);
        put_link(&mut line, device, row.object.on_port().then_some(row.port));
        for (column, (field, cell)) in row.fields().enumerate() {
            if self.style.shows(field) {
                line.push(b'\t');
                self.syntax.put_cell(&mut line, field.kind, cell, self.filter, column);
            }
        }
        if let Some(table) = row.driver.filter(|_| self.style.driver_details()) {
            line.push(b'\t');
            self.put_driver_details(&mut line, table);
        }
        self.table_line(text, &line);
    }

    fn table_line(&mut self, text: &mut Vec<u8>, line: &[u8]) {
        // A row that came after the measuring may widen a column, and then the header comes again.
        let widened = self.table.measure(line);
        if !self.measuring {
            if widened || self.rows == 0 {
                self.table.put_header(text);
            }
            self.table.put_line(text, line);
            self.rows += 1;
        }
    }
}
