//! Adds lines to a settings file and takes pins out of it, and keeps every other byte.

use std::collections::BTreeMap;

use super::comments;
use super::parse::parse_file;
use super::statement::{Change, Clause, Origin, Statement};
use crate::cli::script::{BYTE_ORDER_MARK, Line};
use crate::error::Result;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::{Notation, Selector};

/// The words of a pin: `pinned KEY COUNT`.
const PIN_WORDS: usize = 3;

pub struct Document {
    pub path: Vec<u8>,
    has_byte_order_mark: bool,
    line_end: &'static [u8],
    entries: BTreeMap<Position, Entry>,
    /// frmr's lines for one device each, of which a fleet has many.
    by_device: BTreeMap<Notation, BTreeMap<Selector, Vec<Position>>>,
    /// The other lines that have pins or a remark.
    shared: Vec<Position>,
    added: u32,
}

/// Sorts as the lines stand, like the numbers of sections. So a new line moves no other.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(Vec<u32>);

/// A line, with those that continue it.
#[derive(Clone)]
pub struct Entry {
    /// [`Origin::Command`] for a line that the running command has added.
    pub origin: Origin,
    /// `None` if it has no `dev`. That of a remark is the one that it is about.
    pub device: Option<Selector>,
    pub pins: Vec<(PoolKey, u32)>,
    /// It has frmr's comment, so frmr has written it.
    pub is_marked: bool,
    text: Vec<u8>,
    /// The text without the pins and without frmr's comment.
    remainder: Vec<u8>,
}

impl Document {
    pub fn empty(path: &[u8]) -> Self {
        Self {
            path: path.to_vec(),
            has_byte_order_mark: false,
            line_end: b"\n",
            entries: BTreeMap::new(),
            by_device: BTreeMap::new(),
            shared: Vec::new(),
            added: 0,
        }
    }

    pub fn parse(path: &[u8], file: &[u8]) -> Result<Self> {
        let text = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file);
        let has_byte_order_mark = text.len() < file.len();
        let mut document =
            Self { has_byte_order_mark, line_end: line_end(text), ..Self::empty(path) };
        let lines = parse_file(path, text).collect::<Result<Vec<_>>>()?;
        let ends = lines.iter().skip(1).map(|(line, _)| line.start).chain([text.len()]);
        for ((line, statement), end) in lines.iter().zip(ends) {
            let entry = Entry::new(text.get(..end).unwrap_or(text), line, statement.as_ref());
            document.insert(Position(vec![line.number, u32::MAX]), entry);
        }
        Ok(document)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Position, &Entry)> {
        self.entries.iter()
    }

    /// The words for single devices in frmr's lines, except those in this `notation`.
    pub fn devices_not_in(&self, notation: Notation) -> impl Iterator<Item = &Selector> {
        let others = self.by_device.iter().filter(move |(it, _)| **it != notation);
        others.flat_map(|(_, devices)| devices.keys())
    }

    /// In their order, all lines with pins or a remark, except frmr's for a device that is none of `ids`.
    pub fn entries_for(&self, ids: &[&Selector]) -> Vec<(&Position, &Entry)> {
        let own = ids.iter().filter_map(|id| self.by_device.get(&id.notation())?.get(id)).flatten();
        let mut positions = Vec::from_iter(own.chain(&self.shared));
        positions.sort();
        positions.dedup();
        positions.into_iter().filter_map(|position| self.entries.get_key_value(position)).collect()
    }

    /// Adds a line of frmr's before another, or else at the end.
    pub fn add(
        &mut self,
        before: Option<&Position>,
        device: &Selector,
        pin: Option<(PoolKey, u32)>,
        line: &str,
    ) {
        let mut position = before.map_or(vec![u32::MAX, u32::MAX], |next| next.0.clone());
        self.added += 1;
        position.insert(position.len() - 1, self.added);
        let entry = Entry {
            origin: Origin::Command,
            device: Some(device.clone()),
            pins: Vec::from_iter(pin),
            is_marked: true,
            text: [line.as_bytes(), self.line_end].concat(),
            remainder: Vec::new(),
        };
        self.insert(Position(position), entry);
    }

    fn insert(&mut self, position: Position, entry: Entry) {
        match entry.device.as_ref().filter(|device| entry.is_marked && !device.is_wildcard()) {
            Some(device) => {
                let devices = self.by_device.entry(device.notation()).or_default();
                devices.entry(device.clone()).or_default().push(position.clone())
            }
            None if entry.is_marked || !entry.pins.is_empty() => self.shared.push(position.clone()),
            None => {}
        }
        self.entries.insert(position, entry);
    }

    /// Takes out a line's pins and frmr's comment. An aging period and a person's comment stay.
    pub fn strip(&mut self, position: &Position) {
        let Some(old) = self.entries.remove(position) else { return };
        let device = old.device.as_ref();
        if let Some(positions) =
            device.and_then(|it| self.by_device.get_mut(&it.notation())?.get_mut(it))
        {
            positions.retain(|it| it != position);
        }
        if !old.remainder.is_empty() {
            let text = old.remainder.clone();
            self.entries.insert(
                position.clone(),
                Entry { pins: Vec::new(), is_marked: false, text, ..old },
            );
        }
    }

    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for entry in self.entries.values() {
            if entry.origin == Origin::Command {
                end_last_line(&mut text, self.line_end);
            }
            text.extend(&entry.text);
        }
        [if self.has_byte_order_mark { BYTE_ORDER_MARK } else { b"" }, &text].concat()
    }
}

