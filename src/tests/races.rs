//! A workload that creates pools while pins are being sent.

use super::support::*;

fn in_use(device: Device) -> Machine {
    Machine::new([device.with("ctx", &[word(CTXN, 1)])])
}

#[test]
fn a_pin_whose_guard_is_in_the_file_never_makes_undersized_handles() {
    let file = "pinned 0:8:0:0 600\npinned 0:10:0:0 600\npinned 0:20:0:0 600\npinned 0:40:0:0 0";
    let mut statuses = [0; 2];
    for seed in 0..300 {
        let (machine, mut random) = (in_use(Device::cold(0)), Random(seed));
        machine.pools(0).random = Random(!seed);
        machine.intercept(move |kernel, request| {
            if random.one_in(6) {
                let region = Key { blocks: 5 + random.below(60), ..Key::default() };
                kernel.devices[0].pools.as_mut().unwrap().register(region);
            }
            deliver(kernel.answer(request))
        });
        let run = machine.apply(file);
        assert_eq!(machine.pools(0).undersized, 0, "seed {seed}: {run}");
        statuses[usize::from(run.status)] += 1;
    }
    assert!(statuses.iter().all(|&count| count > 20), "{statuses:?}");
}

#[test]
fn no_pool_is_created_that_was_not_named() {
    let machine = in_use(Device::cold(0));
    machine.apply("pinned 0:8:0:0 5\npinned 0:40:0:0 5").ok();
    assert_eq!(Vec::from_iter(machine.pools(0).all.keys().map(|key| key.blocks)), [8, 0x40]);
}

#[test]
fn a_stray_pin_is_mended_before_the_next_pin() {
    let machine = in_use(Device::cold(0).with_pool("0:8:0:0", [0; 4]));
    machine.intercept(|kernel, request| {
        let pools = kernel.devices[0].pools.as_mut().unwrap();
        match super::sim::kernel::pin_of(request) {
            // The kernel's tree sends the pin to a pool that has just appeared.
            Some((sent, 5)) if sent.blocks == 8 => {
                let stray = pools.all.entry(key("0:f:0:0")).or_default();
                (stray.pinned, stray.fresh) = (5, 5);
                return deliver(vec![request.ack(Ok(()))]);
            }
            Some((_, 7)) => assert_eq!(pools.pool(key("0:f:0:0")).held(), 0),
            _ => {}
        }
        deliver(kernel.answer(request))
    });
    machine.apply("pinned 0:8:0:0 5\npinned 0:100:0:0 7").says(1, &["0:f:0:0", "emptied"]);
    assert_eq!(machine.pins(0), "0:100:0:0=7");
}
