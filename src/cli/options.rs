//! The options, which may stand anywhere on the line.

use std::ffi::OsString;
use std::fmt::Display;
use std::os::unix::ffi::OsStringExt;

use lexopt::Arg;

use super::quantity;
use super::words::Spelling;
use crate::error::{Error, Result};
use crate::host::Milliseconds;
use crate::text::Inert;

const MAX_HEADROOM_PERCENT: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Json,
    Pretty,
    Details,
    OneLine,
    Raw,
    Batch,
    Force,
    Help,
    Version,
    Table,
    From,
    Output,
    DryRun,
    Check,
    Prune,
    Unpin,
    Cmdline,
    Follow,
    Total,
    Exact,
    Replace,
    As,
    MaxMemory,
    MaxHandles,
    Wait,
    Headroom,
    Interval,
    Count,
}

/// Each flag's long name and its letter. `rdma`'s own come first, and may be abbreviated.
pub const FLAGS: [(Flag, &str, Option<char>); 28] = [
    (Flag::Json, "json", Some('j')),
    (Flag::Pretty, "pretty", Some('p')),
    (Flag::Details, "details", Some('d')),
    (Flag::OneLine, "oneline", Some('o')),
    (Flag::Raw, "raw", Some('r')),
    (Flag::Batch, "batch", Some('b')),
    (Flag::Force, "force", Some('f')),
    (Flag::Help, "help", Some('h')),
    (Flag::Version, "version", Some('V')),
    (Flag::Table, "table", Some('t')),
    (Flag::From, "from", None),
    (Flag::Output, "output", None),
    (Flag::DryRun, "dry-run", None),
    (Flag::Check, "check", None),
    (Flag::Prune, "prune", None),
    (Flag::Unpin, "unpin", None),
    (Flag::Cmdline, "cmdline", None),
    (Flag::Follow, "follow", None),
    (Flag::Total, "total", None),
    (Flag::Exact, "exact", None),
    (Flag::Replace, "replace", None),
    (Flag::As, "as", None),
    (Flag::MaxMemory, "max-memory", None),
    (Flag::MaxHandles, "max-handles", None),
    (Flag::Wait, "wait", None),
    (Flag::Headroom, "headroom", None),
    (Flag::Interval, "interval", None),
    (Flag::Count, "count", None),
];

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
pub struct Options {
    given: Flags,
    /// Those that a batch passes to its lines, which need not suit each of them.
    inherited: Flags,
    /// The program was started under the name `rdma`.
    pub is_rdma: bool,
    /// How many times `-d` was given.
    pub details: u8,
    pub batch: Option<Vec<u8>>,
    /// The last `--from`.
    pub from: Option<Vec<u8>>,
    /// Those before it, which only `suggest` reads.
    pub earlier_captures: Vec<Vec<u8>>,
    pub written_as: Option<Vec<u8>>,
    pub max_memory: Option<u64>,
    pub max_handles: Option<u64>,
    pub output: Option<Vec<u8>>,
    pub wait: Milliseconds,
    pub headroom_percent: u64,
    pub interval: Option<Milliseconds>,
    pub count: Option<u64>,
}

impl Options {
    pub fn new(is_rdma: bool) -> Self {
        Self { is_rdma, ..Self::default() }
    }

    #[inline(always)]
    pub fn has(&self, flag: Flag) -> bool {
        self.given.has(flag) || self.inherited.has(flag)
    }

    /// What each line of a batch starts with.
    pub fn for_batch_line(&self) -> Self {
        Self { inherited: self.given, details: self.details, ..Self::new(self.is_rdma) }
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

    /// Takes the options out of `arguments`, and gives the other words.
    pub fn take_from(&mut self, arguments: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let mut parser = lexopt::Parser::from_args(arguments.into_iter().map(OsString::from_vec));
        let mut words = Vec::new();
        let mut last = "";
        loop {
            // A negative number is a bad value, and should be refused as one.
            let is_negative =
                |word: &std::ffi::OsStr| matches!(word.as_encoded_bytes(), [b'-', b'0'..=b'9', ..]);
            let argument = match parser.try_raw_args().and_then(|mut raw| raw.next_if(is_negative))
            {
                Some(negative) => Arg::Value(negative),
                None => match parser.next() {
                    Ok(Some(argument)) => argument,
                    Ok(None) => return Ok(words),
                    Err(_) => return Err(usage!("--{last} takes no value")),
                },
            };
            let mut letter = [0; 4];
            let (dashes, written, known) = match argument {
                Arg::Value(word) => {
                    words.push(word.into_vec());
                    continue;
                }
                Arg::Short(short) => (
                    "-",
                    &*short.encode_utf8(&mut letter),
                    FLAGS.iter().find(|flag| flag.2 == Some(short)),
                ),
                Arg::Long(long) => {
                    ("--", long, FLAGS.iter().find(|&&(flag, name, _)| fits(long, flag, name)))
                }
            };
            let Some(&(flag, name, _)) = known else {
                return Err(usage!(
                    "unknown option '{dashes}{}'; 'frmr help' lists them",
                    Inert(written.as_bytes())
                ));
            };
            if !Flags::BUILT.has(flag) {
                return Err(lacking(&format_args!("--{name}")));
            }
            last = name;
            self.set(flag, &mut || match parser.value() {
                Ok(value) if !value.is_empty() => Ok(value.into_vec()),
                _ => Err(usage!("--{name} needs a value after it")),
            })?;
        }
    }

    fn set(&mut self, flag: Flag, value: &mut dyn FnMut() -> Result<Vec<u8>>) -> Result {
        self.given.0 |= 1 << flag as u32;
        if flag == Flag::Details {
            self.details = self.details.saturating_add(1);
        }
        if !Flags::WITH_VALUES.has(flag) {
            return Ok(());
        }
        let value = value()?;
        match flag {
            Flag::Wait => self.wait = quantity::duration("--wait", &value)?,
            _ if !crate::IS_FULL => {}
            Flag::Batch => self.batch = Some(value),
            Flag::From => self.earlier_captures.extend(self.from.replace(value)),
            Flag::As => self.written_as = Some(value),
            Flag::MaxMemory => self.max_memory = Some(quantity::size("--max-memory", &value, 1)?),
            Flag::MaxHandles => {
                self.max_handles = Some(quantity::count("--max-handles", &value, 1, u64::MAX)?)
            }
            Flag::Output => {
                self.output = Some(value).filter(|path| path != b"-" && path != b"/dev/stdout")
            }
            Flag::Count => self.count = Some(quantity::count("--count", &value, 1, u64::MAX)?),
            Flag::Headroom => {
                let percent = value.strip_suffix(b"%").unwrap_or(&value);
                self.headroom_percent =
                    quantity::count("--headroom", percent, 0, MAX_HEADROOM_PERCENT)?;
            }
            _ => match quantity::duration("--interval", &value)? {
                0 => return Err(usage!("--interval cannot be 0: the least is 0.001")),
                interval => self.interval = Some(interval),
            },
        }
        Ok(())
    }

    /// An option that does nothing is refused: `flush --check` must not flush.
    pub fn allow(&self, command: &str, allowed: Flags) -> Result {
        for &(flag, name, _) in &FLAGS {
            if !allowed.has(flag) && (self.given.has(flag) || flag == Flag::From && self.has(flag))
            {
                return Err(usage!("--{name} does not go with {command}"));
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

fn fits(written: &str, flag: Flag, name: &str) -> bool {
    let spelling = if (flag as u8) < Flag::Table as u8 { Spelling::RDMA } else { Spelling::WHOLE };
    spelling.fits(written.as_bytes(), name)
}
