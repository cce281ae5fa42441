//! `set`, against the simulated pools.

use crate::tests::sim::kernel::pin_of;
use crate::tests::support::*;

/// Two pools that both serve keys of 0x800 blocks.
fn overlapping(seed: u64) -> Machine {
    let device =
        Device::cold(0).with_pool("0:800:0:0", [6, 0, 6, 6]).with_pool("0:fff:0:0", [2, 0, 2, 2]);
    let machine = Machine::new([device]);
    machine.pools(0).random = Random(seed);
    machine
}

#[test]
fn a_period_takes_its_unit() {
    let machine = Machine::new([Device::cold(0)]);
    for (period, seconds) in
        [("120", 120), ("1s", 1), ("2m", 120), ("3h", 10_800), ("4294967", 4_294_967)]
    {
        assert_eq!(machine.run(&format!("set aging {period}")).ok(), "");
        assert_eq!(machine.pools(0).aging_period, seconds);
    }
}

#[test]
fn a_period_goes_to_every_device_that_has_pools() {
    let machine = Machine::new([Device::cold(0), Device::plain(1), Device::cold(2)]);
    let periods = || [0, 2].map(|position| machine.pools(position).aging_period);
    machine.run("set aging 5").ok();
    assert_eq!(periods(), [5, 5]);
    machine.run("set dev mlx5_2 aging 7").ok();
    assert_eq!(periods(), [5, 7]);
}

#[test]
fn a_pin_needs_its_device_unless_there_is_one() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    let run = machine.run("set aging 5 pinned 0:10:0:0 5");
    run.says(2, &["dev pf", "mlx5_0, mlx5_1"]).changes_nothing();
    machine.run("set dev all pinned 0:10:0:0 5").ok();
    machine.run("set dev mlx5_1 pinned 0:10:0:0 6").ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=5", "0:10:0:0=6"]);
}

#[test]
fn every_setting_on_a_line_is_applied() {
    for start in ["set", "resource set frmr_pools dev mlx5_0"] {
        let machine = Machine::new([Device::cold(0)]);
        let run = machine.run(&format!("{start} aging 120 pinned 0:800:0:0 250 pinned 1:40:0:1 3"));
        assert_eq!(run.ok(), "");
        assert_eq!(machine.pins(0), "0:800:0:0=250 1:40:0:1=3");
        let pools = machine.pools(0);
        assert_eq!((pools.aging_period, pools.live()), (120, 253));
    }
}

#[test]
fn every_setting_is_checked_before_the_first_is_sent() {
    let start = "set aging 5 pinned 0:10:0:0 5";
    overlapping(0).run(&format!("{start} pinned 0:zz:0:0 5")).is_misuse(&["zz"]);
    overlapping(0).run(&format!("{start} pinned 0:800:0:0 9")).says(1, &[]).changes_nothing();
}

#[test]
fn a_failure_part_of_the_way_says_what_was_done() {
    let run =
        Machine::new([Device::cold(0)]).run("set aging 5 pinned 0:10:0:0 5 pinned 2:20:0:0 5");
    run.says(
        1,
        &["done: dev mlx5_0 aging 5", "done: dev mlx5_0 pinned 0:10:0:0 5", "cannot pin 2:20:0:0"],
    );
}

#[test]
fn a_dry_run_prints_the_plan() {
    let run = overlapping(0).run("set aging 2m pinned 0:10:0:0 5 --dry-run");
    let plan = ["dev mlx5_0 aging 120", "dev mlx5_0 pinned 0:10:0:0 5"];
    assert_eq!(settings(run.changes_nothing().ok()), plan);
}

#[test]
fn the_one_larger_pool_is_pinned_by_its_own_key() {
    let machine = Machine::new([Device::cold(0).with_pool("0:fff:0:0", [0; 4])]);
    machine.run("set pinned 0:800:0:0 5").says(0, &["0:800:0:0", "0:fff:0:0"]);
    assert_eq!(machine.pins(0), "0:fff:0:0=5");
    assert_eq!(machine.pools(0).undersized, 0);
}

