//! The value of one field, borrowed from the receive buffer.

use std::fmt;

use super::address::Address;
use super::names::Names;
use super::ranges::Range;
use crate::error::Result;
use crate::netlink::{Attributes, Checked};
use crate::rdma::key::PoolKey;
use crate::rdma::query::Counter;
use crate::rdma::uapi::{COUNTER_MODE_AUTO, attr};
use crate::text::InlineBytes;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    /// Not the same as 0: it neither prints nor matches.
    Absent,
    Number(u64),
    HexList(&'a [u16]),
    Text(&'a [u8]),
    /// The name of a thread.
    Comm(InlineBytes),
    /// The name of a kernel module.
    Module(&'a [u8]),
    Address(Address),
    Ranges(Checked<'a, Range>),
    Key(PoolKey),
    Counters(Checked<'a, Counter<'a>>),
    CounterMode(CounterMode),
}

impl Cell<'_> {
    pub fn number(number: impl Into<u64>) -> Self {
        Self::Number(number.into())
    }

    #[inline(always)]
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// How a port binds new queue pairs to counters.
#[derive(Clone, Copy)]
pub struct CounterMode {
    /// The kernel's mask of what it binds them by. 0 if it does not.
    auto_mask: u64,
    has_optional_counters: bool,
}

impl CounterMode {
    /// By type, and by pid.
    const KNOWN_CRITERIA: u64 = 0b11;

    pub fn decode(reply: Attributes) -> Result<Self> {
        let is_auto = reply.number(attr::STAT_MODE, 4)? == u64::from(COUNTER_MODE_AUTO);
        let mask = reply.optional_number(attr::STAT_AUTO_MODE_MASK, 4)?.filter(|_| is_auto);
        let optional = reply.optional_number(attr::OPCOUNTER_ENABLED, 1)?;
        Ok(Self {
            auto_mask: mask.unwrap_or(0) & Self::KNOWN_CRITERIA,
            has_optional_counters: optional.is_some_and(|enabled| enabled != 0),
        })
    }

    pub fn criteria(&self) -> &'static str {
        Names::Criteria.name(self.auto_mask)
    }
}

impl fmt::Display for CounterMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "qp auto {}", self.criteria())?;
        if self.auto_mask != 0 {
            let optional = if self.has_optional_counters { "on" } else { "off" };
            write!(f, " on optional-counters {optional}")?;
        }
        Ok(())
    }
}
