//! The fields of every object that `show` and `resource` list.

use super::cell::Cell;
use super::field::Kind::*;
use super::field::{Field, FieldOrigin, Layout, Object, RowSource, Shown, field};
use super::holdings::Holdings;
use super::names::Names;
use super::port_fields::{GID, PORT};
use crate::rdma::pool::Pool;
use crate::rdma::table;
use crate::rdma::uapi::attr;

/// What the kernel dumps, in the order in which `rdma` gives a prefix to the first that fits.
pub static DUMPED: [&Object; 8] = [&QP, &CM_ID, &CQ, &MR, &PD, &CTX, &SRQ, &POOLS];

/// What `show` lists, in the order of its help.
pub static SHOWN: [&Object; 12] =
    [&POOLS, &SRQ, &CTX, &PD, &MR, &CQ, &CM_ID, &QP, &SUMMARY, &OWNER, &PORT, &GID];

const fn of_pool(
    name: &'static str,
    help: &'static str,
    cell: fn(&Pool) -> Cell<'static>,
) -> Field {
    Field::new(name, help, FieldOrigin::Pool(cell), Decimal(8))
}

const fn total(
    name: &'static str,
    help: &'static str,
    count: fn(&Holdings) -> Option<u64>,
) -> Field {
    Field::new(name, help, FieldOrigin::Holdings(count), Decimal(8))
}

pub static PID: Field = field(attr::PID, Decimal(4), "pid", "the thread that made it");
pub static COMM: Field = field(attr::KERN_NAME, Owner, "comm", "its name, or a kernel [module]");
pub static PROCESS: Field =
    Field::new("process", "the process, with all of its threads", FieldOrigin::Process, Decimal(4))
        .shown(Shown::Never);
static PDN: Field = field(attr::PDN, Decimal(4), "pdn", "protection domain number");
static CQN: Field = field(attr::CQN, Decimal(4), "cqn", "completion queue number");
static CTXN: Field = field(attr::CTXN, Decimal(4), "ctxn", "user context number");
static LQPN: Field = field(attr::LQPN, Decimal(4), "lqpn", "local queue pair number");
static USERS: Field = field(attr::USECNT, Decimal(8), "users", "references to it");

pub static POOLS: Object = Object {
    name: "pools",
    help: "FRMR pools: caches of memory registration handles",
    source: RowSource::Pools,
    layout: Layout::Device,
    fields: &[
        &Field::new(
            "key",
            "vendor_key:num_dma_blocks:access_flags:ats, in hex",
            FieldOrigin::Pool(|pool| Cell::Key(pool.key)),
            Key,
        ),
        &of_pool("ats", "1 with PCIe address translation", |pool| Cell::number(pool.key.ats))
            .shown(Shown::WithDetails),
        &Field::new(
            "access_flags",
            "a number, or names such as relaxed; - for none",
            FieldOrigin::Pool(|pool| Cell::number(pool.key.access_flags)),
            Access,
        )
        .shown(Shown::WithDetails),
        &of_pool("vendor_key", "the driver's own properties", |pool| {
            Cell::number(pool.key.vendor_key)
        })
        .shown(Shown::WithDetails),
        &of_pool("num_dma_blocks", "the most blocks that a handle maps", |pool| {
            Cell::number(pool.key.blocks)
        })
        .shown(Shown::WithDetails),
        &of_pool("kernel_vendor_key", "set for regions with PCIe hints; needs -dd", |pool| {
            if pool.key.has_kernel_key() {
                Cell::number(pool.key.kernel_vendor_key)
            } else {
                Cell::Absent
            }
        })
        .shown(Shown::WithDetails),
        &of_pool("queue", "idle handles", |pool| Cell::number(pool.queue)),
        &of_pool("in_use", "handles that regions hold", |pool| Cell::number(pool.in_use)),
        &of_pool("max_in_use", "the highest in_use so far", |pool| Cell::number(pool.max_in_use)),
        &of_pool("pinned", "the handles that aging leaves alone", |pool| Cell::number(pool.pinned)),
    ],
};

