//! A workload that creates pools while pins are being sent.

use crate::tests::sim::pools::Pool;
use crate::tests::support::*;

fn in_use(device: Device) -> Machine {
    Machine::new([device.with("ctx", &[word(CTXN, 1)])])
}

#[test]
fn no_change_beside_a_job_makes_undersized_handles() {
    let mut statuses = [0; 2];
    for seed in 0..900 {
        let (machine, mut random) = (in_use(Device::cold(0)), Random(seed));
        machine.pools(0).random = Random(!seed);
        let size = |random: &mut Random| Key { blocks: 5 + random.below(120), ..Key::default() };
        for _ in 0..random.below(4) {
            let mut pools = machine.pools(0);
            let pool = pools.register(size(&mut random));
            pools.deregister(pool);
            *pools.pool(pool) = Pool { fresh: 9, pinned: 4, ..Pool::default() };
        }
        let pins = (0..1 + seed % 4).map(|_| format!("pinned {} 600 ", size(&mut random)));
        let pins = String::from_iter(pins);
        machine.intercept(move |kernel, request| {
            if random.one_in(4) {
                kernel.devices[0].pools.as_mut().unwrap().register(size(&mut random));
            }
            deliver(kernel.answer(request))
        });
        let run = match seed % 3 {
            0 => machine.apply(pins),
            1 => machine.run(&format!("set {pins}")),
            _ => machine.run("flush"),
        };
        assert_eq!(machine.pools(0).undersized, 0, "seed {seed}: {run}");
        statuses[usize::from(run.status)] += 1;
    }
    assert!(statuses.iter().all(|&count| count > 100), "{statuses:?}");
}

#[test]
fn a_pin_gets_a_guard_and_frmr_says_so() {
    let machine = in_use(Device::cold(0));
    machine.apply("pinned 0:8:0:0 5\npinned 0:40:0:0 5").says(0, &["pools 0:10:0:0 and 1 more"]);
    let sizes = Vec::from_iter(machine.pools(0).all.keys().map(|key| key.blocks));
    assert_eq!(sizes, [8, 0x10, 0x40, 0x80]);
}

#[test]
fn a_pin_that_can_have_no_guard_waits_for_the_job_to_end() {
    let device = || Device::cold(0).with_pool("0:10:0:0", [0; 4]).with_pool("0:30:0:0", [0; 4]);
    let line = "set pinned 0:10:0:0 5";
    in_use(device()).run(line).says(1, &["no guard", "Stop the workload"]).changes_nothing();
    Machine::new([device()]).run(line).ok();
}
