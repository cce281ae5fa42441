//! One object's values, and how they are decoded.

use super::address::Address;
use super::cell::{Cell, CounterMode};
use super::driver::{self, DriverDetails};
use super::field::{Field, FieldOrigin, Kind, List, MAX_FIELDS, Object, RowSource};
use super::ranges;
use crate::error::Result;
use crate::netlink::{Attribute, Attributes, malformed};
use crate::rdma::pool::Pool;
use crate::rdma::query;
use crate::rdma::uapi::attr;

pub struct Row<'a> {
    pub object: &'static Object,
    /// One for each of the object's fields.
    pub cells: [Cell<'a>; MAX_FIELDS],
    /// 0 for an object on no port.
    pub port: u32,
    pub pid: Option<u32>,
    pub driver: Option<DriverDetails<'a>>,
    pub raw: Option<&'a [u8]>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn empty(object: &'static Object) -> Self {
        // Spelt out, since `[Absent; N]` is built elsewhere and then copied, for every row.
        let no = || Cell::Absent;
        let cells = [no(), no(), no(), no(), no(), no(), no(), no(), no(), no(), no(), no()];
        Self { object, cells, port: 0, pid: None, driver: None, raw: None }
    }

    pub fn new(object: &'static Object, cell_of: impl Fn(&Field) -> Cell<'a>) -> Self {
        let mut row = Self::empty(object);
        row.fill(cell_of);
        row
    }

    pub fn on_port(
        object: &'static Object,
        port: u32,
        cell_of: impl Fn(&Field) -> Option<Cell<'a>>,
    ) -> Self {
        Self { port, ..Self::new(object, |field| cell_of(field).unwrap_or(Cell::Absent)) }
    }

    pub fn of_pool(object: &'static Object, pool: &Pool) -> Self {
        Self::new(object, |field| pool_cell(field, pool))
    }

    fn fill(&mut self, cell_of: impl Fn(&Field) -> Cell<'a>) {
        for (cell, field) in self.cells.iter_mut().zip(self.object.fields) {
            *cell = cell_of(field);
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, &Cell<'a>)> {
        self.object.fields.iter().copied().zip(&self.cells)
    }

    /// The cell in this column, if the object has such a column.
    #[inline(always)]
    pub fn cell(&self, column: Option<usize>) -> &Cell<'a> {
        column.and_then(|column| self.cells.get(column)).unwrap_or(&Cell::Absent)
    }

    /// Does nothing if the object has no such column.
    pub fn set(&mut self, column: Option<usize>, value: Cell<'a>) {
        if let Some(cell) = column.and_then(|column| self.cells.get_mut(column)) {
            *cell = value;
        }
    }
}

fn pool_cell(field: &Field, pool: &Pool) -> Cell<'static> {
    match field.origin {
        FieldOrigin::Pool(cell_of) => cell_of(pool),
        _ => Cell::Absent,
    }
}

/// Turns the entries of a table, or whole replies, into rows of one object.
pub struct Decoder {
    object: &'static Object,
    raw: bool,
    /// For each attribute, the field that takes it as a plain number. Nearly all are such.
    numbers: [Option<NumberField>; attr::FIRST_UNKNOWN as usize],
    id_column: Option<usize>,
    pid_column: Option<usize>,
    mode_column: Option<usize>,
}

#[derive(Clone, Copy)]
struct NumberField {
    column: u8,
    size: u8,
}

impl Decoder {
    pub fn new(object: &'static Object, raw: bool) -> Self {
        let mut numbers = [None; _];
        for (column, field) in (0..).zip(object.fields) {
            if let Some(place) = field.attribute().and_then(|it| numbers.get_mut(usize::from(it))) {
                *place = field.kind.size().map(|size| NumberField { column, size });
            }
        }
        Self {
            object,
            raw,
            numbers,
            id_column: object.id_column(),
            pid_column: object.column(attr::PID),
            mode_column: object.fields.iter().position(|field| field.kind == Kind::CounterMode),
        }
    }

