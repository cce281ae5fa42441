//! The kinds of entry that a device dumps.

use super::uapi::{attr, command};
use crate::error::Result;
use crate::netlink::{Attributes, malformed};

pub type Visitor<'v> = &'v mut dyn FnMut(Attributes) -> Result;

pub struct Table {
    pub name: &'static str,
    pub command: u16,
    pub raw_command: Option<u16>,
    pub nest: u16,
    pub entry: u16,
    /// The attribute that names one entry.
    pub id: Option<u16>,
    /// For counters, the attribute of the objects that they count.
    pub subject: Option<u16>,
    pub on_port: bool,
    /// Whether the kernel leaves some entries out of a dump without details.
    pub hides_entries: bool,
}

pub static TABLES: [&Table; 10] =
    [&QP, &CM_ID, &CQ, &MR, &PD, &CTX, &SRQ, &POOLS, &QP_COUNTERS, &MR_COUNTERS];

const fn table(name: &'static str, command: u16, nest: u16, entry: u16, id: u16) -> Table {
    Table {
        name,
        command,
        raw_command: None,
        nest,
        entry,
        id: Some(id),
        subject: None,
        on_port: false,
        hides_entries: false,
    }
}

pub static QP: Table = Table {
    raw_command: Some(command::RES_QP_GET_RAW),
    on_port: true,
    hides_entries: true,
    ..table("qp", command::RES_QP_GET, attr::QP, attr::QP_ENTRY, attr::LQPN)
};

pub static CM_ID: Table = Table {
    on_port: true,
    ..table("cm_id", command::RES_CM_ID_GET, attr::CM_ID, attr::CM_ID_ENTRY, attr::CM_IDN)
};

pub static CQ: Table = Table {
    raw_command: Some(command::RES_CQ_GET_RAW),
    ..table("cq", command::RES_CQ_GET, attr::CQ, attr::CQ_ENTRY, attr::CQN)
};

pub static MR: Table = Table {
    raw_command: Some(command::RES_MR_GET_RAW),
    ..table("mr", command::RES_MR_GET, attr::MR, attr::MR_ENTRY, attr::MRN)
};

pub static PD: Table = table("pd", command::RES_PD_GET, attr::PD, attr::PD_ENTRY, attr::PDN);

pub static CTX: Table = table("ctx", command::RES_CTX_GET, attr::CTX, attr::CTX_ENTRY, attr::CTXN);

pub static SRQ: Table = Table {
    raw_command: Some(command::RES_SRQ_GET_RAW),
    ..table("srq", command::RES_SRQ_GET, attr::SRQ, attr::SRQ_ENTRY, attr::SRQN)
};

pub static POOLS: Table = Table {
    id: None,
    hides_entries: true,
    ..table("pools", command::FRMR_POOLS_GET, attr::POOLS, attr::POOL_ENTRY, 0)
};

pub static QP_COUNTERS: Table = Table {
    subject: Some(attr::QP),
    on_port: true,
    ..table("counter", command::STAT_GET, attr::COUNTER, attr::COUNTER_ENTRY, attr::COUNTER_ID)
};

pub static MR_COUNTERS: Table = Table {
    subject: Some(attr::MR),
    ..table("mr counter", command::STAT_GET, attr::MR, attr::MR_ENTRY, attr::MRN)
};

impl Table {
    /// Whether its dump waits for the card, as every raw one does.
    pub fn asks_firmware(&self, is_raw: bool) -> bool {
        is_raw || self.nest == attr::QP || self.nest == attr::COUNTER
    }
}

/// Visits the entries of a message's table. One that a wrong length has moved
/// out of its place is an error, where skipping it would shorten the listing.
pub fn each_entry(message: Attributes, table: u16, entry: u16, visit: Visitor) -> Result {
    if message.find(entry)?.is_some() {
        return Err(malformed());
    }
    let mut entries = message.require(table)?.nested();
    while let Some(members) = next_entry(&mut entries, entry)? {
        visit(members)?;
    }
    Ok(())
}

/// Takes the next entry off a list. Attributes that are new to us are skipped.
#[inline(always)]
pub fn next_entry<'a>(entries: &mut Attributes<'a>, entry: u16) -> Result<Option<Attributes<'a>>> {
    while let Some(attribute) = entries.next_inlined()? {
        if attribute.kind == entry {
            return Ok(Some(attribute.nested()));
        } else if attribute.kind < attr::FIRST_UNKNOWN {
            return Err(malformed());
        }
    }
    Ok(None)
}
