//! `apply`, against the simulated pools.

use crate::tests::sim::kernel::pin_of;
use crate::tests::sim::pools::Pools;
use crate::tests::support::*;

fn cold() -> Machine {
    Machine::new([Device::cold(0)])
}

#[test]
fn it_pins_in_ascending_size_so_that_each_pool_gets_its_place() {
    let machine = cold();
    let run = machine.apply("pinned 0:fff:0:0 3\npinned 0:800:0:0 2\npinned 0:500:0:0 1\naging 9");
    let changes = ["aging 9", "pinned 0:500:0:0 1", "pinned 0:800:0:0 2", "pinned 0:fff:0:0 3"];
    assert_eq!(settings(run.ok()), changes.map(|change| format!("dev mlx5_0 {change}")));
    assert_eq!(machine.pins(0), "0:500:0:0=1 0:800:0:0=2 0:fff:0:0=3");
}

#[test]
fn it_changes_only_what_differs() {
    let machine = cold();
    let file = "pinned 0:800:0:0 2\npinned 0:fff:0:0 3\npinned 0:10:7:0 4\n";
    machine.apply(file).says(0, &[]);
    assert_eq!(machine.apply(file).changes_nothing().ok(), "");
    let run = machine.apply(file.replace(" 3", " 8"));
    assert_eq!(
        (settings(run.ok()), run.changes().iter().filter(|it| pin_of(it).unwrap().1 > 0).count()),
        (vec!["dev mlx5_0 pinned 0:fff:0:0 8"], 1)
    );
}

#[test]
fn a_count_of_0_means_the_same_in_the_second_run() {
    for file in ["pinned 0:6:0:0 0\npinned 0:a:0:0 700", "pinned 0:6:0:0 0\npinned 0:a:8:0 700"] {
        let machine = cold();
        machine.pools(0).kept_flags = 0;
        for _ in 0..2 {
            machine.apply(file).says(0, &[]);
            assert_eq!(machine.pins(0), "0:a:0:0=700");
        }
    }
}

#[test]
fn a_second_run_is_content_with_a_shadowed_pool_that_lost_a_flag() {
    let machine = cold();
    machine.pools(0).kept_flags = 0;
    let file = "pinned 0:17:8:0 9\npinned 0:18:0:0 2";
    machine.apply(file).says(0, &["rewrote"]);
    assert_eq!(machine.apply(file).ok(), "");
    assert_eq!(machine.pins(0), "0:17:0:0=9 0:18:0:0=2");
}

#[test]
fn the_later_line_wins() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    let file = "dev mlx5_0 aging 1 pinned 0:10:0:0 1\ndev all aging 2 pinned 0:10:0:0 2\n\
                dev 0000:08:00.1 aging 3 pinned 0x0:0x10:0:0 3";
    machine.apply(file).ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=2", "0:10:0:0=3"]);
    assert_eq!([0, 1].map(|position| machine.pools(position).aging_period), [2, 3]);
}

#[test]
fn it_repairs_a_pool_that_lacks_its_handles() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [2, 1, 1, 1000])]);
    assert_eq!(settings(machine.apply("pinned 0:10:0:0 1000").ok()).len(), 1);
    assert_eq!(machine.pools(0).live(), 1000);
}

#[test]
fn the_counts_of_two_keys_for_one_pool_add_up() {
    let machine = Machine::new([Device::cold(0).with_pool("0:fff:0:0", [0; 4])]);
    machine.apply("pinned 0:800:0:0 2\n\npinned 0:fff:0:0 3").says(0, &[]);
    assert_eq!(machine.pins(0), "0:fff:0:0=5");

    // These meet only once the driver has dropped their flags.
    let machine = cold();
    machine.apply("pinned 0:10:1:0 2\npinned 0:10:5:0 3").says(0, &[]);
    assert_eq!(machine.pins(0), "0:10:0:0=5");
}

#[test]
fn the_same_period_is_not_sent_again_while_handles_are_aging() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [9, 0, 9, 0])]);
    let sends = |file: &str, seconds: u64| {
        machine.uptime.set(seconds * 1000);
        machine.apply(file).says(0, &[]).changes().len()
    };
    assert_eq!([0, 30, 179].map(|time| sends("aging 60", time)), [1, 0, 0]);
    assert_eq!(sends("aging 60", 180), 1, "another tool may have changed it");
    assert_eq!(sends("aging 61", 181), 1);
    assert_eq!(machine.run("set aging 61").changes().len(), 1);
}

