//! A line on a terminal that is written over, and wiped at the end.

use std::fmt;

use crate::host::Host;
use crate::text::Text;

pub struct Progress<'a> {
    host: &'a dyn Host,
    width: usize,
}

impl<'a> Progress<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, width: 0 }
    }

    pub fn show(&mut self, state: fmt::Arguments) {
        let mut line = Vec::new();
        line.put_format(state);
        self.width = self.width.max(line.len());
        line.resize(self.width, b' ');
        line.push(b'\r');
        self.host.show_progress(&line);
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.width > 0 {
            self.show(format_args!(""));
        }
    }
}
