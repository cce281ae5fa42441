//! The quick way to print the fields that nearly every row is made of.
//!
//! Appending to a `Vec` costs a call and a `memcpy` for every few bytes. Here each field is
//! copied with a fixed size, too long, and the next field overwrites the excess.

use crate::listing::row::{Cell, Row};
use crate::output::FIRST_SIZE;
use crate::text::{Short, is_plain};

/// Room for a label, a value and its end.
const SLOT_SIZE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Decimal,
    Hex,
    /// Text, or the name of a thread.
    Name,
    /// Anything that has no quick way.
    Other,
    /// It is not shown in this style.
    Hidden,
}

/// One field as it was last printed. Most fields repeat from row to row.
pub struct Slot {
    text: [u8; SLOT_SIZE],
    length: usize,
    /// The number in `text`, or the thread whose name is.
    holds: Option<u64>,
    label_length: usize,
    value: Value,
    end: Option<u8>,
}

impl Slot {
    pub fn new(label: &[u8], value: Value, end: Option<u8>) -> Self {
        let mut text = [0; _];
        let fits = text.get_mut(..label.len()).map(|start| start.copy_from_slice(label));
        let value = fits.map_or(Value::Other, |()| value);
        Self { text, length: 0, holds: None, label_length: label.len(), value, end }
    }

    /// `None` if the cell must take the slow way.
    #[inline(always)]
    fn update(&mut self, cell: &Cell, pid: Option<u32>) -> Option<()> {
        let number = match cell {
            &Cell::Number(number) => number,
            Cell::Comm(_) => pid?.into(),
            Cell::Text(text) => return self.set_name(text, None),
            _ => return None,
        };
        if self.holds == Some(number) {
            return Some(());
        }
        self.holds = None;
        let length = match (self.value, cell) {
            (Value::Decimal, _) if number < 100_000_000 => {
                put_digits::<10>(self.place()?.first_chunk_mut()?, number as u32)
            }
            (Value::Hex, _) => {
                put_digits::<16>(self.place()?.first_chunk_mut()?, number.try_into().ok()?)
            }
            (_, Cell::Comm(name)) => return self.set_name(name, Some(number)),
            _ => return None,
        };
        self.end_value(length, Some(number))
    }

    #[inline(never)]
    fn set_name(&mut self, name: &[u8], thread: Option<u64>) -> Option<()> {
        (self.value == Value::Name && is_plain(name)).then_some(())?;
        self.holds = None;
        self.place()?.get_mut(..name.len())?.copy_from_slice(name);
        self.end_value(name.len(), thread)
    }

    /// What follows the label.
    #[inline(always)]
    fn place(&mut self) -> Option<&mut [u8]> {
        self.text.get_mut(self.label_length..)
    }

    #[inline(always)]
    fn end_value(&mut self, length: usize, holds: Option<u64>) -> Option<()> {
        let end = self.label_length + length;
        *self.text.get_mut(end)? = self.end.unwrap_or(0);
        (self.length, self.holds) = (end + usize::from(self.end.is_some()), holds);
        Some(())
    }

    /// Keeps what the slow way has made of a number, if that fits.
    #[inline(never)]
    fn remember(&mut self, number: u64, printed: &[u8]) {
        if let Some(place) = self.text.get_mut(..printed.len()) {
            place.copy_from_slice(printed);
            (self.length, self.holds) = (printed.len(), Some(number));
        }
    }
}

pub struct Line {
    /// One for each field.
    pub slots: Vec<Slot>,
    /// The head that row after row starts with, and then room for the fields.
    bytes: Vec<u8>,
    head_length: usize,
}

impl Line {
    /// Both lists start as large as the output's buffer, so that the three share a page.
    pub fn new() -> Self {
        let slots = Vec::with_capacity(FIRST_SIZE.div_ceil(size_of::<Slot>()));
        Self { slots, bytes: Vec::with_capacity(FIRST_SIZE), head_length: 0 }
    }

    pub fn set_head(&mut self, head: &[u8]) {
        let length = head.len() + (self.slots.len() + 1) * SLOT_SIZE;
        if length > self.bytes.len() {
            self.bytes.resize(length, 0);
        }
        self.bytes.get_mut(..head.len()).into_iter().for_each(|start| start.copy_from_slice(head));
        self.head_length = head.len();
    }

    /// Appends the head, the fields and `tail` to `text`. `slow` appends the field in a column.
    #[cfg_attr(for_size, optimize(speed))]
    #[inline(never)]
    pub fn put(
        &mut self,
        text: &mut Vec<u8>,
        row: &Row,
        tail: &Short,
        slow: &dyn Fn(&mut Vec<u8>, usize),
    ) {
        let bytes = self.bytes.as_mut_slice();
        let (mut start, mut end) = (0, self.head_length);
        for (column, (slot, cell)) in self.slots.iter_mut().zip(&row.cells).enumerate() {
            if matches!(cell, Cell::Absent) {
                continue;
            }
            if slot.update(cell, row.pid).is_some()
                && let Some(place) = bytes.get_mut(end..).and_then(<[u8]>::first_chunk_mut)
            {
                *place = slot.text;
                end += slot.length;
            } else if slot.value != Value::Hidden {
                text.extend_from_slice(bytes.get(start..end).unwrap_or(&[]));
                start = end;
                let before = text.len();
                slow(text, column);
                if let &Cell::Number(number) = cell {
                    slot.remember(number, text.get(before..).unwrap_or(&[]));
                }
            }
        }
        if let Some(place) = bytes.get_mut(end..).and_then(<[u8]>::first_chunk_mut) {
            *place = *tail.padded();
        }
        text.extend_from_slice(bytes.get(start..end + tail.len()).unwrap_or(&[]));
    }
}

/// Up to eight digits, gathered in a register. Gives how many.
#[inline(always)]
fn put_digits<const BASE: u32>(place: &mut [u8; 8], mut number: u32) -> usize {
    let (mut digits, mut length) = (0u64, 0);
    loop {
        let digit = (number % BASE) as usize;
        let character = if BASE <= 10 {
            b'0' + digit as u8
        } else {
            *b"0123456789abcdef".get(digit).unwrap_or(&0)
        };
        digits = digits << 8 | u64::from(character);
        length += 1;
        number /= BASE;
        if number == 0 {
            *place = digits.to_le_bytes();
            return length;
        }
    }
}
