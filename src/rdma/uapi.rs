//! Numbers from `include/uapi/rdma/rdma_netlink.h`.
//!
//! The names lack the header's `RDMA_NLDEV_CMD_` or `RDMA_NLDEV_ATTR_`, and an attribute's also the
//! `RES_`, `STAT_` or `FRMR_POOL_` after that: `attr::TYPE` is `RDMA_NLDEV_ATTR_RES_TYPE`.

/// Message types: the device client's number, and a command.
pub mod command {
    const NLDEV: u16 = 5 << 10;

    pub const GET: u16 = NLDEV | 1;
    pub const SET: u16 = NLDEV | 2;
    pub const NEWLINK: u16 = NLDEV | 3;
    pub const DELLINK: u16 = NLDEV | 4;
    pub const PORT_GET: u16 = NLDEV | 5;
    pub const SYS_GET: u16 = NLDEV | 6;
    pub const SYS_SET: u16 = NLDEV | 7;
    pub const RES_GET: u16 = NLDEV | 9;
    pub const RES_QP_GET: u16 = NLDEV | 10;
    pub const RES_CM_ID_GET: u16 = NLDEV | 11;
    pub const RES_CQ_GET: u16 = NLDEV | 12;
    pub const RES_MR_GET: u16 = NLDEV | 13;
    pub const RES_PD_GET: u16 = NLDEV | 14;
    pub const GET_CHARDEV: u16 = NLDEV | 15;
    pub const STAT_SET: u16 = NLDEV | 16;
    pub const STAT_GET: u16 = NLDEV | 17;
    pub const STAT_DEL: u16 = NLDEV | 18;
    pub const RES_QP_GET_RAW: u16 = NLDEV | 19;
    pub const RES_CQ_GET_RAW: u16 = NLDEV | 20;
    pub const RES_MR_GET_RAW: u16 = NLDEV | 21;
    pub const RES_CTX_GET: u16 = NLDEV | 22;
    pub const RES_SRQ_GET: u16 = NLDEV | 23;
    pub const STAT_GET_STATUS: u16 = NLDEV | 24;
    pub const RES_SRQ_GET_RAW: u16 = NLDEV | 25;
    pub const NEWDEV: u16 = NLDEV | 26;
    pub const DELDEV: u16 = NLDEV | 27;
    pub const MONITOR: u16 = NLDEV | 28;
    pub const FRMR_POOLS_GET: u16 = NLDEV | 29;
    pub const FRMR_POOLS_SET: u16 = NLDEV | 30;
}

pub mod attr {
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
    pub const RQPN: u16 = 22;
    pub const RQ_PSN: u16 = 23;
    pub const SQ_PSN: u16 = 24;
    pub const PATH_MIG_STATE: u16 = 25;
    pub const TYPE: u16 = 26;
    pub const STATE: u16 = 27;
    pub const PID: u16 = 28;
    pub const KERN_NAME: u16 = 29;
    pub const CM_ID: u16 = 30;
    pub const CM_ID_ENTRY: u16 = 31;
    pub const PS: u16 = 32;
    pub const SRC_ADDR: u16 = 33;
    pub const DST_ADDR: u16 = 34;
    pub const CQ: u16 = 35;
    pub const CQ_ENTRY: u16 = 36;
    pub const CQE: u16 = 37;
    pub const USECNT: u16 = 38;
    pub const POLL_CTX: u16 = 39;
    pub const MR: u16 = 40;
    pub const MR_ENTRY: u16 = 41;
    pub const RKEY: u16 = 42;
    pub const LKEY: u16 = 43;
    pub const IOVA: u16 = 44;
    pub const MRLEN: u16 = 45;
    pub const PD: u16 = 46;
    pub const PD_ENTRY: u16 = 47;
    pub const LOCAL_DMA_LKEY: u16 = 48;
    pub const UNSAFE_GLOBAL_RKEY: u16 = 49;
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
    pub const LINK_TYPE: u16 = 65;
    pub const NETNS_MODE: u16 = 66;
    pub const DEV_PROTOCOL: u16 = 67;
    pub const NET_NS_FD: u16 = 68;
    pub const CHARDEV_TYPE: u16 = 69;
    pub const CHARDEV_NAME: u16 = 70;
    pub const CHARDEV: u16 = 72;
    pub const UVERBS_DRIVER_ID: u16 = 73;
    pub const STAT_MODE: u16 = 74;
    pub const STAT_RES: u16 = 75;
    pub const STAT_AUTO_MODE_MASK: u16 = 76;
    pub const COUNTER: u16 = 77;
    pub const COUNTER_ENTRY: u16 = 78;
    pub const COUNTER_ID: u16 = 79;
    pub const HWCOUNTERS: u16 = 80;
    pub const HWCOUNTER_ENTRY: u16 = 81;
    pub const HWCOUNTER_NAME: u16 = 82;
    pub const HWCOUNTER_VALUE: u16 = 83;
    pub const DEV_DIM: u16 = 84;
    pub const RAW: u16 = 85;
    pub const CTX: u16 = 86;
    pub const CTX_ENTRY: u16 = 87;
    pub const SRQ: u16 = 88;
    pub const SRQ_ENTRY: u16 = 89;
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
    pub const NAME_ASSIGN_TYPE: u16 = 101;
    pub const EVENT_TYPE: u16 = 102;
    pub const MONITOR_MODE: u16 = 103;
    pub const OPCOUNTER_ENABLED: u16 = 104;
    pub const POOLS: u16 = 105;
    pub const POOL_ENTRY: u16 = 106;
    pub const POOL_KEY: u16 = 107;
    pub const KEY_ATS: u16 = 108;
    pub const KEY_ACCESS_FLAGS: u16 = 109;
    pub const KEY_VENDOR_KEY: u16 = 110;
    pub const KEY_NUM_DMA_BLOCKS: u16 = 111;
    pub const QUEUE_HANDLES: u16 = 112;
    pub const MAX_IN_USE: u16 = 113;
    pub const IN_USE: u16 = 114;
    pub const AGING_PERIOD: u16 = 115;
    pub const PINNED_HANDLES: u16 = 116;
    pub const KEY_KERNEL_VENDOR_KEY: u16 = 117;
    pub const SUMMARY_MAX: u16 = 118;

    /// Attributes from here on are newer than this program.
    pub const FIRST_UNKNOWN: u16 = 119;
}

/// The value of `DRIVER_PRINT_TYPE` that asks for hexadecimal.
pub const PRINT_HEX: u8 = 1;

/// The multicast group of events, as a bit.
pub const EVENT_GROUP: u32 = 1 << 3;

pub const PORT_DOWN: u8 = 1;
pub const PORT_INIT: u8 = 2;
pub const PORT_ARMED: u8 = 3;
pub const PORT_ACTIVE: u8 = 4;

/// Values of `PORT_PHYS_STATE`.
pub mod physical {
    pub const POLLING: u8 = 2;
    pub const DISABLED: u8 = 3;
    pub const LINK_UP: u8 = 5;
}
pub const DEV_TYPE_SMI: u8 = 1;
pub const COUNTER_MODE_AUTO: u32 = 1;
pub const COUNTER_MODE_MANUAL: u32 = 2;

pub const QP_TYPE_DRIVER: u64 = 0xff;
