//! One value, as text or as JSON.

use crate::listing::driver;
use crate::listing::field::{Kind, List, Names};
use crate::listing::filter::Filter;
use crate::listing::row::Cell;
use crate::rdma::device::Guid;
use crate::text::{Inert, Quoting, Text, put};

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

    /// The `filter` on this `column` narrows a list of ranges.
    pub fn put_cell(
        self,
        text: &mut Vec<u8>,
        kind: Kind,
        cell: &Cell,
        filter: &Filter,
        column: usize,
    ) {
        let is_text = self == Self::Text;
        match (kind, cell) {
            (Kind::Named(names), &Cell::Number(value)) => self.put_string(text, names.name(value)),
            (Kind::Switch, Cell::Number(0)) => text.put(if is_text { "off" } else { "false" }),
            (Kind::Switch, Cell::Number(_)) => text.put(if is_text { "on" } else { "true" }),
            (Kind::Hex(_), &Cell::Number(number)) => {
                self.begin_hex(text);
                text.put_hex(number);
                self.quote(text);
            }
            (Kind::List(list), _) => {
                let mut separator = "";
                filter.each_item(column, list, cell, &mut |name, _| {
                    text.put(std::mem::replace(&mut separator, ","));
                    if list == List::QueuePairs { Self::Text } else { self }.put_string(text, name);
                });
            }
            (Kind::Guid, &Cell::Number(guid)) => {
                self.quote(text);
                text.extend_from_slice(&Guid(guid).text());
                self.quote(text);
            }
            (Kind::CounterMode, &Cell::Number(bits)) => {
                self.quote(text);
                put!(text, "qp auto {}", Inert(Names::Criteria.name(bits & 3)));
                if bits & 3 != 0 {
                    text.put(" on optional-counters ");
                    text.put(if bits >> 2 != 0 { "on" } else { "off" });
                }
                self.quote(text);
            }
            (_, &Cell::Number(number)) => text.put_decimal(number),
            (_, Cell::Module(name)) if is_text => put!(text, "[{}]", Inert(name)),
            (_, Cell::Module(name) | Cell::Text(name)) => self.put_string(text, name),
            (_, Cell::Comm(name)) => self.put_string(text, name),
            (_, Cell::Address(address)) => {
                self.quote(text);
                address.put_with_port(text);
                self.quote(text);
            }
            (_, Cell::Key(key)) => {
                self.quote(text);
                key.public().put(text);
                self.quote(text);
            }
            (_, Cell::Ranges(ranges)) => {
                let (mut separator, close) = self.brackets();
                filter.narrow(column, ranges, &mut |range| {
                    text.put(std::mem::replace(&mut separator, ","));
                    self.quote(text);
                    text.put_decimal(range.first);
                    if range.last != range.first {
                        text.push(b'-');
                        text.put_decimal(range.last);
                    }
                    self.quote(text);
                });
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
            driver::Value::Number { negative, magnitude, .. } => {
                text.put(if negative { "-" } else { "" });
                text.put_decimal(magnitude);
            }
        }
    }
}
