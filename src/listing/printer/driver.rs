//! What a driver adds to a row: its attributes, or its raw dump.

use super::Printer;
use crate::listing::driver;
use crate::netlink::Attributes;
use crate::text::Text;

/// `rdma` starts a new line of driver details after this many characters of numeric ones.
const DRIVER_LINE_LENGTH: usize = 80;

impl Printer<'_> {
    pub(super) fn put_driver_details(&self, text: &mut Vec<u8>, table: Attributes) {
        let new_line = self.new_line();
        text.put(new_line);
        let mut length = 0;
        // Decoding the row has seen this walk succeed.
        let _ = driver::each_pair(table, &mut |name, value| {
            if length > DRIVER_LINE_LENGTH {
                text.put(new_line);
                length = 0;
            }
            let start = text.len();
            self.put_label(text, "drv_", name, "");
            self.syntax.put_driver_value(text, value);
            self.end_field(text);
            if !matches!(value, driver::Value::Text(_)) {
                length += text.len() - start;
            }
        });
    }

    /// In text `rdma` runs the bytes together, so only JSON can be read back.
    pub(super) fn put_raw(&self, text: &mut Vec<u8>, bytes: &[u8]) {
        let (open, close) = self.syntax.brackets();
        if self.is_json() {
            self.put_key(text, "data");
        }
        text.put(open);
        for (position, &byte) in bytes.iter().enumerate() {
            if self.is_json() && position > 0 {
                text.push(b',');
            }
            text.put_decimal(byte.into());
        }
        text.put(if self.is_json() { close } else { ">" });
    }
}