#[test]
fn it_goes_on_after_a_failure_and_lists_what_was_not_done() {
    let device = Device::cold(0).with_pool("0:800:0:0", [0; 4]).with_pool("0:fff:0:0", [0; 4]);
    let machine = Machine::new([device]);
    let file = "pinned 2:10:0:0 1\npinned 0:800:0:0 2\ndev gone aging 3\npinned 0:4000:0:0 4";
    let run = machine.apply(file);
    run.says(
        1,
        &["not done", "input:1:", "driver refuses", "input:2:", "or a boot", "input:3:", "'gone'"],
    );
    assert_eq!(settings(run.out()), ["dev mlx5_0 pinned 0:4000:0:0 4"]);
    assert_eq!(machine.pins(0), "0:4000:0:0=4");
}

#[test]
fn a_line_for_several_devices_is_content_with_those_that_have_pools() {
    let machine =
        Machine::new([Device::plain(0).named("mlx5_0"), Device::cold(1), Device::plain(2)]);
    machine.apply("aging 5\ndev all pinned 0:10:0:0 1\ndev mlx5_* pinned 0:40:0:0 2").ok();
    assert_eq!(machine.pins(1), "0:10:0:0=1 0:40:0:0=2");
    machine.apply("dev rxe* pinned 0:10:0:0 1").says(1, &["input:1:", "rxe2", "no FRMR pools"]);
}

#[test]
fn it_can_keep_to_one_device() {
    let machine = Machine::new([Device::cold(0), Device::cold(1), Device::plain(2)]);
    let file = "dev all pinned 0:10:0:0 1\ndev mlx5_0 aging 5\ndev absent aging 5";
    machine.run_with("apply FILE dev mlx5_1", file).ok();
    machine.run_with("apply FILE dev rxe2", file).ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["", "0:10:0:0=1"]);
    assert_eq!(machine.pools(0).aging_period, 60);
}

#[test]
fn a_dry_run_and_a_check_change_nothing_and_need_no_privilege() {
    let machine = Machine::new([Device::cold(0)
        .with_pool("0:10:0:0", [4, 0, 0, 4])
        .with_pool("0:40:0:0", [1, 0, 0, 9])]);
    machine.kernel().is_privileged = false;
    let run = |options: &str, file: &str| {
        let run = machine.run_with(&format!("apply FILE {options}"), file);
        (run.changes_nothing().status, settings(run.out()).join("; "))
    };
    assert_eq!(run("--dry-run", "pinned 0:10:0:0 5"), (0, "dev mlx5_0 pinned 0:10:0:0 5".into()));
    assert_eq!(run("--check", "pinned 0:10:0:0 5"), (3, "dev mlx5_0 pinned 0:10:0:0 5".into()));
    assert_eq!(run("--check", "aging 5 pinned 0:10:0:0 4"), (0, String::new()));
    assert_eq!(run("--check", "pinned 0:10:7:0 4").0, 0, "the driver drops these flags");
    assert_eq!(run("--check", "pinned 0:40:0:0 9").0, 3, "it lacks its handles");
    assert_eq!(
        run("--check --prune", "pinned 0:10:0:0 4"),
        (3, "dev mlx5_0 pinned 0:40:0:0 0".into())
    );
}

#[test]
fn a_card_is_presumed_to_keep_the_ordering_flags_and_no_others() {
    let machine = Machine::new([Device::cold(0).with_pool("0:8:0:0", [9, 0, 0, 9])]);
    for (flags, status) in [("8", 0), ("100000", 3), ("200000", 3)] {
        let run = machine.run_with("apply FILE --check", format!("pinned 0:8:{flags}:0 9"));
        assert_eq!(run.status, status, "{run}");
    }
}

#[test]
fn a_check_of_a_cold_device_says_that_apply_would_help() {
    let run = cold().run_with("apply FILE --check", "dev mlx5_0 pinned 0:8:0:0 9");
    assert!(!run.says(3, &["input:1: mlx5_0", "'frmr apply'"]).err().contains("cannot"), "{run}");
}

#[test]
fn a_check_works_on_a_capture() {
    let scratch = Scratch::new();
    let check = |count: u32| {
        let file = scratch.file("frmr.conf", format!("dev all pinned 0:10:0:0 {count}"));
        let words = ["apply".into(), file, "--check".into(), "--from".into(), capture_path("demo")];
        Machine::new([])
            .run_words(words.map(|word| word.into_os_string().into_encoded_bytes()).into())
    };
    assert_eq!((check(64).status, check(65).status), (0, 3));
}

#[test]
fn pruning_unpins_what_the_file_does_not_name() {
    let device =
        Device::cold(0).with_pool("0:10:0:0", [1, 0, 0, 1]).with_pool("0:40:0:0", [2, 0, 0, 2]);
    let machine = Machine::new([device, Device::cold(1).with_pool("0:10:0:0", [1, 0, 0, 1])]);
    let file = "dev mlx5_0 pinned 0:40:7:0 2";
    machine.apply(file).changes_nothing();
    machine.run_with("apply FILE --prune", file).ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:40:0:0=2", ""]);
}

