//! Missing devices, their files, and the processes that use them.

use super::*;

const PCI: &str = "/sys/bus/pci/devices";
const AUXILIARY: &str = "/sys/bus/auxiliary/devices";

/// Adds a function with this driver and these children. One that ends in `+` has a driver too.
fn with_function(machine: Machine, address: &str, driver: &str, children: &[&str]) -> Machine {
    let directory = format!("{PCI}/{address}");
    let listed = format!("{}{address}\n", machine.files.get(PCI).cloned().unwrap_or_default());
    let mut machine = machine
        .with_file(PCI, &listed)
        .with_file(&directory, &children.join("\n").replace('+', ""))
        .with_file(&format!("{directory}/vendor"), "0x15b3\n")
        .with_file(&format!("{directory}/class"), "0x020700\n");
    if !driver.is_empty() {
        machine = machine.with_file(&format!("{directory}/driver"), &format!("../{driver}"));
    }
    for child in children.iter().filter_map(|child| child.strip_suffix('+')) {
        machine = machine.with_file(&format!("{directory}/{child}/driver"), "../mlx5_ib.rdma");
    }
    machine
}

#[test]
fn no_device_at_all() {
    assert_finds(&machine([]), "no-device!", "no driver has found a card");
    let off = with_function(machine([]), "0000:41:00.0", "mlx5_core", &["mlx5_core.eth.0+"]);
    assert_finds(&off, "no-device!", "enable_rdma");
    let exclusive = machine([]);
    exclusive.kernel().is_exclusive = true;
    assert_finds(&exclusive, "other-namespace!", "exclusive");
}

#[test]
fn each_function_without_a_device_has_its_cause() {
    let bind = "$ echo 0000:41:00.0 >/sys/bus/pci/drivers/mlx5_core/bind";
    for (driver, child, modules, expected, phrase) in [
        ("", "", "", "no-driver!", "mlx5_core is not loaded."),
        ("", "", "mlx5_core", "no-driver!", bind),
        ("mlx5_core", "mlx5_core.rdma.1", "", "no-driver!", "$ modprobe mlx5_ib"),
        ("mlx5_core", "mlx5_core.rdma-rep.1", "mlx5_ib", "no-driver!", "has failed on it"),
        ("mlx4_core", "", "mlx4_core", "no-driver!", "$ modprobe mlx4_ib"),
        // The second function of a bond, and one that was given to a virtual machine.
        ("mlx5_core", "mlx5_core.eth.1+", "mlx5_ib", "", ""),
        ("vfio-pci", "", "mlx5_ib", "", ""),
    ] {
        let machine = machine([card()]).with_file("/sys/module", modules);
        assert_finds(&with_function(machine, "0000:41:00.0", driver, &[child]), expected, phrase);
    }
}

#[test]
fn every_function_that_lacks_its_driver_is_named() {
    let machine = machine([card()])
        .with_file(AUXILIARY, "mlx5_core.sf.2\n")
        .with_file(&format!("{AUXILIARY}/mlx5_core.sf.2"), "mlx5_core.rdma.2\n");
    let machine = with_function(machine, "0000:41:00.0", "mlx5_core", &["mlx5_core.rdma.1"]);
    assert_finds(&machine, "no-driver! no-driver!", "Likewise mlx5_core.sf.2.");
}

#[test]
fn a_card_that_has_not_come_back_from_a_firmware_error() {
    let with = |entries: &[&str], interrupts| {
        with_function(machine([card()]), "0000:41:00.0", "mlx5_core", entries)
            .with_file(&format!("{PCI}/0000:41:00.0/msi_irqs"), interrupts)
    };
    assert_finds(&with(&["vendor"], ""), "dead-card!", "0000:41:00.0");
    assert_finds(&with(&["msi_irqs"], ""), "dead-card!", "has failed and not come back");
    // RDMA is switched off, the function serves another one's port, or the driver is still loading.
    assert_finds(&with(&["msi_irqs"], "40\n"), "", "");
    assert_finds(&with(&["msi_irqs", "mlx5_core.multiport.1+"], "40\n"), "", "");
    assert_finds(
        &with(&["vendor"], "").with_file("/sys/module/mlx5_core/initstate", "coming"),
        "",
        "",
    );
    let new_sub_function = machine([card()])
        .with_file(AUXILIARY, "mlx5_core.sf.2\n")
        .with_file(&format!("{AUXILIARY}/mlx5_core.sf.2"), "sfnum\n");
    assert_finds(&new_sub_function, "", "");
}

