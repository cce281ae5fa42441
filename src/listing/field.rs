//! What a table of fields is made of. One row of it drives decoding, filters, output and help.

use super::cell::Cell;
use super::holdings::Holdings;
use super::names::Names;
use crate::card::PortState;
use crate::rdma::gids::GidEntry;
use crate::rdma::pcie::Slot;
use crate::rdma::pool::Pool;
use crate::rdma::query::Query;
use crate::rdma::table::{self, Table};

/// The most fields that an object may have.
pub const MAX_FIELDS: usize = 12;

pub struct Object {
    pub name: &'static str,
    pub help: &'static str,
    pub source: RowSource,
    pub layout: Layout,
    /// In the order that they print.
    pub fields: &'static [&'static Field],
}

/// Where an object's rows come from.
#[derive(Clone, Copy)]
pub enum RowSource {
    /// Each entry of a device's table.
    Entries(&'static Table),
    /// The same, but the fields are worked out from each pool.
    Pools,
    /// Totals over the entries of several tables.
    Owners,
    /// A row for each device, whose words come from the kernel.
    Summary,
    /// What the list of devices says of each.
    Devices,
    /// The answer for each port.
    Ports(&'static Query),
    /// Each port, with all that its card and `/sys` tell of its link.
    Cards,
    /// Each port's table of GIDs.
    Gids,
    /// The answer for the whole machine.
    System,
}

/// How `rdma` starts and ends a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `dev NAME`
    Device,
    /// The same, but no line feed follows it in JSON or with `-o`.
    RunOn,
    /// `INDEX: NAME:`
    Numbered,
    /// `link NAME/PORT`
    Link,
    /// The same, without `ifindex` in JSON.
    BareLink,
    /// Nothing but the fields, and no line feed with `-o`.
    Plain,
}

impl Object {
    pub fn table(&self) -> Option<&'static Table> {
        match self.source {
            RowSource::Entries(table) => Some(table),
            RowSource::Pools => Some(&table::POOLS),
            _ => None,
        }
    }

    /// Whether its listing waits for the card, with no limit.
    pub fn asks_firmware(&self, is_raw: bool) -> bool {
        match self.source {
            RowSource::Entries(table) => table.asks_firmware(is_raw),
            RowSource::Owners | RowSource::Ports(_) => true,
            _ => false,
        }
    }

    /// Whether it belongs to a port, and so prints as `link DEV/PORT`.
    pub fn on_port(&self) -> bool {
        matches!(self.layout, Layout::Link | Layout::BareLink)
    }

    /// The position of the field that names one object of this kind.
    pub fn id_column(&self) -> Option<usize> {
        self.column(self.table()?.id?)
    }

    /// The position of the first field that comes from this attribute.
    pub fn column(&self, attribute: u16) -> Option<usize> {
        self.fields.iter().position(|field| field.attribute() == Some(attribute))
    }
}

pub struct Field {
    pub name: &'static str,
    pub help: &'static str,
    pub origin: FieldOrigin,
    pub kind: Kind,
    pub shown: Shown,
}

/// Where a field's value comes from.
#[derive(Clone, Copy)]
pub enum FieldOrigin {
    Attribute(u16),
    Pool(fn(&Pool) -> Cell<'static>),
    Holdings(fn(&Holdings) -> Option<u64>),
    Port(fn(&PortState) -> Option<Cell>),
    Slot(fn(&Slot) -> Option<Cell>),
    Gid(fn(&GidEntry) -> Option<Cell>),
    /// The process of the thread that the kernel names.
    Process,
    /// Several attributes of one reply.
    CounterMode,
}

impl Field {
    pub const fn new(
        name: &'static str,
        help: &'static str,
        origin: FieldOrigin,
        kind: Kind,
    ) -> Self {
        Self { name, help, origin, kind, shown: Shown::Always }
    }

    pub const fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    pub fn attribute(&self) -> Option<u16> {
        match self.origin {
            FieldOrigin::Attribute(attribute) => Some(attribute),
            _ => None,
        }
    }

    /// A table has no room for a name that is far longer than its values.
    pub fn heading(&self) -> &'static str {
        match self.name {
            "path-mig-state" => "mig",
            "adaptive-moderation" => "dim",
            "link_layer" => "layer",
            "pcie_speed" => "gt/s",
            "pcie_width" => "lanes",
            "pcie_max_speed" | "pcie_max_width" => "max",
            "numa_node" => "numa",
            name => name,
        }
    }
}

/// A field that comes from one attribute.
pub const fn field(attribute: u16, kind: Kind, name: &'static str, help: &'static str) -> Field {
    Field::new(name, help, FieldOrigin::Attribute(attribute), kind)
}

/// How a field is decoded, matched and printed. A number says the attribute's size in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Decimal(u8),
    /// With `0x` in text, and a bare string in JSON.
    Hex(u8),
    Named(Names),
    /// Tenths of a billion for each second, which print as a number such as 2.5.
    GigaRate,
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
    Guid,
    /// How queue pairs are bound to counters.
    CounterMode,
    /// These are printed on lines of their own.
    List(List),
}

impl Kind {
    /// The size of its attribute, if that is one number.
    pub fn size(self) -> Option<u8> {
        match self {
            Self::Decimal(size) | Self::Hex(size) => Some(size),
            Self::Named(Names::PortSpace) => Some(4),
            Self::Named(_) | Self::Switch => Some(1),
            Self::Guid | Self::List(List::Capabilities(_)) => Some(8),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    /// The name of each bit that is set.
    Capabilities(Names),
    /// Names with values.
    Counters,
    /// The names of the optional counters that are on.
    Enabled,
    /// The names of all the optional counters.
    Supported,
    /// The queue pairs of a counter.
    QueuePairs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Always,
    WithDetails,
    /// In JSON always, and in text with details.
    InJson,
    /// Not under `resource`, since `rdma` has no such field.
    NotForRdma,
    /// It is only a filter.
    Never,
}
