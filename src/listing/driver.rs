//! The names and values that a driver adds to an object.

use crate::error::Result;
use crate::netlink::{Attributes, Checked, Item, malformed};
use crate::rdma::uapi::{PRINT_HEX, attr};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a [u8]),
    Number {
        number: i128,
        /// The attribute's bits, if the driver wants them shown in hexadecimal.
        hex: Option<u64>,
    },
}

#[derive(Clone, Copy)]
pub struct Detail<'a> {
    pub name: &'a [u8],
    pub value: Value<'a>,
}

pub type DriverDetails<'a> = Checked<'a, Detail<'a>>;

impl<'a> Item<'a> for Detail<'a> {
    /// The table runs: a name, perhaps how to print, a value, and again.
    fn take(table: &mut Attributes<'a>) -> Result<Option<Self>> {
        let mut name = None;
        let mut hex = false;
        while let Some(attribute) = table.next()? {
            let number =
                |number: i128, bits: u64| Value::Number { number, hex: hex.then_some(bits) };
            let value = match attribute.kind {
                attr::DRIVER_STRING if name.is_none() => {
                    (name, hex) = (Some(attribute.string()?), false);
                    continue;
                }
                attr::DRIVER_PRINT_TYPE => {
                    hex = attribute.u8()? == PRINT_HEX;
                    continue;
                }
                attr::DRIVER_STRING => Value::Text(attribute.string()?),
                attr::DRIVER_U32 => attribute.u32().map(|bits| number(bits.into(), bits.into()))?,
                attr::DRIVER_S32 => {
                    attribute.u32().map(|bits| number((bits as i32).into(), bits.into()))?
                }
                attr::DRIVER_U64 => attribute.u64().map(|bits| number(bits.into(), bits))?,
                attr::DRIVER_S64 => {
                    attribute.u64().map(|bits| number((bits as i64).into(), bits))?
                }
                // A value of a type that is new to us takes its name with it.
                attr::FIRST_UNKNOWN.. => {
                    name = None;
                    continue;
                }
                _ => return Err(malformed()),
            };
            if let Some(name) = name {
                return Ok(Some(Self { name, value }));
            }
        }
        if name.is_none() { Ok(None) } else { Err(malformed()) }
    }
}
