//! What the planner decides for one pin, as a table.

use crate::tests::support::*;

/// The pools as `KEY=HELD/PINNED`, the pin, and what `set` and `apply` plan to do.
const DECISIONS: [(&str, &str, &str, &str); 26] = [
    // A pool of its own.
    ("0:10:0:0=4/4", "0:10:0:0 9", "0:10:0:0", "0:10:0:0"),
    ("0:10:0:0=4/4", "0:10:0:0 4", "0:10:0:0", "keep"),
    ("0:10:0:0=2/4", "0:10:0:0 4", "0:10:0:0", "0:10:0:0"),
    ("0:10:8:0=4/4", "0:10:8:0 9", "0:10:8:0", "0:10:8:0"),
    // A new pool.
    ("0:1:0:0=1/0", "0:10:0:0 9", "0:10:0:0", "0:10:0:0"),
    ("0:20:0:0=1/0", "0:10:0:0 9", "0:10:0:0", "0:10:0:0"),
    ("1:18:0:0=1/0 0:18:0:1=1/0 0:18:8:0=1/0", "0:10:0:0 9", "0:10:0:0", "0:10:0:0"),
    ("0:1:0:0=1/0", "0:10:0:0 0", "0:10:0:0", "keep"),
    ("0:c:0:0=4/4", "0:10:0:0 0", "keep", "keep"),
    // The driver drops flags.
    ("0:10:0:0=4/4", "0:10:7:0 4", "0:10:7:0", "keep"),
    ("0:10:0:0=4/4", "0:10:7:0 9", "0:10:7:0", "0:10:0:0"),
    ("0:10:0:0=4/4 0:2:8:0=1/0", "0:10:8:0 4", "0:10:8:0", "0:10:8:0"),
    // Cards drop the first of these flags, and most keep the second.
    ("0:10:0:0=4/4", "0:10:8:0 4", "0:10:8:0", "keep"),
    ("0:18:0:0=4/4", "0:10:100000:0 9", "0:10:100000:0", "0:10:100000:0"),
    ("0:10:0:0=4/4", "0:10:100000:0 4", "0:10:100000:0", "0:10:100000:0"),
    // One larger pool serves the key.
    ("0:18:0:0=4/4", "0:10:0:0 9", "0:18:0:0", "0:18:0:0"),
    ("0:18:0:0=4/4", "0:10:0:0 4", "0:18:0:0", "keep"),
    ("0:18:0:0=4/4", "0:10:7:0 9", "0:18:0:0", "0:18:0:0"),
    ("0:18:0:0=4/4 0:28:0:0=1/0", "0:10:0:0 9", "refuse", "refuse"),
    // Several may.
    ("0:14:0:0=1/0 0:18:0:0=4/4", "0:10:0:0 9", "refuse", "refuse"),
    ("0:14:0:0=1/0 0:18:0:0=4/4", "0:10:0:0 4", "refuse", "keep"),
    // A larger pool overlaps the key's own.
    ("0:10:0:0=4/4 0:18:0:0=1/0", "0:10:0:0 9", "refuse", "refuse"),
    ("0:10:0:0=4/4 0:18:0:0=1/0", "0:10:0:0 2", "0:10:0:0", "0:10:0:0"),
    ("0:f:0:0=1/0 0:10:0:0=4/4 0:11:0:0=1/0", "0:10:0:0 2", "refuse", "refuse"),
    ("0:f:0:0=1/0 0:10:0:0=4/4 0:11:0:0=1/0", "0:10:0:0 4", "keep", "keep"),
    // More than the device's limit on regions.
    ("0:10:0:0=4/4", "0:10:0:0 524288", "refuse", "refuse"),
];

fn machine(pools: &str) -> Machine {
    let device = pools.split(' ').fold(Device::cold(0), |device, pool| {
        let (key, counts) = pool.split_once('=').unwrap();
        let (held, pinned) = counts.split_once('/').unwrap();
        device.with_pool(key, [held.parse().unwrap(), 0, 0, pinned.parse().unwrap()])
    });
    Machine::new([device])
}

fn decision(run: &Run) -> &str {
    match (run.changes_nothing().status, &column(run.out(), "pinned")[..]) {
        (0, [key]) => key,
        (0, []) => "keep",
        (1, []) => "refuse",
        _ => panic!("{run}"),
    }
}

#[test]
fn set_and_apply_decide_as_the_table_says() {
    let mut wrong = String::new();
    for (pools, pin, by_set, by_apply) in DECISIONS {
        let set = machine(pools).run(&format!("set pinned {pin} --dry-run"));
        let apply = machine(pools).run_with("apply FILE --dry-run", format!("pinned {pin}"));
        let decided = (decision(&set), decision(&apply));
        if decided != (by_set, by_apply) {
            wrong += &format!("pinned {pin} among {pools}: {decided:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
