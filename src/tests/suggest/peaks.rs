//! The pins that `suggest` writes.

use crate::tests::suggest::save::merge;
use crate::tests::support::*;

/// A card whose pools have had these peaks.
fn card(index: u32, peaks: &[(&str, u32)]) -> Device {
    peaks.iter().fold(Device::cold(index), |it, (key, peak)| it.with_pool(key, [0, 0, *peak, 0]))
}

fn after(peaks: &[(&str, u32)]) -> Machine {
    Machine::new([card(0, peaks)])
}

/// Each pin as `BLOCKS=COUNT`, with the blocks in hexadecimal.
fn pins(text: &str) -> String {
    let pin = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        format!("{:x}={}", key(words[3]).blocks, words[4])
    };
    let mut lines = settings(text);
    lines.sort_by_key(|line| key(line.split(' ').nth(3).unwrap()).blocks);
    Vec::from_iter(lines.into_iter().map(pin)).join(" ")
}

#[test]
fn a_peak_gets_spares_beside_it_and_a_ladder_of_pools() {
    let run = after(&[("0:10:0:0", 80)]).run("suggest");
    assert_eq!(pins(run.ok()), "1=0 2=10 4=20 8=40 10=80 20=40 40=0");
    for evidence in ["peak 80 in 0:10:0:0", "40 spare", "total 190 handles", "23 KiB", "80 regions"]
    {
        assert!(run.ok().contains(evidence), "{evidence}: {run}");
    }
}

#[test]
fn exact_counts_a_peak_in_each_power_of_two_that_its_pool_may_have_served() {
    let machine = after(&[("0:10:0:0", 30), ("0:18:0:0", 7)]);
    let run = machine.run("suggest --exact");
    assert_eq!(pins(run.ok()), "10=37 20=7");
    assert!(run.ok().contains("30 in 0:10:0:0 + peak 7 in 0:18:0:0"), "{run}");
    assert_eq!(pins(machine.run("suggest --exact --headroom 50%").ok()), "10=56 20=11");
}

#[test]
fn large_pools_get_no_spares_and_no_size_that_a_card_may_refuse() {
    let suggested = |peaks: &[(&str, u32)]| pins(after(peaks).run("suggest").ok());
    assert_eq!(suggested(&[("0:140000:0:0", 64), ("0:10001:0:0", 2)]), "10001=2 140000=64");
    assert_eq!(suggested(&[("0:5000:0:0", 1), ("0:7000:0:0", 2)]), "4000=3 8000=3");
    assert_eq!(suggested(&[("0:10000:0:0", 1), ("0:10001:0:0", 2)]), "10001=3");
}

#[test]
fn it_warns_of_what_it_cannot_pin_and_of_a_total_near_the_limit() {
    let warnings = |device| {
        let run = Machine::new([device]).run("suggest --exact");
        String::from_iter(run.ok().lines().filter(|line| line.contains("warning")))
    };
    let used = || card(0, &[("0:10:0:0", 30)]);
    assert!(warnings(used().with_pool("0:8:0:0:7", [0, 4, 4, 0])).contains("cannot pin 0:8:0:0:7"));
    assert!(warnings(Device { region_limit: Some(37), ..used() }).contains("limit of 37"));
    assert_eq!(warnings(Device { region_limit: Some(38), ..used() }), "");
}

#[test]
fn a_small_job_does_not_undo_what_was_learned() {
    let (_, learned) = merge(&after(&[("0:10:0:0", 80)]), "suggest", "");
    let small = after(&[("0:1:0:0", 3), ("0:10:0:0", 1)]);
    let (run, kept) = merge(&small, "suggest", &learned);
    assert_eq!(pins(&kept), "1=4 2=10 4=20 8=40 10=80 20=40 40=0");
    assert_eq!(run.err(), "frmr: mlx5_0: 0:1:0:0 goes from 0 to 4 handles\n");
    assert!(kept.contains("total 194 handles") && kept.contains("this run counted 4 regions"));
    let (again, same) = merge(&small, "suggest", &kept);
    assert_eq!((again.ok(), same), ("", kept));
    assert_eq!(pins(&merge(&small, "suggest --replace --exact", &learned).1), "1=3 10=1");
}

#[test]
fn pins_that_kept_a_boot_warm_do_not_grow() {
    let (_, learned) = merge(&after(&[("0:10:0:0", 80)]), "suggest", "");
    let boot = |peak_of_8| {
        let machine = Machine::new([Device::cold(0)]);
        machine.apply(&learned).ok();
        machine.pools(0).pool(key("0:10:0:0")).max_in_use = 80 - peak_of_8;
        machine.pools(0).pool(key("0:8:0:0")).max_in_use = peak_of_8;
        pins(&merge(&machine, "suggest", &learned).1)
    };
    assert_eq!(boot(40), pins(&learned));
    assert_eq!(boot(48), "1=6 2=16 4=32 8=80 10=80 20=40 40=0");
}

#[test]
fn a_cap_leaves_out_what_saves_least_for_its_memory() {
    let machine = after(&[("0:1:0:0", 100), ("0:1000:0:0", 100)]);
    let run = machine.run("suggest --exact --max-memory 1M");
    assert_eq!(pins(run.ok()), "1=100 1000=31");
    assert!(run.ok().contains("left out 69 handles of 0:1000:0:0"), "{run}");
}

