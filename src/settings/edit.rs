//! Replaces some devices' pins in a settings file, and keeps every other byte.

use std::ops::Range;

use super::parse::parse_file;
use super::{Change, Setting, Settings};
use crate::cli::script::{BYTE_ORDER_MARK, Line, Lines};
use crate::error::Result;
use crate::host::Input;
use crate::rdma::selector::Selector;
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

impl Document {
    pub fn read(input: Input) -> Result<Self> {
        let mut lines = Vec::new();
        let (settings, text) =
            parse_file(Lines::new(input, true), &mut |line, set| lines.push(layout(line, set)))?;
        Ok(Self { settings, text, lines })
    }

    /// The file without the pins of the targets that `is_replaced`, and without our comments
    /// on the devices that `is_described`.
    pub fn without(
        &self,
        is_replaced: &dyn Fn(usize) -> bool,
        is_described: &dyn Fn(&Selector) -> bool,
    ) -> Vec<u8> {
        let mut edited = Vec::new();
        let mut keep = |span: Range<usize>| {
            edited.extend_from_slice(self.text.get(span).unwrap_or_default());
        };
        let ends = self.lines.iter().skip(1).map(|line| line.start).chain([self.text.len()]);
        for (line, end) in self.lines.iter().zip(ends) {
            let whole = self.text.get(line.start..end).unwrap_or_default();
            let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
            let mut start = end - text.len();
            keep(line.start..start);
            if line.target.is_some_and(is_replaced) {
                for pin in &line.pins {
                    keep(start..pin.start);
                    start = pin.end;
                }
                keep(start..if line.pins.is_empty() { start } else { end });
            } else if !described_device(text).is_some_and(|device| is_described(&device)) {
                keep(start..end);
            }
        }
        edited
    }

    /// Adds `lines` to an edited text, with this file's line ends.
    pub fn append(&self, text: &mut Vec<u8>, lines: &[u8]) {
        append(text, lines, line_end(&self.text));
    }
}

fn layout(line: &Line, settings: &[Setting]) -> Layout {
    let is_pin = |setting: &&Setting| matches!(setting.change, Change::Pin { .. });
    let target = settings.iter().find(is_pin).map(|setting| setting.target);
    let mut pins = Vec::<Range<usize>>::new();
    let mut leading_words = 0;
    for pin in settings.iter().filter(is_pin) {
        let span = |word: usize| line.spans.get(word).cloned().unwrap_or_default();
        // A pin is three words. It takes the space before it along, or at the start that after it.
        if pin.word == leading_words {
            leading_words += 3;
            pins.push(span(pin.word).start..span(leading_words).start);
        } else {
            pins.push(span(pin.word - 1).end..span(pin.word + 2).end);
        }
    }
    if pins.len() == settings.len() {
        pins = Vec::new();
    }
    Layout { start: line.start, target, pins }
}

/// The `DEV` of a line that starts `# dev DEV: `.
fn described_device(line: &[u8]) -> Option<Selector> {
    let (word, _) = cut(line.strip_prefix(COMMENT.as_bytes())?, b' ');
    Some(Selector(word.trim_ascii_end().strip_suffix(b":")?.to_vec()))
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
    if !matches!(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text), [] | [.., b'\r' | b'\n']) {
        text.extend_from_slice(end);
    }
    // A backslash must not continue the last line into the new ones.
    let last_end = line_end(text);
    if text.strip_suffix(last_end).is_some_and(|line| line.ends_with(b"\\")) {
        text.extend_from_slice(last_end);
    }
    for line in parts(lines, b'\n').filter(|line| !line.is_empty()) {
        text.extend_from_slice(line);
        text.extend_from_slice(end);
    }
}
