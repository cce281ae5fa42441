//! Links, rails, bonds and GIDs.

use super::*;

const INIT: u8 = 2;
const LINK_LOCAL: &str = "fe80:0000:0000:0000:0202:c9ff:fea1:0000";
const EMPTY: &str = "0000:0000:0000:0000:0000:0000:0000:0000";
/// That of 192.0.2.1, and of 192.0.2.2.
const HOSTS: &str = "0000:0000:0000:0000:0000:ffff:c000:0201";
const PODS: &str = "0000:0000:0000:0000:0000:ffff:c000:0202";
/// The caller's only address is 192.0.2.2.
const ROUTES: &str =
    "Local:\n  |-- 192.0.2.1\n     /32 link UNICAST\n  |-- 192.0.2.2\n     /32 host LOCAL\n";
const NET: &str = "/sys/class/net";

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

/// Its interfaces are named as they are on the switch.
fn switch(ports: &[(&str, u8)]) -> Machine {
    let port = |&(name, state): &(&str, u8)| Port {
        interface: Some(name.into()).filter(|_| !name.is_empty()),
        ..in_state(state)
    };
    let device =
        (1..).zip(ports).fold(card(), |device, (number, it)| device.with_port(number, port(it)));
    let machine = with_files(
        machine([device]),
        0,
        &[("device", "mlx5_core.rdma-rep.0\n"), ("ports/3/link_layer", "Ethernet")],
    );
    ports
        .iter()
        .fold(machine, |it, (name, _)| it.with_file(&format!("{NET}/{name}/phys_port_name"), name))
}

#[test]
fn in_switchdev_mode_only_the_uplinks_count() {
    let (unused, vacant) = (("pf0vf0", DOWN), ("", DOWN));
    assert_finds(&switch(&[unused, vacant, ("p0", ACTIVE)]), "", "ACTIVE");
    assert_finds(
        &switch(&[("pf0vf0", ACTIVE), vacant, ("p0", DOWN)]),
        "port-down!",
        "Port 3 is DOWN",
    );
    // In a bond, the other function's ports follow.
    assert_finds(&switch(&[unused, vacant, ("p0", ACTIVE), ("pf1vf0", DOWN), vacant]), "", "");
    // Every port of a MANA device is real.
    let mana = roce(card()).with_port(2, in_state(INIT)).with_port(4, port());
    assert_finds(&machine([mana]), "port-down!", "Port 2");
}

#[test]
fn roce_may_be_switched_off_on_purpose() {
    let ethernet =
        |device| with_files(machine([device]), 0, &[("ports/1/link_layer", "Ethernet\n")]);
    assert_finds(&ethernet(card()), "no-roce", "enable_roce");
    assert_finds(&ethernet(roce(card())), "", "");
}

/// Each card is a model, and the state of each of its functions. No job runs.
fn cards(cards: &[(&str, &[u8])]) -> Machine {
    let functions = cards.iter().enumerate().flat_map(|(bus, (model, states))| {
        states
            .iter()
            .enumerate()
            .map(move |(number, &state)| (format!("0000:1{bus}:00.{number}"), *model, state))
    });
    let functions = Vec::from_iter((0..).zip(functions));
    let device = |(index, (address, _, state)): &(u32, (String, &str, u8))| Device {
        pci_address: Some(address.clone()),
        objects: Vec::new(),
        ..card_at(*index).with_port(1, in_state(*state))
    };
    functions.iter().fold(
        machine(functions.iter().map(device)),
        |machine, (index, (_, model, _))| {
            with_files(
                machine,
                *index,
                &[("device/vendor", "0x15b3"), ("device/device", "0x1021"), ("board_id", model)],
            )
        },
    )
}

#[test]
fn a_card_with_fewer_working_ports_than_its_like_is_a_dead_rail() {
    let (up, down) = (("a", &[ACTIVE][..]), ("a", &[DOWN][..]));
    assert_finds(&cards(&[up, up, down, up]), "port-down!", "mlx5_2");
    assert_finds(&cards(&[up, up, down, down]), "port-down port-down", "");
    assert_finds(&cards(&[up, up, ("b", &[DOWN])]), "port-down", "");
    // Each card has one cable, in either port.
    let (first, second) = (("a", &[ACTIVE, DOWN][..]), ("a", &[DOWN, ACTIVE][..]));
    assert_finds(&cards(&[first, first, second]), "port-down port-down port-down", "");
    let both = ("a", &[ACTIVE, ACTIVE][..]);
    assert_finds(&cards(&[both, both, first]), "port-down!", "mlx5_5");
    let unused_function =
        cards(&[up, up, down]).with_file("/sys/bus/pci/devices/0000:12:00.0/physfn", "../pf");
    assert_finds(&unused_function, "port-down", "");
}

fn in_bond(machine: Machine, state: &str, other_link: &str) -> Machine {
    [
        ("eth0/master", "../bond0"),
        ("bond0/bonding/slaves", "eth0 eth1\n"),
        ("eth0/bonding_slave/state", state),
        ("eth1/operstate", other_link),
    ]
    .iter()
    .fold(machine, |machine, (name, text)| machine.with_file(&format!("{NET}/{name}"), text))
}

#[test]
fn a_bond_needs_every_link_and_its_standby_no_address() {
    let with = |gids| with_gids(machine([roce(card())]), 1, gids);
    assert_finds(&in_bond(with(&[HOSTS]), "active", "up"), "", "");
    assert_finds(&in_bond(with(&[HOSTS]), "active", "down"), "bond-degraded!", "no link on eth1");
    assert_finds(&in_bond(with(&[EMPTY]), "backup", "up"), "", "");
    assert_finds(&in_bond(with(&[EMPTY]), "active", "up"), "no-gid!", "bond0 has no IP address");
}

#[test]
fn an_address_on_an_interface_that_is_down_is_of_no_use() {
    let with = |gids| {
        let machine = with_gids(machine([roce(card())]), 1, gids);
        with_files(machine, 0, &[("ports/1/gid_attrs/ndevs/1", "vlan7\n")])
            .with_file(&format!("{NET}/vlan7/operstate"), "down\n")
            .with_file("/proc/self/net/fib_trie", ROUTES)
    };
    assert_finds(&with(&[LINK_LOCAL, PODS]), "no-gid!", "vlan7, which is down");
    assert_finds(&with(&[LINK_LOCAL, PODS, HOSTS]), "", "");
    // This is another namespace's interface of the same name.
    assert_finds(&with(&[LINK_LOCAL, HOSTS]), "", "");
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

#[test]
fn a_pod_needs_an_address_of_its_own_and_its_host_does_not() {
    let pod = |gids| {
        let device = roce(card()).with_port(1, Port { interface: None, ..port() });
        with_gids(machine([device]), 1, gids).with_file("/proc/self/net/fib_trie", ROUTES)
    };
    assert_finds(&pod(&[LINK_LOCAL, HOSTS, EMPTY]), "no-gid!", "in this network namespace");
    assert_finds(&pod(&[LINK_LOCAL, HOSTS, PODS]), "", "");
    let host = |gids| pod(gids).with_file("/proc/sys/net/core/netdev_budget", "300");
    assert_finds(&host(&[LINK_LOCAL, HOSTS]), "", "");
    assert_finds(&host(&[LINK_LOCAL, EMPTY]), "no-gid!", "");
}