#[test]
fn a_cap_leaves_out_spares_first_and_then_the_pins_of_earlier_runs() {
    let machine = after(&[("0:10:0:0", 80)]);
    let capped = |cap| {
        let old = "dev 0000:08:00.0 pinned 0:1000:0:0 9  # [frmr: peak 9]\n";
        merge(&machine, &format!("suggest --max-handles {cap}"), old)
    };
    assert_eq!(pins(&capped(100).1), "1=0 2=1 4=2 8=4 10=80 20=4 40=0 1000=9");
    let (run, file) = capped(84);
    run.says(0, &["left out 5 handles of 0:1000:0:0"]);
    assert_eq!(pins(&file), "1=0 2=0 4=0 8=0 10=80 20=0 1000=4");
}

#[test]
fn a_workload_that_just_fits_under_the_cap_gets_its_own_pools() {
    let run = after(&[("0:3:0:0", 200), ("0:101:0:0", 100)]).run("suggest --max-handles 400");
    assert_eq!(pins(run.ok()), "1=0 3=200 10=0 20=0 40=0 80=0 101=100");
}

#[test]
fn each_line_tells_the_size_of_its_regions() {
    let run = after(&[("0:10:0:0", 80)]).run("suggest");
    let line = |key| run.ok().lines().find(|line| line.contains(key)).unwrap();
    assert!(line(" 0:10:0:0 80").contains("up to 64 KiB"), "{run}");
    assert!(line(" 0:40:0:0 0").contains("up to 256 KiB"), "{run}");
}

#[test]
fn where_handles_are_short_each_pool_gets_the_same_share() {
    let run = after(&[("0:10:0:0", 80), ("0:1:0:0", 100)]).run("suggest --max-handles 135");
    assert_eq!(pins(run.ok()), "1=75 2=0 4=0 8=0 10=60 20=0");
    let cuts = run.ok().lines().filter(|line| line.contains("handles of 0:10:0:0"));
    let [cut] = Vec::from_iter(cuts)[..] else { panic!("{run}") };
    assert!(cut.contains("left out 20 handles"), "{run}");
}

#[test]
fn a_line_under_the_name_from_before_the_rename_gets_a_warning() {
    let machine = Machine::new([card(0, &[("0:10:0:0", 8)]).named("rocep8s0f0")]);
    let old = "dev mlx5_* pinned 0:18:0:0 5\ndev 0000:09:00.0 pinned 0:18:0:0 5\n";
    let (run, new) = merge(&machine, "suggest", old);
    assert!(!run.says(0, &["frmr.conf:1: warning", "0:18:0:0"]).err().contains("conf:2"));
    assert!(new.starts_with(old));
}

#[test]
fn a_fleet_gets_the_highest_count_of_each_pool() {
    let scratch = Scratch::new();
    let from = |name: &str, cards: Vec<Device>| {
        format!(
            "--from {}",
            scratch.file(name, Machine::new(cards).run("capture").stdout).display()
        )
    };
    let a = from("a", vec![card(0, &[("0:10:0:0", 5), ("0:20:0:0", 9)])]);
    let b = from("b", vec![card(0, &[("0:10:0:0", 7)]), card(1, &[("0:40:0:0", 2)])]);
    let laptop = Machine::new([]);
    let run = laptop.run(&format!("suggest --exact {a} {b}"));
    assert_eq!(pins(run.ok()), "10=7 20=9 40=2");
    assert_eq!(settings(run.ok())[2], "dev 0000:08:00.1 pinned 0:40:0:0 2");

    let line = format!("suggest --exact --as pf {b} {a}");
    let (_, file) = merge(&laptop, &line, "dev pf pinned 0:10:0:0 8\n");
    assert_eq!(pins(&file), "10=8 20=9 40=2");
    assert!(settings(&file).iter().all(|line| line.starts_with("dev pf ")));
    laptop.run(&format!("suggest --from /absent {a}")).says(1, &["/absent"]);
    let empty = from("empty", Vec::new());
    laptop.run(&format!("suggest {a} {empty}")).says(1, &["empty: ", "no RDMA devices"]);
    laptop.run("suggest --as a#b").is_misuse(&["a#b"]);
}

#[test]
fn a_cap_says_so_if_a_persons_lines_already_pass_it() {
    let old = "dev pf pinned 0:1000:0:0 25000  # for the weekly job\n";
    let (run, new) = merge(&after(&[("0:10:0:0", 80)]), "suggest --max-memory 256M", old);
    run.says(0, &["other lines already pass the cap", "left out 80 handles of 0:10:0:0"]);
    assert_eq!(new, old);
}

#[test]
fn a_peak_in_a_persons_pool_is_pinned_there() {
    let old = "dev pf pinned 0:c:0:0 50\n";
    assert_eq!(merge(&after(&[("0:c:0:0", 50)]), "suggest", old).1, old);
    let raised = merge(&after(&[("0:c:0:0", 70)]), "suggest --exact", old).1;
    assert_eq!(settings(&raised), [old.trim_end(), "dev 0000:08:00.0 pinned 0:c:0:0 70"]);
}

#[test]
fn the_devices_share_half_of_the_memory() {
    // A handle of 0x1000 blocks takes 32 KiB, so there is room for 1024.
    let peaks = [100, 2000, 3000].into_iter().zip(0..);
    let mut machine = Machine::new(peaks.map(|(peak, index)| card(index, &[("0:1000:0:0", peak)])));
    machine.memory = 64 << 20;
    let (run, new) = merge(&machine, "suggest --exact", "");
    run.says(0, &["half of the machine's memory"]);
    assert_eq!(pins(&new), "1000=100 1000=462 1000=462");
    assert_eq!(pins(machine.run("suggest --exact").ok()), pins(&new));
}
