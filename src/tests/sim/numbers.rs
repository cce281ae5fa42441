//! Numbers from the kernel's `rdma_netlink.h`, kept apart from frmr's own so that a slip shows.

pub mod command {
    pub const GET: u16 = 5 << 10 | 1;
    pub const SET: u16 = 5 << 10 | 2;
    pub const NEWLINK: u16 = 5 << 10 | 3;
    pub const DELLINK: u16 = 5 << 10 | 4;
    pub const PORT_GET: u16 = 5 << 10 | 5;
    pub const SYS_GET: u16 = 5 << 10 | 6;
    pub const SYS_SET: u16 = 5 << 10 | 7;
    pub const RES_GET: u16 = 5 << 10 | 9;
    pub const QP_GET: u16 = 5 << 10 | 10;
    pub const CM_ID_GET: u16 = 5 << 10 | 11;
    pub const CQ_GET: u16 = 5 << 10 | 12;
    pub const MR_GET: u16 = 5 << 10 | 13;
    pub const PD_GET: u16 = 5 << 10 | 14;
    pub const GET_CHARDEV: u16 = 5 << 10 | 15;
    pub const STAT_SET: u16 = 5 << 10 | 16;
    pub const STAT_GET: u16 = 5 << 10 | 17;
    pub const STAT_DEL: u16 = 5 << 10 | 18;
    pub const CTX_GET: u16 = 5 << 10 | 22;
    pub const SRQ_GET: u16 = 5 << 10 | 23;
    pub const STAT_GET_STATUS: u16 = 5 << 10 | 24;
    pub const NEWDEV: u16 = 5 << 10 | 26;
    pub const DELDEV: u16 = 5 << 10 | 27;
    pub const MONITOR: u16 = 5 << 10 | 28;
    pub const POOLS_GET: u16 = 5 << 10 | 29;
    pub const POOLS_SET: u16 = 5 << 10 | 30;

    pub const CHANGES: [u16; 9] =
        [SET, NEWLINK, DELLINK, SYS_SET, STAT_SET, STAT_DEL, NEWDEV, DELDEV, POOLS_SET];
}