#[test]
fn a_key_that_may_reach_two_pools_is_refused() {
    let run = overlapping(0).run("set pinned 0:800:0:0 9");
    run.says(1, &["0:800:0:0 and 0:fff:0:0 overlap", "or a boot"]).changes_nothing();

    let device = Device::cold(0).with_pool("0:900:0:0", [0; 4]).with_pool("0:a00:0:0", [0; 4]);
    let run = Machine::new([device]).run("set pinned 0:800:0:0 9");
    run.says(1, &["0:900:0:0 and 0:a00:0:0 overlap", "Pin 0:a00:0:0 instead"]).changes_nothing();
}

#[test]
fn a_shadowed_pools_pin_can_be_lowered() {
    for machine in (0..10).map(overlapping) {
        machine.run("set pinned 0:800:0:0 1").ok();
        assert_eq!(machine.pins(0), "0:800:0:0=1 0:fff:0:0=2");
    }
}

#[test]
fn resource_set_sends_a_loose_pin_and_names_the_pool_that_it_hit() {
    let mut strays = 0;
    for machine in (0..10).map(overlapping) {
        let run = machine.run("resource set frmr_pools dev mlx5_0 pinned 0:800:0:0 9");
        if machine.pins(0) == "0:800:0:0=9 0:fff:0:0=2" {
            run.ok();
        } else {
            assert_eq!(machine.pins(0), "0:800:0:0=6 0:fff:0:0=9");
            run.says(0, &["warning", "0:fff:0:0"]);
            strays += 1;
        }
    }
    assert!((1..10).contains(&strays));
}

#[test]
fn a_key_works_as_it_was_shown() {
    for start in ["set", "resource set frmr_pools dev mlx5_0"] {
        let machine = Machine::new([Device::cold(0).with_pool("0:2:8:0", [0, 1, 1, 0])]);
        machine.run(&format!("{start} pinned 0:2:8:0 5")).ok();
        assert_eq!(machine.pins(0), "0:2:8:0=5");
    }
}

#[test]
fn a_key_that_the_driver_rewrote_is_reported() {
    let machine = Machine::new([Device::cold(0)]);
    machine.run("set pinned 0:40:7:0 5").says(0, &["rewrote", "0:40:7:0", "0:40:0:0"]);
    assert_eq!(machine.pins(0), "0:40:0:0=5");
}

#[test]
fn a_failed_pin_leaves_the_previous_count_and_handles() {
    for start in ["set", "resource set frmr_pools dev mlx5_0"] {
        for budget in [10, 3000] {
            let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [4, 0, 0, 4])]);
            machine.pools(0).budget = Some(budget);
            let run = machine.run(&format!("{start} pinned 0:10:0:0 5000"));
            run.says(1, &["too many handles", "back at 4"]);
            assert_eq!(machine.pins(0), "0:10:0:0=4");
            assert_eq!(machine.pools(0).live(), 4);
        }
    }
}

#[test]
fn a_pin_that_the_kernel_takes_but_does_not_keep_is_a_failure() {
    for key in ["0:10:0:0", "0:10:1:0"] {
        let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [0; 4])]);
        machine.intercept(|kernel, request| match request.command {
            command::POOLS_SET => deliver(vec![request.ack(Ok(()))]),
            _ => deliver(kernel.answer(request)),
        });
        machine.run(&format!("set pinned {key} 5")).says(1, &["0:10:"]);
    }
}

#[test]
fn a_larger_pool_that_appears_and_takes_the_pin_is_reported_and_unpinned() {
    // No guard can be made, and the device is idle until the very moment of the send.
    let machine = Machine::new([Device::cold(0).with_pool("0:1ffe:0:0", [0; 4])]);
    machine.intercept(|kernel, request| {
        if matches!(pin_of(request), Some((_, 1..))) {
            kernel.devices[0].pools.as_mut().unwrap().all.entry(key("0:fff:0:0")).or_default();
        }
        deliver(kernel.answer(request))
    });
    machine.run("set pinned 0:800:0:0 5").says(1, &["0:800:0:0", "0:fff:0:0"]);
    assert_eq!(machine.pins(0), "");
    assert_eq!(machine.pools(0).live(), 0, "the undersized handles are gone");
}

