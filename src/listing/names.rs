//! The words for the kernel's enumerations and capability bits.

use crate::rdma::uapi::QP_TYPE_DRIVER;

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
    pub fn name(self, value: u64) -> &'static str {
        let listed = |names: &'static str| names.split(' ').nth(usize::try_from(value).ok()?);
        match self {
            Self::QpType if value == QP_TYPE_DRIVER => "DRIVER",
            Self::QpType => listed(QP_TYPES).unwrap_or("UNKNOWN"),
            Self::QpState => listed(QP_STATES).unwrap_or("UNKNOWN"),
            Self::MigrationState => listed(MIGRATION_STATES).unwrap_or("UNKNOWN"),
            Self::CmState => listed(CM_STATES).unwrap_or("UNKNOWN"),
            Self::PollContext => listed(POLL_CONTEXTS).unwrap_or("UNKNOWN"),
            Self::SrqType => listed(SRQ_TYPES).unwrap_or("UNKNOWN"),
            Self::NodeType => listed(NODE_TYPES).unwrap_or("unknown"),
            Self::NamespaceMode => listed(NAMESPACE_MODES).unwrap_or("unknown"),
            Self::PortState => listed(PORT_STATES).unwrap_or("UNKNOWN"),
            Self::PhysicalState => listed(PHYSICAL_STATES).unwrap_or("UNKNOWN"),
            Self::Criteria => listed(CRITERIA).unwrap_or("UNKNOWN"),
            Self::Event => listed(EVENTS).unwrap_or("UNKNOWN"),
            Self::DeviceCapability => listed(DEVICE_CAPABILITIES).unwrap_or("UNKNOWN"),
            Self::PortCapability => listed(PORT_CAPABILITIES).unwrap_or("UNKNOWN"),
            Self::DeviceType if value == 1 => "smi",
            Self::DeviceType => "unknown",
            Self::PortSpace => match value {
                0x002 | 0x13f => "IPoIB",
                0x106 => "TCP",
                0x111 => "UDP",
                _ => "UNKNOWN",
            },
        }
    }
}

// Each list has the names of the values from 0 on.
const QP_TYPES: &str = "SMI GSI RC UC UD RAW_IPV6 RAW_ETHERTYPE UNKNOWN RAW_PACKET XRC_INI XRC_TGT";

const QP_STATES: &str = "RESET INIT RTR RTS SQD SQE ERR";

const MIGRATION_STATES: &str = "MIGRATED REARM ARMED";

const CM_STATES: &str = "\
    IDLE ADDR_QUERY ADDR_RESOLVED ROUTE_QUERY ROUTE_RESOLVED CONNECT DISCONNECT ADDR_BOUND \
    LISTEN DEVICE_REMOVAL DESTROYING";

/// The kernel's own order has since moved DIRECT to the end.
const POLL_CONTEXTS: &str = "DIRECT SOFTIRQ WORKQUEUE UNBOUND_WORKQUEUE";

const SRQ_TYPES: &str = "BASIC XRC TM";

const NODE_TYPES: &str = "unknown ca switch router rnic usnic usnic_udp unspecified";

const NAMESPACE_MODES: &str = "exclusive shared";

const PORT_STATES: &str = "NOP DOWN INIT ARMED ACTIVE ACTIVE_DEFER";

const PHYSICAL_STATES: &str = "\
    NOP SLEEP POLLING DISABLED ARMED LINK_UP LINK_ERROR_RECOVER PHY_TEST UNKNOWN OPA_OFFLINE \
    UNKNOWN OPA_TEST";

const CRITERIA: &str = "off type pid type,pid";

const EVENTS: &str =
    "[REGISTER] [UNREGISTER] [NETDEV_ATTACH] [NETDEV_DETACH] [RENAME] [NETDEV_RENAME]";

const DEVICE_CAPABILITIES: &str = "\
    RESIZE_MAX_WR BAD_PKEY_CNTR BAD_QKEY_CNTR RAW_MULTI AUTO_PATH_MIG CHANGE_PHY_PORT \
    UD_AV_PORT_ENFORCE_PORT_ENFORCE CURR_QP_STATE_MOD SHUTDOWN_PORT INIT_TYPE \
    PORT_ACTIVE_EVENT SYS_IMAGE_GUID RC_RNR_NAK_GEN SRQ_RESIZE N_NOTIFY_CQ LOCAL_DMA_LKEY \
    UNKNOWN MEM_WINDOW UD_IP_CSUM UD_TSO XRC MEM_MGT_EXTENSIONS BLOCK_MULTICAST_LOOPBACK \
    MEM_WINDOW_TYPE_2A MEM_WINDOW_TYPE_2B RC_IP_CSUM RAW_IP_CSUM CROSS_CHANNEL UNKNOWN \
    MANAGED_FLOW_STEERING SIGNATURE_HANDOVER ON_DEMAND_PAGING SG_GAPS_REG VIRTUAL_FUNCTION \
    RAW_SCATTER_FCS RDMA_NETDEV_OPA_VNIC PCI_WRITE_END_PADDING";

/// The misspellings are `rdma`'s too.
const PORT_CAPABILITIES: &str = "\
    RESERVED SM NOTICE TRAP OPT_IPD AUTO_MIGR SL_MAP MKEY_NVRAM PKEY_NVRAM LED_INFO \
    SM_DISABLED SYS_IMAGE_GUID PKEY_SW_EXT_PORT_TRAP CABLE_INFO EXTENDED_SPEEDS CAP_MASK2 CM \
    SNMP_TUNNEL REINIT DEVICE_MGMT VENDOR_CLASS DR_NOTICE CAP_MASK_NOTICE BOOT_MGMT \
    LINK_LATENCY CLIENT_REG OTHER_LOCAL_CHANGES LINK_SPPED_WIDTH VENDOR_SPECIFIC_MADS \
    MULT_PKER_TRAP MULT_FDB HIERARCHY_INFO SET_NODE_DESC EXT_INFO VIRT \
    SWITCH_POR_STATE_TABLE LINK_WIDTH_2X LINK_SPEED_HDR";
