//! What a table of fields is made of. One row of it drives decoding, filters, output and help.

use crate::rdma::table::{self, Table};

/// The most fields that an object may have.
pub const MAX_FIELDS: usize = 12;

pub struct Object {
    pub name: &'static str,
    pub help: &'static str,
    pub source: Source,
    /// In the order that they print.
    pub fields: &'static [&'static Field],
}

/// Where an object's rows come from.
#[derive(Clone, Copy)]
pub enum Source {
    /// Each entry of a device's table.
    Entries(&'static Table),
    /// The same, but the fields are worked out from each pool.
    Pools,
    /// Totals over the entries of several tables.
    Owners,
    /// A row for each device, whose words come from the kernel.
    Summary,
}

impl Object {
    pub fn table(&self) -> Option<&'static Table> {
        match self.source {
            Source::Entries(table) => Some(table),
            Source::Pools => Some(&table::POOLS),
            _ => None,
        }
    }

    /// Whether it belongs to a port, and so prints as `link DEV/PORT`.
    pub fn on_port(&self) -> bool {
        self.table().is_some_and(|table| table.on_port)
    }

    /// The position of the field that names one object of this kind.
    pub fn id_column(&self) -> Option<usize> {
        self.column(self.table().filter(|table| table.id != 0)?.id)
    }

    /// The position of the first field that comes from this attribute.
    pub fn column(&self, attribute: u16) -> Option<usize> {
        self.fields.iter().position(|field| field.attribute == attribute)
    }
}

pub struct Field {
    pub name: &'static str,
    pub help: &'static str,
    /// 0 for a field that frmr works out itself.
    pub attribute: u16,
    pub kind: Kind,
    pub shown: Shown,
}

impl Field {
    /// A table has no room for a name that is far longer than its values.
    pub fn heading(&self) -> &'static str {
        match self.kind {
            Kind::Named(Names::MigrationState) => "mig",
            Kind::Switch => "dim",
            _ => self.name,
        }
    }
}

/// How a field is decoded, matched and printed. A number says the attribute's size in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Decimal(u8),
    /// With `0x` in text, and a bare string in JSON.
    Hex(u8),
    Named(Names),
    /// Access flags, which print as a number and match by their names too.
    Access,
    /// `on` or `off` in text, and a boolean in JSON.
    Switch,
    Text,
    /// A kernel module from the attribute, or else the name of the process in `pid`.
    Owner,
    /// A socket address, which prints with its port and matches without.
    Address,
    /// The port of a socket address.
    AddressPort,
    Ranges,
    Key,
    /// The string that the driver's table has under this field's name.
    DriverText,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Always,
    WithDetails,
    /// Not under `resource`, since `rdma` has no such field.
    OwnSpelling,
    /// It is only a filter.
    Never,
}

/// The enumerations. Their words are `rdma`'s, because scripts match on them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    QpType,
    QpState,
    MigrationState,
    CmState,
    PortSpace,
    PollContext,
    SrqType,
}

impl Names {
    pub fn size(self) -> u8 {
        if self == Self::PortSpace { 4 } else { 1 }
    }

    pub fn name(self, value: u64) -> &'static [u8] {
        let from_zero = match (self, value) {
            (Self::QpType, crate::rdma::uapi::QP_TYPE_DRIVER) => return b"DRIVER",
            (Self::QpType, _) => {
                "SMI GSI RC UC UD RAW_IPV6 RAW_ETHERTYPE UNKNOWN RAW_PACKET XRC_INI XRC_TGT"
            }
            (Self::QpState, _) => "RESET INIT RTR RTS SQD SQE ERR",
            (Self::MigrationState, _) => "MIGRATED REARM ARMED",
            (Self::CmState, _) => {
                "IDLE ADDR_QUERY ADDR_RESOLVED ROUTE_QUERY ROUTE_RESOLVED CONNECT \
                 DISCONNECT ADDR_BOUND LISTEN DEVICE_REMOVAL DESTROYING"
            }
            (Self::PortSpace, 0x002 | 0x13f) => return b"IPoIB",
            (Self::PortSpace, 0x106) => return b"TCP",
            (Self::PortSpace, 0x111) => return b"UDP",
            (Self::PortSpace, _) => "UNKNOWN",
            // The kernel's own order has since moved DIRECT to the end.
            (Self::PollContext, _) => "DIRECT SOFTIRQ WORKQUEUE UNBOUND_WORKQUEUE",
            (Self::SrqType, _) => "BASIC XRC TM",
        };
        crate::text::parts(from_zero.as_bytes(), b' ').nth(value as usize).unwrap_or(b"UNKNOWN")
    }
}
