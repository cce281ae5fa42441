//! The names and values that a driver adds to an object.

use crate::error::Result;
use crate::netlink::{Attributes, malformed};
use crate::rdma::uapi::{PRINT_HEX, attr};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a [u8]),
    Number {
        negative: bool,
        magnitude: u64,
        /// The attribute's bits, if the driver wants them shown in hexadecimal.
        hex: Option<u64>,
    },
}

/// The table runs: a name, perhaps how to print, a value, and again.
pub fn each_pair<'a>(
    mut table: Attributes<'a>,
    visit: &mut dyn FnMut(&'a [u8], Value<'a>),
) -> Result {
    let mut name = None;
    let mut hex = false;
    while let Some(attribute) = table.next()? {
        let number = |bits: u64, signed: Option<i64>| Value::Number {
            negative: signed.is_some_and(i64::is_negative),
            magnitude: signed.map_or(bits, i64::unsigned_abs),
            hex: hex.then_some(bits),
        };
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
            attr::DRIVER_U32 | attr::DRIVER_S32 => {
                let bits = attribute.u32()?;
                number(
                    bits.into(),
                    (attribute.kind == attr::DRIVER_S32).then_some((bits as i32).into()),
                )
            }
            attr::DRIVER_U64 | attr::DRIVER_S64 => {
                let bits = attribute.u64()?;
                number(bits, (attribute.kind == attr::DRIVER_S64).then_some(bits as i64))
            }
            // A value of a type that is new to us takes its name with it.
            attr::FIRST_UNKNOWN.. => {
                name = None;
                continue;
            }
            _ => return Err(malformed()),
        };
        if let Some(name) = name.take() {
            visit(name, value);
        }
    }
    if name.is_none() { Ok(()) } else { Err(malformed()) }
}