pub static QP: Object = Object {
    name: "qp",
    help: "queue pairs",
    source: RowSource::Entries(&table::QP),
    layout: Layout::Link,
    fields: &[
        &LQPN,
        &field(attr::RQPN, Decimal(4), "rqpn", "remote queue pair number"),
        &field(attr::TYPE, Named(Names::QpType), "type", "RC, UC, UD, GSI, ..."),
        &field(attr::SUBTYPE, Text, "subtype", "what a DRIVER queue pair is for"),
        &field(
            attr::STATE,
            Named(Names::QpState),
            "state",
            "RESET, INIT, RTR, RTS, SQD, SQE or ERR",
        ),
        &field(attr::RQ_PSN, Decimal(4), "rq-psn", "receive sequence number"),
        &field(attr::SQ_PSN, Decimal(4), "sq-psn", "send sequence number"),
        &field(
            attr::PATH_MIG_STATE,
            Named(Names::MigrationState),
            "path-mig-state",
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
    source: RowSource::Entries(&table::CM_ID),
    layout: Layout::Link,
    fields: &[
        &field(attr::CM_IDN, Decimal(4), "cm-idn", "its number"),
        &LQPN,
        &field(attr::TYPE, Named(Names::QpType), "qp-type", "RC, UC, UD, GSI, ..."),
        &field(attr::STATE, Named(Names::CmState), "state", "LISTEN, CONNECT, ..."),
        &field(attr::PS, Named(Names::PortSpace), "ps", "port space: TCP, UDP or IPoIB"),
        &PID,
        &COMM,
        &field(attr::SRC_ADDR, Address, "src-addr", "local address"),
        &field(attr::SRC_ADDR, AddressPort, "src-port", "its port").shown(Shown::Never),
        &field(attr::DST_ADDR, Address, "dst-addr", "remote address"),
        &field(attr::DST_ADDR, AddressPort, "dst-port", "its port").shown(Shown::Never),
        &PROCESS,
    ],
};

pub static CQ: Object = Object {
    name: "cq",
    help: "completion queues",
    source: RowSource::Entries(&table::CQ),
    layout: Layout::Device,
    fields: &[
        &CQN,
        &field(attr::CQE, Decimal(4), "cqe", "the entries that it has room for"),
        &USERS,
        &field(attr::POLL_CTX, Named(Names::PollContext), "poll-ctx", "where the kernel polls it"),
        &field(attr::DEV_DIM, Switch, "adaptive-moderation", "on or off"),
        &CTXN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static MR: Object = Object {
    name: "mr",
    help: "memory regions",
    source: RowSource::Entries(&table::MR),
    layout: Layout::Device,
    fields: &[
        &field(attr::MRN, Decimal(4), "mrn", "its number"),
        &field(attr::RKEY, Hex(4), "rkey", "remote key, shown to root"),
        &field(attr::LKEY, Hex(4), "lkey", "local key, shown to root"),
        &field(attr::IOVA, Hex(8), "iova", "start address, from old kernels"),
        &field(attr::MRLEN, Decimal(8), "mrlen", "length in bytes"),
        &PDN,
        &PID,
        &field(attr::DRIVER, DriverText, "odp", "on-demand paging: explicit or implicit")
            .shown(Shown::NotForRdma),
        &COMM,
        &PROCESS,
    ],
};

pub static PD: Object = Object {
    name: "pd",
    help: "protection domains",
    source: RowSource::Entries(&table::PD),
    layout: Layout::Device,
    fields: &[
        &PDN,
        &field(attr::LOCAL_DMA_LKEY, Hex(4), "local_dma_lkey", "local key, shown to root"),
        &USERS,
        &field(attr::UNSAFE_GLOBAL_RKEY, Hex(4), "unsafe_global_rkey", "remote key, shown to root"),
        &CTXN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static CTX: Object = Object {
    name: "ctx",
    help: "user contexts",
    source: RowSource::Entries(&table::CTX),
    layout: Layout::Device,
    fields: &[&CTXN, &PID, &COMM, &PROCESS],
};

pub static SRQ: Object = Object {
    name: "srq",
    help: "shared receive queues",
    source: RowSource::Entries(&table::SRQ),
    layout: Layout::Device,
    fields: &[
        &field(attr::SRQN, Decimal(4), "srqn", "its number"),
        &field(attr::TYPE, Named(Names::SrqType), "type", "BASIC, XRC or TM"),
        &field(attr::QP, Ranges, "lqpn", "its queue pairs; a filter narrows the list"),
        &PDN,
        &CQN,
        &PID,
        &COMM,
        &PROCESS,
    ],
};

pub static OWNER: Object = Object {
    name: "owner",
    help: "totals for each process or kernel module",
    source: RowSource::Owners,
    layout: Layout::Device,
    fields: &[
        &field(attr::PID, Decimal(4), "pid", "the process"),
        &COMM,
        &total("pd", "protection domains", |held| held.pd),
        &total("cq", "completion queues", |held| held.cq),
        &total("qp", "queue pairs", |held| held.qp),
        &total("cm_id", "connection manager ids", |held| held.cm_id),
        &total("mr", "memory regions", |held| held.mr),
        &total("ctx", "user contexts", |held| held.ctx),
        &total("srq", "shared receive queues", |held| held.srq),
        &total("bytes", "bytes registered, without implicit ODP regions", |held| {
            held.mr.and(Some(held.bytes))
        }),
        &PROCESS,
    ],
};

pub static SUMMARY: Object = Object {
    name: "summary",
    help: "each device's counts and limits",
    source: RowSource::Summary,
    layout: Layout::Numbered,
    fields: &[],
};
