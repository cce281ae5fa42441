//! The fields of every object that `show` and `resource` list.

use super::field::Kind::{self, *};
use super::field::{Field, Layout, Names, Object, Shown, Source};
use crate::rdma::table;
use crate::rdma::uapi::attr;

/// What the kernel dumps, in the order in which `rdma` gives a prefix to the first that fits.
pub static DUMPED: [&Object; 8] = [&QP, &CM_ID, &CQ, &MR, &PD, &CTX, &SRQ, &POOLS];

/// What an owner's row counts, in the order of its fields.
pub static OWNED: [&Object; 7] = [&PD, &CQ, &QP, &CM_ID, &MR, &CTX, &SRQ];

pub const fn field(name: &'static str, attribute: u16, kind: Kind, help: &'static str) -> Field {
    Field { name, help, attribute, kind, shown: Shown::Always }
}

const fn count(name: &'static str, help: &'static str) -> Field {
    field(name, 0, Decimal(8), help)
}

pub const fn only(shown: Shown, field: Field) -> Field {
    Field { shown, ..field }
}

pub static PID: Field = field("pid", attr::PID, Decimal(4), "the thread that made it");
pub static COMM: Field = field("comm", attr::KERN_NAME, Owner, "its name, or a kernel [module]");
pub static PROCESS: Field =
    only(Shown::Never, field("process", 0, Decimal(4), "the process, with all of its threads"));
static PDN: Field = field("pdn", attr::PDN, Decimal(4), "protection domain number");
static CQN: Field = field("cqn", attr::CQN, Decimal(4), "completion queue number");
static CTXN: Field = field("ctxn", attr::CTXN, Decimal(4), "user context number");
static LQPN: Field = field("lqpn", attr::LQPN, Decimal(4), "local queue pair number");
static USERS: Field = field("users", attr::USECNT, Decimal(8), "references to it");

/// [`super::row::Row::of_pool`] fills these.
pub static POOLS: Object = Object {
    name: "pools",
    help: "FRMR pools: caches of memory registration handles",
    source: Source::Pools,
    layout: Layout::Device,
    fields: &[
        &field("key", 0, Key, "vendor_key:num_dma_blocks:access_flags:ats, in hex"),
        &only(Shown::WithDetails, count("ats", "1 with PCIe address translation")),
        &only(
            Shown::WithDetails,
            field("access_flags", 0, Access, "a number, or names such as relaxed; - for none"),
        ),
        &only(Shown::WithDetails, count("vendor_key", "the driver's own properties")),
        &only(Shown::WithDetails, count("num_dma_blocks", "the most blocks that a handle maps")),
        &only(
            Shown::WithDetails,
            count("kernel_vendor_key", "set for regions with PCIe hints; needs -dd"),
        ),
        &count("queue", "idle handles"),
        &count("in_use", "handles that regions hold"),
        &count("max_in_use", "the highest in_use so far"),
        &count("pinned", "the handles that aging leaves alone"),
    ],
};

