//! One value, as text or as JSON.

use super::cell::Cell;
use super::driver;
use super::field::{Kind, List};
use super::list::{self, Narrowing};
use crate::rdma::address::Guid;
use crate::text::{Inert, Quoting, Tenths, Text, put};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Text,
    Json,
    PrettyJson,
}

impl Syntax {
    pub fn quoting(self) -> Quoting {
        if self == Self::Text { Quoting::Plain } else { Quoting::Json }
    }

    /// Opens or closes a string.
    pub fn quote(self, text: &mut Vec<u8>) {
        if self != Self::Text {
            text.push(b'"');
        }
    }

    pub fn begin_hex(self, text: &mut Vec<u8>) {
        text.put(if self == Self::Text { "0x" } else { "\"" });
    }

    pub fn put_string(self, text: &mut Vec<u8>, name: &[u8]) {
        self.quote(text);
        text.put_name(name, self.quoting());
        self.quote(text);
    }

    /// What stands before and after the items of a list.
    pub fn brackets(self) -> (&'static str, &'static str) {
        match self {
            Self::Text => ("", ""),
            Self::Json => ("[", "]"),
            Self::PrettyJson => ("[ ", " ]"),
        }
    }

    pub fn put_cell(self, text: &mut Vec<u8>, kind: Kind, cell: &Cell, narrowing: &Narrowing) {
        let is_text = self == Self::Text;
        match (kind, cell) {
            (Kind::Named(names), &Cell::Number(value)) => {
                self.put_string(text, names.name(value).as_bytes())
            }
            (Kind::GigaRate, &Cell::Number(tenths)) => put!(text, "{}", Tenths(tenths)),
            (Kind::Switch, Cell::Number(0)) => text.put(if is_text { "off" } else { "false" }),
            (Kind::Switch, Cell::Number(_)) => text.put(if is_text { "on" } else { "true" }),
            (Kind::Hex(_), &Cell::Number(number)) => {
                self.begin_hex(text);
                text.put_hex(number);
                self.quote(text);
            }
            (Kind::List(list), _) => {
                let syntax = if list == List::QueuePairs { Self::Text } else { self };
                for (position, name) in list::items(list, cell, narrowing).iter().enumerate() {
                    text.put(if position > 0 { "," } else { "" });
                    syntax.put_string(text, name);
                }
            }
            (Kind::Guid, &Cell::Number(guid)) => {
                self.quote(text);
                text.extend_from_slice(&Guid(guid).text());
                self.quote(text);
            }
            (_, Cell::CounterMode(mode)) => self.put_string(text, mode.to_string().as_bytes()),
            (_, &Cell::Number(number)) => text.put_decimal(number),
            (_, Cell::HexList(numbers)) => {
                let (open, close) = self.brackets();
                for (position, &number) in numbers.iter().enumerate() {
                    text.put(if position > 0 { "," } else { open });
                    self.put_cell(text, kind, &Cell::number(number), narrowing);
                }
                text.put(close);
            }
            (_, Cell::Module(name)) if is_text => put!(text, "[{}]", Inert(name)),
            (_, Cell::Module(name) | Cell::Text(name)) => self.put_string(text, name),
            (_, Cell::Comm(name)) => self.put_string(text, name),
            (_, Cell::Address(address)) => self.put_string(text, address.to_string().as_bytes()),
            (_, Cell::Key(key)) => {
                self.quote(text);
                put!(text, "{}", key.public());
                self.quote(text);
            }
            (_, Cell::Ranges(ranges)) => {
                let (open, close) = self.brackets();
                let wanted = ranges.iter().flat_map(|range| range.intersect(narrowing.ranges));
                for (position, range) in wanted.enumerate() {
                    text.put(if position > 0 { "," } else { open });
                    self.quote(text);
                    text.put_decimal(range.first);
                    if range.last != range.first {
                        text.push(b'-');
                        text.put_decimal(range.last);
                    }
                    self.quote(text);
                }
                text.put(close);
            }
            (_, Cell::Absent | Cell::Counters(_)) => {}
        }
    }

    pub fn put_driver_value(self, text: &mut Vec<u8>, value: driver::Value) {
        match value {
            driver::Value::Text(string) => self.put_string(text, string),
            driver::Value::Number { hex: Some(bits), .. } if self == Self::Text => {
                text.put("0x");
                text.put_hex(bits);
            }
            driver::Value::Number { number, .. } => put!(text, "{number}"),
        }
    }
}
