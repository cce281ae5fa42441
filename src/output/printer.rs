//! Rows in `rdma`'s text and JSON, byte for byte, or as a table.

use super::table::{Align, Table};
use super::value::Syntax;
use crate::filter::Filter;
use crate::netlink::Attributes;
use crate::rdma::device::Device;
use crate::rdma::driver;
use crate::rdma::field::{Field, Kind, Object, Shown};
use crate::rdma::row::{Cell, Row};
use crate::rdma::summary::Summary;
use crate::text::{Inert, Text, put};

/// `rdma` starts a new line of driver details after this many characters of numeric ones.
const DRIVER_LINE_LENGTH: usize = 80;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Text,
    /// Text with driver details on the line of their row.
    OneLine,
    Json,
    PrettyJson,
    Table,
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub form: Form,
    /// How many times `-d` was given.
    pub details: u8,
    pub raw: bool,
    /// Print only what `rdma` prints.
    pub as_rdma: bool,
}

impl Style {
    pub fn driver_details(&self) -> bool {
        self.details >= 2
    }

    #[inline]
    fn shows(&self, field: &Field) -> bool {
        match field.shown {
            Shown::Always => true,
            Shown::WithDetails => self.details >= 1,
            Shown::OwnSpelling => !self.as_rdma,
            Shown::Never => false,
        }
    }
}

pub struct Printer<'a> {
    style: Style,
    syntax: Syntax,
    filter: &'a Filter,
    table: Table,
    /// How the last row began, and the device and port that it was for.
    head: (Vec<u8>, Option<(u32, u32)>),
    /// Rows go nowhere, and only widen the table's columns.
    pub measuring: bool,
    pub rows: u64,
}

impl<'a> Printer<'a> {
    pub fn new(style: Style, object: &Object, filter: &'a Filter) -> Self {
        let syntax = match style.form {
            Form::Json => Syntax::Json,
            Form::PrettyJson => Syntax::PrettyJson,
            _ => Syntax::Text,
        };
        let table =
            if style.form == Form::Table { table_for(object, style) } else { Table::default() };
        Self { style, syntax, filter, table, head: (Vec::new(), None), measuring: false, rows: 0 }
    }

    pub fn is_json(&self) -> bool {
        self.syntax != Syntax::Text
    }

    pub fn row(&mut self, text: &mut Vec<u8>, device: &Device, row: &Row) {
        if self.style.form == Form::Table {
            return self.table_row(text, device, row);
        }
        self.begin_row(text);
        // The same for row after row, so it is put together once.
        if self.head.1 != Some((device.index, row.port)) {
            let mut head = Vec::new();
            self.put_head(&mut head, device, row.object.on_port.then_some(row.port));
            self.head = (head, Some((device.index, row.port)));
        }
        text.extend_from_slice(&self.head.0);
        if self.style.raw {
            self.put_raw(text, row.raw.unwrap_or_default());
        } else {
            for (column, (field, cell)) in row.fields().enumerate() {
                self.put_field(text, field, cell, column);
            }
            if let Some(table) = row.driver.filter(|_| self.style.driver_details()) {
                self.put_driver_details(text, table);
            }
        }
        self.end_row(text);
    }

    pub fn summary(&mut self, text: &mut Vec<u8>, device: &Device, summary: &Summary) {
        if self.style.form == Form::Table {
            for count in &summary.0 {
                let mut line = Vec::new();
                put!(&mut line, "{device}\t{}\t{}\t", Inert(&count.name), count.current);
                if let Some(limit) = count.limit {
                    line.put_decimal(limit);
                }
                self.table_line(text, &line);
            }
            return;
        }
        self.begin_row(text);
        if self.is_json() {
            self.put_head(text, device, None);
        } else {
            put!(text, "{}: {device}: ", device.index);
        }
        for count in &summary.0 {
            self.put_label(text, "", &count.name, "");
            text.put_decimal(count.current);
            if let Some(limit) = count.limit {
                if self.is_json() {
                    self.put_label(text, "", &count.name, "-max");
                } else {
                    text.push(b'/');
                }
                text.put_decimal(limit);
            }
            self.end_field(text);
        }
        self.end_row(text);
    }

    pub fn finish(&self, text: &mut Vec<u8>) {
        text.put(match (self.syntax, self.rows) {
            (Syntax::Text, _) => "",
            (Syntax::Json, 0) => "[]\n",
            (Syntax::Json, _) => "]\n",
            (Syntax::PrettyJson, 0) => "[ ]\n",
            (Syntax::PrettyJson, _) => " ]\n",
        });
    }

