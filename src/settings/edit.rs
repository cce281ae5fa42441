//! Replaces some devices' pins in a settings file, and keeps every other byte.

use std::ops::Range;

use super::parse::parse_file;
use super::{Change, Setting, Settings};
use crate::cli::script::{BYTE_ORDER_MARK, Line, Lines};
use crate::error::Result;
use crate::host::Input;
use crate::text::{cut, parts};

/// How our own comments start, so that the next run can replace them.
pub const COMMENT: &str = "# dev ";

#[derive(Default)]
pub struct Document {
    pub settings: Settings,
    pub text: Vec<u8>,
    lines: Vec<Layout>,
}

/// Where a line starts, and what to take out of it with its pins.
struct Layout {
    start: usize,
    /// `None` if it has no pin.
    target: Option<usize>,
    /// Empty if nothing else is set on it, and so the whole line goes.
    pins: Vec<Range<usize>>,
}

/// What a line of pins or one of our comments is about.
pub enum Subject<'a> {
    Target(usize),
    Device(&'a [u8]),
}

impl Document {
    /// Fills an empty document.
    pub fn read(&mut self, input: Input) -> Result {
        let note = &mut |line: &Line, set: &[Setting]| self.lines.push(layout(line, set));
        let mut lines = Lines::new(input, true);
        parse_file(&mut lines, &mut self.settings, note)?;
        self.text = lines.into_text();
        Ok(())
    }

    /// Adds the file to `edited`, without the pins and comments whose subject `is_replaced`.
    pub fn put_without(&self, edited: &mut Vec<u8>, is_replaced: &mut dyn FnMut(Subject) -> bool) {
        // The text before this has been dealt with.
        let mut done = 0;
        let mut leave_out = |span: &Range<usize>| {
            edited.extend_from_slice(self.text.get(done..span.start).unwrap_or_default());
            done = span.end;
        };
        for (position, line) in self.lines.iter().enumerate() {
            let end = self.lines.get(position + 1).map_or(self.text.len(), |next| next.start);
            let text = without_mark(self.text.get(line.start..end).unwrap_or_default());
            let subject = line.target.map(Subject::Target).or_else(|| described_device(text));
            if subject.is_some_and(&mut *is_replaced) {
                line.pins.iter().for_each(&mut leave_out);
                if line.pins.is_empty() {
                    leave_out(&(end - text.len()..end));
                }
            }
        }
        leave_out(&(self.text.len()..self.text.len()));
    }

    /// Adds `lines` to an edited text, with this file's line ends.
    pub fn append(&self, text: &mut Vec<u8>, lines: &[u8]) {
        append(text, lines, line_end(&self.text));
    }
}

fn layout(line: &Line, settings: &[Setting]) -> Layout {
    let mut layout = Layout { start: line.start, target: None, pins: Vec::new() };
    let span = |word: usize| line.spans.get(word).unwrap_or(&(0..0));
    let mut leading_words = 0;
    for &Setting { target, word, ref change, .. } in settings {
        let Change::Pin { .. } = change else { continue };
        layout.target = Some(target);
        // A pin is three words. It takes the space before it along, or at the start that after it.
        layout.pins.push(if word == leading_words {
            leading_words += 3;
            span(word).start..span(leading_words).start
        } else {
            span(word - 1).end..span(word + 2).end
        });
    }
    if layout.pins.len() == settings.len() {
        layout.pins.clear();
    }
    layout
}

#[inline(never)]
fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// The `DEV` of a line that starts `# dev DEV: `.
fn described_device(line: &[u8]) -> Option<Subject<'_>> {
    let (word, _) = cut(line.strip_prefix(COMMENT.as_bytes())?, b' ');
    let [device @ .., b':'] = word.trim_ascii_end() else { return None };
    Some(Subject::Device(device))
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
