//! Replaces some devices' pins in a settings file, and keeps every other byte.

use std::ops::Range;

use super::meaning::Settings;
use super::parse::parse_file;
use super::statement::{Change, Statement};
use crate::cli::script::{BYTE_ORDER_MARK, Line};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::text::{cut, parts};

/// How our own comments start, so that the next run can replace them.
pub const COMMENT: &str = "# dev ";

/// The words of a pin: `pinned KEY COUNT`.
const PIN_WORDS: usize = 3;

pub struct Document {
    pub settings: Settings,
    text: Vec<u8>,
    /// The pins and our own comments, in the order of the text.
    removables: Vec<Removable>,
}

/// A part of the text that goes when the pins of `device` are replaced.
struct Removable {
    device: Selector,
    span: Range<usize>,
}

impl Document {
    pub fn parse(path: &[u8], text: Vec<u8>) -> Result<Self> {
        let lines = parse_file(path, &text).collect::<Result<Vec<_>>>()?;
        let ends = lines.iter().skip(1).map(|(next, _)| next.start).chain([text.len()]);
        let (mut settings, mut removables) = (Settings::new(path), Vec::new());
        for ((line, statement), end) in lines.iter().zip(ends) {
            let own_text = without_mark(slice(&text, line.start..end)?);
            let whole = end - own_text.len()..end;
            if let Some(statement) = statement {
                settings.add(statement)?;
                let device = statement.device.clone().unwrap_or_else(Selector::all);
                let spans = pin_spans(line, statement, whole)?.into_iter();
                removables.extend(spans.map(|span| Removable { device: device.clone(), span }));
            } else if let Some(device) = described_device(own_text) {
                removables.push(Removable { device, span: whole });
            }
        }
        Ok(Self { settings, text, removables })
    }

    /// The text without the pins and comments of the devices that are replaced, and with
    /// `new_lines` at its end.
    pub fn edited(
        &self,
        mut is_replaced: impl FnMut(&Selector) -> bool,
        new_lines: &[u8],
    ) -> Result<Vec<u8>> {
        let (mut edited, mut done) = (Vec::new(), 0);
        for Removable { span, .. } in self.removables.iter().filter(|it| is_replaced(&it.device)) {
            edited.extend_from_slice(slice(&self.text, done..span.start)?);
            done = span.end;
        }
        edited.extend_from_slice(slice(&self.text, done..self.text.len())?);
        append(&mut edited, new_lines, line_end(&self.text));
        Ok(edited)
    }
}

fn slice(text: &[u8], span: Range<usize>) -> Result<&[u8]> {
    text.get(span).ok_or_else(lost_track)
}

fn lost_track() -> crate::error::Error {
    fatal!("frmr lost its place in the settings file, which is left as it was; this is a bug")
}

/// What to take out of a line with its pins: the `whole` of it, if it sets nothing else.
fn pin_spans(line: &Line, statement: &Statement, whole: Range<usize>) -> Result<Vec<Range<usize>>> {
    let pins = statement.clauses.iter().filter(|it| matches!(it.change, Change::Pin { .. }));
    if pins.clone().count() == statement.clauses.len() {
        return Ok(vec![whole]);
    }
    let span = |word: usize| line.words.get(word).map(|word| &word.span).ok_or_else(lost_track);
    let mut leading_words = 0;
    // A pin takes the space before it along, or at the start of the line that after it.
    pins.map(|pin| {
        if pin.word == leading_words {
            leading_words += PIN_WORDS;
            Ok(span(pin.word)?.start..span(leading_words)?.start)
        } else {
            Ok(span(pin.word - 1)?.end..span(pin.word + PIN_WORDS - 1)?.end)
        }
    })
    .collect()
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// The `DEV` of a line that starts `# dev DEV: `.
fn described_device(line: &[u8]) -> Option<Selector> {
    let (word, _) = cut(line.strip_prefix(COMMENT.as_bytes())?, b' ');
    let [device @ .., b':'] = word.trim_ascii_end() else { return None };
    Some(Selector::new(device))
}

/// As the last line of `text` that has one ends.
fn line_end(text: &[u8]) -> &'static [u8] {
    let last = text.iter().rposition(|byte| matches!(byte, b'\r' | b'\n'));
    match last.and_then(|last| text.get(..=last)) {
        Some([.., b'\r', b'\n']) => b"\r\n",
        Some([.., b'\r']) => b"\r",
        _ => b"\n",
    }
}

fn append(text: &mut Vec<u8>, lines: &[u8], end: &'static [u8]) {
    if !matches!(without_mark(text), [] | [.., b'\r' | b'\n']) {
        text.extend_from_slice(end);
    }
    // A backslash must not continue the last line into the new ones.
    let last_end = line_end(text);
    if text.iter().rev().nth(last_end.len()) == Some(&b'\\') {
        text.extend_from_slice(last_end);
    }
    for line in parts(lines, b'\n').filter(|line| !line.is_empty()) {
        text.extend_from_slice(line);
        text.extend_from_slice(end);
    }
}
