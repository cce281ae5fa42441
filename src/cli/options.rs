//! The options, which may stand anywhere on the line.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use lexopt::{Arg, Parser};

use super::dialect::{Dialect, Tool};
use super::flags::{FLAGS, Flag, FlagName, Flags};
use super::quantity;
use crate::IS_FULL;
use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::output::Format;
use crate::text::Inert;

const MAX_HEADROOM_PERCENT: u64 = 1000;

/// These span what Linux has on any architecture.
const PAGE_SIZES: RangeInclusive<u64> = 4 << 10..=256 << 10;
const HUGE_PAGE_SIZES: RangeInclusive<u64> = 16 << 10..=16 << 30;

#[derive(Clone, Default)]
pub struct Options {
    given: Flags,
    /// Those that a batch passes to its lines, which need not suit each of them.
    inherited: Flags,
    pub dialect: Dialect,
    /// How many times `-d` was given.
    pub details: u8,
    pub batch: Option<Vec<u8>>,
    pub output: Option<Vec<u8>>,
    pub state: Option<Vec<u8>>,
    /// Each `--from`. Only `suggest` reads any but the last.
    pub captures: Vec<Vec<u8>>,
    pub wait: Milliseconds,
    pub count: Option<u64>,
    pub interval: Option<Milliseconds>,
    pub headroom_percent: u64,
    pub written_as: Option<Vec<u8>>,
    pub max_memory: Option<u64>,
    pub max_handles: Option<u64>,
    pub page_size: Option<u64>,
    pub huge_page_size: Option<u64>,
    /// How many of the words stood after `--`.
    pub words_after_dashes: usize,
}

impl Options {
    pub fn new(program: Tool) -> Self {
        Self { dialect: Dialect { program, command: Tool::Frmr }, ..Self::default() }
    }

    /// What each line of a batch starts with.
    pub fn for_batch_line(&self) -> Self {
        Self { inherited: self.given, details: self.details, ..Self::new(self.dialect.program) }
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.given.has(flag) || self.inherited.has(flag)
    }

    /// Whether it stands on the line itself, and does not come from a batch.
    pub fn is_given(&self, flag: Flag) -> bool {
        self.given.has(flag)
    }

    pub fn format(&self) -> Format {
        if self.has(Flag::Json) {
            Format::Json { pretty: self.has(Flag::Pretty) }
        } else {
            Format::Text
        }
    }

    /// The format of what a change reports. The `-j` of a batch is only for its listings.
    pub fn results_format(&self) -> Format {
        if self.is_given(Flag::Json) { self.format() } else { Format::Text }
    }

    /// For a command that is about to change something.
    pub fn refuse_capture(&self) -> Result {
        if self.has(Flag::From) {
            return Err(usage!("--from reads a capture, which cannot be changed"));
        }
        Ok(())
    }

    /// An option that does nothing is refused: `flush --check` must not flush.
    pub fn allow(&self, command: &str, allowed: Flags) -> Result {
        // A batch's capture stands in for the kernel on every line.
        let counts = |flag| self.is_given(flag) || flag == Flag::From && self.has(flag);
        if let Some(name) = FLAGS.iter().find(|name| counts(name.flag) && !allowed.has(name.flag)) {
            return Err(usage!("--{} does not go with {command}", name.long));
        }
        let is_for_programs = self.has(Flag::Json) || self.has(Flag::Raw);
        if self.has(Flag::Table) && is_for_programs && allowed != Flags::ANY {
            return Err(usage!("--table goes with neither --json nor --raw"));
        }
        Ok(())
    }

    /// Adds the options among `arguments`, and gives the other words beside them.
    pub fn parse(mut self, arguments: Vec<Vec<u8>>) -> Result<(Self, Vec<Vec<u8>>)> {
        let mut parser = Parser::from_args(arguments.into_iter().map(OsString::from_vec));
        let (mut words, mut last) = (Vec::new(), "");
        loop {
            if let Some(rest) = after_dashes(&mut parser) {
                self.words_after_dashes = rest.len();
                words.extend(rest);
            }
            // The parser fails only on a value that the option before it has not taken.
            let next = next(&mut parser).map_err(|_| usage!("--{last} takes no value"))?;
            let Some(argument) = next else { break };
            let name = match argument {
                Arg::Value(word) => {
                    words.push(word.into_vec());
                    continue;
                }
                Arg::Short(letter) => FLAGS
                    .iter()
                    .find(|name| name.letter == Some(letter))
                    .ok_or_else(|| unknown(&format!("-{letter}")))?,
                Arg::Long(word) => self.long_option(word)?,
            };
            // `rdma` stops reading at these letters, so it takes `-Version` and `-help`.
            if self.dialect.program == Tool::Rdma && matches!(name.flag, Flag::Version | Flag::Help)
            {
                parser.optional_value();
            }
            last = name.long;
            self.take(name, &mut parser)?;
        }
        Ok((self, words))
    }

