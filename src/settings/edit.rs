//! Changes pins in the text of a settings file, and keeps every other byte.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::comments;
use super::meaning::{PinRequest, Settings};
use super::parse::parse_file;
use super::statement::{Change, Clause, Origin, Statement};
use crate::cli::script::{BYTE_ORDER_MARK, Line};
use crate::error::{Error, Result};
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

/// The words of a pin: `pinned KEY COUNT`.
const PIN_WORDS: usize = 3;

pub struct Document {
    pub settings: Settings,
    text: Vec<u8>,
    /// By the number of their first line.
    entries: BTreeMap<Origin, Entry>,
}

/// A line, with those that continue it.
struct Entry {
    line: Line,
    statement: Option<Statement>,
    /// With its line end, but without a byte-order mark.
    whole: Range<usize>,
    /// From its `#` to its line end. It is empty if there is none.
    comment: Range<usize>,
}

/// A pin is known by its line and its key.
#[derive(Default)]
pub struct Edits {
    pub removed: BTreeSet<(Origin, PoolKey)>,
    pub recounted: BTreeMap<(Origin, PoolKey), Recount>,
    /// The lines to put before a line.
    pub inserted: BTreeMap<Origin, Vec<String>>,
    pub appended: Vec<String>,
    /// frmr's remarks on the lines for these devices go.
    pub outdated_remarks: BTreeSet<Selector>,
}

pub struct Recount {
    pub count: u32,
    /// It takes the place of frmr's note, if the line has one.
    pub note: String,
}

/// New bytes for a part of the text.
type Splice = (Range<usize>, Vec<u8>);

impl Document {
    pub fn parse(path: &[u8], text: Vec<u8>) -> Result<Self> {
        let lines = parse_file(path, &text).collect::<Result<Vec<_>>>()?;
        let ends = Vec::from_iter(lines.iter().skip(1).map(|it| it.0.start).chain([text.len()]));
        let (mut settings, mut entries) = (Settings::new(path), BTreeMap::new());
        for ((line, statement), end) in lines.into_iter().zip(ends) {
            statement.iter().try_for_each(|statement| settings.add(statement))?;
            let whole = end - without_mark(slice(&text, line.start..end)?).len()..end;
            let after_words = line.words.last().map_or(whole.start, |word| word.span.end);
            let comment = comment_in(slice(&text, after_words..end)?, after_words);
            entries.insert(Origin::Line(line.number), Entry { line, statement, whole, comment });
        }
        Ok(Self { settings, text, entries })
    }

    pub fn into_text(self) -> Vec<u8> {
        self.text
    }

    /// Each pin and the word for its devices, in the order of the text.
    pub fn pins(&self) -> impl Iterator<Item = (Selector, PinRequest)> {
        let statements = self.entries.values().filter_map(|entry| entry.statement.as_ref());
        statements.flat_map(|statement| {
            statement.clauses.iter().filter_map(|clause| {
                let Change::Pin { key, count } = clause.change else { return None };
                Some((statement.selector(), PinRequest { key, count, origin: statement.origin }))
            })
        })
    }

    /// The word for the devices of a line.
    pub fn selector_at(&self, line: Origin) -> Option<Selector> {
        Some(self.entries.get(&line)?.statement.as_ref()?.selector())
    }

    /// The document as it reads after the edits. `names` are those of the devices.
    pub fn edited(self, edits: &Edits, names: &BTreeSet<&[u8]>) -> Result<Self> {
        let end = line_end(&self.text);
        let (mut edited, mut done) = (Vec::new(), 0);
        for (origin, entry) in &self.entries {
            let start = entry.whole.start;
            let inserted = edits.inserted.get(origin).map(|it| (start..start, joined(it, end)));
            for (span, bytes) in inserted.into_iter().chain(self.splices(entry, edits, names)?) {
                edited.extend_from_slice(slice(&self.text, done..span.start)?);
                edited.extend(bytes);
                done = span.end;
            }
        }
        edited.extend_from_slice(slice(&self.text, done..self.text.len())?);
        if !edits.appended.is_empty() {
            end_last_line(&mut edited, end);
            edited.extend(joined(&edits.appended, end));
        }
        if edited == self.text { Ok(self) } else { Self::parse(&self.settings.file, edited) }
    }