#[test]
fn a_failed_pin_spares_the_handles_that_were_idle() {
    let machine = Machine::new([Device::cold(0).with_pool("0:40:0:0", [5000, 0, 5000, 0])]);
    machine.pools(0).budget = Some(6000);
    machine.run("set pinned 0:40:0:0 9000").says(1, &["too many handles", "back at 0"]);
    assert!(machine.pools(0).live() >= 5000);
}

#[test]
fn a_mistyped_unpin_creates_no_pool_that_hides_another() {
    let machine = Machine::new([Device::cold(0).with_pool("0:1000:0:0", [9, 0, 0, 9])]);
    machine.run("set pinned 0:1001:0:0 0").changes_nothing().ok();
    machine.run("set pinned 0:1000:0:0 20").ok();
}

#[test]
fn a_refusal_offers_only_a_pin_that_would_work() {
    let device = Device::cold(0).with_pool("0:800:0:0", [0; 4]).with_pool("0:fff:0:0", [0; 4]);
    let machine = Machine::new([device.with_pool("0:1800:0:0", [0; 4])]);
    let run = machine.run("set pinned 0:800:0:0 5");
    assert!(!run.says(1, &["0:fff:0:0", "or a boot"]).err().contains("instead"));
    machine.run("set pinned 0:fff:0:0 5").says(1, &["Pin 0:1800:0:0 instead"]);
    machine.run("set pinned 0:1800:0:0 5").ok();
}

#[test]
fn a_refusal_looks_past_the_pools_that_cannot_be_pinned_either() {
    let pools = ["0:a:0:0", "0:c:0:0", "0:e:0:0", "0:f:8:0", "0:20:0:0"];
    let machine = Machine::new([pools
        .iter()
        .fold(Device::cold(0), |device, key| device.with_pool(key, [0; 4]))]);
    for key in ["0:9:0:0", "0:a:0:0", "0:c:0:0"] {
        machine.run(&format!("set pinned {key} 5")).says(1, &["Pin 0:e:0:0 instead"]);
    }
    machine.run("set pinned 0:e:0:0 5").ok();
}

#[test]
fn a_count_above_the_limit_on_regions_is_refused() {
    let machine = Machine::new([Device::cold(0)]);
    let run = machine.run(&format!("set pinned 0:10:0:0 {}", REGION_LIMIT + 1));
    run.says(1, &["too many handles", &REGION_LIMIT.to_string()]).changes_nothing();
    machine.run(&format!("set pinned 0:10:0:0 {REGION_LIMIT}")).ok();
}

#[test]
fn a_large_pin_is_raised_in_steps() {
    for start in ["set pinned 0:10:0:0", "resource set frmr_pools pinned 0:10:0:0"] {
        let machine = Machine::new([Device { region_limit: None, ..Device::cold(0) }]);
        machine.run(&format!("{start} 3000000")).ok();
        let pools = machine.pools(0);
        assert_eq!(pools.created, 3_000_000);
        // The kernel warns above this.
        assert!(pools.longest_stride <= 1 << 20);
    }
}

#[test]
fn a_terminal_sees_progress_and_then_an_empty_line() {
    let mut machine = Machine::new([Device::cold(0)]);
    machine.is_terminal = true;
    machine.run("set pinned 0:10:0:0 5").says(0, &["created the empty pool 0:20:0:0"]);
    let run = machine.run("set pinned 0:10:0:0 100000");
    let states: Vec<&str> = run.says(0, &["of 100000"]).err().split_terminator('\r').collect();
    let (wipe, shown) = states.split_last().unwrap();
    assert!(shown.len() > 2 && shown.iter().all(|state| state.len() <= wipe.len()), "{run}");
    assert_eq!(wipe.trim(), "");
}
