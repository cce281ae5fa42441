//! Rows in `rdma`'s text and JSON, byte for byte, or as a table.

use std::cell::RefCell;

use super::line::{Line, Slot, Value};
use super::table::{Align, Table};
use super::value::Syntax;
use crate::filter::Filter;
use crate::netlink::Attributes;
use crate::rdma::device::Device;
use crate::rdma::driver;
use crate::rdma::field::{Field, Kind, Object, Shown};
use crate::rdma::row::{Cell, Row};
use crate::rdma::summary::Summary;
use crate::text::{Inert, Short, Text, put};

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
    #[inline(always)]
    pub fn driver_details(&self) -> bool {
        self.details >= 2
    }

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
    line: RefCell<Line>,
    /// How a row ends.
    tail: Short,
    /// The device and port that the line's head is for.
    head: Option<(u32, u32)>,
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
        let tail = match syntax {
            Syntax::Text => "\n",
            Syntax::Json => "}\n",
            Syntax::PrettyJson => "\n    }\n",
        };
        let (line, tail) =
            (RefCell::default(), Short::new(tail.as_bytes()).unwrap_or(Short::EMPTY));
        let mut printer = Self {
            style,
            syntax,
            filter,
            table,
            line,
            tail,
            head: None,
            measuring: false,
            rows: 0,
        };
        let mut label = Vec::with_capacity(64);
        printer.line.get_mut().slots =
            object.fields.iter().map(|field| printer.slot(field, &mut label)).collect();
        printer
    }

    fn slot(&self, field: &Field, label: &mut Vec<u8>) -> Slot {
        let value = match field.kind {
            _ if !self.style.shows(field) => Value::Other,
            Kind::Decimal(_) => Value::Decimal,
            Kind::Hex(_) => Value::Hex,
            Kind::Owner => Value::Comm,
            _ => Value::Other,
        };
        let end =
            if self.is_json() { (value != Value::Decimal).then_some(b'"') } else { Some(b' ') };
        label.clear();
        self.put_key(label, field.name);
        match value {
            Value::Hex => self.syntax.begin_hex(label),
            Value::Comm => self.syntax.quote(label),
            _ => {}
        }
        Slot::new(label, value, end)
    }

    #[inline(always)]
    pub fn is_json(&self) -> bool {
        self.syntax != Syntax::Text
    }

    #[inline(always)]
    pub fn row(&mut self, text: &mut Vec<u8>, device: &Device, row: &Row) {
        if self.style.form == Form::Table {
            return self.table_row(text, device, row);
        }
        if self.head != Some((device.index, row.port)) {
            self.set_head(device, row);
        }
        self.rows += 1;

        let has_more = self.style.raw || self.style.driver_details() && row.driver.is_some();
        let tail = if has_more { &Short::EMPTY } else { &self.tail };
        self.line
            .borrow_mut()
            .put(text, row, tail, &|text, column| self.put_field(text, row, column));
        if has_more {
            self.put_more(text, row);
        }
    }

    #[inline(never)]
    fn put_more(&self, text: &mut Vec<u8>, row: &Row) {
        match row.driver {
            Some(table) if !self.style.raw => self.put_driver_details(text, table),
            _ => self.put_raw(text, row.raw.unwrap_or_default()),
        }
        text.extend_from_slice(self.tail.bytes());
    }

    #[inline(never)]
    fn set_head(&mut self, device: &Device, row: &Row) {
        let mut head = Vec::with_capacity(64);
        self.begin_row(&mut head);
        self.put_head(&mut head, device, row.object.on_port.then_some(row.port));
        self.line.get_mut().set_head(&head);
        // The first row of JSON begins like no other.
        self.head = (self.rows > 0 || !self.is_json()).then_some((device.index, row.port));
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
        self.rows += 1;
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
        text.extend_from_slice(self.tail.bytes());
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

    fn begin_row(&self, text: &mut Vec<u8>) {
        if self.is_json() {
            text.put(if self.rows == 0 { self.syntax.brackets().0 } else { "," });
        }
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

    #[inline(never)]
    pub fn put_field(&self, text: &mut Vec<u8>, row: &Row, column: usize) {
        if let (Some(field), Some(cell)) = (row.object.fields.get(column), row.cells.get(column))
            && !matches!(cell, Cell::Absent)
            && self.style.shows(field)
        {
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
            Syntax::Json => put!(text, ",\"{name}\":"),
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
        let mut line = Vec::with_capacity(128);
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
