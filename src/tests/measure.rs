//! `measure`, on the simulated machine, which starts no process.

use rustix::io::Errno;

use super::support::*;

fn card() -> Device {
    Device { driver: Some(1), ..Device::cold(0) }
}

/// The command leaves `after` in the place of `before`.
fn changing(before: Device, after: Device) -> Machine {
    let (machine, mut after) = (Machine::new([before]), Some(after));
    machine.on_sleep(move |kernel, now| {
        kernel.devices = Vec::from_iter(after.take());
        now
    });
    machine
}

#[test]
fn all_after_the_dashes_is_the_commands() {
    let machine = Machine::new([card()]);
    let run = machine.run("measure dev mlx5_0 -- dev -j --help -- --output");
    run.says(0, &["mlx5_0: ", "not only the command"]).changes_nothing();
    assert_eq!(run.out(), "");
    assert_eq!(text(&machine.programs.take().concat().join(&b' ')), "dev -j --help -- --output");
}

#[test]
fn a_wrong_line_starts_nothing() {
    let machine = Machine::new([card()]);
    for line in ["measure", "measure --", "measure job", "measure dev mlx5_0", "-- measure job"] {
        machine.run(line).is_misuse(&["needs '--' and then a command"]);
    }
    machine.run("measure dev -- job").is_misuse(&["'dev' needs a value"]);
    machine.run("measure dev mlx5_0 more -- job").is_misuse(&["unexpected 'more'"]);
    machine.run("measure --from x -- job").is_misuse(&["--from does not go with measure"]);
    machine.run_with("-b FILE", "measure -- job\n").is_misuse(&["in a batch"]);
    machine.run("measure dev absent -- job").says(1, &["unknown device", "was not started"]);
    machine.run("measure --output /absent/report -- job").says(1, &["cannot write"]);
    assert!(machine.programs.take().is_empty());
}

#[test]
fn the_status_is_the_commands_as_a_shell_gives_it() {
    for (ending, status, phrase) in [
        (Ok(2), 2, "mlx5_0: "),
        (Err(Errno::NOENT), 127, "cannot run 'job'"),
        (Err(Errno::ACCESS), 126, "cannot run 'job'"),
    ] {
        let mut machine = Machine::new([card()]);
        machine.ending = ending;
        machine.run("measure -- job").says(status, &[phrase]);
    }
}

#[test]
fn a_failure_to_measure_is_told_and_leaves_the_status() {
    let mut machine = Machine::new([card()]);
    machine.ending = Ok(7);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        deliver(if listings > 1 { Vec::new() } else { kernel.answer(request) })
    });
    machine.run("measure -- job").says(7, &["has run, but cannot be measured"]);
}

#[test]
fn only_a_new_peak_proves_handles_that_have_gone() {
    let with = |idle, peak| card().with_pool("0:10:0:0", [idle, 0, peak, 0]);
    for (after, least) in [(with(0, 90), 80), (with(0, 50), 0), (with(30, 50), 20)] {
        let run = changing(with(10, 50), after).run("-j measure --output - -- job");
        let device = &json(run.ok())["devices"][0];
        assert!(device["outcome"] == "lower-bound" && device["handles_created"] == least, "{run}");
    }
}

#[test]
fn flushes_are_no_errors() {
    let with = |errors, flushes| {
        let port = Port::default().counting("rx_dct_connect", errors, None);
        let port = port.counting("req_cqe_error", errors, None);
        card().with_port(1, port.counting("req_cqe_flush_error", flushes, None))
    };
    let run = changing(with(5, 4), with(1009, 998)).run("measure -- job");
    run.says(0, &["Port 1: req_cqe_error rose by 10. It counts failures."]);
    assert_eq!(run.err().matches("rose").count(), 1, "{run}");
    let run = changing(with(5, 4), with(105, 104)).run("measure -- job");
    assert!(!run.err().contains("rose"), "{run}");
}

#[test]
fn it_says_when_a_drivers_counters_are_unknown() {
    let device = card().with_port(1, Port::default().counting("novel_err", 1, None));
    Machine::new([device]).run("measure -- job").says(0, &["does not know this driver's counters"]);
}

#[test]
fn a_run_that_was_nearly_warm_gets_no_cure() {
    for (peak, is_cold) in [(1050, false), (1060, true)] {
        let with = |held| card().with_pool("0:10:0:0", [held, 0, held, 1000]);
        let run = changing(with(1000), with(peak)).run("measure -- job");
        assert_eq!(run.err().contains("frmr suggest"), is_cold, "{run}");
    }
}
