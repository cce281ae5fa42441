//! The simulated pools do what the real kernel's did, step by step.

use std::fmt::Write;

use rustix::io::Errno;

use super::sim::pools::Pools;
use super::support::*;

#[test]
fn the_model_follows_the_recorded_kernel() {
    let (mut pools, mut regions) = (Pools::new(0), Vec::new());
    for (step, recorded) in transcript("pool-steps") {
        let mut state = String::new();
        match step.split(' ').collect::<Vec<_>>()[..] {
            ["pin", text, count] => {
                state += match pools.pin(key(text), count.parse().unwrap()) {
                    Ok(()) => "",
                    Err(Errno::INVAL) => "error: Invalid argument\n",
                    Err(Errno::OPNOTSUPP) => "error: Operation not supported\n",
                    Err(Errno::NOMEM) => "error: Cannot allocate memory\n",
                    Err(errno) => panic!("{step}: {errno}"),
                }
            }
            ["hold", text, count] => {
                regions.extend((0..count.parse().unwrap()).map(|_| pools.register(key(text))));
            }
            ["release"] => regions.drain(..).for_each(|pool| pools.deregister(pool)),
            ["budget", count] => pools.budget = count.parse().ok(),
            _ => panic!("unknown step '{step}'"),
        }
        pools.run_due_passes();

        writeln!(state, "created {} live {}", pools.created, pools.live()).unwrap();
        for (key, pool) in pools.all.iter().rev() {
            let (idle, used, peak, pin) = (pool.idle(), pool.in_use, pool.max_in_use, pool.pinned);
            let counters = format!("queue {idle} in_use {used} max_in_use {peak} pinned {pin}");
            writeln!(state, "dev mlx5_0 key {key} {counters} ").unwrap();
        }
        assert_eq!(state, text(&recorded), "after '{step}'");
    }
}

#[test]
fn the_seed_picks_among_overlapping_pools() {
    let landings: Vec<Key> = (0..20)
        .map(|seed| {
            let mut pools = Pools::new(seed);
            pools.register(key("0:800:0:0"));
            pools.register(key("0:fff:0:0"));
            pools.pin(key("0:800:0:0"), 5).unwrap();
            let landed = *pools.pins().keys().next().unwrap();
            assert_eq!(pools.undersized, if landed.blocks == 0xfff { 4 } else { 0 });
            landed
        })
        .collect();
    assert!(landings.contains(&key("0:800:0:0")) && landings.contains(&key("0:fff:0:0")));
}
