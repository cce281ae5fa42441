//! The ways to name a device.

use crate::tests::support::*;

fn chosen(word: &str) -> String {
    let devices = [Device::cold(0), Device::cold(1), Device::cold(2).named("rocep8s0f2")];
    let run = Machine::new(devices).run(&format!("-j show summary dev {word}"));
    if run.status != 0 {
        run.says(1, &["unknown device", word]);
        return String::new();
    }
    json(run.ok()).members().map(|row| row["ifindex"].to_string()).collect()
}

#[test]
fn by_name_or_all() {
    assert_eq!(["mlx5_1", "all", "mlx5", "MLX5_1"].map(chosen), ["1", "012", "", ""]);
}

#[test]
fn by_glob() {
    let globs = ["mlx5_*", "*", "*[12]", "mlx5_[!0]", "?l*_[0-9]", "*8*f?", "ib*", "mlx5_["];
    assert_eq!(globs.map(chosen), ["01", "012", "12", "1", "01", "2", "", ""]);
}

#[test]
fn by_pci_address() {
    let addresses = ["0000:08:00.2", "08:00.1", "0001:08:00.1"];
    assert_eq!(addresses.map(chosen), ["2", "1", ""]);
}

#[test]
fn by_guid() {
    let guids = ["0002:c903:00a1:0001", "0x0002C90300A10002", "0002:c903:00a1:0009"];
    assert_eq!(guids.map(chosen), ["1", "2", ""]);
}

#[test]
fn a_guid_reads_as_sysfs_prints_it() {
    // rxe derives it from the link's address, 02:00:00:00:00:02.
    let run = replay("objects", "show summary dev 0000:00ff:fe00:0002");
    assert!(run.ok().starts_with("1: plain0: "), "{run}");
}

#[test]
fn a_glob_of_many_stars_ends() {
    let machine = Machine::new([Device::cold(0).named("a".repeat(63))]);
    machine.run(&format!("show dev {}b", "*a".repeat(40))).says(1, &["unknown device"]);
}

#[test]
fn there_may_be_4096() {
    let machine = Machine::new((0..4096).map(Device::cold));
    assert!(machine.run("show summary dev mlx5_4095").ok().starts_with("4095: "));
    machine.kernel().devices.push(Device::cold(4096));
    machine.run("show").says(1, &["more than 4096"]);
}
