//! The pieces of a row in `rdma`'s text and JSON: its head, its fields, and what a driver adds.

use crate::listing::cell::Cell;
use crate::listing::driver::{self, Detail, DriverDetails};
use crate::listing::field::{Field, Kind, Layout, List, Object};
use crate::listing::filter::Filter;
use crate::listing::list::{self, Narrowing};
use crate::listing::style::{Form, Style};
use crate::listing::syntax::Syntax;
use crate::rdma::device::Device;
use crate::rdma::query::Counter;
use crate::rdma::summary::Count;
use crate::text::{Text, put};

/// `rdma` starts a new line of driver details after this many characters of numeric ones.
const DRIVER_LINE_LENGTH: usize = 80;

/// In text a space follows each field, and in JSON a comma stands before each.
#[derive(Clone, Copy)]
pub struct FieldWriter<'a> {
    pub style: Style,
    pub syntax: Syntax,
    pub object: &'static Object,
    pub filter: &'a Filter,
}

impl<'a> FieldWriter<'a> {
    pub fn new(style: Style, object: &'static Object, filter: &'a Filter) -> Self {
        Self { style, syntax: style.syntax(), object, filter }
    }

    pub fn is_json(&self) -> bool {
        self.syntax != Syntax::Text
    }

    /// The device, and in JSON the brace before it. `port` is there for what belongs to ports.
    pub fn put_head(&self, text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
        if self.is_json() {
            self.put_json_head(text, device, port);
        } else if self.object.layout == Layout::Numbered {
            text.put_decimal(device.index.into());
            text.put(": ");
            put_link(text, device, None);
            text.put(": ");
        } else {
            text.put(if port.is_some() { "link " } else { "dev " });
            put_link(text, device, port);
            text.push(b' ');
        }
    }

    fn put_json_head(&self, text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
        let start = text.len();
        if self.object.layout != Layout::BareLink {
            self.put_key(text, "ifindex");
            text.put_decimal(device.index.into());
        }
        self.put_key(text, "ifname");
        self.syntax.put_string(text, &device.name);
        if let Some(port @ 1..) = port {
            self.put_key(text, "port");
            text.put_decimal(port.into());
        }
        open_object(text, start);
    }

    /// Puts nothing for a field that is absent or not shown.
    pub fn put_field(&self, text: &mut Vec<u8>, column: usize, field: &Field, cell: &Cell) {
        if cell.is_absent() || !self.style.shows(field) {
            return;
        }
        let narrowing = &self.filter.narrowing(column);
        match field.kind {
            Kind::List(List::Counters) => {
                for counter in list::counters(cell, narrowing) {
                    self.put_counter(text, &counter);
                }
            }
            Kind::List(list) => self.put_list(text, field, list, cell, narrowing),
            kind => {
                self.put_key(text, field.name);
                self.syntax.put_cell(text, kind, cell, narrowing);
                self.end_field(text);
            }
        }
    }

    fn put_counter(&self, text: &mut Vec<u8>, counter: &Counter) {
        let (open, close) = self.key_delimiters();
        text.put(if self.is_json() { open } else { self.new_line() });
        text.put_name(counter.name, self.syntax.quoting());
        text.put(close);
        text.put_decimal(counter.value);
        self.end_field(text);
    }

    fn put_list(
        &self,
        text: &mut Vec<u8>,
        field: &Field,
        list: List,
        cell: &Cell,
        narrowing: &Narrowing,
    ) {
        let name = if list == List::Supported { "supported optional-counters" } else { field.name };
        if self.is_json() {
            let (open, close) = self.syntax.brackets();
            self.put_key(text, name);
            text.put(open);
            let start = text.len();
            self.syntax.put_cell(text, field.kind, cell, narrowing);
            return text.put(if text.len() == start { "]" } else { close });
        }
        let new_line = self.new_line();
        let (separator, before_each, close) = match list {
            List::Capabilities(_) => {
                put!(text, "{new_line}caps: <");
                (", ", "", ">")
            }
            List::QueuePairs => {
                put!(text, "{new_line}LQPN: <");
                (",", "", ">")
            }
            _ => {
                self.put_key(text, name);
                (",", new_line, "")
            }
        };
        for (position, item) in list::items(list, cell, narrowing).iter().enumerate() {
            text.put(if position > 0 { separator } else { "" });
            text.put(before_each);
            self.syntax.put_string(text, item);
        }
        text.put(close);
    }

    /// One kind of object in a device's summary.
    pub fn put_count(&self, text: &mut Vec<u8>, count: &Count) {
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

    pub fn put_driver_details(&self, text: &mut Vec<u8>, details: DriverDetails) {
        text.put(self.new_line());
        let mut length = 0;
        for Detail { name, value } in details.iter() {
            if length > DRIVER_LINE_LENGTH {
                text.put(self.new_line());
                length = 0;
            }
            let start = text.len();
            self.put_label(text, "drv_", name, "");
            self.syntax.put_driver_value(text, value);
            self.end_field(text);
            if !matches!(value, driver::Value::Text(_)) {
                length += text.len() - start;
            }
        }
    }

    /// In text `rdma` runs the bytes together, so only JSON can be read back.
    pub fn put_raw(&self, text: &mut Vec<u8>, bytes: &[u8]) {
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

    /// One of our own names, which need no escaping.
    pub fn put_key(&self, text: &mut Vec<u8>, name: &str) {
        let (open, close) = self.key_delimiters();
        text.put(open);
        text.put(name);
        text.put(close);
    }

    /// A key with the kernel's `name` in it.
    fn put_label(&self, text: &mut Vec<u8>, prefix: &str, name: &[u8], suffix: &str) {
        let (open, close) = self.key_delimiters();
        text.put(open);
        text.put(prefix);
        text.put_name(name, self.syntax.quoting());
        text.put(suffix);
        text.put(close);
    }

    fn key_delimiters(&self) -> (&'static str, &'static str) {
        match self.syntax {
            Syntax::Text => ("", " "),
            Syntax::Json => (",\"", "\":"),
            Syntax::PrettyJson => (",\n        \"", "\": "),
        }
    }

    fn end_field(&self, text: &mut Vec<u8>) {
        if !self.is_json() {
            text.push(b' ');
        }
    }

    /// What starts a further line of a row.
    fn new_line(&self) -> &'static str {
        match self.style.form {
            Form::Text => "\n    ",
            Form::OneLine => "\\    ",
            _ => "",
        }
    }
}

/// Makes the members from `start` on the beginning of a JSON object: the first has no comma.
pub fn open_object(text: &mut Vec<u8>, start: usize) {
    match text.get_mut(start) {
        Some(comma) => *comma = b'{',
        None => text.push(b'{'),
    }
}

/// `DEV`, `DEV/PORT`, or `DEV/-` for no port.
pub fn put_link(text: &mut Vec<u8>, device: &Device, port: Option<u32>) {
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
