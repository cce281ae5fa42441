//! Rows in `rdma`'s text and JSON, byte for byte, or as a table.

mod columns;
mod driver;
mod line;
mod lists;
mod value;

use std::cell::RefCell;

use crate::cli::{Flag, Options};
use crate::listing::field::{Field, Kind, Layout, Object, Shown};
use crate::listing::filter::Filter;
use crate::listing::row::{Cell, Row};
use crate::output::Output;
use crate::rdma::device::Device;
use crate::rdma::summary::Summary;
use crate::text::{Short, Text};
use columns::Columns;
use line::{Line, Slot, Value};
pub use value::Syntax;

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
    pub fn new(options: &Options) -> Self {
        let form = match (options.has(Flag::Json), options.has(Flag::Pretty)) {
            (true, true) => Form::PrettyJson,
            (true, false) => Form::Json,
            _ if options.has(Flag::Table) => Form::Table,
            _ if options.has(Flag::OneLine) => Form::OneLine,
            _ => Form::Text,
        };
        Self { form, details: options.details, raw: false, as_rdma: false }
    }

    #[inline(always)]
    pub fn driver_details(&self) -> bool {
        self.details >= 2
    }

    fn shows(&self, field: &Field) -> bool {
        match field.shown {
            Shown::Always => true,
            Shown::WithDetails => self.details >= 1,
            Shown::InJson => {
                self.details >= 1 || matches!(self.form, Form::Json | Form::PrettyJson)
            }
            Shown::OwnSpelling => !self.as_rdma,
            Shown::Never => false,
        }
    }
}

pub struct Printer<'a> {
    style: Style,
    syntax: Syntax,
    filter: &'a Filter,
    layout: Layout,
    table: Columns,
    line: RefCell<Line>,
    /// How a row ends.
    tail: Short,
    /// The device and port that the line's head is for.
    head: Option<(u32, u32)>,
    /// For making a head or a label, without an allocation each time.
    scratch: Vec<u8>,
    pub rows: u64,
}

impl<'a> Printer<'a> {
    pub fn new(style: Style, object: &Object, filter: &'a Filter) -> Self {
        let syntax = match style.form {
            Form::Json => Syntax::Json,
            Form::PrettyJson => Syntax::PrettyJson,
            _ => Syntax::Text,
        };
        let tail = match syntax {
            Syntax::Text => "\n",
            Syntax::Json => "}\n",
            Syntax::PrettyJson => "\n    }\n",
        };
        let tail = match (object.layout, style.form) {
            (Layout::RunOn | Layout::Plain, Form::OneLine) => "\\",
            (Layout::RunOn, Form::Json | Form::PrettyJson) => tail.trim_ascii_end(),
            _ => tail,
        };
        let (line, tail) =
            (RefCell::new(Line::new()), Short::new(tail.as_bytes()).unwrap_or_default());
        let mut printer = Self {
            style,
            syntax,
            filter,
            table: Columns::default(),
            line,
            tail,
            head: None,
            scratch: Vec::new(),
            layout: object.layout,
            rows: 0,
        };
        let mut label = Vec::with_capacity(64);
        for field in object.fields {
            let slot = printer.slot(field, &mut label);
            printer.line.get_mut().slots.push(slot);
        }
        printer.scratch = label;
        if style.form == Form::Table {
            printer.table.set_up(object, style);
        }
        printer
    }

    fn slot(&self, field: &Field, label: &mut Vec<u8>) -> Slot {
        let value = match field.kind {
            _ if !self.style.shows(field) => Value::Hidden,
            Kind::Decimal(_) => Value::Decimal,
            Kind::Hex(_) => Value::Hex,
            Kind::Owner | Kind::Text => Value::Name,
            _ => Value::Other,
        };
        let end =
            if self.is_json() { (value != Value::Decimal).then_some(b'"') } else { Some(b' ') };
        label.clear();
        self.put_key(label, field.name());
        match value {
            Value::Hex => self.syntax.begin_hex(label),
            Value::Name => self.syntax.quote(label),
            _ => {}
        }
        Slot::new(label, value, end)
    }

    #[inline(always)]
    pub fn is_json(&self) -> bool {
        self.syntax != Syntax::Text
    }

