//! The pools, for a person at a console.

use crate::error::Result;
use crate::output::Output;
use crate::output::table::{Align, Table};
use crate::rdma::access;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::usage::Usage;
use crate::room;
use crate::text::{Size, Text, parts, put};

const CONSOLE_WIDTH: usize = 80;

/// A pool whose every number is as long as it can be.
const LONGEST_LINE: usize = 224;

/// Gathers every device's lines, so that all share their columns.
pub struct PoolTable {
    table: Table,
    /// A line with tabs is a pool's; one without is a device's.
    lines: Vec<u8>,
    any_short: bool,
    any_cold: bool,
}

impl PoolTable {
    pub fn new() -> Self {
        let mut table = Table::default();
        table.add("key", Align::Left);
        table.add("blocks", Align::Right);
        table.add("access", Align::Left);
        table.add("idle,in_use,peak,pinned,tables", Align::Right);
        table.add("", Align::Left);
        Self { table, lines: Vec::new(), any_short: false, any_cold: false }
    }

    /// Checks that the lines of this many more pools fit, even if their list has to double.
    pub fn ensure_room(&self, pools: usize) -> Result {
        room::ensure(self.lines.len() + pools * LONGEST_LINE, 2)
    }

    /// `usage` is that of all its pools, shown or not.
    pub fn add_device(&mut self, device: &Device, usage: &Usage) {
        put!(&mut self.lines, "{device}: {usage}\n");
    }

    #[inline(never)]
    pub fn add_pool(&mut self, pool: &Pool) {
        let mut line = Vec::new();
        put!(&mut line, "{}\t{}\t", pool.key, pool.key.blocks);
        access::put_names(&mut line, pool.key.access_flags);
        let (Pool { queue, in_use, max_in_use, pinned, .. }, bytes) = (*pool, pool.table_bytes());
        put!(&mut line, "\t{queue}\t{in_use}\t{max_in_use}\t{pinned}\t{}\t", Size(bytes));
        if pool.is_short() {
            self.any_short = true;
            line.push(b'!');
        }
        if pool.cold() > 0 {
            self.any_cold = true;
            line.push(b'^');
        }
        self.table.measure(&line);
        self.lines.extend_from_slice(&line);
        self.lines.push(b'\n');
    }

    pub fn finish(&mut self, output: &mut Output) {
        self.table.fit(CONSOLE_WIDTH);
        let mut after_pool = false;
        for line in parts(&self.lines, b'\n').filter(|line| !line.is_empty()) {
            output.spill();
            let text = &mut output.buffer;
            let is_pool = parts(line, b'\t').nth(1).is_some();
            match (is_pool, std::mem::replace(&mut after_pool, is_pool)) {
                (true, false) => self.table.put_header(text),
                (false, true) => text.push(b'\n'),
                _ => {}
            }
            if is_pool {
                self.table.put_line(text, line);
            } else {
                text.extend_from_slice(line);
                text.push(b'\n');
            }
        }
        output.buffer.put(match (self.any_short, self.any_cold) {
            (true, true) => "\n! short of its pin   ^ has run cold: its peak is above its pin\n",
            (true, false) => "\n! short of its pin\n",
            (false, true) => "\n^ has run cold: its peak is above its pin\n",
            (false, false) => "",
        });
    }
}
