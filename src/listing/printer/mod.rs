//! Rows in `rdma`'s text and JSON, byte for byte, or as a table.

mod columns;
mod fields;
mod line;

use super::field::{Layout, Object};
use super::filter::Filter;
use super::row::Row;
use super::style::{Form, Style};
use super::syntax::Syntax;
use crate::output::Output;
use crate::rdma::device::Device;
use crate::rdma::summary::Summary;
use crate::text::Text;
use columns::Columns;
pub use fields::FieldWriter;
use line::LineCache;

pub struct Printer<'a> {
    writer: FieldWriter<'a>,
    /// For [`Form::Table`].
    table: Option<Columns<'a>>,
    line: LineCache<'a>,
    /// How a row ends.
    tail: &'static str,
    rows: u64,
}

impl<'a> Printer<'a> {
    pub fn new(style: Style, object: &'static Object, filter: &'a Filter) -> Self {
        let writer = FieldWriter::new(style, object, filter);
        let tail = match (style.form, object.layout) {
            (Form::OneLine, Layout::RunOn | Layout::Plain) => "\\",
            (Form::Json, Layout::RunOn) => "}",
            (Form::Json, _) => "}\n",
            (Form::PrettyJson, Layout::RunOn) => "\n    }",
            (Form::PrettyJson, _) => "\n    }\n",
            _ => "\n",
        };
        let table = (style.form == Form::Table).then(|| Columns::new(writer));
        Self { writer, table, line: LineCache::new(writer), tail, rows: 0 }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn row(&mut self, output: &mut Output, device: &Device, row: &Row) {
        if let Some(table) = &mut self.table {
            self.rows += 1;
            return table.row(output, device, row);
        }
        let text = &mut output.buffer;
        if row.object.layout == Layout::Plain {
            return self.plain_row(text, row);
        }
        self.begin_row(text);
        self.line.put(text, device, row);
        let style = self.writer.style;
        match (row.raw, row.driver) {
            (Some(raw), _) if style.raw => self.writer.put_raw(text, raw),
            (_, Some(details)) if style.driver_details() => {
                self.writer.put_driver_details(text, details)
            }
            _ => {}
        }
        text.put(self.tail);
    }

    /// A row of [`Layout::Plain`] that is not in a table.
    /// With no head, one separator is left over: the first in JSON, and the last in text.
    pub fn plain_row(&mut self, text: &mut Vec<u8>, row: &Row) {
        self.begin_row(text);
        let start = text.len();
        for (column, (field, cell)) in row.fields().enumerate() {
            self.writer.put_field(text, column, field, cell);
        }
        if self.writer.is_json() {
            fields::open_object(text, start);
        } else if text.len() > start {
            text.pop();
        }
        text.put(self.tail);
    }

    pub fn summary(&mut self, output: &mut Output, device: &Device, summary: &Summary) {
        if let Some(table) = &mut self.table {
            self.rows += 1;
            return table.summary(output, device, summary);
        }
        let text = &mut output.buffer;
        self.begin_row(text);
        self.writer.put_head(text, device, None);
        for count in &summary.counts {
            self.writer.put_count(text, count);
        }
        text.put(self.tail);
    }

    pub fn finish(&mut self, output: &mut Output) {
        if let Some(table) = &mut self.table {
            table.flush(output);
        }
        output.buffer.put(match (self.writer.syntax, self.rows) {
            (Syntax::Text, _) => "",
            (Syntax::Json, 0) => "[]\n",
            (Syntax::Json, _) => "]\n",
            (Syntax::PrettyJson, 0) => "[ ]\n",
            (Syntax::PrettyJson, _) => " ]\n",
        });
    }

    fn begin_row(&mut self, text: &mut Vec<u8>) {
        if self.writer.is_json() {
            text.put(if self.rows == 0 { self.writer.syntax.brackets().0 } else { "," });
        }
        self.rows += 1;
    }
}
