//! One object's values, borrowed from the receive buffer.

use super::address::Address;
use super::driver;
use super::field::{Field, Kind, MAX_FIELDS, Object};
use super::key::PoolKey;
use super::objects::{POOLS, QP};
use super::owner::Short;
use super::pool::Pool;
use super::ranges::Ranges;
use super::uapi::{QP_TYPE_DRIVER, attr};
use crate::error::Result;
use crate::netlink::{Attribute, Attributes, malformed};

#[derive(Clone, Copy)]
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
        Self {
            object,
            cells: [Cell::Absent; MAX_FIELDS],
            port: 0,
            pid: None,
            driver: None,
            raw: None,
        }
    }

    #[inline(never)]
    pub fn from_cells(object: &'static Object, cells: &[Cell<'a>]) -> Self {
        let mut row = Self::empty(object);
        for (place, cell) in row.cells.iter_mut().zip(cells) {
            *place = *cell;
        }
        row
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, &Cell<'a>)> {
        self.object.fields.iter().copied().zip(&self.cells)
    }

    /// Whether it is a queue pair that the driver made for itself.
    pub fn is_drivers_own(&self) -> bool {
        self.object.is(&QP) && matches!(self.cell(attr::TYPE), Cell::Number(QP_TYPE_DRIVER))
    }

    /// The first cell that comes from this attribute.
    pub fn cell(&self, attribute: u16) -> &Cell<'a> {
        let cell = self.object.column(attribute).and_then(|column| self.cells.get(column));
        cell.unwrap_or(&Cell::Absent)
    }
}

/// Turns entries into rows of one object.
pub struct Decoder {
    object: &'static Object,
    raw: bool,
    /// For each attribute, the position of its first field.
    columns: [u8; attr::FIRST_UNKNOWN as usize],
}

impl Decoder {
    pub fn new(object: &'static Object, raw: bool) -> Self {
        let mut columns = [u8::MAX; _];
        for (column, field) in object.fields.iter().enumerate().rev() {
            if let Some(place) = columns.get_mut(usize::from(field.attribute)) {
                *place = column as u8;
            }
        }
        Self { object, raw, columns }
    }

    fn column(&self, attribute: u16) -> usize {
        self.columns.get(usize::from(attribute)).map_or(usize::MAX, |&column| column.into())
    }

    /// Checks the whole entry, so that printing the row cannot fail half-way.
    /// The row is lent and not returned, because it is too large to move for every entry.
    pub fn decode<'a>(
        &self,
        mut entry: Attributes<'a>,
        visit: &mut dyn FnMut(&mut Row<'a>) -> Result,
    ) -> Result {
        let object = self.object;
        if object.is(&POOLS) {
            return visit(&mut Pool::decode(entry)?.row());
        }
        let mut row = Row::empty(object);
        let mut identified = false;
        while let Some(attribute) = entry.next_inline()? {
            let column = self.column(attribute.kind);
            if let (Some(field), Some(cell)) =
                (object.fields.get(column), row.cells.get_mut(column))
            {
                identified |= attribute.kind == object.id;
                if let Kind::Decimal(size) | Kind::Hex(size) = field.kind {
                    let number = attribute.number(size)?;
                    *cell = Cell::Number(number);
                    if attribute.kind == attr::PID {
                        row.pid = Some(number as u32);
                    }
                    continue;
                }
            }
            decode_other(&mut row, attribute)?;
        }
        if if self.raw { row.raw.is_some() } else { identified } {
            visit(&mut row)
        } else {
            Err(malformed())
        }
    }
}

/// Everything but the plain numbers that make up most of a row.
#[inline(never)]
fn decode_other<'a>(row: &mut Row<'a>, attribute: Attribute<'a>) -> Result {
    match attribute.kind {
        attr::PORT_INDEX => row.port = attribute.u32()?,
        attr::RAW => row.raw = Some(attribute.payload),
        attr::DRIVER => {
            driver::each_pair(attribute.nested(), &mut |_, _| {})?;
            row.driver = Some(attribute.nested());
        }
        // A wrong length has swallowed the next entry.
        kind if kind == row.object.entry => return Err(malformed()),
        _ => {}
    }
    for (field, cell) in row.object.fields.iter().zip(&mut row.cells) {
        if field.attribute == attribute.kind {
            *cell = decode_cell(field, attribute)?;
        }
    }
    Ok(())
}

fn decode_cell<'a>(field: &Field, attribute: Attribute<'a>) -> Result<Cell<'a>> {
    let size = match field.kind {
        Kind::Decimal(size) | Kind::Hex(size) => size,
        Kind::Named(names) => names.size(),
        Kind::Switch => 1,
        Kind::Text => return Ok(Cell::Text(attribute.string()?)),
        Kind::Owner => return Ok(Cell::Module(attribute.string()?)),
        Kind::Key => return Ok(Cell::Key(PoolKey::decode(attribute.nested())?)),
        Kind::Ranges => {
            return Ok(Ranges::decode(attribute.nested())?.map_or(Cell::Absent, Cell::Ranges));
        }
        Kind::Address | Kind::AddressPort => {
            return Ok(match Address::decode(attribute)? {
                None => Cell::Absent,
                Some(address) if field.kind == Kind::Address => Cell::Address(address),
                Some(address) => Cell::Number(address.port.into()),
            });
        }
        Kind::DriverText => {
            let mut cell = Cell::Absent;
            driver::each_pair(attribute.nested(), &mut |name, value| {
                if let driver::Value::Text(text) = value
                    && name == field.name.as_bytes()
                {
                    cell = Cell::Text(text);
                }
            })?;
            return Ok(cell);
        }
    };
    attribute.number(size).map(Cell::Number)
}
