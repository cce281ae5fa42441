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

pub static QP: Table = Table {
    name: "qp",
    command: command::RES_QP_GET,
    raw_command: Some(command::RES_QP_GET_RAW),
    nest: attr::QP,
    entry: attr::QP_ENTRY,
    id: Some(attr::LQPN),
    subject: None,
    on_port: true,
    hides_entries: true,
};

pub static CM_ID: Table = Table {
    name: "cm_id",
    command: command::RES_CM_ID_GET,
    raw_command: None,
    nest: attr::CM_ID,
    entry: attr::CM_ID_ENTRY,
    id: Some(attr::CM_IDN),
    subject: None,
    on_port: true,
    hides_entries: false,
};

pub static CQ: Table = Table {
    name: "cq",
    command: command::RES_CQ_GET,
    raw_command: Some(command::RES_CQ_GET_RAW),
    nest: attr::CQ,
    entry: attr::CQ_ENTRY,
    id: Some(attr::CQN),
    subject: None,
    on_port: false,
    hides_entries: false,
};

pub static MR: Table = Table {
    name: "mr",
    command: command::RES_MR_GET,
    raw_command: Some(command::RES_MR_GET_RAW),
    nest: attr::MR,
    entry: attr::MR_ENTRY,
    id: Some(attr::MRN),
    subject: None,
    on_port: false,
    hides_entries: false,
};

pub static PD: Table = Table {
    name: "pd",
    command: command::RES_PD_GET,
    raw_command: None,
    nest: attr::PD,
    entry: attr::PD_ENTRY,
    id: Some(attr::PDN),
    subject: None,
    on_port: false,
    hides_entries: false,
};

pub static CTX: Table = Table {
    name: "ctx",
    command: command::RES_CTX_GET,
    raw_command: None,
    nest: attr::CTX,
    entry: attr::CTX_ENTRY,
    id: Some(attr::CTXN),
    subject: None,
    on_port: false,
    hides_entries: false,
};

pub static SRQ: Table = Table {
    name: "srq",
    command: command::RES_SRQ_GET,
    raw_command: Some(command::RES_SRQ_GET_RAW),
    nest: attr::SRQ,
    entry: attr::SRQ_ENTRY,
    id: Some(attr::SRQN),
    subject: None,
    on_port: false,
    hides_entries: false,
};

pub static POOLS: Table = Table {
    name: "pools",
    command: command::FRMR_POOLS_GET,
    raw_command: None,
    nest: attr::POOLS,
    entry: attr::POOL_ENTRY,
    id: None,
    subject: None,
    on_port: false,
    hides_entries: true,
};

pub static QP_COUNTERS: Table = Table {
    name: "counter",
    command: command::STAT_GET,
    raw_command: None,
    nest: attr::COUNTER,
    entry: attr::COUNTER_ENTRY,
    id: Some(attr::COUNTER_ID),
    subject: Some(attr::QP),
    on_port: true,
    hides_entries: false,
};

pub static MR_COUNTERS: Table = Table {
    name: "mr counter",
    command: command::STAT_GET,
    raw_command: None,
    subject: Some(attr::MR),
    ..MR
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