    /// In the order of the text.
    fn splices(
        &self,
        entry: &Entry,
        edits: &Edits,
        names: &BTreeSet<&[u8]>,
    ) -> Result<Vec<Splice>> {
        let comment = slice(&self.text, entry.comment.clone())?;
        let Some(statement) = &entry.statement else {
            let remark = comments::remark_in(comment);
            let outdated = remark.filter(|(id, _)| edits.outdated_remarks.contains(id));
            return outdated.into_iter().map(|(_, length)| self.removal(entry, length)).collect();
        };
        let place = |clause: &Clause| match clause.change {
            Change::Pin { key, .. } => Some((statement.origin, key)),
            Change::Aging { .. } => None,
        };
        let is_removed = |it: &Clause| place(it).is_some_and(|it| edits.removed.contains(&it));
        let note_length = || comments::note_length(comment, |word| names.contains(word));
        if statement.clauses.iter().all(is_removed) {
            return Ok(vec![self.removal(entry, note_length())?]);
        }

        let span = |at: usize| entry.line.words.get(at).map(|it| &it.span).ok_or_else(lost_track);
        let (mut splices, mut note, mut leading_words) = (Vec::new(), None, 0);
        for clause in &statement.clauses {
            let count = clause.word + PIN_WORDS - 1;
            // A pin takes the space before it along, or at the start of the line that after it.
            if is_removed(clause) && clause.word == leading_words {
                leading_words += PIN_WORDS;
                splices.push((span(clause.word)?.start..span(leading_words)?.start, Vec::new()));
            } else if is_removed(clause) {
                splices.push((span(clause.word - 1)?.end..span(count)?.end, Vec::new()));
            } else if let Some(recount) = place(clause).and_then(|it| edits.recounted.get(&it)) {
                splices.push((span(count)?.clone(), recount.count.to_string().into()));
                note = Some(&recount.note);
            }
        }
        if let Some(note) = note
            && let length @ 1.. = note_length()
        {
            splices.push((entry.comment.start..entry.comment.start + length, note.clone().into()));
        }
        Ok(splices)
    }

    /// Takes a line out, but for what its comment says after frmr's `own` bytes.
    fn removal(&self, Entry { whole, comment, .. }: &Entry, own: usize) -> Result<Splice> {
        let persons = slice(&self.text, comment.start + own..comment.end)?.trim_ascii_start();
        let before = whole.start..comment.end - persons.len();
        Ok(match persons {
            [] => (whole.clone(), Vec::new()),
            [b'#', ..] => (before, Vec::new()),
            _ => (before, b"# ".to_vec()),
        })
    }
}

fn slice(text: &[u8], span: Range<usize>) -> Result<&[u8]> {
    text.get(span).ok_or_else(lost_track)
}

fn lost_track() -> Error {
    fatal!("frmr lost its place in the settings file, which is left as it was; this is a bug")
}

/// `rest` is what follows a line's words, from the offset `start` on.
fn comment_in(rest: &[u8], start: usize) -> Range<usize> {
    let before = rest.iter().take_while(|&&byte| byte != b'#').count();
    let length = rest.iter().skip(before).take_while(|byte| !b"\r\n".contains(byte)).count();
    start + before..start + before + length
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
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

fn joined(lines: &[String], end: &[u8]) -> Vec<u8> {
    lines.iter().flat_map(|line| [line.as_bytes(), end]).flatten().copied().collect()
}

fn end_last_line(text: &mut Vec<u8>, end: &[u8]) {
    if !matches!(without_mark(text), [] | [.., b'\r' | b'\n']) {
        text.extend_from_slice(end);
    }
    // A backslash must not continue the last line into the new ones.
    let last_end = line_end(text);
    if text.iter().rev().nth(last_end.len()) == Some(&b'\\') {
        text.extend_from_slice(last_end);
    }
}
