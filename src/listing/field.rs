//! What a table of fields is made of. One row of it drives decoding, filters, output and help.

use crate::rdma::question::Question;
use crate::rdma::table::{self, Table};
use crate::rdma::uapi::attr;

/// The most fields that an object may have.
pub const MAX_FIELDS: usize = 12;

pub struct Object {
    pub name: &'static str,
    pub help: &'static str,
    pub source: Source,
    pub layout: Layout,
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
    /// What the list of devices says of each.
    Devices,
    /// The answer for each port.
    Ports(&'static Question),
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
            Source::Entries(table) => Some(table),
            Source::Pools => Some(&table::POOLS),
            _ => None,
        }
    }

    /// Whether it belongs to a port, and so prints as `link DEV/PORT`.
    pub fn on_port(&self) -> bool {
        matches!(self.layout, Layout::Link | Layout::BareLink)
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
    /// `NAME: HELP`
    pub description: &'static str,
    /// 0 for a field that frmr works out itself.
    pub attribute: u16,
    pub kind: Kind,
    pub shown: Shown,
}

impl Field {
    #[inline(never)]
    fn halves(&self) -> (&'static str, &'static str) {
        let colon = self.description.bytes().take_while(|&byte| byte != b':').count();
        let (name, rest) = self.description.split_at_checked(colon).unwrap_or_default();
        (name, rest.get(2..).unwrap_or_default())
    }

    #[inline(never)]
    pub fn name(&self) -> &'static str {
        self.halves().0
    }

    pub fn help(&self) -> &'static str {
        self.halves().1
    }

    /// A table has no room for a name that is far longer than its values.
    pub fn heading(&self) -> &'static str {
        match self.kind {
            Kind::Named(Names::MigrationState) => "mig",
            _ if self.attribute == attr::DEV_DIM => "dim",
            _ => self.name(),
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
    Guid,
    /// How queue pairs are bound to counters, from three attributes.
    CounterMode,
    /// These are printed on lines of their own.
    List(List),
}

impl Kind {
    /// The size of its attribute if that is one number, and otherwise 0.
    #[inline(never)]
    pub fn size(self) -> u8 {
        match self {
            Self::Decimal(size) | Self::Hex(size) => size,
            Self::Named(Names::PortSpace) => 4,
            Self::Named(_) | Self::Switch => 1,
            Self::Guid | Self::List(List::Capabilities(_)) => 8,
            _ => 0,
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
    NodeType,
    DeviceType,
    PortState,
    PhysicalState,
    NamespaceMode,
    Event,
    /// What auto mode binds queue pairs by.
    Criteria,
    DeviceCapability,
    PortCapability,
}

impl Names {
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
            (Self::NodeType, 1..=7) => "- ca switch router rnic usnic usnic_udp unspecified",
            (Self::DeviceType, 1) => return b"smi",
            (Self::NamespaceMode, 0..=1) => "exclusive shared",
            (Self::NodeType | Self::DeviceType | Self::NamespaceMode, _) => return b"unknown",
            (Self::PortState, _) => "NOP DOWN INIT ARMED ACTIVE ACTIVE_DEFER",
            (Self::PhysicalState, _) => {
                "NOP SLEEP POLLING DISABLED ARMED LINK_UP LINK_ERROR_RECOVER PHY_TEST UNKNOWN \
                 OPA_OFFLINE UNKNOWN OPA_TEST"
            }
            (Self::Criteria, _) => "off type pid type,pid",
            (Self::Event, _) => {
                "[REGISTER] [UNREGISTER] [NETDEV_ATTACH] [NETDEV_DETACH] [RENAME] [NETDEV_RENAME]"
            }
            (Self::DeviceCapability, _) => {
                "RESIZE_MAX_WR BAD_PKEY_CNTR BAD_QKEY_CNTR RAW_MULTI AUTO_PATH_MIG \
                 CHANGE_PHY_PORT UD_AV_PORT_ENFORCE_PORT_ENFORCE CURR_QP_STATE_MOD SHUTDOWN_PORT \
                 INIT_TYPE PORT_ACTIVE_EVENT SYS_IMAGE_GUID RC_RNR_NAK_GEN SRQ_RESIZE N_NOTIFY_CQ \
                 LOCAL_DMA_LKEY UNKNOWN MEM_WINDOW UD_IP_CSUM UD_TSO XRC MEM_MGT_EXTENSIONS \
                 BLOCK_MULTICAST_LOOPBACK MEM_WINDOW_TYPE_2A MEM_WINDOW_TYPE_2B RC_IP_CSUM \
                 RAW_IP_CSUM CROSS_CHANNEL UNKNOWN MANAGED_FLOW_STEERING SIGNATURE_HANDOVER \
                 ON_DEMAND_PAGING SG_GAPS_REG VIRTUAL_FUNCTION RAW_SCATTER_FCS \
                 RDMA_NETDEV_OPA_VNIC PCI_WRITE_END_PADDING"
            }
            // The misspellings are `rdma`'s too.
            (Self::PortCapability, _) => {
                "RESERVED SM NOTICE TRAP OPT_IPD AUTO_MIGR SL_MAP MKEY_NVRAM PKEY_NVRAM LED_INFO \
                 SM_DISABLED SYS_IMAGE_GUID PKEY_SW_EXT_PORT_TRAP CABLE_INFO EXTENDED_SPEEDS \
                 CAP_MASK2 CM SNMP_TUNNEL REINIT DEVICE_MGMT VENDOR_CLASS DR_NOTICE \
                 CAP_MASK_NOTICE BOOT_MGMT LINK_LATENCY CLIENT_REG OTHER_LOCAL_CHANGES \
                 LINK_SPPED_WIDTH VENDOR_SPECIFIC_MADS MULT_PKER_TRAP MULT_FDB HIERARCHY_INFO \
                 SET_NODE_DESC EXT_INFO VIRT SWITCH_POR_STATE_TABLE LINK_WIDTH_2X LINK_SPEED_HDR"
            }
        };
        crate::text::parts(from_zero.as_bytes(), b' ').nth(value as usize).unwrap_or(b"UNKNOWN")
    }
}