#[test]
fn pruning_spares_a_pool_that_a_line_may_turn_out_to_name() {
    let device =
        Device::cold(0).with_pool("0:1:0:0", [1, 0, 0, 1]).with_pool("0:5:0:0", [700, 0, 0, 700]);
    let machine = Machine::new([device]);
    machine.pools(0).kept_flags = 0;
    let run = machine.run_with("apply FILE --prune", "pinned 0:1:8:0 1\npinned 0:3:8:0 700");
    assert_eq!(run.says(0, &[]).out(), "");
    assert_eq!(machine.pins(0), "0:1:0:0=1 0:5:0:0=700");
}

#[test]
fn pruning_reports_a_pool_that_no_key_reaches_alone() {
    let pools = [("0:700:0:0", 0), ("0:800:0:0", 5), ("0:900:0:0", 0)];
    let device =
        pools.iter().fold(Device::cold(0), |it, &(key, pin)| it.with_pool(key, [pin, 0, 0, pin]));
    let run = Machine::new([device]).run_with("apply FILE --prune", "");
    run.says(1, &["0:800:0:0", "0:900:0:0"]).changes_nothing();
}

#[test]
fn it_waits_for_a_device_and_then_for_its_pools() {
    let machine = Machine::new([]);
    machine.on_sleep(|kernel, now| {
        match kernel.devices.first_mut() {
            None if now >= 1000 => kernel.devices.push(Device { pools: None, ..Device::cold(0) }),
            Some(device) if now >= 2000 => {
                device.name = "rocep8s0f0".into();
                device.pools.get_or_insert_with(|| Pools::new(0));
            }
            _ => {}
        }
        now
    });
    machine.run_with("apply FILE --wait 1m", "dev 0000:08:00.0 pinned 0:10:0:0 5").ok();
    assert_eq!(machine.pins(0), "0:10:0:0=5");
    assert!((2000..2300).contains(&machine.uptime.get()), "{}", machine.uptime.get());
}

#[test]
fn it_waits_no_longer_than_it_was_told_and_sets_the_period_once() {
    let machine = cold();
    let run = machine.run_with("apply FILE --wait 2.5", "dev mlx5_0 aging 5\ndev late aging 5");
    assert_eq!(run.says(1, &["input:2:", "'late'"]).changes().len(), 1);
    assert_eq!(machine.uptime.get(), 2500);
}

#[test]
fn it_plans_from_a_listing_that_it_made_under_the_lock() {
    let machine = cold();
    let run = machine.apply("pinned 0:10:0:0 5");
    let locked = &run.requests[machine.locked_after.get().unwrap()..];
    let first = |command| locked.iter().position(|request| request.command == command).unwrap();
    assert!(first(command::POOLS_GET) < first(command::POOLS_SET));
}

fn dumps(run: &Run) -> usize {
    run.requests.iter().filter(|request| request.is_dump()).count()
}

#[test]
fn ten_thousand_lines_take_no_dump_each() {
    // Sizes 0x1388 to 0x270f, with and without ats.
    let line = |number: u32| format!("pinned 0:{:x}:0:{} 1\n", 5000 + number / 2, number % 2);
    let machine = cold();
    let run = machine.apply((0..10_000).rev().map(line).collect::<String>());
    assert_eq!(run.ok_at_a_cost().lines().count(), 10_000);
    assert_eq!(machine.pools(0).pins().len(), 10_000);
    assert!(dumps(&run) < 10);
}

#[test]
fn a_full_card_costs_no_listing_for_each_line() {
    let machine = Machine::new([Device::cold(0)]);
    machine.pools(0).budget = Some(1);
    let run = machine
        .apply(String::from_iter((1..=300).map(|size| format!("pinned 0:{size:x}:9:0 5\n"))));
    run.says(1, &["too many handles"]);
    assert_eq!(machine.pins(0), "");
    assert!(dumps(&run) < 10);
}

#[test]
fn one_device_is_checked_on_its_own() {
    let machine =
        Machine::new([Device::cold(0).with_pool("0:10:0:0", [5, 0, 0, 5]), Device::cold(1)]);
    let file = "dev all pinned 0:10:0:0 5\n";
    machine.run_with("apply FILE --check dev mlx5_0", file).ok();
    machine.run_with("apply FILE --check dev mlx5_1", file).says(3, &["mlx5_1"]);
    machine
        .run_with("apply FILE dev mlx5_1", "dev mlx5_0 aging 5\n")
        .says(0, &["mlx5_1: no line"])
        .changes_nothing();
}
