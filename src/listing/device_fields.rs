//! The fields of devices, links, counters, system settings and events.

use super::field::Kind::{self, *};
use super::field::{Field, FieldOrigin, Layout, List, Object, RowSource, Shown, field};
use super::names::Names;
use super::objects::{COMM, PID, PROCESS};
use crate::rdma::uapi::attr;
use crate::rdma::{query, table};

/// Each name starts with the command that lists it.
pub static OBJECTS: [&Object; 9] =
    [&DEV, &LINK, &SYSTEM, &COUNTERS, &ENABLED, &SUPPORTED, &QP_COUNTERS, &QP_MODE, &MR_COUNTERS];

const fn capabilities(names: Names) -> Field {
    let kind = Kind::List(List::Capabilities(names));
    field(attr::CAP_FLAGS, kind, "caps", "what it is capable of").shown(Shown::WithDetails)
}

const fn optional(list: List) -> Field {
    let help = "their names; a filter narrows the list";
    field(attr::HWCOUNTERS, Kind::List(list), "optional-counters", help)
}

static VALUES: Field = field(
    attr::HWCOUNTERS,
    Kind::List(List::Counters),
    "counter",
    "the names of counters; a filter narrows the list",
);

pub static DEV: Object = Object {
    name: "dev",
    help: "devices",
    source: RowSource::Devices,
    layout: Layout::Numbered,
    fields: &[
        &field(attr::NODE_TYPE, Named(Names::NodeType), "node_type", "ca, switch, rnic, ..."),
        &field(attr::DEV_PROTOCOL, Text, "protocol", "ib, roce, iw, opa or usnic"),
        &field(attr::FW_VERSION, Text, "fw", "the firmware's version"),
        &field(attr::NODE_GUID, Guid, "node_guid", "the function's GUID"),
        &field(attr::SYS_IMAGE_GUID, Guid, "sys_image_guid", "the card's GUID"),
        &field(attr::DEV_TYPE, Named(Names::DeviceType), "type", "smi for a sub-device"),
        &field(attr::PARENT_NAME, Text, "parent", "a sub-device's parent"),
        &field(attr::DEV_DIM, Switch, "adaptive-moderation", "on or off").shown(Shown::WithDetails),
        &capabilities(Names::DeviceCapability),
    ],
};

pub static LINK: Object = Object {
    name: "link",
    help: "ports",
    source: RowSource::Ports(&query::PORT),
    layout: Layout::Link,
    fields: &[
        &field(attr::SUBNET_PREFIX, Guid, "subnet_prefix", "the InfiniBand subnet"),
        &field(attr::LID, Decimal(4), "lid", "the port's address there"),
        &field(attr::SM_LID, Decimal(4), "sm_lid", "the subnet manager's"),
        &field(attr::LMC, Decimal(1), "lmc", "the port has 2^lmc addresses"),
        &field(attr::PORT_STATE, Named(Names::PortState), "state", "DOWN, INIT, ARMED or ACTIVE"),
        &field(
            attr::PORT_PHYS_STATE,
            Named(Names::PhysicalState),
            "physical_state",
            "LINK_UP, POLLING, DISABLED, ...",
        ),
        &field(attr::NDEV_NAME, Text, "netdev", "its network interface"),
        &field(attr::NDEV_INDEX, Decimal(4), "netdev_index", "its number").shown(Shown::InJson),
        &capabilities(Names::PortCapability),
    ],
};

pub static SYSTEM: Object = Object {
    name: "system",
    help: "settings",
    source: RowSource::System,
    layout: Layout::Plain,
    fields: &[
        &field(attr::NETNS_MODE, Named(Names::NamespaceMode), "netns", "shared or exclusive"),
        &field(attr::PRIVILEGED_QKEY_MODE, Switch, "privileged-qkey", "on or off"),
        &field(attr::MONITOR_MODE, Switch, "monitor", "on if the kernel sends events"),
        &field(attr::COPY_ON_FORK, Switch, "copy-on-fork", "on if regions are safe across fork"),
    ],
};

pub static COUNTERS: Object = Object {
    name: "statistic",
    help: "counters",
    source: RowSource::Ports(&query::COUNTERS),
    layout: Layout::BareLink,
    fields: &[&VALUES],
};

pub static ENABLED: Object = Object {
    name: "statistic mode",
    help: "optional counters that are on",
    source: RowSource::Ports(&query::COUNTER_STATUS),
    layout: Layout::BareLink,
    fields: &[&optional(List::Enabled)],
};

pub static SUPPORTED: Object = Object {
    name: "statistic mode supported",
    help: "optional counters",
    fields: &[&optional(List::Supported)],
    ..ENABLED
};

pub static QP_COUNTERS: Object = Object {
    name: "statistic qp",
    help: "counters of queue pairs",
    source: RowSource::Entries(&table::QP_COUNTERS),
    layout: Layout::Link,
    fields: &[
        &field(attr::COUNTER_ID, Decimal(4), "cntn", "the number of a set of counters"),
        &field(attr::TYPE, Named(Names::QpType), "qp-type", "RC, UC, UD, GSI, ..."),
        &PID,
        &COMM,
        &VALUES,
        &field(attr::QP, Kind::List(List::QueuePairs), "lqpn", "its queue pairs"),
        &PROCESS,
    ],
};

pub static QP_MODE: Object = Object {
    name: "statistic qp mode",
    help: "ports",
    source: RowSource::Ports(&query::QP_MODE),
    layout: Layout::Link,
    fields: &[&Field::new(
        "mode",
        "what binds new queue pairs: off, type, pid or type,pid",
        FieldOrigin::CounterMode,
        CounterMode,
    )],
};

pub static MR_COUNTERS: Object = Object {
    name: "statistic mr",
    help: "memory regions",
    source: RowSource::Entries(&table::MR_COUNTERS),
    layout: Layout::RunOn,
    fields: &[&field(attr::MRN, Decimal(4), "mrn", "the region's number"), &VALUES],
};

pub static EVENT: Object = Object {
    name: "monitor",
    fields: &[
        &field(attr::EVENT_TYPE, Named(Names::Event), "event_type", "what happened"),
        &field(attr::DEV_INDEX, Decimal(4), "rdma_index", "the device's index"),
        &field(attr::DEV_NAME, Text, "rdma_dev", "its name"),
        &field(attr::PORT_INDEX, Decimal(4), "port", "its port"),
        &field(attr::NDEV_INDEX, Decimal(4), "netdev_idx", "the network interface's index"),
        &field(attr::NDEV_NAME, Text, "netdev_name", "its name"),
    ],
    ..SYSTEM
};
