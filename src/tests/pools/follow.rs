//! `apply --follow`, on built events. It ends here when they run out.

use rustix::io::Errno;

use crate::tests::listing::monitor::event;
use crate::tests::sim::pools::Pools;
use crate::tests::support::*;

#[test]
fn a_reloaded_device_gets_its_settings_once_it_has_pools() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.announce(vec![event(1, &[]), event(0, &[]), event(4, &[])]);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        match listings {
            2 => kernel.devices.truncate(1),
            3 if kernel.devices.len() == 1 => {
                kernel.devices.push(Device { pools: None, ..Device::cold(2) })
            }
            _ => {}
        }
        deliver(kernel.answer(request))
    });
    machine.on_sleep(|kernel, now| {
        if now == 200 {
            kernel.devices[1].pools = Some(Pools::new(0));
        }
        now
    });
    let file = "dev mlx5_2 pinned 0:10:0:0 5\ndev mlx5_0 aging 9\ndev absent aging 9";
    let run = machine.run_with("apply FILE --follow", file);
    assert_eq!(settings(run.out()), ["dev mlx5_0 aging 9", "dev mlx5_2 pinned 0:10:0:0 5"]);
    assert_eq!(run.err().matches("input:3: no device fits 'absent'").count(), 1, "{run}");
    assert_eq!((run.err().lines().count(), machine.uptime.get()), (3, 200), "{run}");
}

#[test]
fn it_ends_without_the_privilege_and_refuses_what_it_cannot_do() {
    let machine = Machine::new([Device::cold(0)]);
    machine.kernel().is_privileged = false;
    machine.run_with("apply FILE --follow", "aging 5").says(1, &["CAP_NET_ADMIN", "cannot go on"]);
    machine.run("apply --follow --check").is_misuse(&["--check", "--follow"]);
}

const NO_EVENT: Delivery = Delivery::Failure(Errno::TIMEDOUT);

#[test]
fn a_device_that_comes_back_between_two_passes_counts_once() {
    let mut machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.memory = 2 << 30;
    machine.announce(vec![event(0, &[])]);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        if listings == 2 && kernel.devices[1].index == 1 {
            kernel.devices[1] = Device::cold(2);
        }
        deliver(kernel.answer(request))
    });
    machine.run_with("apply FILE --follow", "dev all pinned 0:10000:0:0 800");
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10000:0:0=800"; 2]);
}

#[test]
fn a_pin_that_has_found_no_room_is_not_tried_again() {
    let machine = Machine::new([Device::cold(0)]);
    machine.pools(0).budget = Some(300);
    machine.announce(vec![event(4, &[]), NO_EVENT, NO_EVENT]);
    let run = machine.run_with("apply FILE --follow", "aging 9\npinned 0:10:0:0 500");
    assert_eq!(run.err().matches("no room").count(), 1, "{run}");
    assert_eq!(machine.pools(0).created, 256, "one stride");
}

#[test]
fn a_pin_that_a_job_holds_up_is_tried_again_and_told_once() {
    // The larger pool leaves no place for a guard.
    let device = Device::cold(0).with_pool("0:10:0:0", [0; 4]).with_pool("0:30:0:0", [0; 4]);
    let machine = Machine::new([device.with("ctx", &[word(CTXN, 1)])]);
    machine.announce(vec![event(4, &[]), NO_EVENT, NO_EVENT]);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        if listings == 4 {
            kernel.devices[0].objects.clear();
        }
        deliver(kernel.answer(request))
    });
    let run = machine.run_with("apply FILE --follow", "aging 9\npinned 0:10:0:0 5");
    assert_eq!(settings(run.out()), ["dev mlx5_0 aging 9", "dev mlx5_0 pinned 0:10:0:0 5"]);
    assert_eq!(run.err().matches("guard can be made").count(), 1, "{run}");
}

#[test]
fn settings_that_do_not_suit_the_devices_are_told_once_and_end_nothing() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.announce(vec![event(4, &[]), event(1, &[])]);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        kernel.devices.truncate(if listings == 3 { 1 } else { 2 });
        deliver(kernel.answer(request))
    });
    let run = machine.run_with("apply FILE --follow", "pinned 0:10:0:0 5");
    assert_eq!(run.err().matches("needs 'dev DEV'").count(), 1, "{run}");
    assert_eq!(machine.pins(0), "0:10:0:0=5");
}

#[test]
fn it_waits_for_the_rdma_core() {
    let machine = Machine::new([Device::cold(0)]);
    machine.kernel().has_core = false;
    machine.on_sleep(|kernel, now| {
        kernel.has_core = now >= 5000;
        now
    });
    let run = machine.run_with("apply FILE --follow", "pinned 0:10:0:0 5");
    assert_eq!(run.err().matches("not loaded").count(), 1, "{run}");
    assert_eq!(machine.pins(0), "0:10:0:0=5");
}
