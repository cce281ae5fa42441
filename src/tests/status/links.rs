//! Links that are worse than they could be.

use super::*;

const PCI: &str = "/sys/bus/pci/devices";

/// Each is a RoCE card with its PCI id, its rate and its interface's MTU. The interface of the
/// card N is `ethN`, with the address 192.0.2.N.
fn cards(cards: &[(&str, &str, &str)]) -> Machine {
    let device = |index: u32| Device {
        attributes: string(DEV_PROTOCOL, "roce"),
        pci_address: Some(format!("0000:1{index}:00.0")),
        ..card_at(index).with_port(1, Port::on(format!("eth{index}")))
    };
    (0..).zip(cards).fold(
        machine((0..cards.len() as u32).map(device)),
        |machine, (index, (id, rate, mtu))| {
            let files = [
                ("device/vendor", "0x15b3"),
                ("device/device", id),
                ("ports/1/rate", rate),
                ("ports/1/gids/0", &format!("::ffff:192.0.2.{index}")),
                ("ports/1/gid_attrs/ndevs/0", &format!("eth{index}")),
            ];
            with_files(machine, index, &files)
                .with_file(&format!("/sys/class/net/eth{index}/mtu"), mtu)
        },
    )
}

const FAST: (&str, &str, &str) = ("0x1021", "400 Gb/sec (4X NDR)", "9000");

#[test]
fn only_like_cards_are_compared() {
    let (slow, small) = ((FAST.0, "100 Gb/sec (1X NDR)", FAST.2), (FAST.0, FAST.1, "1500"));
    assert_finds(&cards(&[FAST, FAST]), "", " 400G ");
    assert_finds(&cards(&[FAST, slow]), "slow-link", "mlx5_1: Port 1 runs at 100 Gb/sec");
    assert_finds(&cards(&[small, FAST]), "mtu-differs", "mlx5_0: Port 1 has a RoCE MTU of 1024");
    assert_finds(&cards(&[FAST, ("0x101f", slow.1, small.2)]), "", "");
    // Frames of both sizes carry the largest packets.
    assert_finds(&cards(&[FAST, (FAST.0, FAST.1, "4200")]), "", "");
    let virtual_function =
        cards(&[FAST, slow]).with_file(&format!("{PCI}/0000:11:00.0/physfn"), "../pf");
    assert_finds(&virtual_function, "", "");
}

#[test]
fn a_pcie_link_is_held_to_both_the_card_and_the_slot() {
    let with = |link: (&str, &str), slot: (&str, &str)| {
        let links = [("current", link), ("max", ("32.0", "16")), ("../max", slot)];
        links.iter().fold(machine([card()]), |machine, (name, (speed, width))| {
            let path = format!("{PCI}/0000:08:00.0/{name}_link");
            machine
                .with_file(&format!("{path}_speed"), &format!("{speed} GT/s PCIe"))
                .with_file(&format!("{path}_width"), width)
        })
    };
    let (best, older) = (("32.0", "16"), ("16.0", "8"));
    assert_finds(&with(best, best), "", "");
    assert_finds(&with(older, older), "", "");
    assert_finds(&with(("32.0", "4"), best), "pcie-link", "32 GT/s x4, though");
    assert_finds(&with(("8.0", "8"), older), "pcie-link", "can both do 16 GT/s x8");
    assert_finds(&with(older, ("Unknown", "0")), "", "");
}

#[test]
fn an_infiniband_port_needs_one_full_membership() {
    let with = |first, second| {
        let files = [
            ("ports/1/link_layer", "InfiniBand"),
            ("ports/1/pkeys/0", first),
            ("ports/1/pkeys/1", second),
        ];
        with_files(machine([card()]), 0, &files)
    };
    assert_finds(&with("0xffff", "0x0000"), "", "");
    assert_finds(&with("0x7fff", "0x8005"), "", "");
    assert_finds(&with("0x7fff", "0x8000"), "no-partition", "full member of no partition");
}

#[test]
fn interfaces_in_one_subnet_need_strict_arp() {
    let with = |routes: &[(u32, [u8; 4], [u8; 4])], setting: &str| {
        let route = |&(index, prefix, mask)| {
            let [prefix, mask] = [prefix, mask].map(u32::from_ne_bytes);
            format!("eth{index}\t{prefix:08X}\t00000000\t0001\t0\t0\t0\t{mask:08X}\t0\t0\t0\n")
        };
        let mut machine = cards(&[FAST, FAST])
            .with_file("/proc/self/net/route", &String::from_iter(routes.iter().map(route)));
        for name in ["all", "eth0", "eth1"]
            .map(|it| ["ignore", "filter"].map(|name| format!("{it}/arp_{name}")))
            .as_flattened()
        {
            let value = if name.ends_with(setting) { "1" } else { "0" };
            machine = machine.with_file(&format!("/proc/sys/net/ipv4/conf/{name}"), value);
        }
        machine
    };
    let both = |prefix, mask| [(0, prefix, mask), (1, prefix, mask)];
    let shared = both([192, 0, 2, 0], [255, 255, 255, 0]);
    assert_finds(&with(&shared, "none"), "shared-subnet", "eth0, eth1 are in one subnet");
    assert_finds(&with(&shared, "eth0/arp_ignore"), "shared-subnet", "");
    assert_finds(&with(&shared, "all/arp_ignore"), "", "");
    assert_finds(&with(&shared, "arp_filter"), "", "");
    // Some distributions give every interface this route.
    assert_finds(&with(&both([169, 254, 0, 0], [255, 255, 0, 0]), "none"), "", "");
}
