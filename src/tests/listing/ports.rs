//! `show port` and `show gid`. The files are built in the formats of the kernel's sysfs.

use crate::tests::support::*;

const FUNCTION: &str = "/sys/bus/pci/devices/0000:08:00.0";

fn roce(driver: u32) -> Device {
    let attributes = string(DEV_PROTOCOL, "roce");
    Device { attributes, driver: Some(driver), ..Device::cold(0) }.with_port(1, Port::on("eth0"))
}

fn with_port_files(device: Device, files: &[(&str, &str)]) -> Machine {
    files.iter().fold(Machine::new([device]), |machine, (name, text)| {
        machine.with_file(&format!("/sys/class/infiniband/mlx5_0/ports/1/{name}"), text)
    })
}

fn infiniband() -> Machine {
    let port = [
        ("link_layer", "InfiniBand\n"),
        ("rate", "2.5 Gb/sec (1X SDR)\n"),
        ("pkeys/0", "0x7fff\n"),
        ("pkeys/1", "0x0000\n"),
        ("pkeys/2", "0x8005\n"),
        ("pkeys/3", "0x8000\n"),
    ];
    let function = [
        ("current_link_speed", "2.5 GT/s PCIe\n"),
        ("current_link_width", "8\n"),
        ("max_link_speed", "32.0 GT/s PCIe\n"),
        ("max_link_width", "16\n"),
        ("numa_node", "1\n"),
    ];
    function.iter().fold(with_port_files(Device::cold(0), &port), |machine, (name, text)| {
        machine.with_file(&format!("{FUNCTION}/{name}"), text)
    })
}

#[test]
fn a_port_has_its_link_and_its_cards() {
    let machine = infiniband();
    let row = "link mlx5_0/1 state ACTIVE link_layer InfiniBand rate 2.5 pkeys 0x7fff,0x8005 \
               pcie_speed 2.5 pcie_width 8 pcie_max_speed 32 pcie_max_width 16 numa_node 1 \n";
    assert_eq!(machine.run("show port").ok(), row);
    for form in ["-j", "-jp"] {
        let port = &json(machine.run(&format!("{form} show port")).ok())[0];
        assert!(port["rate"] == 2.5 && port["pkeys"][1] == "8005", "{port}");
    }
    for (filter, is_shown) in [
        ("rate 2.5", true),
        ("rate 2", false),
        ("rate 1-200G", true),
        ("rate 3-", false),
        ("pkeys 0x8000-", true),
        ("pkeys 0xffff", false),
    ] {
        assert_eq!(machine.run(&format!("show port {filter}")).ok() == row, is_shown, "{filter}");
    }
    let replayed =
        Machine::new([]).run_with("show port --from FILE", machine.run("capture").stdout);
    assert_eq!(replayed.ok(), row);

    let details = machine.run("status mlx5_0");
    for fact in
        ["2.5 Gb/sec (1X SDR)", "0x7fff, 0x8005", "2.5 GT/s x8", "32 GT/s x16", "NUMA node 1"]
    {
        assert!(details.ok().contains(fact), "{details}");
    }
    let metrics = machine.run("metrics");
    for sample in [
        "frmr_port_rate_bytes_per_second{device=\"mlx5_0\",port=\"1\"} 312500000\n",
        "frmr_pcie_max_link_transfers_per_second{device=\"mlx5_0\"} 32000000000\n",
        "frmr_pcie_current_link_width{device=\"mlx5_0\"} 8\n",
    ] {
        assert!(metrics.ok().contains(sample), "{metrics}");
    }
}

#[test]
fn what_is_not_known_is_left_out() {
    let machine = infiniband()
        .with_file(&format!("{FUNCTION}/current_link_speed"), "Unknown\n")
        .with_file(&format!("{FUNCTION}/max_link_width"), "0\n")
        .with_file(&format!("{FUNCTION}/numa_node"), "-1\n");
    machine.kernel().devices[0].port(1).state = Some(DOWN);
    assert_eq!(
        machine.run("show port").ok(),
        "link mlx5_0/1 state DOWN link_layer InfiniBand pkeys 0x7fff,0x8005 \n"
    );
    assert!(
        !machine
            .run("metrics")
            .ok()
            .lines()
            .any(|it| it.starts_with("frmr_pcie") || it.starts_with("frmr_port_data"))
    );
    machine.run("show gid").says(1, &["its GIDs cannot be read"]);
}

#[test]
fn each_driver_keeps_its_own_room_for_headers() {
    // mlx5, irdma and rxe.
    for (driver, frame, mtu) in [
        (1, "1500", "1024"),
        (1, "4191", "2048"),
        (1, "4192", "4096"),
        (9, "4096", "4096"),
        (14, "4176", "4096"),
    ] {
        let machine = Machine::new([roce(driver)]).with_file("/sys/class/net/eth0/mtu", frame);
        assert_eq!(column(machine.run("show port").ok(), "mtu"), [mtu]);
    }
}

#[test]
fn a_table_of_gids_has_holes_and_both_versions() {
    let gid = "0000:0000:0000:0000:0000:ffff:c000:0201";
    let machine = with_port_files(
        roce(1),
        &[
            ("gids/0", gid),
            ("gid_attrs/types/0", "IB/RoCE v1\n"),
            ("gids/1", "0000:0000:0000:0000:0000:0000:0000:0000\n"),
            ("gids/2", gid),
            ("gid_attrs/types/2", "RoCE v2\n"),
            ("gid_attrs/ndevs/2", "vlan7\n"),
        ],
    );
    assert_eq!(column(machine.run("show gid").ok(), "version"), ["1", "2"]);
    let row =
        format!("link mlx5_0/1 index 2 gid {gid} version 2 netdev vlan7 address 192.0.2.1 \n");
    assert_eq!(machine.run("show gid mlx5_0/1 version 2 address 192.0.2.1").ok(), row);
}

#[test]
fn an_empty_entry_of_infiniband_has_only_the_prefix() {
    let files = [
        ("gids/0", "fe80:0000:0000:0000:0002:c903:00a1:0000"),
        ("gid_attrs/types/0", "IB/RoCE v1"),
        ("gids/1", "fe80:0000:0000:0000:0000:0000:0000:0000"),
    ];
    let run = with_port_files(Device::cold(0), &files).run("show gid");
    assert_eq!(run.ok(), format!("link mlx5_0/1 index 0 gid {} \n", files[0].1));
}

#[test]
fn a_silent_card_holds_up_no_other() {
    let machine = Machine::new([Device { is_silent: true, ..Device::cold(0) }, Device::cold(1)]);
    let run = machine.run("show port");
    assert_eq!(
        column(run.says(1, &["mlx5_0: the card does not answer"]).out(), "link"),
        ["mlx5_1/1"]
    );
}
