//! The options, which may stand anywhere on the line.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use lexopt::Arg;

use std::fmt::Display;

use super::quantity;
use super::words::Spelling;
use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::text::Inert;

const MAX_HEADROOM_PERCENT: u64 = 1000;

/// The names go in one string, since a table of them would be five times as large.
macro_rules! flags {
    ($($flag:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Flag { $($flag),* }
        pub const FLAGS: &[Flag] = &[$(Flag::$flag),*];
        const NAMES: &str = concat!($($name, " "),*);
    };
}

// `rdma`'s own come first, and may be abbreviated.
flags! {
    Json "json",
    Pretty "pretty",
    Details "details",
    OneLine "oneline",
    Raw "raw",
    Batch "batch",
    Force "force",
    Help "help",
    Version "version",
    Table "table",
    From "from",
    Output "output",
    DryRun "dry-run",
    Check "check",
    Prune "prune",
    Unpin "unpin",
    Cmdline "cmdline",
    Follow "follow",
    Total "total",
    Exact "exact",
    Replace "replace",
    As "as",
    MaxMemory "max-memory",
    MaxHandles "max-handles",
    Wait "wait",
    Headroom "headroom",
    Interval "interval",
    Count "count",
}

/// The short forms of the first flags, in their order.
const LETTERS: &[u8] = b"jpdorbfhVt";

impl Flag {
    #[inline(never)]
    pub fn name(self) -> &'static str {
        NAMES.split_ascii_whitespace().nth(self as usize).unwrap_or_default()
    }

    pub fn letter(self) -> Option<u8> {
        LETTERS.get(self as usize).copied()
    }

    fn fits(self, written: &[u8]) -> bool {
        let is_rdma = (self as u8) < Self::Table as u8;
        if is_rdma { Spelling::RDMA } else { Spelling::WHOLE }.fits(written, self.name())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Flags(u32);

impl Flags {
    /// `rdma` takes these with any command.
    pub const RDMA: Self =
        Self::of(&[Flag::Json, Flag::Pretty, Flag::Details, Flag::OneLine, Flag::Raw]);
    pub const ANY: Self = Self(u32::MAX);
    pub const RESULTS: Self = Self::of(&[Flag::Json, Flag::Pretty, Flag::Output]);
    /// Those that this build has.
    const BUILT: Self = match crate::IS_FULL {
        true => Self::ANY,
        false => Self::of(&[
            Flag::Force,
            Flag::Help,
            Flag::Version,
            Flag::DryRun,
            Flag::Check,
            Flag::Prune,
            Flag::Cmdline,
            Flag::Follow,
            Flag::Wait,
        ]),
    };
    const WITH_VALUES: Self = Self::of(&[
        Flag::Batch,
        Flag::From,
        Flag::Output,
        Flag::As,
        Flag::MaxMemory,
        Flag::MaxHandles,
        Flag::Wait,
        Flag::Headroom,
        Flag::Interval,
        Flag::Count,
    ]);
    pub const LISTING: Self = Self::RDMA.and(&[Flag::Table, Flag::From, Flag::Output]);

    pub const fn of(mut flags: &[Flag]) -> Self {
        let mut bits = 0;
        while let [flag, rest @ ..] = flags {
            bits |= 1 << *flag as u32;
            flags = rest;
        }
        Self(bits)
    }

    pub const fn and(self, more: &[Flag]) -> Self {
        Self(self.0 | Self::of(more).0)
    }

    #[inline(always)]
    pub fn has(self, flag: Flag) -> bool {
        (self.0 & Self::BUILT.0) >> flag as u32 & 1 != 0
    }
}

#[derive(Default)]
#[repr(C)]
pub struct Options {
    given: Flags,
    /// Also has those that a batch passes to its lines, which need not suit each of them.
    in_force: Flags,
    /// The program was started under the name `rdma`.
    pub is_rdma: bool,
    /// How many times `-d` was given.
    pub details: u8,
    pub output: Option<Vec<u8>>,
    /// The last `--from`.
    pub from: Option<Vec<u8>>,
    pub wait: Milliseconds,
    pub count: Option<u64>,
    pub interval: Option<Milliseconds>,
    pub headroom_percent: u64,
    pub batch: Option<Vec<u8>>,
    /// Those before it, which only `suggest` reads.
    pub earlier_captures: Vec<Vec<u8>>,
    pub written_as: Option<Vec<u8>>,
    pub max_memory: Option<u64>,
    pub max_handles: Option<u64>,
}

impl Options {
    #[inline(never)]
    pub fn new(is_rdma: bool) -> Self {
        Self { is_rdma, ..Self::default() }
    }

    #[inline(always)]
    pub fn has(&self, flag: Flag) -> bool {
        self.in_force.has(flag)
    }

    /// What each line of a batch starts with.
    pub fn for_batch_line(&self) -> Self {
        let mut options = Self::new(self.is_rdma);
        (options.in_force, options.details) = (self.given, self.details);
        options
    }

    /// Whether it stands on the line itself, and does not come from a batch.
    #[inline(always)]
    pub fn is_given(&self, flag: Flag) -> bool {
        self.given.has(flag)
    }

    /// For a command that is about to change something.
    pub fn refuse_capture(&self) -> Result {
        if self.has(Flag::From) {
            return Err(usage!("--from reads a capture, which cannot be changed"));
        }
        Ok(())
    }

    /// Takes the options out of `words`.
    pub fn take_from(&mut self, words: &mut Vec<Vec<u8>>) -> Result {
        let mut parser = lexopt::Parser::from_args(words.iter().map(|it| OsStr::from_bytes(it)));
        *words = Vec::new();
        let mut last = "";
        loop {
            // A negative number is a bad value, and should be refused as one.
            let is_negative = |word: &OsStr| matches!(word.as_bytes(), [b'-', b'0'..=b'9', ..]);
            let argument = match parser.try_raw_args().and_then(|mut raw| raw.next_if(is_negative))
            {
                Some(negative) => Ok(Some(Arg::Value(negative))),
                None => parser.next(),
            };
            let flag = match argument.map_err(|_| usage!("--{last} takes no value"))? {
                None => return Ok(()),
                Some(Arg::Value(word)) => {
                    words.push(word.into_vec());
                    continue;
                }
                Some(Arg::Short(letter)) => FLAGS
                    .iter()
                    .find(|flag| flag.letter().map(char::from) == Some(letter))
                    .ok_or_else(|| unknown("-", letter.encode_utf8(&mut [0; 4]).as_bytes()))?,
                Some(Arg::Long(name)) => FLAGS
                    .iter()
                    .find(|flag| flag.fits(name.as_bytes()))
                    .ok_or_else(|| unknown("--", name.as_bytes()))?,
            };
            last = flag.name();
            self.take(*flag, &mut parser)?;
        }
    }

    fn take(&mut self, flag: Flag, parser: &mut lexopt::Parser) -> Result {
        let name = flag.name();
        if !Flags::BUILT.has(flag) {
            return Err(lacking(&format_args!("--{name}")));
        }
        self.given.0 |= 1 << flag as u32;
        self.in_force.0 |= self.given.0;
        if flag == Flag::Details {
            self.details = self.details.saturating_add(1);
        }
        if !Flags::WITH_VALUES.has(flag) {
            return Ok(());
        }
        // `Parser::value` would word an error of its own.
        match &parser.optional_value().or_else(|| parser.try_raw_args()?.next()) {
            Some(value) if !value.is_empty() => self.set(flag, value.as_bytes()),
            _ => Err(usage!("--{name} needs a value after it")),
        }
    }

    fn set(&mut self, flag: Flag, value: &[u8]) -> Result {
        match flag {
            Flag::Wait => self.wait = quantity::duration("--wait", value)?,
            _ if !crate::IS_FULL => {}
            Flag::Batch => store(&mut self.batch, value),
            Flag::From => {
                if let Some(earlier) = &self.from {
                    self.earlier_captures.push(earlier.clone());
                }
                store(&mut self.from, value);
            }
            Flag::As => store(&mut self.written_as, value),
            Flag::MaxMemory => self.max_memory = Some(quantity::size("--max-memory", value, 1)?),
            Flag::MaxHandles => {
                self.max_handles = Some(quantity::count("--max-handles", value, 1, u64::MAX)?)
            }
            Flag::Output if value == b"-" || value == b"/dev/stdout" => self.output = None,
            Flag::Output => store(&mut self.output, value),
            Flag::Count => self.count = Some(quantity::count("--count", value, 1, u64::MAX)?),
            Flag::Headroom => {
                let percent = value.strip_suffix(b"%").unwrap_or(value);
                self.headroom_percent =
                    quantity::count("--headroom", percent, 0, MAX_HEADROOM_PERCENT)?;
            }
            _ => match quantity::duration("--interval", value)? {
                0 => return Err(usage!("--interval cannot be 0: the least is 0.001")),
                interval => self.interval = Some(interval),
            },
        }
        Ok(())
    }

    /// An option that does nothing is refused: `flush --check` must not flush.
    pub fn allow(&self, command: &str, allowed: Flags) -> Result {
        for &flag in FLAGS {
            if !allowed.has(flag) && (self.given.has(flag) || flag == Flag::From && self.has(flag))
            {
                return Err(usage!("--{} does not go with {command}", flag.name()));
            }
        }
        if self.has(Flag::Table)
            && allowed.0 != Flags::ANY.0
            && (self.has(Flag::Json) || self.has(Flag::Raw))
        {
            return Err(usage!("--table goes with neither --json nor --raw"));
        }
        Ok(())
    }
}

pub fn lacking(what: &dyn Display) -> Error {
    usage!("this small build lacks {what}: it has only plain show, set and apply")
}

#[inline(never)]
fn unknown(dashes: &str, written: &[u8]) -> Error {
    usage!("unknown option '{dashes}{}'; 'frmr help' lists them", Inert(written))
}

#[inline(never)]
fn store(option: &mut Option<Vec<u8>>, value: &[u8]) {
    *option = Some(value.to_vec());
}

#[cfg(test)]
mod tests {
    use super::Options;

    /// The other words and the value of `--batch`, or the error.
    fn split(line: &[u8]) -> String {
        let mut words: Vec<_> = line.split(|&byte| byte == b' ').map(<[u8]>::to_vec).collect();
        let mut options = Options::new(false);
        match options.take_from(&mut words) {
            Ok(()) => {
                let both = [words.join(&b' '), options.batch.unwrap_or_default()].join(&b'|');
                String::from_utf8_lossy(&both).into_owned()
            }
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn options_are_split_from_words_and_values() {
        for line in ["-b x a", "a -jbx", "-b=x a", "--batch=x a", "a --ba x"] {
            assert_eq!(split(line.as_bytes()), "a|x", "{line}");
        }
        assert_eq!(split(b"- -1 -- -j --"), "- -1 -j --|");
        assert_eq!(split(b"-b -- -j"), "|--");
        assert_eq!(split(b"-pj=x"), "--json takes no value");
        assert_eq!(split(b"-b= x"), "--batch needs a value after it");
        assert_eq!(split(b"--wait"), "--wait needs a value after it");
        assert!(split("-jéx".as_bytes()).starts_with("unknown option '-é';"));
        assert!(split(b"--a\xff=1").starts_with("unknown option '--a\u{fffd}';"));
    }
}
