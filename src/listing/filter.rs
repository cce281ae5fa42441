//! `FIELD VALUE` conditions: compiled once, matched against every row.

use super::cell::Cell;
use super::field::{Field, FieldOrigin, Kind, List, Object};
use super::list::{self, Narrowing, is_listed};
use super::ranges::{self, Range};
use super::row::Row;
use super::syntax::Syntax;
use crate::cli::Tool;
use crate::cli::quantity::parse_size;
use crate::error::Result;
use crate::rdma::access;
use crate::rdma::key::PoolKey;
use crate::text::{BadNumber, Inert, Tenths, cut, parse_number, parts};

/// No enumeration has a name for this value or a higher one.
const FIRST_UNNAMED: u64 = 0x140;

/// A row passes if it meets every condition.
#[derive(Default)]
pub struct Filter(Vec<Condition>);

struct Condition {
    column: usize,
    field: &'static Field,
    accepted: Accepted,
    /// It was written as one number, and not as a list or a range.
    is_single: bool,
}

enum Accepted {
    /// Ascending, and no two touch.
    Numbers(Vec<Range>),
    /// Every one of these access flags, or none at all for 0.
    Flags(u32),
    /// As written, with commas between them.
    Words(Vec<u8>),
}

impl Filter {
    pub const NONE: &Self = &Self(Vec::new());

    /// Under `rdma`'s commands, numbers have no units and ranges no open ends.
    pub fn add(
        &mut self,
        column: usize,
        field: &'static Field,
        value: &[u8],
        tool: Tool,
    ) -> Result {
        let is_single = parse_number(value, 10).is_ok();
        let accepted = match field.kind {
            Kind::Access if !value.first().is_some_and(u8::is_ascii_digit) => {
                Accepted::Flags(parse_flags(value)?)
            }
            Kind::Decimal(_)
            | Kind::Hex(_)
            | Kind::GigaRate
            | Kind::Access
            | Kind::AddressPort
            | Kind::Ranges
            | Kind::List(List::QueuePairs) => {
                let ranges =
                    parse_ranges(value, field.kind, tool).map_err(|error| error.at(field.name))?;
                // A field has one list of numbers, so that narrowing has one list to follow.
                for condition in self.0.iter_mut().filter(|it| it.column == column) {
                    if let Accepted::Numbers(both) = &mut condition.accepted {
                        *both = both.iter().flat_map(|range| range.intersect(&ranges)).collect();
                        condition.is_single = is_single;
                        return Ok(());
                    }
                }
                Accepted::Numbers(ranges)
            }
            Kind::Key => {
                parts(value, b',').try_for_each(|key| PoolKey::parse_any(key).map(drop))?;
                Accepted::Words(value.to_vec())
            }
            _ => Accepted::Words(value.to_vec()),
        };
        self.0.push(Condition { column, field, accepted, is_single });
        Ok(())
    }

    /// The column of `process`, if there is a condition on it.
    pub fn process_column(&self) -> Option<usize> {
        self.0.iter().find(|it| matches!(it.field.origin, FieldOrigin::Process)).map(|it| it.column)
    }

    /// One for each word that no value of its field has.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for Condition { field, accepted, .. } in &self.0 {
            let Accepted::Words(words) = accepted else { continue };
            for word in parts(words, b',').filter(|word| !is_possible(word, field.kind)) {
                let (word, Field { name, help, .. }) = (Inert(word), field);
                warnings.push(format!("warning: '{word}' is not a value of {name} ({help})"));
            }
        }
        warnings
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, row: &Row) -> bool {
        self.0.iter().all(|condition| condition.matches(row))
    }

    /// Whether the row can match, judged before its owner's name has been read.
    pub fn may_match(&self, row: &Row) -> bool {
        self.0.iter().all(|condition| condition.field.kind == Kind::Owner || condition.matches(row))
    }

    /// The id to ask the kernel for. That also finds objects which a dump hides, as with `rdma`.
    pub fn single_id(&self, object: &Object) -> Option<u32> {
        let column =
            object.id_column().filter(|_| object.table().is_some_and(|it| it.subject.is_none()))?;
        self.0.iter().find(|condition| condition.column == column && condition.is_single)?;
        self.numbers(column)?.first()?.first.try_into().ok()
    }

    /// What is to be printed of a list in this column.
    pub fn narrowing(&self, column: usize) -> Narrowing<'_> {
        if self.is_empty() {
            return Narrowing::NONE;
        }
        let words = self.0.iter().filter_map(|condition| match &condition.accepted {
            Accepted::Words(words) if condition.column == column => Some(words.as_slice()),
            _ => None,
        });
        Narrowing { ranges: self.numbers(column).unwrap_or(&[Range::ALL]), words: words.collect() }
    }

    fn numbers(&self, column: usize) -> Option<&[Range]> {
        self.0.iter().find_map(|condition| match &condition.accepted {
            Accepted::Numbers(ranges) if condition.column == column => Some(ranges.as_slice()),
            _ => None,
        })
    }
}

