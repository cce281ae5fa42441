//! Splits a settings or batch file into lines of words, however an editor has saved it.

use std::fmt;
use std::ops::Range;

use crate::error::Result;
use crate::host::{Input, input_name};
use crate::room;
use crate::text::cut;

const MAX_LINE_LENGTH: usize = 64 * 1024;
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The parameters of the kernel's command line count as lines from this number on.
pub const FIRST_PARAMETER: u32 = 1 << 31;

/// `FILE:LINE`
pub struct Place<'a> {
    pub file: &'a [u8],
    pub line: u32,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line.checked_sub(FIRST_PARAMETER) {
            Some(before) => {
                write!(f, "frmr's parameter {} on the kernel's command line", before + 1)
            }
            None => write!(f, "{}:{}", input_name(self.file), self.line),
        }
    }
}

/// One line, which final backslashes may have continued.
#[derive(Default)]
pub struct Line {
    /// Where it starts, from 1.
    pub number: u32,
    /// The offset of its first byte in the file.
    pub start: usize,
    pub words: Vec<Vec<u8>>,
    /// Where each word stands in the file, with its quotes.
    pub spans: Vec<Range<usize>>,
}

/// Reads no further than it must, so that a batch can come through a pipe.
#[derive(Default)]
pub struct Lines<'a> {
    pub path: &'a [u8],
    /// `None` if the text was given whole.
    input: Option<Input<'a>>,
    /// What has been read and is still needed. It starts at the offset `dropped`.
    bytes: Vec<u8>,
    dropped: usize,
    keeps_all: bool,
    position: usize,
    ended_lines: u32,
    after_return: bool,
    is_at_end: bool,
}

impl<'a> Lines<'a> {
    /// With `keeps_all`, [`Self::into_text`] gives the whole file.
    #[inline(never)]
    pub fn new(input: Input<'a>, keeps_all: bool) -> Self {
        Self { path: input.path, input: Some(input), keeps_all, ..Self::default() }
    }

    pub fn of_text(path: &'a [u8], bytes: Vec<u8>) -> Self {
        Self { path, bytes, keeps_all: true, ..Self::default() }
    }

    pub fn into_text(self) -> Vec<u8> {
        self.bytes
    }

    /// Puts the next line in `line`; false at the end of the file.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        *line = Line::default();
        loop {
            self.ended_lines = self.ended_lines.saturating_add(1);
            let place = Place { file: self.path, line: self.ended_lines };
            let Some((start, part)) = self.next_part()? else {
                return match line.number {
                    0 => Ok(false),
                    _ => Err(usage!("{}: the file ends in a backslash", input_name(self.path))),
                };
            };
            if line.number == 0 {
                (line.number, line.start) = (place.line, start);
            }
            if part.contains(&0) {
                return Err(usage!("{place}: the file is UTF-16 or not text; save it as UTF-8"));
            }
            let end = start + part.len();
            if end - line.start > MAX_LINE_LENGTH {
                return Err(usage!("{place}: the line is longer than {MAX_LINE_LENGTH} bytes"));
            }
            // The words of a line take far more than their bytes.
            room::ensure(end - line.start, 64)?;
            // Files that were joined have a byte-order mark in the middle too.
            let part = part.strip_prefix(BYTE_ORDER_MARK).unwrap_or(part);
            if !split_words(part, end, line).map_err(|error| error.at(&place))? {
                return Ok(true);
            }
        }
    }

    /// The bytes up to the next line end, and their offset. A part that is too long comes cut.
    fn next_part(&mut self) -> Result<Option<(usize, &[u8])>> {
        let mut start = self.position;
        while !self.is_at_end {
            let Some(&byte) = self.bytes.get(self.position - self.dropped) else {
                if !self.keeps_all {
                    self.bytes.drain(..start - self.dropped);
                    self.dropped = start;
                }
                self.is_at_end = match &mut self.input {
                    Some(input) => !input.read_more(&mut self.bytes)?,
                    None => true,
                };
                if self.is_at_end {
                    return Ok(Some((
                        start,
                        self.bytes.get(start - self.dropped..).unwrap_or(&[]),
                    )));
                }
                continue;
            };
            self.position += 1;
            if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                start = self.position;
            } else if matches!(byte, b'\n' | b'\r') || self.position - start > MAX_LINE_LENGTH + 1 {
                let part = self.bytes.get(start - self.dropped..self.position - self.dropped - 1);
                return Ok(Some((start, part.unwrap_or(&[]))));
            }
        }
        Ok(None)
    }
}

/// Tells whether a backslash continues the line. `text` ends at the offset `end`.
fn split_words(mut text: &[u8], end: usize, line: &mut Line) -> Result<bool> {
    let mut is_in_word = false;
    loop {
        let start = end - text.len();
        let piece;
        (piece, text) = match text {
            [] | [b'#', ..] => return Ok(false),
            [b'\\'] => return Ok(true),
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
        if !std::mem::replace(&mut is_in_word, true) {
            line.words.push(Vec::new());
            line.spans.push(start..start);
        }
        if let (Some(word), Some(span)) = (line.words.last_mut(), line.spans.last_mut()) {
            word.extend_from_slice(piece);
            span.end = end - text.len();
        }
    }
}
