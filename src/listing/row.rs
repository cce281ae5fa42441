//! One object's values, borrowed from the receive buffer.

use super::address::Address;
use super::driver;
use super::field::{Field, Kind, List, MAX_FIELDS, Object, Source};
use super::objects::POOLS;
use super::ranges::Ranges;
use crate::error::Result;
use crate::netlink::{Attribute, Attributes, malformed};
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::question::each_counter;
use crate::rdma::uapi::{COUNTER_MODE_AUTO, attr};
use crate::text::Short;

/// The tag comes first, so that telling the common cells apart takes one instruction.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Cell<'a> {
    /// Not the same as 0: it neither prints nor matches.
    Absent,
    Number(u64),
    Text(&'a [u8]),
    Comm(Short),
    /// The name of a kernel module.
    Module(&'a [u8]),
    Address(Address),
    Ranges(Ranges<'a>),
    Key(PoolKey),
    Counters(Attributes<'a>),
}

pub struct Row<'a> {
    pub object: &'static Object,
    /// One for each of the object's fields.
    pub cells: [Cell<'a>; MAX_FIELDS],
    /// 0 for an object on no port.
    pub port: u32,
    pub pid: Option<u32>,
    pub driver: Option<Attributes<'a>>,
    pub raw: Option<&'a [u8]>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn empty(object: &'static Object) -> Self {
        // Spelt out, since `[Absent; N]` is built elsewhere and copied, whole, for every row.
        let no = || Cell::Absent;
        Self {
            object,
            cells: [no(), no(), no(), no(), no(), no(), no(), no(), no(), no(), no(), no()],
            port: 0,
            pid: None,
            driver: None,
            raw: None,
        }
    }

    /// Its first cells are these numbers.
    #[inline(never)]
    pub fn of_numbers(object: &'static Object, numbers: &[u64]) -> Self {
        let mut row = Self::empty(object);
        row.set_numbers(numbers);
        row
    }

    #[inline(never)]
    fn set_numbers(&mut self, numbers: &[u64]) {
        for (cell, &number) in self.cells.iter_mut().zip(numbers) {
            *cell = Cell::Number(number);
        }
    }

    pub fn of_pool(pool: &Pool) -> Self {
        let mut row = Self::of_numbers(&POOLS, &[]);
        row.set_pool(pool);
        row
    }

    #[inline(never)]
    fn set_pool(&mut self, Pool { key, queue, in_use, max_in_use, pinned }: &Pool) {
        self.set_numbers(&[
            0,
            key.ats.into(),
            key.access_flags.into(),
            key.vendor_key,
            key.blocks,
            key.kernel_vendor_key,
            (*queue).into(),
            *in_use,
            *max_in_use,
            (*pinned).into(),
        ]);
        let [whole_key, _, _, _, _, kernel_vendor_key, ..] = &mut self.cells;
        *whole_key = Cell::Key(*key);
        if !key.has_kernel_key() {
            *kernel_vendor_key = Cell::Absent;
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, &Cell<'a>)> {
        self.object.fields.iter().copied().zip(&self.cells)
    }

    /// The first cell that comes from this attribute.
    pub fn cell(&self, attribute: u16) -> &Cell<'a> {
        let cell = self.object.column(attribute).and_then(|column| self.cells.get(column));
        cell.unwrap_or(&Cell::Absent)
    }
}

/// Turns the entries of a table, or whole replies, into rows of one object.
pub struct Decoder {
    pub object: &'static Object,
    raw: bool,
    /// For each attribute: the position of its first field, and its size if it is a number.
    columns: [(u8, u8); attr::FIRST_UNKNOWN as usize],
    id_column: Option<usize>,
    pid_column: usize,
}

impl Decoder {
    pub fn new(object: &'static Object, raw: bool) -> Self {
        let mut columns = [(u8::MAX, 0); _];
        for (column, field) in object.fields.iter().enumerate().rev() {
            if let Some(place) = columns.get_mut(usize::from(field.attribute)) {
                *place = (column as u8, field.kind.size());
            }
        }
        let pid_column = object.column(attr::PID).unwrap_or(usize::MAX);
        Self { object, raw, columns, id_column: object.id_column(), pid_column }
    }

    /// Checks the whole entry, so that printing the row cannot fail half-way.
    /// The row is lent and not returned, because it is too large to move for every entry.
    #[cfg_attr(for_size, optimize(speed))]
    #[inline(never)]
    pub fn decode<'a>(
        &self,
        entry: Attributes<'a>,
        visit: &mut dyn FnMut(&mut Row<'a>) -> Result,
    ) -> Result {
        let mut row = Row::empty(self.object);
        if let Source::Pools = self.object.source {
            row.set_pool(&Pool::decode(entry)?);
            return visit(&mut row);
        }
        let mut rest = entry;
        // Nearly every attribute is a plain number in this host's byte order.
        while let Some(attribute) = rest.next_native() {
            if let Some(&(column, size @ 1..)) = self.columns.get(usize::from(attribute.kind))
                && let Some(cell) = row.cells.get_mut(usize::from(column))
            {
                *cell = Cell::Number(attribute.number(size)?);
            } else {
                self.decode_any(&mut row, attribute)?;
            }
        }
        if !rest.is_empty() {
            self.decode_rest(&mut row, rest)?;
        }
        if let Some(&Cell::Number(pid)) = row.cells.get(self.pid_column) {
            row.pid = Some(pid as u32);
        }
        let is_whole = match self.id_column {
            _ if self.raw => row.raw.is_some(),
            Some(id) => matches!(row.cells.get(id), Some(Cell::Number(_))),
            None => true,
        };
        if is_whole { visit(&mut row) } else { Err(malformed()) }
    }

    #[inline(never)]
    fn decode_rest<'a>(&self, row: &mut Row<'a>, mut rest: Attributes<'a>) -> Result {
        while let Some(attribute) = rest.next()? {
            self.decode_any(row, attribute)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn decode_any<'a>(&self, row: &mut Row<'a>, attribute: Attribute<'a>) -> Result {
        match attribute.kind {
            attr::PORT_INDEX => row.port = attribute.u32()?,
            attr::RAW => row.raw = Some(attribute.payload),
            attr::DRIVER => {
                driver::each_pair(attribute.nested(), &mut |_, _| {})?;
                row.driver = Some(attribute.nested());
            }
            // A wrong length has spilt a nest's members, or swallowed the next entry.
            attr::DRIVER_STRING..=attr::DRIVER_U64
            | attr::HWCOUNTER_ENTRY..=attr::HWCOUNTER_VALUE
            | attr::QP_ENTRY => return Err(malformed()),
            // A wrong length in one of these would hide the field after it.
            attr::STAT_MODE | attr::DEV_INDEX => drop(attribute.u32()?),
            attr::NAME_ASSIGN_TYPE => drop(attribute.u8()?),
            attr::DEV_NAME => drop(attribute.string()?),
            kind if self.object.table().is_some_and(|table| table.entry == kind) => {
                return Err(malformed());
            }
            _ => {}
        }
        let mut column = self.columns.get(usize::from(attribute.kind)).map_or(u8::MAX, |it| it.0);
        while let Some(field) = self.object.fields.get(usize::from(column))
            && let Some(cell) = row.cells.get_mut(usize::from(column))
        {
            if field.attribute == attribute.kind {
                decode_cell(cell, field, attribute)?;
            }
            column += 1;
        }
        Ok(())
    }
}

/// The one number of [`Kind::CounterMode`], out of a reply's three attributes.
pub fn counter_mode(reply: Attributes) -> Result<u64> {
    let is_auto = reply.number(attr::STAT_MODE, 4)? == u64::from(COUNTER_MODE_AUTO);
    let criteria = reply.optional_number(attr::STAT_AUTO_MODE_MASK, 4)?.filter(|_| is_auto);
    let optional = reply.optional_number(attr::OPCOUNTER_ENABLED, 1)?.unwrap_or(0);
    Ok(criteria.unwrap_or(0) & 3 | optional << 2)
}

fn decode_cell<'a>(cell: &mut Cell<'a>, field: &Field, attribute: Attribute<'a>) -> Result {
    let nest = attribute.nested();
    *cell = Cell::Absent;
    match field.kind {
        Kind::Text => *cell = Cell::Text(attribute.string()?),
        Kind::Owner => *cell = Cell::Module(attribute.string()?),
        Kind::Ranges | Kind::List(List::QueuePairs) => {
            if let Some(ranges) = Ranges::decode(nest)? {
                *cell = Cell::Ranges(ranges);
            }
        }
        Kind::List(List::Counters | List::Enabled | List::Supported) => {
            each_counter(nest, &mut |_| {})?;
            *cell = Cell::Counters(nest);
        }
        Kind::Address | Kind::AddressPort => match Address::decode(attribute)? {
            None => {}
            Some(address) if field.kind == Kind::Address => *cell = Cell::Address(address),
            Some(address) => *cell = Cell::Number(address.port.into()),
        },
        Kind::DriverText => driver::each_pair(nest, &mut |name, value| {
            if let driver::Value::Text(text) = value
                && name == field.name().as_bytes()
            {
                *cell = Cell::Text(text);
            }
        })?,
        kind => *cell = Cell::Number(attribute.number(kind.size())?),
    }
    Ok(())
}
