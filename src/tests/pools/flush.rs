//! `flush`, against the simulated pools.

use crate::tests::support::*;

fn idle(machine: &Machine, pool: &str) -> u32 {
    machine.pools(0).pool(key(pool)).idle()
}

fn machine() -> Machine {
    Machine::new([Device::cold(0)
        .with_pool("0:10:0:0", [100, 5, 105, 25])
        .with_pool("0:40:8:0", [7, 0, 7, 0])
        .with_pool("0:100:0:0", [3, 0, 0, 3])])
}

#[test]
fn it_frees_what_is_above_each_pin_and_says_so() {
    let machine = machine();
    let freed = "dev mlx5_0 key 0:10:0:0 freed 80\ndev mlx5_0 key 0:40:8:0 freed 7\n";
    assert_eq!(machine.run("flush").ok(), freed);
    assert_eq!(["0:10:0:0", "0:40:8:0", "0:100:0:0"].map(|pool| idle(&machine, pool)), [20, 0, 3]);
    assert_eq!(machine.pins(0), "0:10:0:0=25 0:100:0:0=3");
    assert_eq!(machine.pools(0).aging_period, 60);
    assert_eq!(machine.run("flush").changes_nothing().ok(), "");
}

#[test]
fn it_keeps_to_a_key() {
    let machine = machine();
    assert_eq!(machine.run("flush key 0:40:8:0").ok(), "dev mlx5_0 key 0:40:8:0 freed 7\n");
    assert_eq!(idle(&machine, "0:10:0:0"), 100);
    machine.run("flush key 0:9:0:0").says(1, &["no pool 0:9:0:0"]).changes_nothing();
}

#[test]
fn it_says_what_it_could_not_free() {
    let machine = Machine::new([Device::cold(0)
        .with_pool("0:8:0:0:7", [4, 0, 4, 0])
        .with_pool("0:700:0:0", [1, 0, 1, 0])
        .with_pool("0:800:0:0", [6, 0, 6, 1])
        .with_pool("0:900:0:0", [2, 0, 2, 0])]);
    let run = machine.run("flush");
    run.says(1, &["4 idle handles of 0:8:0:0:7", "5 idle handles of 0:800:0:0"]);
    assert_eq!(column(run.out(), "key"), ["0:700:0:0", "0:900:0:0"]);
}

#[test]
fn it_tries_overlapping_pools_that_agree_on_their_pin() {
    // The real kernel always takes the same pool for a key; this one takes the smallest.
    let sizes = ["0:700:0:0", "0:800:0:0", "0:900:0:0", "0:a00:0:0"];
    let machine = Machine::new([sizes
        .iter()
        .fold(Device::cold(0), |device, size| device.with_pool(size, [5, 0, 5, 2]))]);
    machine.intercept(|kernel, request| {
        let Some((sent, count)) = crate::tests::sim::kernel::pin_of(request) else {
            return deliver(kernel.answer(request));
        };
        let pools = kernel.devices[0].pools.as_mut().unwrap();
        let smallest = pools.matching(sent).first().copied().unwrap_or(sent);
        let others = pools.all.split_off(&Key { blocks: smallest.blocks + 1, ..smallest });
        let pinned = pools.pin(sent, count);
        pools.all.extend(others);
        deliver(vec![request.ack(pinned)])
    });
    machine.run("flush").ok();
    assert_eq!(sizes.map(|pool| idle(&machine, pool)), [2; 4]);
    assert_eq!(machine.pins(0), "0:700:0:0=2 0:800:0:0=2 0:900:0:0=2 0:a00:0:0=2");
    assert_eq!(machine.pools(0).created, 0);
}

#[test]
fn it_gives_up_on_handles_that_do_not_go() {
    let machine = machine();
    machine.intercept(|kernel, request| match request.command {
        command::POOLS_SET => deliver(vec![request.ack(Ok(()))]),
        _ => deliver(kernel.answer(request)),
    });
    assert_eq!(machine.run("flush").says(1, &["could not free 80"]).out(), "");
    assert!(machine.uptime.get() < 10_000);
}

#[test]
fn a_dry_run_says_what_would_go_and_unpin_frees_it_all() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [9, 1, 1, 4])]);
    let plan = machine.run("flush --dry-run");
    assert_eq!(plan.changes_nothing().ok(), "dev mlx5_0 key 0:10:0:0 freed 6\n");
    assert!(machine.run("flush --unpin").ok().ends_with("key 0:10:0:0 freed 9\n"));
    assert_eq!((machine.pins(0), machine.pools(0).freed), (String::new(), 9));
}

#[test]
fn without_the_counters_it_says_that_freeing_may_go_on() {
    let mut machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [9, 0, 0, 0])]);
    machine.has_debugfs = false;
    machine.run("flush").says(0, &["may still go on"]);
}
