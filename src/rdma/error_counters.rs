//! A port's counters, and which of them count errors. Their names are each driver's own.

use rustix::io::Errno;

use super::device::Device;
use super::kernel::Kernel;
use super::query;
use super::uapi::attr;
use crate::error::{Cause, Result};
use crate::host::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// A connection broke, a request failed, or the link had errors.
    Failure,
    /// The transport sent the packet again. It matters only if it keeps rising.
    Recovered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorCount {
    pub name: &'static str,
    pub meaning: Meaning,
    /// Without the events that the counter includes and that are no errors.
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub struct PortCounters {
    /// The driver's own, by name. A port may have none.
    pub of_driver: Vec<(Vec<u8>, u64)>,
    /// InfiniBand's counters of errors on the link, which only `/sys` has.
    pub of_link: Vec<(&'static str, u64)>,
}

const LINK_FAILURES: [&str; 3] = ["symbol_error", "link_downed", "port_rcv_errors"];

impl PortCounters {
    /// An error means that the query failed, and not that there are no counters.
    pub fn read(
        kernel: &mut Kernel,
        facts: &dyn Facts,
        device: &Device,
        port: u32,
    ) -> Result<Self> {
        let of_driver = driver_counters(kernel, device, port)?;
        Ok(Self { of_driver, of_link: link_counters(facts, device, port) })
    }

    /// Whether the port has counters of a driver that frmr has no table for.
    pub fn is_driver_unknown(&self) -> bool {
        !self.of_driver.is_empty() && self.driver().is_none()
    }

    /// Every counter of errors that the port has, also those at 0.
    pub fn errors(&self) -> Vec<ErrorCount> {
        let mut errors = Vec::new();
        if let Some(driver) = self.driver() {
            let failures = driver.failures.iter().map(|&name| (name, Meaning::Failure));
            let recovered = driver.recovered.iter().map(|&name| (name, Meaning::Recovered));
            errors.extend(failures.chain(recovered).filter_map(|(name, meaning)| {
                let count = self.value(name)?.saturating_sub(self.flushes_in(name));
                Some(ErrorCount { name, meaning, count })
            }));
        }
        let of_link = self.of_link.iter();
        errors.extend(of_link.map(|&(name, count)| ErrorCount {
            name,
            meaning: Meaning::Failure,
            count,
        }));
        errors
    }

    /// Asking the kernel for the driver would load `ib_uverbs`, and the names tell as much.
    fn driver(&self) -> Option<&'static Driver> {
        DRIVERS.iter().find(|driver| self.value(driver.known_by).is_some())
    }

    fn value(&self, name: &str) -> Option<u64> {
        self.of_driver.iter().find(|(it, _)| it == name.as_bytes()).map(|&(_, value)| value)
    }

    /// Every disconnect flushes the requests that are still queued.
    fn flushes_in(&self, name: &str) -> u64 {
        let side = name.strip_suffix("_cqe_error");
        side.and_then(|side| self.value(&format!("{side}_cqe_flush_error"))).unwrap_or(0)
    }
}

fn driver_counters(kernel: &mut Kernel, device: &Device, port: u32) -> Result<Vec<(Vec<u8>, u64)>> {
    let (link, mut counters) = (Some(device.link(port)), Vec::new());
    let asked = kernel.ask(&query::COUNTERS, link, &mut |reply| {
        let listed = query::counters(reply.require(attr::HWCOUNTERS)?.nested())?;
        counters.extend(listed.iter().map(|it| (it.name.to_vec(), it.value)));
        Ok(())
    });
    let is_refused =
        |asked: &Result| asked.as_ref().is_err_and(|it| it.cause() == Cause::Refused(Errno::INVAL));
    // The refusal is the same for a failure. The list of names does not depend on the card.
    if is_refused(&asked) && is_refused(&kernel.ask(&query::COUNTER_STATUS, link, &mut |_| Ok(())))
    {
        return Ok(Vec::new());
    }
    asked.map(|()| counters)
}

/// Each costs a firmware command. On Ethernet they count the network interface's events.
fn link_counters(facts: &dyn Facts, device: &Device, port: u32) -> Vec<(&'static str, u64)> {
    let directory = format!("/sys/class/infiniband/{device}/ports/{port}");
    let is_in_sys = device.location.parent.is_some();
    if !is_in_sys
        || facts.line(&format!("{directory}/link_layer")).as_deref() != Some(b"InfiniBand")
    {
        return Vec::new();
    }
    let read = |name| Some((name, facts.number(&format!("{directory}/counters/{name}"))?));
    LINK_FAILURES.into_iter().filter_map(read).collect()
}

struct Driver {
    /// A counter that no other driver has.
    known_by: &'static str,
    failures: &'static [&'static str],
    recovered: &'static [&'static str],
}

/// siw has no counters, and ionic's names come from its firmware.
const DRIVERS: [Driver; 10] = [BNXT_RE, CXGB4, EFA, ERDMA, HNS, IRDMA, MANA, MLX4, MLX5, RXE];