impl Condition {
    fn matches(&self, row: &Row) -> bool {
        let Some(cell) = row.cells.get(self.column) else { return false };
        match (&self.accepted, cell) {
            (Accepted::Numbers(accepted), &Cell::Number(number)) => {
                Range::only(number).meets(accepted)
            }
            (Accepted::Numbers(accepted), Cell::Ranges(ranges)) => {
                ranges.iter().any(|range| range.meets(accepted))
            }
            (Accepted::Numbers(accepted), Cell::HexList(numbers)) => {
                numbers.iter().any(|&number| Range::only(number.into()).meets(accepted))
            }
            (Accepted::Flags(0), &Cell::Number(number)) => number == 0,
            (&Accepted::Flags(flags), &Cell::Number(number)) => number as u32 & flags == flags,
            (Accepted::Words(words), cell) => has_word(words, self.field.kind, cell),
            _ => false,
        }
    }
}

/// Whether any value of this kind answers to `word`.
fn is_possible(word: &[u8], kind: Kind) -> bool {
    match kind {
        Kind::Named(_) | Kind::Switch => {
            (0..FIRST_UNNAMED).any(|value| has_word(word, kind, &Cell::Number(value)))
        }
        Kind::DriverText => is_listed(word, b"explicit") || is_listed(word, b"implicit"),
        _ => true,
    }
}

/// A cell answers to its word in text and to its word in JSON.
fn has_word(words: &[u8], kind: Kind, cell: &Cell) -> bool {
    let is_printed_in = |syntax: Syntax| {
        let mut text = Vec::new();
        syntax.put_cell(&mut text, kind, cell, &Narrowing::NONE);
        !text.is_empty() && is_listed(words, &text)
    };
    let has_bare_value = match (kind, cell) {
        (_, Cell::Absent) => return false,
        (_, Cell::Key(key)) => {
            let is_key = |listed| listed == *key || listed == key.public();
            return parts(words, b',').any(|word| PoolKey::parse_any(word).is_ok_and(is_key));
        }
        (Kind::List(list), _) => {
            list::items(list, cell, &Narrowing::NONE).iter().any(|name| is_listed(words, name))
        }
        (Kind::Switch, _) => is_printed_in(Syntax::Json),
        (_, Cell::CounterMode(mode)) => is_listed(words, mode.criteria().as_bytes()),
        (_, Cell::Text(name) | Cell::Module(name)) => is_listed(words, name),
        (_, Cell::Comm(name)) => is_listed(words, name),
        (_, Cell::Address(address)) => is_listed(words, address.host().as_bytes()),
        _ => false,
    };
    has_bare_value || is_printed_in(Syntax::Text)
}

/// As the table of pools prints them.
fn parse_flags(names: &[u8]) -> Result<u32> {
    let mut flags = 0;
    for name in parts(names, b',').filter(|_| names != b"-") {
        let flag = access::by_name(name).or(parse_number(name, 10).ok().map(|bits| bits as u32));
        flags |= flag.ok_or_else(|| {
            usage!("access_flags: unknown flag '{}'; 'frmr help key' lists them", Inert(name))
        })?;
    }
    Ok(flags)
}

/// `1,5-7,0x10,4K,1M-`
fn parse_ranges(list: &[u8], kind: Kind, tool: Tool) -> Result<Vec<Range>> {
    let mut ranges = Vec::new();
    for item in parts(list, b',') {
        let number = |word: &[u8]| {
            let number = match (kind, tool) {
                (Kind::GigaRate, _) => {
                    Tenths::parse(word.strip_suffix(b"G").unwrap_or(word)).map(|it| it.0)
                }
                (_, Tool::Rdma) => parse_number(word, 10),
                (_, Tool::Frmr) => parse_size(word),
            };
            number.map_err(|problem| match problem {
                BadNumber::TooLarge => usage!("{} does not fit in 64 bits", Inert(word)),
                BadNumber::Malformed => {
                    usage!(
                        "'{}' is not a list of numbers and ranges, such as 1,5-7,0x10",
                        Inert(list)
                    )
                }
            })
        };
        let (first, last) = cut(item, b'-');
        let last = match last {
            Some(b"") if tool == Tool::Frmr => u64::MAX,
            _ => number(last.unwrap_or(first))?,
        };
        let range = Range { first: number(first)?, last };
        if range.first > range.last {
            return Err(usage!("the range {} runs backwards", Inert(item)));
        }
        ranges.push(range);
    }
    Ok(ranges::merge(ranges))
}