    /// Only the options that `rdma` has too may be shortened. Under its name, no other is a rival.
    fn long_option(&self, word: &str) -> Result<&'static FlagName> {
        let option = format!("--{word}");
        let meant = FLAGS.iter().find(|name| name.tool.accepts(word.as_bytes(), name.long));
        let meant = meant.ok_or_else(|| unknown(&option))?;
        let fitting = FLAGS.iter().map(|name| name.long).filter(|long| long.starts_with(word));
        let fitting = Vec::from_iter(fitting);
        if fitting.len() > 1 && meant.long != word && self.dialect.program == Tool::Frmr {
            return Err(usage!("'{option}' is ambiguous: it fits --{}", fitting.join(", --")));
        }
        Ok(meant)
    }

    fn take(&mut self, name: &FlagName, parser: &mut Parser) -> Result {
        let option = &format!("--{}", name.long);
        if !IS_FULL && !Flags::SMALL_BUILD.has(name.flag) {
            return Err(lacking(option));
        }
        self.given = self.given.and(&[name.flag]);
        let mut value = || match parser.value() {
            // An empty variable in a script must not make the next option a value.
            Ok(value) if !value.is_empty() && !matches!(value.as_bytes(), [b'-', b'-', _, ..]) => {
                Ok(value.into_vec())
            }
            _ => Err(usage!("{option} needs a value after it")),
        };
        let count = |value: Vec<u8>| quantity::count(option, &value, 1, u64::MAX);
        match name.flag {
            Flag::Details => self.details = self.details.saturating_add(1),
            Flag::Batch => self.batch = Some(value()?),
            Flag::From => self.captures.push(value()?),
            Flag::Output => {
                self.output = Some(value()?).filter(|path| path != b"-" && path != b"/dev/stdout")
            }
            Flag::State => self.state = Some(value()?),
            Flag::As => self.written_as = Some(value()?),
            Flag::MaxMemory => self.max_memory = Some(quantity::size(option, &value()?, 1)?),
            Flag::MaxHandles => self.max_handles = Some(count(value()?)?),
            Flag::PageSize => {
                self.page_size = Some(quantity::page_size(option, &value()?, PAGE_SIZES)?)
            }
            Flag::HugePageSize => {
                self.huge_page_size = Some(quantity::page_size(option, &value()?, HUGE_PAGE_SIZES)?)
            }
            Flag::Count => self.count = Some(count(value()?)?),
            Flag::Wait => self.wait = quantity::duration(option, &value()?)?,
            Flag::Headroom => {
                let value = value()?;
                let percent = value.strip_suffix(b"%").unwrap_or(&value);
                self.headroom_percent = quantity::count(option, percent, 0, MAX_HEADROOM_PERCENT)?;
            }
            Flag::Interval => match quantity::duration(option, &value()?)? {
                0 => return Err(usage!("--interval cannot be 0: the least is 0.001")),
                interval => self.interval = Some(interval),
            },
            _ => {}
        }
        Ok(())
    }
}

/// Takes all the remaining words, if `--` is next.
fn after_dashes(parser: &mut Parser) -> Option<Vec<Vec<u8>>> {
    let mut raw = parser.try_raw_args()?;
    raw.next_if(|word| word == "--")?;
    Some(raw.map(OsString::into_vec).collect())
}

/// A negative number is no option but a bad value, and should be refused as one.
fn next(parser: &mut Parser) -> Result<Option<Arg<'_>>, lexopt::Error> {
    let is_negative = |word: &OsStr| matches!(word.as_bytes(), [b'-', b'0'..=b'9', ..]);
    match parser.try_raw_args().and_then(|mut raw| raw.next_if(is_negative)) {
        Some(negative) => Ok(Some(Arg::Value(negative))),
        None => parser.next(),
    }
}

pub fn lacking(what: impl Display) -> Error {
    usage!("this small build lacks {what}: it has only plain show, set and apply")
}

fn unknown(option: &str) -> Error {
    usage!("unknown option '{}'; 'frmr help options' lists them", Inert(option.as_bytes()))
}
