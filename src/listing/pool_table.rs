//! The pools, for a person at a console.

use crate::output::table::{Align, Table};
use crate::rdma::access;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::summary::Count;
use crate::text::{Text, parts, put};

const CONSOLE_WIDTH: usize = 80;
const BAR_LENGTH: u64 = 6;

/// Gathers every device's lines, so that all share their columns.
pub struct PoolTable {
    table: Table,
    /// A line with tabs is a pool's; one without is a device's.
    lines: Vec<u8>,
    any_short: bool,
    any_peaked: bool,
}

impl PoolTable {
    pub fn new() -> Self {
        let mut table = Table::default();
        table.add("key", Align::Left);
        table.add("blocks", Align::Right);
        table.add("access", Align::Left);
        for counter in ["idle", "in_use", "peak", "pinned"] {
            table.add(counter, Align::Right);
        }
        table.add("use/held", Align::Left);
        table.add("", Align::Left);
        Self { table, lines: Vec::new(), any_short: false, any_peaked: false }
    }

    /// `idle` counts the handles of all its pools, shown or not.
    pub fn add_device(&mut self, device: &Device, regions: Option<&Count>, idle: u64) {
        let count = regions.map_or(0, |regions| regions.current);
        let total = count.saturating_add(idle);
        put!(&mut self.lines, "{device}: {count} regions + {idle} idle handles = {total}");
        match regions.and_then(|regions| regions.limit) {
            Some(limit @ 1..) => {
                put!(&mut self.lines, " of {limit} ({}%)\n", total.saturating_mul(100) / limit)
            }
            _ => self.lines.put(", limit unknown\n"),
        }
    }

    pub fn add_pool(&mut self, pool: &Pool) {
        let mut line = Vec::new();
        put!(&mut line, "{}\t{}\t", pool.key, pool.key.blocks);
        access::put_names(&mut line, pool.key.access_flags);
        put!(
            &mut line,
            "\t{}\t{}\t{}\t{}\t[",
            pool.queue,
            pool.in_use,
            pool.max_in_use,
            pool.pinned
        );
        let filled = pool.in_use.saturating_mul(BAR_LENGTH).div_ceil(pool.held().max(1));
        for position in 0..BAR_LENGTH {
            line.push(if position < filled { b'#' } else { b'.' });
        }
        line.put("]\t");
        if pool.is_short() {
            self.any_short = true;
            line.push(b'!');
        }
        if pool.pinned > 0 && pool.max_in_use > pool.pinned.into() {
            self.any_peaked = true;
            line.push(b'^');
        }
        self.table.measure(&line);
        self.lines.extend_from_slice(&line);
        self.lines.push(b'\n');
    }

    pub fn finish(mut self, text: &mut Vec<u8>) {
        self.table.fit(CONSOLE_WIDTH);
        let mut after_pool = false;
        for line in parts(&self.lines, b'\n').filter(|line| !line.is_empty()) {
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
        text.put(match (self.any_short, self.any_peaked) {
            (true, true) => "\n! short of its pin   ^ has peaked above its pin\n",
            (true, false) => "\n! short of its pin\n",
            (false, true) => "\n^ has peaked above its pin\n",
            (false, false) => "",
        });
    }
}
