//! Words for a command that frmr prints and somebody pastes into a shell.

use std::fmt::{self, Write};

use crate::rdma::device::Device;
use crate::rdma::selector::Selector;

/// One word, quoted if the shell would read anything into it. It is printable ASCII.
pub struct ShellWord<'a>(pub &'a [u8]);

impl fmt::Display for ShellWord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.,:/+@".contains(byte);
        let fits_quotes = |byte: &u8| matches!(byte, b' '..=b'~') && *byte != b'\'';
        let text = String::from_utf8_lossy(self.0);
        if !self.0.is_empty() && self.0.iter().all(is_bare) {
            return f.write_str(&text);
        }
        if self.0.iter().all(fits_quotes) {
            return write!(f, "'{text}'");
        }
        f.write_str("$'")?;
        for byte in self.0 {
            match is_bare(byte) {
                true => f.write_char(char::from(*byte))?,
                false => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('\'')
    }
}

/// The word after `dev` that means just this device.
pub fn device_word(device: &Device) -> String {
    ShellWord(Selector::exactly(&device.name).word()).to_string()
}
