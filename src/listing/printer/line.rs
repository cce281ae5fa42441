//! Prints row after row from the text of the last, since most values repeat.
//!
//! It gives what [`FieldWriter`] gives, and makes `show mr` take about a quarter of the instructions.

use super::fields::FieldWriter;
use crate::listing::cell::Cell;
use crate::listing::field::{Field, Kind};
use crate::listing::row::Row;
use crate::rdma::device::Device;

/// Room for a field's label, its value and its end.
const SLOT_SIZE: usize = 64;

pub struct LineCache<'a> {
    writer: FieldWriter<'a>,
    head: Vec<u8>,
    /// The index of the device, and the port, that `head` names.
    head_is_for: Option<(u32, u32)>,
    /// One for each field.
    slots: Vec<Slot>,
    gathered: Gathered,
}

impl<'a> LineCache<'a> {
    pub fn new(writer: FieldWriter<'a>) -> Self {
        let slots = writer.object.fields.iter().map(|field| Slot::new(field, &writer));
        let gathered = Gathered { bytes: vec![0; slots.len() * SLOT_SIZE], length: 0 };
        Self { writer, head: Vec::new(), head_is_for: None, slots: slots.collect(), gathered }
    }

    /// Appends the row's head and its fields.
    #[cfg_attr(for_size, optimize(speed))]
    pub fn put(&mut self, text: &mut Vec<u8>, device: &Device, row: &Row) {
        if self.head_is_for != Some((device.index, row.port)) {
            self.head_is_for = Some((device.index, row.port));
            self.head.clear();
            self.writer.put_head(&mut self.head, device, row.object.on_port().then_some(row.port));
        }
        text.extend_from_slice(&self.head);

        let gathered = &mut self.gathered;
        for (column, (slot, cell)) in self.slots.iter_mut().zip(&row.cells).enumerate() {
            let value = match cell {
                Cell::Absent => continue,
                &Cell::Number(number) => Some(number),
                Cell::Comm(_) => row.pid.map(u64::from),
                _ => None,
            };
            if let Some(value) = value
                && slot.update(value)
                && gathered.add(slot)
            {
                continue;
            }
            gathered.drain_into(text);
            let start = text.len();
            self.writer.put_field(text, column, slot.field, cell);
            slot.remember(value, text.split_at(start).1);
        }
        gathered.drain_into(text);
    }
}

/// One field as it was last printed.
struct Slot {
    field: &'static Field,
    text: [u8; SLOT_SIZE],
    length: usize,
    /// The number in `text`, or the thread whose name is.
    value: Option<u64>,
    /// For a field that prints as a bare number.
    digits: Option<Digits>,
}

#[derive(Clone, Copy)]
struct Digits {
    base: u64,
    /// How many bytes follow them: a space, a quote or nothing.
    trailing: usize,
}

impl Slot {
    fn new(field: &'static Field, writer: &FieldWriter) -> Self {
        let digits = match field.kind {
            _ if !writer.style.shows(field) => None,
            Kind::Decimal(_) => Some(Digits { base: 10, trailing: usize::from(!writer.is_json()) }),
            Kind::Hex(_) => Some(Digits { base: 16, trailing: 1 }),
            _ => None,
        };
        Self { field, text: [0; _], length: 0, value: None, digits }
    }

    fn remember(&mut self, value: Option<u64>, printed: &[u8]) {
        if let (Some(_), Some(place)) = (value, self.text.get_mut(..printed.len())) {
            place.copy_from_slice(printed);
            (self.length, self.value) = (printed.len(), value);
        }
    }

    /// Tells whether the text is now that of `new`.
    #[inline(always)]
    fn update(&mut self, new: u64) -> bool {
        match (self.value, self.digits) {
            (Some(old), _) if old == new => true,
            (Some(old), Some(digits)) => {
                let is_done = self.overwrite(digits, old, new);
                self.value = is_done.then_some(new);
                is_done
            }
            _ => false,
        }
    }

    /// Changes the digits that differ, from the right. It fails if their count differs too.
    #[cfg_attr(for_size, optimize(speed))]
    fn overwrite(&mut self, Digits { base, trailing }: Digits, mut old: u64, mut new: u64) -> bool {
        for place in self.text.split_at_mut(self.length - trailing).0.iter_mut().rev() {
            let digit = (new % base) as u8;
            *place = if digit < 10 { b'0' + digit } else { b'a' + digit - 10 };
            (old, new) = (old / base, new / base);
            if old == new || old == 0 || new == 0 {
                break;
            }
        }
        old == new
    }
}

/// Slots side by side. Copying one whole takes a few instructions, and copying just its text would
/// take a call. The next one overwrites the excess.
struct Gathered {
    bytes: Vec<u8>,
    length: usize,
}

impl Gathered {
    /// Tells whether there was room.
    #[inline(always)]
    fn add(&mut self, slot: &Slot) -> bool {
        let place = self.bytes.get_mut(self.length..).and_then(<[u8]>::first_chunk_mut);
        let Some(place) = place else { return false };
        *place = slot.text;
        self.length += slot.length;
        true
    }

    fn drain_into(&mut self, text: &mut Vec<u8>) {
        if self.length > 0 {
            text.extend_from_slice(self.bytes.split_at(std::mem::take(&mut self.length)).0);
        }
    }
}
