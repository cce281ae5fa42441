//! What `suggest` and `save` promise of the next boot, whichever pool the kernel picks.

use super::sim::pools::{RELAXED_ORDERING, REMOTE_ATOMIC};
use super::support::*;

const FLAGS: [u32; 4] = [0, 0, REMOTE_ATOMIC, RELAXED_ORDERING];

fn boot(seed: u64) -> Machine {
    let machine = Machine::new([Device::cold(0)]);
    machine.pools(0).random = Random(seed);
    machine
}

/// The same regions, of mixed sizes and flags, come and go for the same seed.
fn run_workload(machine: &Machine, seed: u64) {
    let (mut random, mut pools, mut regions) = (Random(seed), machine.pools(0), Vec::new());
    let sizes: Vec<u64> =
        (0..=random.below(20)).map(|_| 1 + (random.below(4096) >> random.below(12))).collect();
    for step in 0..400 {
        if !regions.is_empty() && random.one_in(3) {
            pools.deregister(regions.swap_remove(random.below(regions.len() as u64) as usize));
        } else {
            let key =
                Key { blocks: random.pick(&sizes), flags: random.pick(&FLAGS), ..Key::default() };
            regions.push(pools.register(key));
        }
        if step % 50 == 0 {
            pools.age();
        }
    }
}

fn total(suggestion: &str) -> u64 {
    settings(suggestion)
        .iter()
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

fn peaks(machine: &Machine) -> u64 {
    machine.pools(0).all.values().map(|pool| pool.max_in_use).sum()
}

/// Boots with these settings, and expects the workload to create no handle.
fn warm_boot(settings: &str, seed: u64) -> Machine {
    let machine = boot(!seed);
    machine.apply(settings).ok_at_a_cost();
    let created = machine.pools(0).created;
    run_workload(&machine, seed);
    let pools = machine.pools(0);
    assert_eq!((pools.created, pools.undersized), (created, 0), "seed {seed}:\n{settings}");
    drop(pools);
    machine
}

#[test]
fn after_suggest_the_workload_creates_no_handle() {
    for seed in 0..100 {
        let cold = boot(seed);
        run_workload(&cold, seed);
        let first = cold.run("suggest");
        assert!((1..=2 * peaks(&cold)).contains(&total(first.ok())), "seed {seed}: {first}");

        let warm = warm_boot(first.ok(), seed);
        let second = warm.run("suggest");
        assert_eq!(total(second.ok()), peaks(&warm), "seed {seed}: {second}");
        warm_boot(second.ok(), seed);
    }
}

#[test]
fn saved_pins_come_back_on_a_fresh_boot() {
    for seed in 0..100 {
        let (old, mut random) = (boot(seed), Random(seed));
        for _ in 0..=random.below(30) {
            let (vendor, ats) = (random.below(2), random.below(2) as u8);
            let key = Key {
                vendor,
                ats,
                blocks: 1 + random.below(64),
                flags: random.pick(&FLAGS),
                kernel_vendor: 0,
            };
            old.pools(0).all.entry(key).or_default().pinned = random.below(600) as u32;
        }
        let saved = old.run("save");
        let new = boot(!seed);
        new.apply(saved.ok()).ok_at_a_cost();
        assert_eq!(new.pins(0), old.pins(0), "seed {seed}");
        assert_eq!(settings(new.run("save").ok()), settings(saved.ok()), "seed {seed}");
        let pools = new.pools(0);
        assert_eq!((pools.live(), pools.undersized), (total(saved.ok()), 0), "seed {seed}");
    }
}