    /// Checks the whole entry, so that printing the row cannot fail half-way.
    /// The row is lent, because returning it would copy more than decoding it costs.
    pub fn decode<'a>(
        &self,
        entry: Attributes<'a>,
        visit: impl FnOnce(&mut Row<'a>) -> Result,
    ) -> Result {
        let row = &mut Row::empty(self.object);
        if let RowSource::Pools = self.object.source {
            let pool = Pool::decode(entry)?;
            row.fill(|field| pool_cell(field, &pool));
        } else {
            self.add_all(row, entry)?;
        }
        visit(row)
    }

    #[cfg_attr(for_size, optimize(speed))]
    fn add_all<'a>(&self, row: &mut Row<'a>, entry: Attributes<'a>) -> Result {
        let mut rest = entry;
        while let Some(attribute) = rest.next_inlined()? {
            if let Some(&Some(NumberField { column, size })) =
                self.numbers.get(usize::from(attribute.kind))
                && let Some(cell) = row.cells.get_mut(usize::from(column))
            {
                *cell = Cell::Number(attribute.number(size)?);
            } else {
                self.add(row, attribute)?;
            }
        }
        if let &Cell::Number(pid) = row.cell(self.pid_column) {
            row.pid = Some(pid as u32);
        }
        if self.mode_column.is_some() {
            row.set(self.mode_column, Cell::CounterMode(CounterMode::decode(entry)?));
        }
        let is_whole = match self.id_column {
            _ if self.raw => row.raw.is_some(),
            Some(_) => !row.cell(self.id_column).is_absent(),
            None => true,
        };
        if is_whole { Ok(()) } else { Err(malformed()) }
    }

    /// Adds an attribute that is not a plain number.
    fn add<'a>(&self, row: &mut Row<'a>, attribute: Attribute<'a>) -> Result {
        match attribute.kind {
            attr::PORT_INDEX => row.port = attribute.u32()?,
            attr::RAW => row.raw = Some(attribute.payload),
            attr::DRIVER => row.driver = Some(DriverDetails::new(attribute.nested())?),
            // A wrong length has spilt a nest's members, or swallowed the next entry.
            attr::DRIVER_STRING..=attr::DRIVER_U64
            | attr::HWCOUNTER_ENTRY..=attr::HWCOUNTER_VALUE
            | attr::QP_ENTRY => return Err(malformed()),
            // A wrong length in one of these would hide the field after it.
            attr::STAT_MODE | attr::DEV_INDEX => _ = attribute.u32()?,
            attr::NAME_ASSIGN_TYPE => _ = attribute.u8()?,
            attr::DEV_NAME => _ = attribute.string()?,
            kind if self.object.table().is_some_and(|table| table.entry == kind) => {
                return Err(malformed());
            }
            _ => {}
        }
        for (field, cell) in self.object.fields.iter().zip(&mut row.cells) {
            if field.attribute() == Some(attribute.kind) {
                *cell = decode_cell(field, attribute)?;
            }
        }
        Ok(())
    }
}

fn decode_cell<'a>(field: &Field, attribute: Attribute<'a>) -> Result<Cell<'a>> {
    let nest = attribute.nested();
    Ok(match field.kind {
        Kind::Text => Cell::Text(attribute.string()?),
        Kind::Owner => Cell::Module(attribute.string()?),
        Kind::Ranges | Kind::List(List::QueuePairs) => match ranges::queue_pairs(nest)? {
            ranges if ranges.iter().next().is_none() => Cell::Absent,
            ranges => Cell::Ranges(ranges),
        },
        Kind::List(List::Counters | List::Enabled | List::Supported) => {
            Cell::Counters(query::counters(nest)?)
        }
        Kind::Address => Address::decode(attribute)?.map_or(Cell::Absent, Cell::Address),
        Kind::AddressPort => {
            Address::decode(attribute)?.map_or(Cell::Absent, |it| Cell::number(it.port))
        }
        Kind::DriverText => {
            let texts = DriverDetails::new(nest)?.iter().filter_map(|detail| match detail.value {
                driver::Value::Text(text) if detail.name == field.name.as_bytes() => Some(text),
                _ => None,
            });
            texts.last().map_or(Cell::Absent, Cell::Text)
        }
        kind => Cell::Number(attribute.number(kind.size().ok_or_else(malformed)?)?),
    })
}
