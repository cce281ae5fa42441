//! One file on cards that keep different parts of a key, and refuse different sizes.

use crate::tests::sim::pools::{RELAXED_ORDERING, UNORDERED};
use crate::tests::suggest::save::merge;
use crate::tests::support::*;

const FLAGS: [(u32, &str); 3] =
    [(0, ""), (RELAXED_ORDERING, ",relaxed"), (UNORDERED, ",unordered")];

fn card(seed: u64) -> Machine {
    let (machine, mut random) = (Machine::new([Device::cold(0)]), Random(seed));
    let mut pools = machine.pools(0);
    pools.kept_flags = random.pick(&[0, RELAXED_ORDERING, RELAXED_ORDERING | UNORDERED]);
    pools.too_many_blocks = random.pick(&[1 << 17, 1 << 32]);
    (pools.has_ats, pools.random) = (random.one_in(2), random);
    drop(pools);
    machine
}

/// Each is a count, a number of pages and an entry of [`FLAGS`].
type Workload = Vec<(u64, u64, (u32, &'static str))>;

fn workload(random: &mut Random) -> Workload {
    let regions = |_| {
        (1 + random.below(30), 1 + (random.below(1 << 18) >> random.below(18)), random.pick(&FLAGS))
    };
    (0..4).map(regions).collect()
}

/// Gives how many handles it had to create. Regions that are too large bypass the pools.
fn run(machine: &Machine, workload: &Workload) -> u64 {
    let mut pools = machine.pools(0);
    let (created, mut held) = (pools.created, Vec::new());
    for &(count, blocks, (flags, _)) in workload {
        let key = Key { blocks, flags: flags & pools.kept_flags, ..Key::default() };
        if blocks.next_power_of_two() < pools.too_many_blocks {
            held.extend((0..count).map(|_| pools.register(key)));
        }
    }
    held.into_iter().for_each(|pool| pools.deregister(pool));
    pools.created - created
}

/// Applies `file` twice to a fresh card, and expects the workload to be warm.
#[track_caller]
fn boot_warm(seed: u64, file: &str, workload: &Workload) -> Machine {
    let machine = card(seed);
    let first = machine.apply(file);
    let pins = machine.pools(0).pins();
    let scene = format!("card {seed}:\n{file}{first}");
    assert_eq!(first.status, 0, "{scene}");
    for key in pins.keys() {
        assert_eq!(machine.pools(0).matching(*key), [*key], "an overlap on {scene}");
    }
    let second = machine.apply(file);
    assert_eq!((second.status, second.out(), machine.pools(0).pins()), (0, "", pins), "{scene}");
    assert_eq!((run(&machine, workload), { machine.pools(0).undersized }), (0, 0), "{scene}");
    machine
}

#[test]
fn described_regions_are_warm_on_every_card() {
    for seed in 0..150 {
        let workload = workload(&mut Random(!seed));
        let words = workload
            .iter()
            .map(|(count, pages, (_, flag))| format!(" regions {count} {}{flag}", pages * 4096));
        let suggested =
            Machine::new([]).run(&format!("suggest --page-size 4K{}", String::from_iter(words)));
        boot_warm(seed, suggested.ok(), &workload);
    }
}

#[test]
fn what_a_fleet_has_learned_fits_each_of_its_cards_and_does_not_grow() {
    for seed in (0..180).step_by(3) {
        let (workload, scratch) = (workload(&mut Random(!seed)), Scratch::new());
        let from = |machine: Machine, name: u64| {
            let capture = scratch.file(&name.to_string(), machine.run("capture").stdout);
            format!(" --from {}", capture.display())
        };
        let learn = |captures: String, old: &str| {
            merge(&Machine::new([]), &format!("suggest --as pf{captures}"), old).1
        };
        let cold = |seed| {
            let machine = card(seed);
            run(&machine, &[workload.as_slice(), &[(1, 1, FLAGS[0])]].concat());
            from(machine, seed)
        };
        let file = learn((seed..seed + 3).map(cold).collect(), "");
        for seed in seed..seed + 3 {
            let warm = boot_warm(seed, &file, &workload);
            assert_eq!(
                settings(&merge(&warm, "suggest --as pf", &file).1),
                settings(&file),
                "card {seed}"
            );
        }
    }
}

#[test]
fn a_folded_key_lowers_no_pin_that_the_settings_leave_out() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [500, 0, 0, 500])]);
    let file = "pinned 0:10:200000:0 100";
    machine.run_with("apply FILE --dry-run", file).says(0, &["only a real run can tell"]);
    assert_eq!(machine.apply(file).says(0, &[]).out(), "");
    assert_eq!(machine.pins(0), "0:10:0:0=500");
    machine.run_with("apply FILE --dry-run", file).ok();
    machine.apply("pinned 0:10:0:0 500 pinned 0:10:200000:0 100").says(0, &[]);
    assert_eq!(machine.pins(0), "0:10:0:0=600");
}
