//! Aligns lines whose cells are separated by tabs, which no escaped name holds.

use crate::text::parts;

/// A longer cell sticks out of its column, so that it does not push every row apart.
const MAX_COLUMN_WIDTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Align {
    Left,
    Right,
}

pub struct Column {
    heading: &'static str,
    align: Align,
    /// 0 while every cell has been empty, and then the column is left out.
    width: usize,
}

impl Column {
    pub fn left(heading: &'static str) -> Self {
        Self { heading, align: Align::Left, width: 0 }
    }

    pub fn right(heading: &'static str) -> Self {
        Self { heading, align: Align::Right, width: 0 }
    }
}

pub struct TextTable {
    columns: Vec<Column>,
    /// A cell too long for its column ends the line, and the row goes on below.
    wraps: bool,
}

impl TextTable {
    pub fn new(columns: Vec<Column>) -> Self {
        Self { columns, wraps: false }
    }

    /// Makes room for `line`, and tells whether that changed a column.
    pub fn measure(&mut self, line: &[u8]) -> bool {
        let mut widened = false;
        for (column, cell) in self.columns.iter_mut().zip(parts(line, b'\t')) {
            let width = width(cell).min(MAX_COLUMN_WIDTH);
            if width > column.width {
                column.width = width.max(column.heading.len());
                widened = true;
            }
        }
        widened
    }

    /// Narrows the widest columns of text until a line is at most `limit` wide.
    pub fn fit(&mut self, limit: usize) {
        self.wraps = true;
        let used = self.columns.iter().filter(|column| column.width > 0);
        for _ in limit + 1..used.map(|column| column.width + 1).sum() {
            let slack = |column: &Column| match column.align {
                Align::Left => column.width.saturating_sub(column.heading.len()),
                Align::Right => 0,
            };
            let most = self.columns.iter().map(slack).fold(1, usize::max);
            if let Some(widest) = self.columns.iter_mut().find(|column| slack(column) == most) {
                widest.width -= 1;
            }
        }
    }

    pub fn put_header(&self, text: &mut Vec<u8>) {
        let headings: Vec<_> = self.columns.iter().map(|column| column.heading).collect();
        self.put_line(text, &headings.join("\t").as_bytes().to_ascii_uppercase());
    }

    pub fn put_line(&self, text: &mut Vec<u8>, line: &[u8]) {
        let (mut position, mut column_start) = (0, 0);
        for (column, cell) in self.columns.iter().zip(parts(line, b'\t')) {
            if column.width == 0 {
                continue;
            }
            let cell = if cell.is_empty() && !column.heading.is_empty() { b"-" } else { cell };
            let width = width(cell);
            let indent =
                if column.align == Align::Right { column.width.saturating_sub(width) } else { 0 };
            let mut start = column_start + indent;
            column_start += column.width + 1;
            if cell.is_empty() {
                continue;
            }
            if position >= start && position > 0 {
                if self.wraps {
                    text.push(b'\n');
                    position = 0;
                } else {
                    start = position + 1;
                }
            }
            text.resize(text.len() + start - position, b' ');
            text.extend_from_slice(cell);
            position = start + width;
        }
        text.push(b'\n');
    }
}

/// Columns on a terminal, judged by each character's first byte: two for
/// Chinese, Japanese, Korean and emoji.
fn width(cell: &[u8]) -> usize {
    let columns = |byte: &u8| match byte {
        0x80..=0xbf => 0,
        0xe3..=0xed | 0xf0.. => 2,
        _ => 1,
    };
    cell.iter().map(columns).sum()
}
