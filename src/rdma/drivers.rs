//! What differs between drivers.

pub struct Driver {
    /// The kernel's number for it, from `enum rdma_driver_id`.
    pub id: u64,
    /// Also that of its provider for libibverbs.
    pub name: &'static str,
    /// The names of its counters of failures and of lost packets, with commas between them.
    /// Drivers borrow names from each other, and keep their meaning. So each name stands here once,
    /// and counts for every driver that has it.
    pub failures: &'static str,
    pub losses: &'static str,
}

impl Driver {
    pub fn with_id(id: u64) -> Option<&'static Self> {
        DRIVERS.iter().find(|driver| driver.id == id)
    }
}

/// Each counter of failures that includes flushed requests, and the counter of those. Every
/// disconnect flushes the requests that are still queued.
pub const FLUSHES: [(&str, &str); 4] = [
    ("req_cqe_error", "req_cqe_flush_error"),
    ("resp_cqe_error", "resp_cqe_flush_error"),
    ("req_rx_cqe_err", "req_rx_cqe_flush"),
    ("resp_rx_cqe_err", "resp_rx_cqe_flush"),
];

pub const MLX5: u64 = 1;

pub static DRIVERS: [Driver; 12] = [
    // Before Linux 6.11, a broken connection shows only in `req_cqe_error`.
    Driver {
        id: MLX5,
        name: "mlx5",
        failures: "req_transport_retries_exceeded,req_rnr_retries_exceeded,rx_icrc_encapsulated,\
            req_remote_access_errors,req_remote_invalid_request,resp_remote_access_errors,\
            resp_local_length_error,req_cqe_error,resp_cqe_error",
        losses: "local_ack_timeout_err,out_of_sequence,packet_seq_err,rnr_nak_retry_err,\
            out_of_buffer,implied_nak_seq_err,duplicate_request",
    },
    // `tree` and `rree` are retries that ran out. `wrfe` counts flushes, and is left out.
    Driver {
        id: 2,
        name: "mlx4",
        failures: "sq_num_tree,sq_num_rree,rq_num_lle,sq_num_lle,rq_num_lqpoe,sq_num_lqpoe,\
            rq_num_lpe,sq_num_lpe,sq_num_mwbe,sq_num_bre,rq_num_rire,sq_num_rire,rq_num_rae,\
            sq_num_rae,sq_num_roe,num_cqovf",
        losses: "rq_num_rnr,sq_num_rnr,rq_num_oos,sq_num_oos,rq_num_dup,sq_num_to",
    },
    Driver { id: 4, name: "cxgb4", failures: "", losses: "ip4RetransSegs,ip6RetransSegs" },
    // Linux 6.18 gave many of these the names that mlx5 has.
    Driver {
        id: 6,
        name: "bnxt_re",
        failures: "max_retry_exceeded,unrecoverable_err,bad_resp_err,local_qp_op_err,\
            local_protection_err,mem_mgmt_op_err,remote_invalid_req_err,remote_access_err,\
            remote_op_err,res_length_mismatch,res_tx_pci_err,res_rx_pci_err",
        losses: "to_retransmits,seq_err_naks_rcvd,rnr_naks_rcvd,missing_resp,dup_req,\
            oos_drop_count,rx_out_of_buffer",
    },
    // Linux 6.18 dropped the `tcp`.
    Driver {
        id: 9,
        name: "irdma",
        failures: "InProtoErrors,tcpInProtoErrors,CRC errors",
        losses: "ip4InDiscards,ip6InDiscards,RetransSegs,tcpRetransSegs,RNR sent,RNR received,\
            Nak Sequence Error,Nak Sequence Error Implied,RTO,Rcvd Out of order packets",
    },
    Driver {
        id: 12,
        name: "hns",
        failures: "trp_get_mpt_err_pkt,trp_get_irrl_err_pkt",
        losses: "rx_err_pkt,tx_err_pkt",
    },
    // Its `link_downed` is left out: it also counts a device that is added before its link is up.
    Driver {
        id: 14,
        name: "rxe",
        failures: "retry_exceeded_err,retry_rnr_exceeded_err",
        losses: "completer_retry_err,out_of_seq_request,rcvd_seq_err,rcvd_rnr_err,send_rnr_err,\
            send_err",
    },
    Driver {
        id: 17,
        name: "efa",
        failures: "no_completion_cmds,create_qp_err,create_cq_err,reg_mr_err,rdma_read_wr_err,\
            rdma_write_wr_err,unresponsive_remote_events",
        losses: "rx_drops,retrans_pkts,retrans_timeout_events,impaired_remote_conn_events",
    },
    Driver { id: 18, name: "siw", failures: "", losses: "" },
    Driver {
        id: 19,
        name: "erdma",
        failures: "",
        losses: "tx_bps_limit_drop_cnt,tx_pps_limit_drop_cnt,rx_bps_limit_drop_cnt,\
            rx_pps_limit_drop_cnt",
    },
    Driver {
        id: 20,
        name: "mana",
        failures: "requester_retries_exceeded,requester_rnr_nak_retries_exceeded,nak_inv_req,\
            nak_access_error,nak_opp_error,nak_inv_read,responder_local_len_error,\
            requestor_local_prot_error,responder_rem_access_error,responder_local_qp_error,\
            responder_malformed_wqe,general_hw_error,total_fatal_error",
        losses: "requester_timeout,requester_oos_nak,requester_rnr_nak,responder_rnr_nak,\
            responder_oos,responder_dup_request,requester_implicit_nak",
    },
    // Firmware supplies these names, so another version may have others.
    Driver {
        id: 21,
        name: "ionic",
        failures: "req_tx_retry_excd_err,req_rx_rmt_acc_err,req_rx_rmt_req_err,req_rx_oper_err,\
            req_tx_loc_acc_err,req_tx_loc_oper_err,req_tx_mem_mgmt_err,resp_rx_loc_len_err,\
            req_rx_cqe_err,resp_rx_cqe_err",
        losses: "tx_rdma_ack_timeout,req_rx_pkt_seq_err,req_rx_rnr_retry_err,resp_rx_outof_buf,\
            resp_rx_outouf_seq,resp_rx_dup_request",
    },
];

/// The bytes of an Ethernet frame that a driver keeps for RoCE's headers.
pub fn roce_headers(id: u64) -> u64 {
    match Driver::with_id(id).map(|driver| driver.name) {
        Some("irdma" | "mana") => 0,
        Some("rxe") => 80,
        _ => 96,
    }
}
