//! Counters of errors. Their names are from the drivers' sources.

use super::*;
use crate::rdma::drivers::DRIVERS;

fn counting(driver: u32, counters: &[(&str, u64)]) -> Machine {
    let port = counters.iter().fold(Port::on("eth0"), |it, &(name, n)| it.counting(name, n, None));
    machine([Device { driver: Some(driver), ..card().with_port(1, port) }])
}

/// Every counter that is above 0 goes up by 2 in each sleep.
fn rising(machine: Machine) -> Machine {
    machine.on_sleep(|kernel, now| {
        let counters = kernel.devices[0].port(1).counters.iter_mut();
        counters.filter(|it| it.value > 0).for_each(|it| it.value += 2);
        now
    });
    machine
}

fn infiniband(name: &str, count: &str) -> Machine {
    let counter = format!("ports/1/counters/{name}");
    with_files(machine([card()]), 0, &[("ports/1/link_layer", "InfiniBand\n"), (&counter, count)])
}

#[test]
fn a_failure_is_a_problem_only_while_it_rises() {
    for (driver, name) in [
        (1, "req_transport_retries_exceeded"),
        // This is all that mlx5 has before Linux 6.11.
        (1, "req_cqe_error"),
        (2, "sq_num_tree"),
        (6, "max_retry_exceeded"),
        (6, "remote_access_err"),
        (6, "req_remote_access_errors"),
        (9, "tcpInProtoErrors"),
        (9, "CRC errors"),
        (14, "retry_exceeded_err"),
        (17, "unresponsive_remote_events"),
        (20, "requester_retries_exceeded"),
        (21, "req_tx_retry_excd_err"),
    ] {
        let old = counting(driver, &[("rx_write_requests", 9), (name, 3)]);
        let history =
            format!("failures, at an unknown time since the driver was loaded: {name} 3.");
        assert_finds(&old, "error-counters", &history);
        assert!(follow(&old, "error-counters").contains(name));
        assert_finds(&rising(old), "error-counters!", &format!("within a second: {name} 2."));
    }
}

#[test]
fn lost_packets_are_only_advice_and_are_not_said_to_be_mended() {
    for (driver, name) in [(1, "out_of_buffer"), (6, "to_retransmits"), (9, "tcpRetransSegs")] {
        let machine = rising(counting(driver, &[(name, 7)]));
        assert_finds(&machine, "error-counters", "lost or repeated packets, at an unknown time");
        assert!(!machine.run("status").ok().contains("recover"));
    }
}

#[test]
fn only_failures_make_it_wait() {
    for (counters, waited) in
        [(("out_of_buffer", 7), 0), (("req_cqe_error", 0), 0), (("req_cqe_error", 1), 1000)]
    {
        let machine = counting(1, &[counters]);
        machine.run("status").ok();
        assert_eq!(machine.uptime.get(), waited);
    }
}

#[test]
fn flushed_requests_are_no_failures() {
    assert_finds(
        &rising(counting(1, &[("resp_cqe_error", 640), ("resp_cqe_flush_error", 640)])),
        "",
        "",
    );
    assert_finds(
        &rising(counting(21, &[("req_rx_cqe_err", 640), ("req_rx_cqe_flush", 640)])),
        "",
        "",
    );
}

#[test]
fn some_drivers_count_for_the_device_in_sysfs() {
    let efa = |count| {
        let files =
            [("hw_counters", "keep_alive_rcvd\nreg_mr_err\n"), ("hw_counters/reg_mr_err", count)];
        with_files(counting(17, &[("rdma_read_resp_bytes", 5)]), 0, &files)
    };
    assert!(!efa("0").run("status").ok().contains("Not seen"));
    assert_finds(&efa("4"), "error-counters", "The device has counted failures");
    assert_finds(&efa("rising"), "error-counters!", "reg_mr_err 1.");
}

#[test]
fn a_driver_is_known_by_the_kernels_word() {
    // 15 is hfi1.
    assert_finds(&counting(15, &[("out_of_buffer", 0)]), "", "does not know their driver's");
    assert_finds(&counting(21, &[("novel_err", 1)]), "", "does not know their driver's");
    assert!(!counting(1, &[("out_of_buffer", 0)]).run("status").ok().contains("Not seen"));
    assert!(!counting(18, &[]).run("status").ok().contains("Not seen"));
}

#[test]
fn each_name_has_one_meaning() {
    let lists = DRIVERS.iter().flat_map(|driver| [driver.failures, driver.losses]);
    let mut names = Vec::from_iter(lists.flat_map(|list| list.split_terminator(',')));
    names.sort();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn infiniband_counts_its_links_errors_in_sysfs() {
    assert_finds(&infiniband("symbol_error", "12\n"), "error-counters", "symbol_error 12");
    assert_finds(&infiniband("link_downed", "rising"), "error-counters!", "link_downed 1");
    // Netlink does not have them.
    assert_eq!(next(&infiniband("symbol_error", "12\n"), "error-counters"), "frmr status");
}

#[test]
fn a_full_counter_hides_what_comes() {
    for (name, full) in
        [("link_downed", 255), ("symbol_error", 65535), ("local_link_integrity_errors", 15)]
    {
        assert_finds(
            &infiniband(name, &full.to_string()),
            "error-counters counter-full",
            "perfquery -R",
        );
        assert_finds(&infiniband(name, &(full - 1).to_string()), "error-counters", "");
    }
}
