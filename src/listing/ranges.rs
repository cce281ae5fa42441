//! The numbers of the queue pairs on a shared receive queue.

use crate::error::Result;
use crate::netlink::{Attributes, malformed};
use crate::rdma::uapi::attr;

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub first: u64,
    pub last: u64,
}

/// A list that is not empty and has been checked.
#[derive(Clone, Copy)]
pub struct Ranges<'a>(Attributes<'a>);

impl<'a> Ranges<'a> {
    pub fn decode(table: Attributes<'a>) -> Result<Option<Self>> {
        let mut checked = None;
        walk(table, &mut |_| checked = Some(Self(table)))?;
        Ok(checked)
    }

    pub fn each(&self, visit: &mut dyn FnMut(Range)) {
        // `decode` has seen this walk succeed.
        let _ = walk(self.0, visit);
    }
}

fn walk(mut table: Attributes, visit: &mut dyn FnMut(Range)) -> Result {
    while let Some(entry) = table.next()? {
        if entry.kind >= attr::FIRST_UNKNOWN {
            continue;
        }
        let nest = entry.nested();
        if entry.kind != attr::QP_ENTRY || nest.find(attr::QP_ENTRY)?.is_some() {
            return Err(malformed());
        }
        visit(match nest.optional_number(attr::LQPN, 4)? {
            Some(only) => Range { first: only, last: only },
            None => Range {
                first: nest.number(attr::MIN_RANGE, 4)?,
                last: nest.number(attr::MAX_RANGE, 4)?,
            },
        });
    }
    Ok(())
}