    #[inline(always)]
    pub fn row(&mut self, output: &mut Output, device: &Device, row: &Row) {
        if self.style.form == Form::Table {
            return self.table_row(output, device, row);
        }
        let text = &mut output.buffer;
        if self.layout == Layout::Plain {
            return self.plain_row(text, row);
        }
        if self.head != Some((device.index, row.port)) {
            self.set_head(device, row);
        }
        self.rows += 1;

        let has_more = self.style.raw || self.style.driver_details() && row.driver.is_some();
        let tail = if has_more { &Short::default() } else { &self.tail };
        self.line
            .borrow_mut()
            .put(text, row, tail, &|text, column| self.put_field(text, row, column));
        if has_more {
            self.put_more(text, row);
        }
    }

    /// A row of [`Layout::Plain`] that is not in a table.
    /// With no head, one separator is left over: the first in JSON, and the last in text.
    #[inline(never)]
    pub fn plain_row(&mut self, text: &mut Vec<u8>, row: &Row) {
        self.begin_row(text);
        self.rows += 1;
        let start = text.len();
        (0..row.object.fields.len()).for_each(|column| self.put_field(text, row, column));
        match text.get_mut(start) {
            Some(comma) if self.is_json() => *comma = b'{',
            Some(_) => drop(text.pop()),
            None => text.put(if self.is_json() { "{" } else { "" }),
        }
        text.extend_from_slice(&self.tail);
    }

    #[inline(never)]
    fn put_more(&self, text: &mut Vec<u8>, row: &Row) {
        match row.driver {
            Some(table) if !self.style.raw => self.put_driver_details(text, table),
            _ => self.put_raw(text, row.raw.unwrap_or_default()),
        }
        text.extend_from_slice(&self.tail);
    }

    #[inline(never)]
    fn set_head(&mut self, device: &Device, row: &Row) {
        let mut head = std::mem::take(&mut self.scratch);
        head.clear();
        self.begin_row(&mut head);
        self.put_head(&mut head, device, row.object.on_port().then_some(row.port));
        self.line.get_mut().set_head(&head);
        self.scratch = head;
        // The first row of JSON begins like no other.
        self.head = (self.rows > 0 || !self.is_json()).then_some((device.index, row.port));
    }

    pub fn summary(&mut self, output: &mut Output, device: &Device, summary: &Summary) {
        if self.style.form == Form::Table {
            return self.table_summary(output, device, summary);
        }
        let text = &mut output.buffer;
        self.begin_row(text);
        self.rows += 1;
        self.put_head(text, device, None);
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
        text.extend_from_slice(&self.tail);
    }

    pub fn finish(&mut self, output: &mut Output) {
        self.table.flush(output);
        output.buffer.put(match (self.syntax, self.rows) {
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
        if !self.is_json() && self.layout == Layout::Numbered {
            text.put_decimal(device.index.into());
            text.put(": ");
            put_link(text, device, None);
            return text.put(": ");
        }
        if !self.is_json() {
            text.put(if port.is_some() { "link " } else { "dev " });
            put_link(text, device, port);
            return text.push(b' ');
        }
        let start = text.len();
        if self.layout != Layout::BareLink {
            self.put_key(text, "ifindex");
            text.put_decimal(device.index.into());
        }
        self.put_key(text, "ifname");
        // The first key has no comma before it.
        text.get_mut(start).into_iter().for_each(|comma| *comma = b'{');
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
            if let Kind::List(list) = field.kind {
                return self.put_list(text, field, list, cell, column);
            }
            self.put_key(text, field.name());
            self.syntax.put_cell(text, field.kind, cell, self.filter, column);
            self.end_field(text);
        }
    }

    /// One of our own names, which need no escaping.
    pub fn put_key(&self, text: &mut Vec<u8>, name: &str) {
        self.put_label(text, name, b"", "");
    }

    /// A key with the kernel's `name` in it.
    #[inline(never)]
    fn put_label(&self, text: &mut Vec<u8>, prefix: &str, name: &[u8], suffix: &str) {
        let (open, close) = match self.syntax {
            Syntax::Text => ("", " "),
            Syntax::Json => (",\"", "\":"),
            Syntax::PrettyJson => (",\n        \"", "\": "),
        };
        text.put(open);
        text.put(prefix);
        if !name.is_empty() {
            text.put_name(name, self.syntax.quoting());
        }
        text.put(suffix);
        text.put(close);
    }

    fn end_field(&self, text: &mut Vec<u8>) {
        if !self.is_json() {
            text.push(b' ');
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