    #[inline]
    fn begin_row(&mut self, text: &mut Vec<u8>) {
        if self.is_json() {
            text.put(if self.rows == 0 { self.syntax.brackets().0 } else { "," });
        }
        self.rows += 1;
    }

    #[inline]
    fn end_row(&self, text: &mut Vec<u8>) {
        match self.syntax {
            Syntax::Text => {}
            Syntax::Json => text.push(b'}'),
            Syntax::PrettyJson => text.put("\n    }"),
        }
        text.push(b'\n');
    }

    /// The device, and in JSON the brace before it. `port` is there for what belongs to ports.
    pub fn put_head(&self, text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
        if !self.is_json() {
            text.put(if port.is_some() { "link " } else { "dev " });
            put_link(text, device, port);
            return text.push(b' ');
        }
        text.put(if self.syntax == Syntax::Json {
            "{\"ifindex\":"
        } else {
            "{\n        \"ifindex\": "
        });
        text.put_decimal(device.index.into());
        self.put_key(text, "ifname");
        self.syntax.put_string(text, &device.name);
        if let Some(port @ 1..) = port {
            self.put_key(text, "port");
            text.put_decimal(port.into());
        }
    }

    #[inline(always)]
    pub fn put_field(&self, text: &mut Vec<u8>, field: &Field, cell: &Cell, column: usize) {
        if !matches!(cell, Cell::Absent) && self.style.shows(field) {
            self.put_key(text, field.name);
            self.syntax.put_cell(text, field.kind, cell, self.filter, column);
            self.end_field(text);
        }
    }

    /// One of our own names, which need no escaping.
    pub fn put_key(&self, text: &mut Vec<u8>, name: &str) {
        match self.syntax {
            Syntax::Text => {
                text.put(name);
                text.push(b' ');
            }
            Syntax::Json => {
                text.push(b',');
                text.push(b'"');
                text.put(name);
                text.push(b'"');
                text.push(b':');
            }
            Syntax::PrettyJson => put!(text, ",\n        \"{name}\": "),
        }
    }

    /// A key with the kernel's `name` in it.
    fn put_label(&self, text: &mut Vec<u8>, prefix: &str, name: &[u8], suffix: &str) {
        let mut key = prefix.as_bytes().to_vec();
        key.put_name(name, self.syntax.quoting());
        key.put(suffix);
        self.put_key(text, key.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    }

    #[inline]
    fn end_field(&self, text: &mut Vec<u8>) {
        if !self.is_json() {
            text.push(b' ');
        }
    }

    fn put_driver_details(&self, text: &mut Vec<u8>, table: Attributes) {
        let new_line = match self.style.form {
            Form::Text => "\n    ",
            Form::OneLine => "\\    ",
            _ => "",
        };
        text.put(new_line);
        let mut length = 0;
        // Decoding the row has seen this walk succeed.
        let _ = driver::each_pair(table, &mut |name, value| {
            if length > DRIVER_LINE_LENGTH {
                text.put(new_line);
                length = 0;
            }
            let start = text.len();
            self.put_label(text, "drv_", name, "");
            self.syntax.put_driver_value(text, value);
            self.end_field(text);
            if !matches!(value, driver::Value::Text(_)) {
                length += text.len() - start;
            }
        });
    }

    /// In text `rdma` runs the bytes together, so only JSON can be read back.
    fn put_raw(&self, text: &mut Vec<u8>, bytes: &[u8]) {
        let (open, close) = self.syntax.brackets();
        if self.is_json() {
            self.put_key(text, "data");
        }
        text.put(open);
        for (position, &byte) in bytes.iter().enumerate() {
            if self.is_json() && position > 0 {
                text.push(b',');
            }
            text.put_decimal(byte.into());
        }
        text.put(if self.is_json() { close } else { ">" });
    }

    #[inline(never)]
    fn table_row(&mut self, text: &mut Vec<u8>, device: &Device, row: &Row) {
        let mut line = std::mem::take(&mut self.head.0);
        line.clear();
        put_link(&mut line, device, row.object.on_port.then_some(row.port));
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
        self.head.0 = line;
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

fn put_link(text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
    Syntax::Text.put_string(text, &device.name);
    match port {
        None => {}
        Some(0) => text.put("/-"),
        Some(port) => {
            text.push(b'/');
            text.put_decimal(port.into());
        }
    }
}

fn table_for(object: &Object, style: Style) -> Table {
    let mut table = Table::default();
    table.add(if object.on_port { "link" } else { "dev" }, Align::Left);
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
