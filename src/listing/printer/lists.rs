//! The fields that take lines of their own in text.

use super::{Form, Printer};
use crate::listing::field::{Field, List};
use crate::listing::row::Cell;
use crate::text::{Quoting, Text, put};

impl Printer<'_> {
    /// What starts a further line of a row.
    pub(super) fn new_line(&self) -> &'static str {
        match self.style.form {
            Form::Text => "\n    ",
            Form::OneLine => "\\    ",
            _ => "",
        }
    }

    #[cfg_attr(for_size, optimize(speed))]
    #[inline(never)]
    fn put_counter(&self, text: &mut Vec<u8>, new_line: &str, name: &[u8], value: u64) {
        if self.is_json() {
            self.put_label(text, "", name, "");
            return text.put_decimal(value);
        }
        text.put(new_line);
        text.put_name(name, Quoting::Plain);
        text.push(b' ');
        text.put_decimal(value);
        text.push(b' ');
    }

    pub(super) fn put_list(
        &self,
        text: &mut Vec<u8>,
        field: &Field,
        list: List,
        cell: &Cell,
        column: usize,
    ) {
        let new_line = self.new_line();
        if list == List::Counters {
            return self.filter.each_item(column, list, cell, &mut |name, value| {
                self.put_counter(text, new_line, name, value);
            });
        }
        let name =
            if list == List::Supported { "supported optional-counters" } else { field.name() };
        let (separator, before_each, close) = match list {
            _ if self.is_json() => {
                let (open, close) = self.syntax.brackets();
                self.put_key(text, name);
                text.put(open);
                let start = text.len();
                self.syntax.put_cell(text, field.kind, cell, self.filter, column);
                return text.put(if text.len() == start { "]" } else { close });
            }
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
        let mut before = "";
        self.filter.each_item(column, list, cell, &mut |name, _| {
            put!(text, "{}{before_each}", std::mem::replace(&mut before, separator));
            self.syntax.put_string(text, name);
        });
        text.put(close);
    }
}
