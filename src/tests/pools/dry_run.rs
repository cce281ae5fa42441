//! On an idle device, `apply` does what its dry run says.

use crate::tests::sim::pools::RELAXED_ORDERING;
use crate::tests::support::*;

fn random_key(random: &mut Random) -> Key {
    let flags = random.pick(&[0, 0, 0, RELAXED_ORDERING]);
    Key { blocks: 1 + random.below(70), flags, ..Key::default() }
}

/// A device after a workload of random sizes, and perhaps after earlier pins.
fn used_machine(random: &mut Random) -> Machine {
    let machine = Machine::new([Device::cold(0)]);
    let mut pools = machine.pools(0);
    (pools.random, pools.kept_flags) = (Random(random.next()), RELAXED_ORDERING);
    for _ in 0..1 + random.below(12) {
        let pool = pools.register(random_key(random));
        pools.deregister(pool);
        if random.one_in(5) {
            let held = pools.pool(pool).held();
            pools.pool(pool).pinned = held as u32;
        }
    }
    drop(pools);
    machine
}

#[test]
fn the_results_of_a_dry_run_are_those_of_the_real_run() {
    let mut statuses = [0; 2];
    for seed in 0..600 {
        let mut random = Random(seed);
        let machine = used_machine(&mut random);
        let file = if seed % 2 == 0 {
            machine.run("suggest").ok().to_string()
        } else {
            let line =
                |_| format!("pinned {} {}\n", random_key(&mut random), random.pick(&[0, 1, 9]));
            (0..1 + seed % 7).map(line).collect()
        };
        let line = if seed % 3 == 0 { "-j apply FILE --prune" } else { "-j apply FILE" };
        let planned = machine.run_with(&format!("{line} --dry-run"), &file);
        let done = machine.run_with(line, &file);
        let [plan, outcome] = [&planned, &done].map(|run| json(run.out())["results"].pretty(1));
        assert!(
            plan == outcome && planned.status == done.status,
            "seed {seed}:\n{file}{planned}\n{done}"
        );
        assert_eq!(machine.pools(0).undersized, 0, "seed {seed}");
        let refusals = done.err().split_once("not done:").unwrap_or_default().1;
        assert!(refusals.lines().all(|line| line.len() <= 80), "seed {seed}: {done}");
        statuses[usize::from(done.status)] += 1;
    }
    assert!(statuses.iter().all(|&count| count > 100), "{statuses:?}");
}

#[test]
fn a_new_pool_waits_for_the_pin_that_it_would_put_out_of_reach() {
    let machine = Machine::new([Device::cold(0).with_pool("0:3:0:0", [0, 0, 200, 0])]);
    machine.apply("pinned 0:2:0:0 200\npinned 0:4:0:0 200\npinned 0:8:0:0 0").says(0, &[]);
    assert_eq!(machine.pins(0), "0:3:0:0=200 0:4:0:0=200");
}

#[test]
fn a_refusal_names_the_pools_that_overlap_and_the_ways_out_come_once() {
    let device =
        |index| Device::cold(index).with_pool("0:41:0:0", [0; 4]).with_pool("0:80:0:0", [0; 4]);
    let run = Machine::new([device(0), device(1)]).run("set dev all pinned 0:40:0:0 100");
    run.says(1, &["mlx5_0", "mlx5_1", "0:41:0:0 and 0:80:0:0 overlap", "reload", "boot"]);
    assert_eq!(run.err().matches("aging 24h").count(), 1, "{run}");
    assert!(run.err().lines().all(|line| line.len() <= 80), "{run}");
}