/// Its `*_cqe_error` are sums of other counters.
const BNXT_RE: Driver = Driver {
    known_by: "recoverable_errors",
    failures: &[
        "max_retry_exceeded",
        "unrecoverable_err",
        "bad_resp_err",
        "local_qp_op_err",
        "local_protection_err",
        "mem_mgmt_op_err",
        "req_remote_invalid_request",
        "req_remote_access_errors",
        "remote_op_err",
        "resp_local_length_error",
        "resp_remote_access_errors",
        "res_tx_pci_err",
        "res_rx_pci_err",
    ],
    recovered: &[
        "local_ack_timeout_err",
        "packet_seq_err",
        "rnr_nak_retry_err",
        "implied_nak_seq_err",
        "out_of_sequence",
        "out_of_buffer",
        "duplicate_request",
    ],
};

const CXGB4: Driver = Driver {
    known_by: "ip4RetransSegs",
    failures: &[],
    recovered: &["ip4RetransSegs", "ip6RetransSegs"],
};

const EFA: Driver = Driver {
    known_by: "keep_alive_rcvd",
    failures: &[
        "no_completion_cmds",
        "create_qp_err",
        "create_cq_err",
        "reg_mr_err",
        "rdma_read_wr_err",
        "rdma_write_wr_err",
        "unresponsive_remote_events",
    ],
    recovered: &[
        "rx_drops",
        "retrans_pkts",
        "retrans_timeout_events",
        "impaired_remote_conn_events",
    ],
};

const ERDMA: Driver = Driver {
    known_by: "tx_bps_limit_drop_cnt",
    failures: &[],
    recovered: &[
        "tx_bps_limit_drop_cnt",
        "tx_pps_limit_drop_cnt",
        "rx_bps_limit_drop_cnt",
        "rx_pps_limit_drop_cnt",
    ],
};

const HNS: Driver = Driver {
    known_by: "trp_get_mpt_err_pkt",
    failures: &["trp_get_mpt_err_pkt", "trp_get_irrl_err_pkt"],
    recovered: &["rx_err_pkt", "tx_err_pkt"],
};

const IRDMA: Driver = Driver {
    known_by: "ip4InDiscards",
    failures: &["InProtoErrors", "CRC errors"],
    recovered: &[
        "ip4InDiscards",
        "ip6InDiscards",
        "RetransSegs",
        "RNR sent",
        "RNR received",
        "Nak Sequence Error",
        "Nak Sequence Error Implied",
        "RTO",
        "Rcvd Out of order packets",
    ],
};

const MANA: Driver = Driver {
    known_by: "requester_oos_nak",
    failures: &[
        "requester_retries_exceeded",
        "requester_rnr_nak_retries_exceeded",
        "nak_inv_req",
        "nak_access_error",
        "nak_opp_error",
        "nak_inv_read",
        "responder_local_len_error",
        "requestor_local_prot_error",
        "responder_rem_access_error",
        "responder_local_qp_error",
        "responder_malformed_wqe",
        "general_hw_error",
        "total_fatal_error",
    ],
    recovered: &[
        "requester_timeout",
        "requester_oos_nak",
        "requester_rnr_nak",
        "responder_rnr_nak",
        "responder_oos",
        "responder_dup_request",
        "requester_implicit_nak",
    ],
};

/// `tree` and `rree` are retries that ran out. `wrfe` counts flushes, and is left out.
const MLX4: Driver = Driver {
    known_by: "sq_num_tree",
    failures: &[
        "sq_num_tree",
        "sq_num_rree",
        "rq_num_lle",
        "sq_num_lle",
        "rq_num_lqpoe",
        "sq_num_lqpoe",
        "rq_num_lpe",
        "sq_num_lpe",
        "sq_num_mwbe",
        "sq_num_bre",
        "rq_num_rire",
        "sq_num_rire",
        "rq_num_rae",
        "sq_num_rae",
        "sq_num_roe",
        "num_cqovf",
    ],
    recovered: &["rq_num_rnr", "sq_num_rnr", "rq_num_oos", "sq_num_oos", "rq_num_dup", "sq_num_to"],
};

/// bnxt_re has borrowed many of these names, but not the one for DC connections.
const MLX5: Driver = Driver {
    known_by: "rx_dct_connect",
    failures: &[
        "req_transport_retries_exceeded",
        "req_rnr_retries_exceeded",
        "rx_icrc_encapsulated",
        "req_remote_access_errors",
        "req_remote_invalid_request",
        "resp_remote_access_errors",
        "resp_local_length_error",
        "req_cqe_error",
        "resp_cqe_error",
    ],
    recovered: &[
        "local_ack_timeout_err",
        "out_of_sequence",
        "packet_seq_err",
        "rnr_nak_retry_err",
        "out_of_buffer",
        "implied_nak_seq_err",
        "duplicate_request",
    ],
};

/// Its `link_downed` is left out: it also counts a device that is added before its link is up.
const RXE: Driver = Driver {
    known_by: "completer_retry_err",
    failures: &["retry_exceeded_err", "retry_rnr_exceeded_err"],
    recovered: &[
        "completer_retry_err",
        "out_of_seq_request",
        "rcvd_seq_err",
        "rcvd_rnr_err",
        "send_rnr_err",
        "duplicate_request",
        "send_err",
    ],
};