impl Entry {
    /// `file` ends where the line does.
    fn new(file: &[u8], line: &Line, statement: Option<&Statement>) -> Self {
        let clauses = statement.map_or(&[][..], |statement| &statement.clauses);
        let pin = |clause: &Clause| match clause.change {
            Change::Pin { key, count } => Some((key, count)),
            Change::Aging { .. } => None,
        };
        let pins = Vec::from_iter(clauses.iter().filter_map(pin));

        // Each word that stays takes the space before it along.
        let (mut kept, mut done) = (Vec::new(), line.start);
        for (position, word) in line.words.iter().enumerate() {
            let clause = clauses.partition_point(|it| it.word <= position).checked_sub(1);
            let clause = clause.and_then(|it| clauses.get(it));
            if !clause.is_some_and(|it| pin(it).is_some() && position < it.word + PIN_WORDS) {
                let start = if kept.is_empty() { word.span.start } else { done };
                kept.extend(file.get(start..word.span.end).unwrap_or_default());
            }
            done = word.span.end;
        }
        let tail = file.get(done..).unwrap_or_default();
        let (space, comment) = tail.split_at(tail.iter().take_while(|&&byte| byte != b'#').count());

        let (device, after_mark) = match statement {
            Some(statement) => (statement.device.clone(), comments::after_note(comment)),
            None => comments::after_remark(comment).unzip(),
        };
        let persons = match after_mark.map(|rest| (rest, rest.trim_ascii_start())) {
            Some((_, words @ [b'#', ..])) => words.to_vec(),
            Some((_, words @ [_, ..])) => [b"# ", words].concat(),
            Some((line_end, [])) => line_end.to_vec(),
            None => comment.to_vec(),
        };
        let remainder = match pins.len() < clauses.len() {
            true => [&kept, space, &persons].concat(),
            false if persons.starts_with(b"#") => persons,
            false => Vec::new(),
        };
        let text = file.get(line.start..).unwrap_or_default().to_vec();
        Self {
            origin: Origin::Line(line.number),
            device,
            pins,
            is_marked: after_mark.is_some(),
            text,
            remainder,
        }
    }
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

fn end_last_line(text: &mut Vec<u8>, end: &[u8]) {
    if !matches!(text.last(), None | Some(b'\r' | b'\n')) {
        text.extend_from_slice(end);
    }
    // A backslash must not continue the last line into the new one.
    let last_end = line_end(text);
    if text.iter().rev().nth(last_end.len()) == Some(&b'\\') {
        text.extend_from_slice(last_end);
    }
}