#[test]
fn another_makers_card_without_its_module() {
    for (child, module) in [
        ("bnxt_en.rdma.0", "bnxt_re"),
        ("ice.roce.0", "irdma"),
        ("i40e.iwarp.3", "irdma"),
        ("ionic.rdma.0", "ionic_rdma"),
        ("mana.rdma.0", "mana_ib"),
    ] {
        let advice = format!("$ modprobe {module}");
        assert_finds(&Machine::new([]).with_file(AUXILIARY, child), "no-driver!", &advice);
        // Beside the cards for RDMA, it is likely to be for Ethernet alone.
        assert_finds(&machine([card()]).with_file(AUXILIARY, child), "no-driver", &advice);
    }
    let one_rail_of_two = machine([card()])
        .with_file("/sys/module", "bnxt_re")
        .with_file(AUXILIARY, "bnxt_en.rdma.0\nbnxt_en.rdma.1\nmlx5_core.eth.0")
        .with_file(&format!("{AUXILIARY}/bnxt_en.rdma.0/driver"), "../bnxt_re.rdma");
    assert_finds(
        &one_rail_of_two,
        "no-driver!",
        "bnxt_en.rdma.1 has no RDMA device: bnxt_re has failed",
    );

    let amazon = |id| {
        with_function(Machine::new([]), "0000:41:00.0", "", &[])
            .with_file(&format!("{PCI}/0000:41:00.0/vendor"), "0x1d0f\n")
            .with_file(&format!("{PCI}/0000:41:00.0/device"), id)
    };
    assert_finds(&amazon("0xefa1\n"), "no-driver!", "$ modprobe efa");
    assert_finds(&amazon("0xec20\n"), "no-device!", "");
}

#[test]
fn libibverbs_without_the_cards_provider() {
    let with = |providers, settings| {
        machine([card()])
            .with_file("/usr/lib64/libibverbs.so.1", "")
            .with_file("/usr/lib64/libibverbs", providers)
            .with_file("/etc/libibverbs.d", settings)
    };
    assert_finds(&with("libmlx5-rdmav34.so", "mlx5.driver"), "", "");
    assert_finds(&with("librxe-rdmav34.so", "mlx5.driver"), "no-provider", "the provider mlx5");
    assert_finds(&with("libmlx5-rdmav34.so", "rxe.driver"), "no-provider", "");
}

#[test]
fn a_device_that_is_elsewhere() {
    let in_a_pod =
        with_function(machine([card()]), "0000:41:00.0", "mlx5_core", &["mlx5_core.rdma.1+"]);
    in_a_pod.kernel().is_exclusive = true;
    assert_finds(&in_a_pod, "other-namespace", "0000:41:00.0");

    let naming = |word| machine([card()]).with_file(SETTINGS, &format!("dev {word} aging 60\n"));
    assert_finds(&naming("0000:41:00.0"), "absent-device!", "0000:41:00.0");
    assert!(follow(&naming("mlx5_7"), "absent-device").contains("mlx5_0"));
    for word in ["eth0", "0000:08:00.0", "mlx4_*"] {
        assert_finds(&naming(word), "", "");
    }
}

#[test]
fn the_modules_and_files_that_programs_need() {
    let verbs = "/dev/infiniband/uverbs0";
    for (path, text, expected, phrase) in [
        // Modules that are not loaded yet come when the kernel is asked for them.
        ("/sys/class", "infiniband\n", "", ""),
        ("/sys/class/misc", "fuse\n", "", ""),
        ("/dev/infiniband/rdma_cm", "missing", "no-rdma-cm", "rdma_cm is missing"),
        (verbs, "missing", "device-file!", "uverbs0 is missing"),
        // The device is 231:192.
        (verbs, "59328", "", ""),
        (verbs, "59335", "device-file!", "another device's number"),
        (verbs, "denied", "device-file!", "may not read and write"),
    ] {
        assert_finds(&machine([card()]).with_file(path, text), expected, phrase);
    }
    let without = machine([Device { driver: None, ..card() }]);
    without.kernel().has_connection_manager = false;
    assert_finds(&without, "no-uverbs! no-rdma-cm", "$ modprobe ib_uverbs");
    assert_finds(&machine([card(), Device { driver: None, ..Device::plain(1) }]), "", "");
    let given_one = machine([card(), card_at(1)]).with_file(verbs, "missing");
    assert_finds(&given_one, "device-file", "mlx5_0");
}

#[test]
fn limits_on_locked_memory() {
    for (file, text, expected, phrase) in [
        ("memlock", "65536", "locked-memory!", "may lock only 64 KiB"),
        ("memlock", "8388608", "locked-memory", "may lock only 8 MiB"),
        ("memlock", "1073741824", "", ""),
        ("pinners", "70 0 65536", "locked-memory!", "trainer (pid 70) uses 0 B of its 64 KiB"),
        ("pinners", "70 4096 8388608", "locked-memory", "4 KiB of its 8 MiB"),
        ("pinners", "70 1000000000 1073741824", "locked-memory!", "of its 1 GiB"),
    ] {
        assert_finds(&machine([card()]).with_file(file, text), expected, phrase);
    }
}

#[test]
fn a_context_without_its_creator_is_no_problem() {
    let machine = machine([card().with("ctx", &[word(CTXN, 2)])]);
    assert_finds(&machine, "orphans", "kept by a process (pid 71).");
    assert!(follow(&machine, "orphans").contains("trainer"));
}

#[test]
fn a_card_at_its_critical_temperature() {
    for (now, critical, expected) in
        [("104000", "105000", ""), ("105000", "105000", "too-hot!"), ("50000", "0", "")]
    {
        let files = [
            ("device/hwmon", "hwmon3"),
            ("device/hwmon/hwmon3/temp1_input", now),
            ("device/hwmon/hwmon3/temp1_crit", critical),
        ];
        assert_finds(&with_files(machine([card()]), 0, &files), expected, "");
    }
}
