//! A run that goes wrong still says what it has done, and what it has not.

use rustix::io::Errno;

use crate::tests::sim::kernel::pin_of;
use crate::tests::support::*;

#[test]
fn a_run_without_a_lock_says_so_once() {
    let mut machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.can_lock = false;
    let run = machine.run("set dev all pinned 0:10:0:0 5");
    assert_eq!(run.says(0, &["cannot lock", "CAP_NET_BIND_SERVICE"]).err().lines().count(), 1);
}

#[test]
fn changed_is_true_if_the_results_cannot_be_written() {
    let machine = Machine::new([Device::cold(0)]);
    let run = machine.run_with("-j apply FILE --output /dev/full", "pinned 0:10:0:0 5");
    assert_eq!(json(run.says(1, &["/dev/full"]).out())["changed"], true);
    let run = machine.run_with("-j apply FILE --output /dev/full", "pinned 0:10:0:0 5");
    assert_eq!(json(run.says(1, &["/dev/full"]).out())["changed"], false);
}

#[test]
fn changed_is_true_if_an_error_comes_between_two_strides() {
    let machine = Machine::new([Device::cold(0)]);
    machine.intercept(|kernel, request| match pin_of(request) {
        Some((_, 600)) => deliver(Vec::new()),
        _ => deliver(kernel.answer(request)),
    });
    let run = machine.run_with("-j apply FILE", "pinned 0:10:0:0 600");
    assert_eq!(json(run.says(1, &["did not answer"]).out())["changed"], true);
    assert_eq!(machine.pins(0), "0:10:0:0=256");
}

#[test]
fn a_batch_whose_reader_has_gone_fails_only_if_a_change_is_left() {
    let mut machine = Machine::new([Device::cold(0)]);
    machine.stdout_failure = Some(Errno::PIPE);
    machine.run_with("-b FILE", "dev\nshow\nset aging 5 --dry-run\n").ok();
    for change in ["set aging 5", "flush", "dev set mlx5_0 name a", "system set netns shared"] {
        let run = machine.run_with("-b FILE", format!("dev\nshow\n{change}\n"));
        run.says(1, &["input:3: not done"]).changes_nothing();
    }
}

#[test]
fn freeing_is_true_while_the_driver_frees_what_an_earlier_run_let_go() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [0; 4])]);
    assert_eq!(json(machine.run("-j flush").ok())["freeing"], false);
    machine.on_sleep(|kernel, now| {
        kernel.devices[0].pools.as_mut().unwrap().freed += 1;
        now
    });
    assert_eq!(json(machine.run("-j flush").says(0, &["may still go on"]).out())["freeing"], true);
}
