//! Missing devices, their files, and the processes that use them.

use super::*;

const PCI: &str = "/sys/bus/pci/devices";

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
    let auxiliary = "/sys/bus/auxiliary/devices";
    let machine = machine([card()])
        .with_file(auxiliary, "mlx5_core.sf.2\n")
        .with_file(&format!("{auxiliary}/mlx5_core.sf.2"), "mlx5_core.rdma.2\n");
    let machine = with_function(machine, "0000:41:00.0", "mlx5_core", &["mlx5_core.rdma.1"]);
    assert_finds(&machine, "no-driver! no-driver!", "Likewise mlx5_core.sf.2.");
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
        ("/sys/class", "infiniband\n", "no-uverbs!", "$ modprobe ib_uverbs"),
        ("/sys/class/misc", "fuse\n", "no-rdma-cm", "$ modprobe rdma_ucm"),
        ("/dev/infiniband/rdma_cm", "missing", "no-rdma-cm", "rdma_cm is missing"),
        (verbs, "missing", "device-file!", "uverbs0 is missing"),
        (verbs, "denied", "device-file!", "may not read and write"),
    ] {
        assert_finds(&machine([card()]).with_file(path, text), expected, phrase);
    }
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
