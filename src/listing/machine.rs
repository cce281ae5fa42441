//! The fields of devices, links, counters, system settings and events.

use super::field::Kind::{self, *};
use super::field::{Field, Layout, List, Names, Object, Shown, Source};
use super::objects::{COMM, PID, PROCESS, field, only};
use crate::rdma::uapi::attr;
use crate::rdma::{question, table};

/// Each name starts with the verb that lists it.
pub static OBJECTS: [&Object; 9] =
    [&DEV, &LINK, &SYSTEM, &COUNTERS, &ENABLED, &SUPPORTED, &QP_COUNTERS, &QP_MODE, &MR_COUNTERS];

const fn capabilities(names: Names) -> Field {
    let kind = Kind::List(List::Capabilities(names));
    only(Shown::WithDetails, field("caps", attr::CAP_FLAGS, kind, "what it is capable of"))
}

const fn counters(name: &'static str, list: List) -> Field {
    field(name, attr::HWCOUNTERS, Kind::List(list), "names of counters; a filter narrows the list")
}

static VALUES: Field = counters("counter", List::Counters);

pub static DEV: Object = Object {
    name: "dev",
    help: "devices",
    source: Source::Devices,
    layout: Layout::Numbered,
    fields: &[
        &field("node_type", attr::NODE_TYPE, Named(Names::NodeType), "ca, switch, rnic, ..."),
        &field("protocol", attr::DEV_PROTOCOL, Text, "ib, roce, iw, opa or usnic"),
        &field("fw", attr::FW_VERSION, Text, "the firmware's version"),
        &field("node_guid", attr::NODE_GUID, Guid, "the function's GUID"),
        &field("sys_image_guid", attr::SYS_IMAGE_GUID, Guid, "the card's GUID"),
        &field("type", attr::DEV_TYPE, Named(Names::DeviceType), "smi for a sub-device"),
        &field("parent", attr::PARENT_NAME, Text, "a sub-device's parent"),
        &only(Shown::WithDetails, field("adaptive-moderation", attr::DEV_DIM, Switch, "on or off")),
        &capabilities(Names::DeviceCapability),
    ],
};

pub static LINK: Object = Object {
    name: "link",
    help: "ports",
    source: Source::Ports(&question::PORT),
    layout: Layout::Link,
    fields: &[
        &field("subnet_prefix", attr::SUBNET_PREFIX, Guid, "the InfiniBand subnet"),
        &field("lid", attr::LID, Decimal(4), "the port's address there"),
        &field("sm_lid", attr::SM_LID, Decimal(4), "the subnet manager's"),
        &field("lmc", attr::LMC, Decimal(1), "the port has 2^lmc addresses"),
        &field("state", attr::PORT_STATE, Named(Names::PortState), "DOWN, INIT, ARMED or ACTIVE"),
        &field(
            "physical_state",
            attr::PORT_PHYS_STATE,
            Named(Names::PhysicalState),
            "LINK_UP, POLLING, DISABLED, ...",
        ),
        &field("netdev", attr::NDEV_NAME, Text, "its network interface"),
        &only(Shown::InJson, field("netdev_index", attr::NDEV_INDEX, Decimal(4), "its number")),
        &capabilities(Names::PortCapability),
    ],
};

pub static SYSTEM: Object = Object {
    name: "system",
    help: "settings",
    source: Source::System,
    layout: Layout::Plain,
    fields: &[
        &field("netns", attr::NETNS_MODE, Named(Names::NamespaceMode), "shared or exclusive"),
        &field("privileged-qkey", attr::PRIVILEGED_QKEY_MODE, Switch, "on or off"),
        &field("monitor", attr::MONITOR_MODE, Switch, "on if the kernel sends events"),
        &field("copy-on-fork", attr::COPY_ON_FORK, Switch, "on if regions are safe across fork"),
    ],
};

pub static COUNTERS: Object = Object {
    name: "statistic",
    help: "counters",
    source: Source::Ports(&question::COUNTERS),
    layout: Layout::BareLink,
    fields: &[&VALUES],
};

pub static ENABLED: Object = Object {
    name: "statistic mode",
    help: "optional counters that are on",
    source: Source::Ports(&question::COUNTER_STATUS),
    layout: Layout::BareLink,
    fields: &[&counters("optional-counters", List::Enabled)],
};

pub static SUPPORTED: Object = Object {
    name: "statistic mode supported",
    help: "optional counters",
    fields: &[&counters("optional-counters", List::Supported)],
    ..ENABLED
};

pub static QP_COUNTERS: Object = Object {
    name: "statistic qp",
    help: "counters of queue pairs",
    source: Source::Entries(&table::QP_COUNTERS),
    layout: Layout::Link,
    fields: &[
        &field("cntn", attr::COUNTER_ID, Decimal(4), "the number of a set of counters"),
        &field("qp-type", attr::TYPE, Named(Names::QpType), "RC, UC, UD, GSI, ..."),
        &PID,
        &COMM,
        &VALUES,
        &field("lqpn", attr::QP, Kind::List(List::QueuePairs), "its queue pairs"),
        &PROCESS,
    ],
};

pub static QP_MODE: Object = Object {
    name: "statistic qp mode",
    help: "ports",
    source: Source::Ports(&question::QP_MODE),
    layout: Layout::Link,
    fields: &[&field(
        "mode",
        0,
        CounterMode,
        "what binds new queue pairs: off, type, pid or type,pid",
    )],
};

pub static MR_COUNTERS: Object = Object {
    name: "statistic mr",
    help: "memory regions",
    source: Source::Entries(&table::MR_COUNTERS),
    layout: Layout::RunOn,
    fields: &[&field("mrn", attr::MRN, Decimal(4), "the region's number"), &VALUES],
};

pub static EVENT: Object = Object {
    name: "monitor",
    fields: &[
        &field("event_type", attr::EVENT_TYPE, Named(Names::Event), ""),
        &field("rdma_index", attr::DEV_INDEX, Decimal(4), ""),
        &field("rdma_dev", attr::DEV_NAME, Text, ""),
        &field("port", attr::PORT_INDEX, Decimal(4), ""),
        &field("netdev_idx", attr::NDEV_INDEX, Decimal(4), ""),
        &field("netdev_name", attr::NDEV_NAME, Text, ""),
    ],
    ..SYSTEM
};
