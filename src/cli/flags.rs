//! The names of the options, and sets of them.

use super::dialect::Tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Validate,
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
    PageSize,
    HugePageSize,
    Wait,
    Headroom,
    Interval,
    Count,
    State,
}

pub struct FlagName {
    pub flag: Flag,
    pub long: &'static str,
    pub letter: Option<char>,
    pub tool: Tool,
}

/// One that `rdma` has too, and that may be abbreviated as there.
const fn rdmas(flag: Flag, long: &'static str, letter: char) -> FlagName {
    FlagName { flag, long, letter: Some(letter), tool: Tool::Rdma }
}

const fn own(flag: Flag, long: &'static str) -> FlagName {
    FlagName { flag, long, letter: None, tool: Tool::Frmr }
}

pub const FLAGS: &[FlagName] = &[
    rdmas(Flag::Json, "json", 'j'),
    rdmas(Flag::Pretty, "pretty", 'p'),
    rdmas(Flag::Details, "details", 'd'),
    rdmas(Flag::OneLine, "oneline", 'o'),
    rdmas(Flag::Raw, "raw", 'r'),
    rdmas(Flag::Batch, "batch", 'b'),
    rdmas(Flag::Force, "force", 'f'),
    rdmas(Flag::Help, "help", 'h'),
    rdmas(Flag::Version, "version", 'V'),
    FlagName { letter: Some('t'), ..own(Flag::Table, "table") },
    own(Flag::From, "from"),
    own(Flag::Output, "output"),
    own(Flag::DryRun, "dry-run"),
    own(Flag::Check, "check"),
    own(Flag::Validate, "validate"),
    own(Flag::Prune, "prune"),
    own(Flag::Unpin, "unpin"),
    own(Flag::Cmdline, "cmdline"),
    own(Flag::Follow, "follow"),
    own(Flag::Total, "total"),
    own(Flag::Exact, "exact"),
    own(Flag::Replace, "replace"),
    own(Flag::As, "as"),
    own(Flag::MaxMemory, "max-memory"),
    own(Flag::MaxHandles, "max-handles"),
    own(Flag::PageSize, "page-size"),
    own(Flag::HugePageSize, "huge-page-size"),
    own(Flag::Wait, "wait"),
    own(Flag::Headroom, "headroom"),
    own(Flag::Interval, "interval"),
    own(Flag::Count, "count"),
    own(Flag::State, "state"),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags(u64);

impl Flags {
    pub const ANY: Self = Self(u64::MAX);
    /// `rdma` takes these with any command.
    pub const RDMA: Self =
        Self::of(&[Flag::Json, Flag::Pretty, Flag::Details, Flag::OneLine, Flag::Raw]);
    pub const LISTING: Self = Self::RDMA.and(&[Flag::Table, Flag::From, Flag::Output]);
    pub const BATCH: Self = Self::LISTING.and(&[Flag::Force, Flag::Batch]);
    pub const RESULTS: Self = Self::of(&[Flag::Json, Flag::Pretty, Flag::Output]);
    pub const SMALL_BUILD: Self = Self::of(&[
        Flag::Force,
        Flag::Help,
        Flag::Version,
        Flag::DryRun,
        Flag::Check,
        Flag::Prune,
        Flag::Cmdline,
        Flag::Follow,
        Flag::Wait,
    ]);

    pub const fn of(flags: &[Flag]) -> Self {
        Self(0).and(flags)
    }

    pub const fn and(self, more: &[Flag]) -> Self {
        match more {
            [] => self,
            [flag, rest @ ..] => Self(self.0 | 1 << *flag as u32).and(rest),
        }
    }

    pub fn has(self, flag: Flag) -> bool {
        self.0 >> flag as u32 & 1 != 0
    }
}
