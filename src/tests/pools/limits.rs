//! What pins cost, and the pins that cost too much.

use crate::tests::support::*;

fn machine(memory_gib: u64) -> Machine {
    let mut machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.memory = memory_gib << 30;
    machine
}

#[test]
fn a_table_is_8_bytes_a_block_or_16_with_vendor_key_1() {
    let run = |file| machine(256).run_with("-j apply FILE --dry-run", file);
    let plain = run("dev mlx5_0 pinned 0:1000:0:0 25000");
    assert_eq!(json(plain.says(0, &["781 MiB"]).out())["table_bytes"], 25_000 * 4096 * 8);
    assert_eq!(json(run("dev all pinned 1:10:0:0 3").ok())["table_bytes"], 2 * 3 * 16 * 16);
}

#[test]
fn the_pins_of_all_devices_may_take_half_of_the_memory() {
    // 1 GiB for each device.
    let file = "dev all pinned 0:40000:0:0 512";
    machine(4).apply(file).ok_at_a_cost();
    machine(3).apply(file).says(1, &["2 GiB", "half", "-f"]).changes_nothing();
    machine(3).run(&format!("set {file}")).says(1, &["half"]).changes_nothing();
    machine(3).run_with("apply -f FILE", file).ok_at_a_cost();

    let machine = machine(3);
    machine.run(&format!("resource set frmr_pools {file}")).says(0, &["warning", "half"]);
    assert_eq!(machine.pins(1), "0:40000:0:0=512");
    machine.run("set dev all pinned 0:40000:0:0 500").ok();
}

#[test]
fn the_pins_of_a_device_count_together_against_its_limit() {
    let machine = Machine::new([Device::cold(0)]);
    let both = machine.apply("pinned 0:1:0:0 300000\npinned 0:2:0:0 300000");
    both.says(1, &["600000", "524287"]).changes_nothing();
    machine.run("set pinned 0:1:0:0 300000").ok();
    machine.run("set -f pinned 0:2:0:0 300000").says(1, &["600000"]).changes_nothing();
}

#[test]
fn a_stride_is_bounded_by_memory() {
    let machine = Machine::new([Device::cold(0)]);
    machine.run("set pinned 0:40000:0:0 300").ok();
    assert_eq!(machine.pools(0).longest_stride * 0x40000 * 8, 32 << 20);
}

#[test]
fn sizes_that_no_region_has() {
    let machine = Machine::new([Device::cold(0)]);
    machine.run("set -f pinned 0:100000000:0:0 1").says(1, &["32 bits"]).changes_nothing();
    machine.run("set pinned 0:0:0:0 1").says(0, &["warning", "0 blocks"]);
}

#[test]
fn a_huge_pin_comes_down_in_strides() {
    let device = Device::cold(0).with_pool("0:1:0:0", [1_100_000, 0, 0, 1_100_000]);
    let machine = Machine::new([Device { region_limit: None, ..device }]);
    machine.intercept(|kernel, request| {
        let answer = kernel.answer(request);
        let pool = *kernel.devices[0].pools.as_mut().unwrap().pool(key("0:1:0:0"));
        assert!(pool.idle() - pool.pinned <= 1 << 20, "the kernel would warn");
        deliver(answer)
    });
    machine.run("set pinned 0:1:0:0 10").ok();
    assert_eq!(machine.pins(0), "0:1:0:0=10");
}

#[test]
fn a_stride_that_frees_nothing_does_not_leave_the_pin_raised() {
    for line in ["flush", "set pinned 0:1:0:0 10"] {
        let device = Device::cold(0).with_pool("0:1:0:0", [1_100_000, 0, 0, 100]);
        let machine = Machine::new([Device { region_limit: None, ..device }]);
        machine.intercept(|kernel, request| {
            let pool = kernel.devices[0].pools.as_mut().unwrap().pool(key("0:1:0:0"));
            (pool.fresh, pool.stale) = (1_100_000, 0);
            deliver(kernel.answer(request))
        });
        machine.run(line).says(1, &["0:1:0:0"]);
        assert_eq!(machine.pins(0), "0:1:0:0=100", "{line}");
    }
}
