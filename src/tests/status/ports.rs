//! Links, GIDs and counters.

use super::*;

const INIT: u8 = 2;
const LINK_LOCAL: &str = "fe80:0000:0000:0000:0202:c9ff:fea1:0000";
const EMPTY: &str = "0000:0000:0000:0000:0000:0000:0000:0000";
/// That of 192.0.2.1, and of 192.0.2.2.
const HOSTS: &str = "0000:0000:0000:0000:0000:ffff:c000:0201";
const PODS: &str = "0000:0000:0000:0000:0000:ffff:c000:0202";

fn in_state(state: u8) -> Port {
    Port { state: Some(state), ..port() }
}

fn roce(device: Device) -> Device {
    Device { attributes: string(DEV_PROTOCOL, "roce"), ..device }
}

fn with_gids(machine: Machine, port: u32, gids: &[&str]) -> Machine {
    gids.iter().enumerate().fold(machine, |machine, (index, gid)| {
        machine.with_file(&format!("/sys/class/infiniband/mlx5_0/ports/{port}/gids/{index}"), gid)
    })
}

#[test]
fn a_port_that_is_down_is_a_problem_if_it_is_missed() {
    let with = |number, state| machine([card().with_port(number, in_state(state))]);
    assert_finds(&with(1, DOWN), "port-down!", "Port 1 is DOWN: its interface is switched off");
    assert_finds(&with(2, DOWN), "port-down", "Port 2 is DOWN");
    assert_finds(&with(2, INIT), "port-down!", "no subnet manager");
    assert!(follow(&with(2, DOWN), "port-down").starts_with("link mlx5_0/2 "));

    let with_job = machine([card().with_port(1, in_state(DOWN)), card_at(1)]);
    assert_finds(&with_job, "port-down!", "mlx5_0");
    let addressed = machine([roce(card()).with_port(2, in_state(DOWN))]);
    assert_finds(&with_gids(addressed, 2, &[LINK_LOCAL, HOSTS]), "port-down!", "Port 2");
}

#[test]
fn the_physical_state_tells_the_causes_apart() {
    for (physical, phrase) in [(2, "Check the cable"), (3, "switched off"), (5, "virtual function")]
    {
        let down = Port { physical_state: Some(physical), interface: None, ..in_state(DOWN) };
        assert_finds(&machine([card().with_port(1, down)]), "port-down!", phrase);
    }
}

#[test]
fn in_switchdev_mode_the_uplink_counts() {
    let switch = |uplink| {
        let vacant = Port { interface: None, ..in_state(DOWN) };
        let device = (2..200).fold(roce(card()), |it, number| it.with_port(number, vacant.clone()));
        machine([device.with_port(200, in_state(uplink))])
    };
    assert_finds(&switch(ACTIVE), "", "ACTIVE");
    assert_finds(&switch(DOWN), "port-down!", "Port 200 is DOWN");
}

#[test]
fn every_port_that_cannot_be_queried_is_a_problem() {
    let failing = |index| card_at(index).with_port(2, Port { state: None, ..port() });
    assert_finds(&machine([failing(0), failing(1)]), "query-failed! query-failed!", "port 2");
}

#[test]
fn a_roce_port_needs_an_address() {
    let with = |gids| with_gids(machine([roce(card())]), 1, gids);
    assert_finds(&with(&[LINK_LOCAL, EMPTY]), "no-gid!", "eth0 has no IP address");
    assert_finds(&with(&[LINK_LOCAL, EMPTY, HOSTS]), "", "");
    assert_finds(&with(&[]), "", "Not seen: the GIDs");
    let beside_another = |device| with_gids(machine([roce(device), card_at(1)]), 1, &[LINK_LOCAL]);
    assert_finds(&beside_another(card()), "no-gid!", "mlx5_0");
    assert_finds(&beside_another(Device { objects: Vec::new(), ..card() }), "no-gid", "mlx5_0");
}

/// This is built. The lab stages it on its older kernels, which have macvlan.
#[test]
fn a_pod_is_healthy_with_a_macvlan_and_not_without() {
    let pod = |gids| {
        let device = roce(card()).with_port(1, Port { interface: None, ..port() });
        let routes = "Local:\n  |-- 192.0.2.1\n     /32 link UNICAST\n  |-- 192.0.2.2\n     /32 host LOCAL\n";
        with_gids(machine([device]), 1, gids).with_file("/proc/self/net/fib_trie", routes)
    };
    assert_finds(&pod(&[LINK_LOCAL, HOSTS, EMPTY]), "no-gid!", "in this network namespace");
    assert_finds(&pod(&[LINK_LOCAL, HOSTS, PODS]), "", "");
}

#[test]
fn counters_are_judged_by_their_drivers_table() {
    let flushes = [("resp_cqe_error", 640), ("resp_cqe_flush_error", 640)];
    let broken = [flushes[0], flushes[1], ("req_transport_retries_exceeded", 3)];
    for (counters, expected, phrase) in [
        (&flushes[..], "", ""),
        (&broken, "error-counters!", "failures: req_transport_retries_exceeded 3."),
        (&[("out_of_buffer", 7)], "error-counters", "recovered from out_of_buffer 7."),
    ] {
        let port = counters.iter().fold(port(), |it, &(name, n)| it.counting(name, n, None));
        let machine = machine([card().with_port(1, port)]);
        assert_finds(&machine, expected, phrase);
        assert!(expected.is_empty() || follow(&machine, "error-counters").contains(counters[0].0));
    }
    let foreign = Port::default().counting("fatal_err", 1, None);
    assert_finds(&machine([card().with_port(1, foreign)]), "", "does not know their driver's");
}

#[test]
fn infiniband_counts_its_links_errors_in_sysfs() {
    let directory = "/sys/class/infiniband/mlx5_0/ports/1";
    let machine = machine([card()])
        .with_file(&format!("{directory}/link_layer"), "InfiniBand\n")
        .with_file(&format!("{directory}/counters/symbol_error"), "12\n");
    assert_finds(&machine, "error-counters!", "symbol_error 12");
}