pub static QP: Object = Object {
    name: "qp",
    help: "queue pairs",
    source: Source::Entries(&table::QP),
    layout: Layout::Link,
    fields: &[
        &LQPN,
        &field("rqpn", attr::RQPN, Decimal(4), "remote queue pair number"),
        &field("type", attr::TYPE, Named(Names::QpType), "RC, UC, UD, GSI, ..."),
        &field("subtype", attr::SUBTYPE, Text, "what a DRIVER queue pair is for"),
        &field(
            "state",
            attr::STATE,
            Named(Names::QpState),
            "RESET, INIT, RTR, RTS, SQD, SQE or ERR",
        ),
        &field("rq-psn", attr::RQ_PSN, Decimal(4), "receive sequence number"),
        &field("sq-psn", attr::SQ_PSN, Decimal(4), "send sequence number"),
        &field(
            "path-mig-state",
            attr::PATH_MIG_STATE,
            Named(Names::MigrationState),
            "MIGRATED, REARM or ARMED",
        ),
        &PDN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static CM_ID: Object = Object {
    name: "cm_id",
    help: "connection manager ids",
    source: Source::Entries(&table::CM_ID),
    layout: Layout::Link,
    fields: &[
        &field("cm-idn", attr::CM_IDN, Decimal(4), "its number"),
        &LQPN,
        &field("qp-type", attr::TYPE, Named(Names::QpType), "RC, UC, UD, GSI, ..."),
        &field("state", attr::STATE, Named(Names::CmState), "LISTEN, CONNECT, ..."),
        &field("ps", attr::PS, Named(Names::PortSpace), "port space: TCP, UDP or IPoIB"),
        &PID,
        &COMM,
        &field("src-addr", attr::SRC_ADDR, Address, "local address"),
        &only(Shown::Never, field("src-port", attr::SRC_ADDR, AddressPort, "its port")),
        &field("dst-addr", attr::DST_ADDR, Address, "remote address"),
        &only(Shown::Never, field("dst-port", attr::DST_ADDR, AddressPort, "its port")),
        &PROCESS,
    ],
};

pub static CQ: Object = Object {
    name: "cq",
    help: "completion queues",
    source: Source::Entries(&table::CQ),
    layout: Layout::Device,
    fields: &[
        &CQN,
        &field("cqe", attr::CQE, Decimal(4), "the entries that it has room for"),
        &USERS,
        &field("poll-ctx", attr::POLL_CTX, Named(Names::PollContext), "where the kernel polls it"),
        &field("adaptive-moderation", attr::DEV_DIM, Switch, "on or off"),
        &CTXN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static MR: Object = Object {
    name: "mr",
    help: "memory regions",
    source: Source::Entries(&table::MR),
    layout: Layout::Device,
    fields: &[
        &field("mrn", attr::MRN, Decimal(4), "its number"),
        &field("rkey", attr::RKEY, Hex(4), "remote key, shown to root"),
        &field("lkey", attr::LKEY, Hex(4), "local key, shown to root"),
        &field("iova", attr::IOVA, Hex(8), "start address, from old kernels"),
        &field("mrlen", attr::MRLEN, Decimal(8), "length in bytes"),
        &PDN,
        &PID,
        &only(
            Shown::OwnSpelling,
            field("odp", attr::DRIVER, DriverText, "on-demand paging: explicit or implicit"),
        ),
        &COMM,
        &PROCESS,
    ],
};

pub static PD: Object = Object {
    name: "pd",
    help: "protection domains",
    source: Source::Entries(&table::PD),
    layout: Layout::Device,
    fields: &[
        &PDN,
        &field("local_dma_lkey", attr::LOCAL_DMA_LKEY, Hex(4), "local key, shown to root"),
        &USERS,
        &field("unsafe_global_rkey", attr::UNSAFE_GLOBAL_RKEY, Hex(4), "remote key, shown to root"),
        &CTXN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static CTX: Object = Object {
    name: "ctx",
    help: "user contexts",
    source: Source::Entries(&table::CTX),
    layout: Layout::Device,
    fields: &[&CTXN, &PID, &COMM, &PROCESS],
};

pub static SRQ: Object = Object {
    name: "srq",
    help: "shared receive queues",
    source: Source::Entries(&table::SRQ),
    layout: Layout::Device,
    fields: &[
        &field("srqn", attr::SRQN, Decimal(4), "its number"),
        &field("type", attr::TYPE, Named(Names::SrqType), "BASIC, XRC or TM"),
        &field("lqpn", attr::QP, Ranges, "its queue pairs; a filter narrows the list"),
        &PDN,
        &CQN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

/// [`super::owner::Totals::row`] fills these.
pub static OWNER: Object = Object {
    name: "owner",
    help: "totals for each process or kernel module",
    source: Source::Owners,
    layout: Layout::Device,
    fields: &[
        &field("pid", attr::PID, Decimal(4), "the process"),
        &COMM,
        &count("pd", "protection domains"),
        &count("cq", "completion queues"),
        &count("qp", "queue pairs"),
        &count("cm_id", "connection manager ids"),
        &count("mr", "memory regions"),
        &count("ctx", "user contexts"),
        &count("srq", "shared receive queues"),
        &count("bytes", "bytes registered, without implicit ODP regions"),
        &PROCESS,
    ],
};

pub static SUMMARY: Object = Object {
    name: "summary",
    help: "each device's counts and limits",
    source: Source::Summary,
    layout: Layout::Numbered,
    fields: &[],
};
