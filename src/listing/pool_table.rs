//! The pools, for a person at a console.

use super::filter::Filter;
use super::objects::POOLS;
use super::row::Row;
use super::style::Style;
use crate::output::Output;
use crate::output::table::{Column, TextTable};
use crate::rdma::access;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::snapshot::Snapshot;
use crate::text::{Size, Text, put};

const TABLE_WIDTH: usize = 80;

/// One device's part of the table.
pub struct Section {
    heading: String,
    /// Those that are shown, smallest first.
    pools: Vec<Pool>,
}

impl Section {
    /// The heading counts all the pools, shown or not.
    pub fn new(device: &Device, snapshot: Snapshot, filter: &Filter, style: Style) -> Self {
        let heading = format!("{device}: {}", snapshot.usage());
        let mut pools = snapshot.pools;
        pools.retain(|pool| style.driver_details() || !pool.key.has_kernel_key());
        pools.retain(|pool| filter.matches(&Row::of_pool(&POOLS, pool)));
        pools.sort_unstable_by_key(|pool| (pool.key.blocks, pool.key));
        Self { heading, pools }
    }
}

/// All the sections share their columns.
pub fn print(output: &mut Output, sections: &[Section]) {
    let mut columns = vec![Column::left("key"), Column::right("blocks"), Column::left("access")];
    columns.extend(["idle", "in_use", "peak", "pinned", "tables"].map(Column::right));
    columns.push(Column::left(""));
    let mut table = TextTable::new(columns);

    let lines: Vec<Vec<_>> =
        sections.iter().map(|section| section.pools.iter().map(line).collect()).collect();
    for line in lines.iter().flatten() {
        table.measure(line);
    }
    table.fit(TABLE_WIDTH);

    let mut gap = "";
    for (section, lines) in sections.iter().zip(&lines) {
        put!(&mut output.buffer, "{gap}{}\n", section.heading);
        gap = if lines.is_empty() { "" } else { "\n" };
        if !lines.is_empty() {
            table.put_header(&mut output.buffer);
        }
        for line in lines {
            table.put_line(&mut output.buffer, line);
            output.spill();
        }
    }
    output.buffer.put(legend(sections));
}

fn line(pool: &Pool) -> Vec<u8> {
    let Pool { key, queue, in_use, max_in_use, pinned } = pool;
    let (access, tables) = (access::names(key.access_flags), Size(pool.table_bytes()));
    let short = if pool.is_short() { "!" } else { "" };
    let cold = if pool.cold() > 0 { "^" } else { "" };
    let blocks = key.blocks;
    format!("{key}\t{blocks}\t{access}\t{queue}\t{in_use}\t{max_in_use}\t{pinned}\t{tables}\t{short}{cold}").into_bytes()
}

fn legend(sections: &[Section]) -> &'static str {
    let pools = || sections.iter().flat_map(|section| &section.pools);
    match (pools().any(Pool::is_short), pools().any(|pool| pool.cold() > 0)) {
        (true, true) => "\n! short of its pin   ^ has run cold: its peak is above its pin\n",
        (true, false) => "\n! short of its pin\n",
        (false, true) => "\n^ has run cold: its peak is above its pin\n",
        (false, false) => "",
    }
}
