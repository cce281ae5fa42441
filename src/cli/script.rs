//! Splits a settings or batch file into lines of words, however an editor has saved it.

use crate::error::Result;

const MAX_LINE_LENGTH: usize = 64 * 1024;

#[derive(Default)]
pub struct Line {
    /// Where it starts, from 1.
    pub number: u32,
    /// As written, without a byte-order mark, and with line feeds for line ends.
    pub text: Vec<u8>,
    pub words: Vec<Vec<u8>>,
}

/// Takes a file in pieces of any size, so that a batch can come through a pipe.
#[derive(Default)]
pub struct Splitter {
    /// The line in the making, which a final backslash may have continued.
    line: Line,
    /// Its last part, up to now.
    part: Vec<u8>,
    ended_lines: u32,
    after_return: bool,
}

impl Splitter {
    /// The line that an error is in.
    pub fn line_number(&self) -> u32 {
        self.ended_lines.saturating_add(1)
    }

    /// Gives the line that `byte` completes. After the last byte, push a line feed.
    pub fn push(&mut self, byte: u8) -> Result<Option<Line>> {
        let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
        match byte {
            b'\n' if after_return => {}
            b'\n' | b'\r' => return self.end_part(),
            0 => return Err(usage!("the file is UTF-16 or not text; save it as UTF-8")),
            _ if self.line.text.len() + self.part.len() >= MAX_LINE_LENGTH => {
                return Err(usage!("the line is longer than {MAX_LINE_LENGTH} bytes"));
            }
            _ => self.part.push(byte),
        }
        Ok(None)
    }

    /// Checks that the file did not end in mid-line.
    pub fn finish(&self) -> Result {
        if self.line.text.is_empty() { Ok(()) } else { Err(usage!("the file ends in a backslash")) }
    }

    fn end_part(&mut self) -> Result<Option<Line>> {
        if self.line.text.is_empty() {
            self.line.number = self.line_number();
        }
        // Files that were joined have a byte-order mark in the middle too.
        let part = self.part.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.part);
        let is_continued = split_words(part, &mut self.line.words)?;
        self.line.text.extend_from_slice(part);
        self.line.text.push(b'\n');
        self.part.clear();
        self.ended_lines = self.line_number();
        Ok((!is_continued).then(|| std::mem::take(&mut self.line)))
    }
}

/// Tells whether a backslash continues the line.
fn split_words(mut text: &[u8], words: &mut Vec<Vec<u8>>) -> Result<bool> {
    let mut word: Option<Vec<u8>> = None;
    loop {
        let (is_end, rest) = match text {
            [] | [b'#', ..] | [b'\\'] => (true, text),
            // The second is a no-break space, as pasted from a web page.
            [b' ' | b'\t', rest @ ..] | [0xc2, 0xa0, rest @ ..] => (false, rest),
            [quote @ (b'"' | b'\''), rest @ ..] if word.is_none() => {
                let (quoted, Some(rest)) = crate::text::cut(rest, *quote) else {
                    return Err(usage!("a quote is not closed"));
                };
                (word, text) = (Some(quoted.to_vec()), rest);
                continue;
            }
            [byte, rest @ ..] => {
                word.get_or_insert_default().push(*byte);
                text = rest;
                continue;
            }
        };
        if let Some(word) = word.take() {
            words.push(word);
        }
        if is_end {
            return Ok(rest == b"\\");
        }
        text = rest;
    }
}
