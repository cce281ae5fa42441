//! A line on a terminal that is written over, and wiped at the end.

use crate::host::Host;

pub struct Progress<'a> {
    host: &'a dyn Host,
    width: usize,
}

impl<'a> Progress<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, width: 0 }
    }

    pub fn show(&mut self, state: &str) {
        self.width = self.width.max(state.len());
        self.host.show_progress(&format!("{state:0$}\r", self.width));
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.width > 0 {
            self.show("");
        }
    }
}
