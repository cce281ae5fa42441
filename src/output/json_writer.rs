//! Writes a JSON document, on one line or indented.

use std::fmt::Display;

use crate::text::{Quoting, Text, put};

pub struct Json<'a> {
    text: &'a mut Vec<u8>,
    pretty: bool,
    depth: usize,
    /// Nothing has been written since the last opening bracket.
    is_first: bool,
}

/// Each method takes the member's name, which is empty in an array.
impl Json<'_> {
    /// Appends an object and a line feed to `text`.
    pub fn document(text: &mut Vec<u8>, pretty: bool, fill: &mut dyn FnMut(&mut Json)) {
        Json { text, pretty, depth: 0, is_first: true }.object("", fill);
        text.push(b'\n');
    }

    #[inline(always)]
    pub fn object(&mut self, name: &str, fill: &mut (impl FnMut(&mut Json) + ?Sized)) {
        self.open(name, b'{');
        fill(self);
        self.close(b'}');
    }

    #[inline(always)]
    pub fn array(&mut self, name: &str, fill: &mut (impl FnMut(&mut Json) + ?Sized)) {
        self.open(name, b'[');
        fill(self);
        self.close(b']');
    }

    pub fn number(&mut self, name: &str, number: Option<u64>) {
        self.begin(name);
        match number {
            Some(number) => self.text.put_decimal(number),
            None => self.text.put("null"),
        }
    }

    pub fn boolean(&mut self, name: &str, value: bool) {
        self.begin(name);
        self.text.put(if value { "true" } else { "false" });
    }

    pub fn string(&mut self, name: &str, string: Option<&[u8]>) {
        let Some(string) = string else { return self.number(name, None) };
        self.begin(name);
        self.text.push(b'"');
        self.text.put_name(string, Quoting::Json);
        self.text.push(b'"');
    }

    pub fn display(&mut self, name: &str, value: &dyn Display) {
        let mut string = Vec::new();
        put!(&mut string, "{value}");
        self.string(name, Some(&string));
    }

    #[inline(never)]
    fn open(&mut self, name: &str, bracket: u8) {
        self.begin(name);
        self.text.push(bracket);
        (self.depth, self.is_first) = (self.depth + 1, true);
    }

    #[inline(never)]
    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_first) {
            self.indent();
        }
        self.text.push(bracket);
    }

    fn begin(&mut self, name: &str) {
        if !std::mem::take(&mut self.is_first) {
            self.text.push(b',');
        }
        if self.depth > 0 {
            self.indent();
        }
        if !name.is_empty() {
            put!(self.text, "\"{name}\":{}", if self.pretty { " " } else { "" });
        }
    }

    fn indent(&mut self) {
        if self.pretty {
            self.text.push(b'\n');
            self.text.resize(self.text.len() + 4 * self.depth, b' ');
        }
    }
}