pub const DEV_INDEX: u16 = 1;
pub const DEV_NAME: u16 = 2;
pub const PORT_INDEX: u16 = 3;
pub const CAP_FLAGS: u16 = 4;
pub const FW_VERSION: u16 = 5;
pub const NODE_GUID: u16 = 6;
pub const SYS_IMAGE_GUID: u16 = 7;
pub const SUBNET_PREFIX: u16 = 8;
pub const LID: u16 = 9;
pub const SM_LID: u16 = 10;
pub const LMC: u16 = 11;
pub const PORT_STATE: u16 = 12;
pub const PORT_PHYS_STATE: u16 = 13;
pub const NODE_TYPE: u16 = 14;
pub const SUMMARY: u16 = 15;
pub const SUMMARY_ENTRY: u16 = 16;
pub const SUMMARY_NAME: u16 = 17;
pub const SUMMARY_CURR: u16 = 18;
pub const QP: u16 = 19;
pub const QP_ENTRY: u16 = 20;
pub const LQPN: u16 = 21;
pub const PATH_MIG_STATE: u16 = 25;
pub const TYPE: u16 = 26;
pub const STATE: u16 = 27;
pub const PID: u16 = 28;
pub const KERN_NAME: u16 = 29;
pub const CM_ID: u16 = 30;
pub const PS: u16 = 32;
pub const SRC_ADDR: u16 = 33;
pub const DST_ADDR: u16 = 34;
pub const CQ: u16 = 35;
pub const CQE: u16 = 37;
pub const USECNT: u16 = 38;
pub const POLL_CTX: u16 = 39;
pub const MR: u16 = 40;
pub const RKEY: u16 = 42;
pub const LKEY: u16 = 43;
pub const IOVA: u16 = 44;
pub const MRLEN: u16 = 45;
pub const PD: u16 = 46;
pub const NDEV_INDEX: u16 = 50;
pub const NDEV_NAME: u16 = 51;
pub const DRIVER: u16 = 52;
pub const DRIVER_STRING: u16 = 54;
pub const DRIVER_PRINT_TYPE: u16 = 55;
pub const DRIVER_S32: u16 = 56;
pub const DRIVER_U32: u16 = 57;
pub const DRIVER_S64: u16 = 58;
pub const DRIVER_U64: u16 = 59;
pub const PDN: u16 = 60;
pub const CQN: u16 = 61;
pub const MRN: u16 = 62;
pub const CM_IDN: u16 = 63;
pub const CTXN: u16 = 64;
pub const NETNS_MODE: u16 = 66;
pub const DEV_PROTOCOL: u16 = 67;
pub const NET_NS_FD: u16 = 68;
pub const CHARDEV_TYPE: u16 = 69;
pub const CHARDEV_NAME: u16 = 70;
pub const CHARDEV: u16 = 72;
pub const UVERBS_DRIVER_ID: u16 = 73;
pub const STAT_MODE: u16 = 74;
pub const STAT_RES: u16 = 75;
pub const AUTO_MODE_MASK: u16 = 76;
pub const COUNTER: u16 = 77;
pub const COUNTER_ID: u16 = 79;
pub const HWCOUNTERS: u16 = 80;
pub const HWCOUNTER_ENTRY: u16 = 81;
pub const HWCOUNTER_NAME: u16 = 82;
pub const HWCOUNTER_VALUE: u16 = 83;
pub const DEV_DIM: u16 = 84;
pub const RAW: u16 = 85;
pub const CTX: u16 = 86;
pub const SRQ: u16 = 88;
pub const SRQN: u16 = 90;
pub const MIN_RANGE: u16 = 91;
pub const MAX_RANGE: u16 = 92;
pub const COPY_ON_FORK: u16 = 93;
pub const HWCOUNTER_INDEX: u16 = 94;
pub const HWCOUNTER_DYNAMIC: u16 = 95;
pub const PRIVILEGED_QKEY_MODE: u16 = 96;
pub const DRIVER_DETAILS: u16 = 97;
pub const SUBTYPE: u16 = 98;
pub const DEV_TYPE: u16 = 99;
pub const PARENT_NAME: u16 = 100;
pub const EVENT_TYPE: u16 = 102;
pub const MONITOR_MODE: u16 = 103;
pub const OPCOUNTER_ENABLED: u16 = 104;
pub const POOLS: u16 = 105;
pub const KEY: u16 = 107;
pub const KEY_ATS: u16 = 108;
pub const KEY_ACCESS_FLAGS: u16 = 109;
pub const KEY_VENDOR_KEY: u16 = 110;
pub const KEY_BLOCKS: u16 = 111;
pub const QUEUE: u16 = 112;
pub const MAX_IN_USE: u16 = 113;
pub const IN_USE: u16 = 114;
pub const AGING_PERIOD: u16 = 115;
pub const PINNED: u16 = 116;
pub const KEY_KERNEL_VENDOR_KEY: u16 = 117;
pub const SUMMARY_MAX: u16 = 118;

/// A kind of object. The number of its entries is that of its table, plus one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub name: &'static str,
    pub command: u16,
    pub table: u16,
    pub id: u16,
}

/// In the order of the kernel's summary.
pub const KINDS: [Kind; 7] = [
    Kind { name: "pd", command: command::PD_GET, table: PD, id: PDN },
    Kind { name: "cq", command: command::CQ_GET, table: CQ, id: CQN },
    Kind { name: "qp", command: command::QP_GET, table: QP, id: LQPN },
    Kind { name: "cm_id", command: command::CM_ID_GET, table: CM_ID, id: CM_IDN },
    Kind { name: "mr", command: command::MR_GET, table: MR, id: MRN },
    Kind { name: "ctx", command: command::CTX_GET, table: CTX, id: CTXN },
    Kind { name: "srq", command: command::SRQ_GET, table: SRQ, id: SRQN },
];

pub fn is_nest(attribute: u16) -> bool {
    let mut tables =
        KINDS.iter().map(|kind| kind.table).chain([SUMMARY, POOLS, COUNTER, HWCOUNTERS]);
    matches!(attribute, DRIVER | KEY)
        || tables.any(|table| (table..=table + 1).contains(&attribute))
}

/// Whether it is a string or other bytes that have no byte order.
pub fn is_bytes(attribute: u16) -> bool {
    [
        DEV_NAME,
        FW_VERSION,
        SUMMARY_NAME,
        KERN_NAME,
        DRIVER_STRING,
        DEV_PROTOCOL,
        RAW,
        SUBTYPE,
        NDEV_NAME,
        CHARDEV_TYPE,
        CHARDEV_NAME,
        HWCOUNTER_NAME,
        PARENT_NAME,
    ]
    .contains(&attribute)
}
