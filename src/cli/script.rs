//! Splits a settings or batch file into lines of words, however an editor has saved it.

use std::iter::Fuse;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::host::input_name;
use crate::text::cut;

const MAX_LINE_LENGTH: usize = 64 * 1024;
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One line, which final backslashes may have continued.
pub struct Line {
    /// Where it starts, from 1.
    pub number: u32,
    /// The offset of its first byte in the file.
    pub start: usize,
    pub words: Vec<Word>,
}

pub struct Word {
    pub text: Vec<u8>,
    /// Where it stands in the file, with its quotes.
    pub span: Range<usize>,
}

impl Line {
    pub fn texts(&self) -> Vec<Vec<u8>> {
        self.words.iter().map(|word| word.text.clone()).collect()
    }
}

/// `FILE:LINE`
pub fn place(path: &[u8], line: u32) -> String {
    format!("{}:{line}", input_name(path))
}

/// The lines of the file at `path`, empty ones too. It takes no byte beyond a line's end.
pub struct Lines<'a, B> {
    path: &'a [u8],
    bytes: Fuse<B>,
    offset: usize,
    rows: u32,
    is_after_return: bool,
    is_at_end: bool,
}

/// The bytes between two line ends.
struct Row {
    number: u32,
    start: usize,
    text: Vec<u8>,
}

impl<'a, B: Iterator<Item = Result<u8>>> Lines<'a, B> {
    pub fn new(path: &'a [u8], bytes: B) -> Self {
        Self {
            path,
            bytes: bytes.fuse(),
            offset: 0,
            rows: 0,
            is_after_return: false,
            is_at_end: false,
        }
    }

    fn read_line(&mut self) -> Result<Line> {
        let mut row = self.read_row()?;
        let mut line = Line { number: row.number, start: row.start, words: Vec::new() };
        loop {
            let located = |error: Error| error.at(place(self.path, row.number));
            let end = row.start + row.text.len();
            if row.text.contains(&0) {
                return Err(located(usage!("the file is UTF-16 or not text; save it as UTF-8")));
            }
            if end - line.start > MAX_LINE_LENGTH {
                return Err(located(usage!("the line is longer than {MAX_LINE_LENGTH} bytes")));
            }
            // Files that were joined have a byte-order mark in the middle too.
            let text = row.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&row.text);
            let (words, ending) = split_words(text, end).map_err(located)?;
            line.words.extend(words);
            match ending {
                Ending::Final => return Ok(line),
                Ending::Continued if self.is_at_end => {
                    return Err(usage!("{}: the file ends in a backslash", input_name(self.path)));
                }
                Ending::Continued => row = self.read_row()?,
            }
        }
    }

    /// A row ends in LF, CR or CR LF. One that is too long comes cut.
    fn read_row(&mut self) -> Result<Row> {
        self.rows = self.rows.saturating_add(1);
        let mut row = Row { number: self.rows, start: self.offset, text: Vec::new() };
        while row.text.len() <= MAX_LINE_LENGTH {
            let Some(byte) = self.bytes.next().transpose()? else {
                self.is_at_end = true;
                break;
            };
            self.offset += 1;
            match (std::mem::replace(&mut self.is_after_return, byte == b'\r'), byte) {
                (true, b'\n') => row.start = self.offset,
                (_, b'\n' | b'\r') => break,
                _ => row.text.push(byte),
            }
        }
        Ok(row)
    }
}

impl<B: Iterator<Item = Result<u8>>> Iterator for Lines<'_, B> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        (!self.is_at_end).then(|| self.read_line())
    }
}

enum Ending {
    Final,
    /// By a backslash.
    Continued,
}

/// `text` ends at the offset `end`.
fn split_words(mut text: &[u8], end: usize) -> Result<(Vec<Word>, Ending)> {
    let mut words = Vec::<Word>::new();
    let mut is_in_word = false;
    loop {
        let start = end - text.len();
        let piece;
        (piece, text) = match text {
            [] | [b'#', ..] => return Ok((words, Ending::Final)),
            [b'\\'] => return Ok((words, Ending::Continued)),
            // The second is a no-break space, as pasted from a web page.
            [b' ' | b'\t', rest @ ..] | [0xc2, 0xa0, rest @ ..] => {
                (is_in_word, text) = (false, rest);
                continue;
            }
            [quote @ (b'"' | b'\''), rest @ ..] if !is_in_word => match cut(rest, *quote) {
                (quoted, Some(rest)) => (quoted, rest),
                _ => return Err(usage!("a quote is not closed")),
            },
            [byte, rest @ ..] => (std::slice::from_ref(byte), rest),
        };
        let span = start..end - text.len();
        match words.last_mut() {
            Some(word) if is_in_word => {
                word.text.extend_from_slice(piece);
                word.span.end = span.end;
            }
            _ => words.push(Word { text: piece.to_vec(), span }),
        }
        is_in_word = true;
    }
}
