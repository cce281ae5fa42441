//! What `suggest` and `save` promise of the next boot, whichever pool the kernel picks.

use crate::tests::sim::pools::{RELAXED_ORDERING, REMOTE_ATOMIC};
use crate::tests::support::*;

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
fn regions_that_keep_their_size_create_no_handle_after_suggest() {
    for seed in 0..100 {
        let cold = boot(seed);
        run_workload(&cold, seed);
        let first = cold.run("suggest");
        assert!((1..=3 * peaks(&cold)).contains(&total(first.ok())), "seed {seed}: {first}");
        let second = warm_boot(first.ok(), seed).run("suggest --exact");
        warm_boot(second.ok(), seed);
    }
}

/// Each workload's boots in one half of `spread.txt`, as the peak for each number of blocks.
fn recorded_boots(half: &str) -> Vec<(&str, Vec<(u64, u32)>)> {
    let peak =
        |word: &str| word.split_once(':').map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap()));
    let lines = half.lines().filter(|line| line.starts_with(char::is_lowercase));
    lines.map(|line| (&line[..1], line.split(' ').filter_map(peak).collect())).collect()
}

#[test]
fn the_boots_recorded_on_mlx5_are_warm() {
    let text = std::fs::read_to_string(in_repository("tests/captures/spread.txt")).unwrap();
    let (later, cold) = text.split_once("\n\n").unwrap();
    let (later, cold) = (recorded_boots(later), recorded_boots(cold));
    assert_eq!((later.len(), cold.len()), (40, 20));
    for (workload, peaks) in cold {
        let with_peak = |device: Device, (blocks, peak): &(u64, u32)| {
            device.with_pool(&format!("0:{blocks:x}:0:0"), [0, 0, *peak, 0])
        };
        let suggested =
            Machine::new([peaks.iter().fold(Device::cold(0), with_peak)]).run("suggest");
        let machine = boot(0);
        machine.apply(suggested.ok()).ok_at_a_cost();
        let pins = Vec::from_iter(machine.pools(0).pins().iter().map(|(key, n)| (key.blocks, *n)));
        let handles = |all: &[(u64, u32)]| all.iter().map(|it| it.1).sum::<u32>();
        let blocks = |all: &[(u64, u32)]| all.iter().map(|it| it.0 * u64::from(it.1)).sum::<u64>();
        assert!(handles(&pins) <= 3 * handles(&peaks) && blocks(&pins) <= 4 * blocks(&peaks));

        let (mut created, mut regions) = (0, 0);
        for (size, peak) in later.iter().filter(|it| it.0 == workload).flat_map(|it| &it.1) {
            let pinned = pins.iter().find(|pin| pin.0 == *size).map_or(0, |pin| pin.1);
            (created, regions) = (created + peak.saturating_sub(pinned), regions + peak);
        }
        assert!(created * 100 <= regions, "{workload}: {created} of {regions} after\n{suggested}");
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
