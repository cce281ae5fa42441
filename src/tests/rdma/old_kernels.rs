//! Linux 5.10, built after what the lab's case `old_kernel` sees of it.

use rustix::io::Errno;

use crate::tests::listing::links::fabric;
use crate::tests::support::*;

const MOVE: &str = "dev set mlx5_0 netns /dev/null name other";

/// Only exclusive mode lets a device move.
fn on_linux_5_10(machine: Machine) -> Machine {
    machine.intercept(|kernel, request| {
        let has = |kind| wire::payload(&request.body, kind).is_some();
        let refusal = |errno| vec![request.ack(Err(errno))];
        deliver(match request.command {
            command::CTX_GET.. => refusal(Errno::INVAL),
            command::STAT_GET if has(DRIVER_DETAILS) => vec![request.done(Err(Errno::INVAL))],
            command::SYS_GET => vec![request.reply(&[byte(NETNS_MODE, 1)])],
            command::SET if has(DEV_NAME) => {
                let name = wire::payload(&request.body, DEV_NAME).unwrap();
                kernel.devices[0].name = name.strip_suffix(b"\0").unwrap().into();
                vec![request.ack(Ok(()))]
            }
            command::SET if kernel.is_exclusive => {
                kernel.devices.remove(0);
                vec![request.ack(Ok(()))]
            }
            command::SET => refusal(Errno::OPNOTSUPP),
            _ => kernel.answer(request),
        })
    });
    machine
}

#[test]
fn a_device_that_was_only_renamed_is_moved_too() {
    let machine = on_linux_5_10(Machine::new([Device::cold(0)]));
    machine.kernel().is_exclusive = true;
    machine.run(MOVE).ok();
    assert!(machine.kernel().devices.is_empty());
}

#[test]
fn a_device_that_cannot_move_gets_its_name_back() {
    let machine = on_linux_5_10(Machine::new([Device::cold(0)]));
    machine.run(MOVE).says(1, &["exclusive mode"]);
    assert_eq!(machine.kernel().devices[0].name, b"mlx5_0");
}

#[test]
fn counters_are_listed_with_details_and_captured() {
    let machine = on_linux_5_10(fabric());
    let capture = machine.run("capture");
    capture.says(0, &[]);
    for line in ["-dd statistic qp show", "-dd statistic mr"] {
        let expected = fabric().run(line);
        assert_eq!(machine.run(line).ok(), expected.ok());
        let replayed = machine.run_with(&format!("--from FILE {line}"), &capture.stdout);
        assert_eq!(replayed.ok(), expected.ok());
    }
}

#[test]
fn owners_are_shown_without_the_kinds_that_cannot_be_listed() {
    let device = Device::plain(0).with("mr", &[region(1, 4096), word(PID, 70)]);
    let machine = on_linux_5_10(Machine::new([device]).with_process(70, "job"));
    let row = "dev rxe0 pid 70 comm job pd 0 cq 0 qp 0 cm_id 0 mr 1 bytes 4096 \n";
    assert_eq!(machine.run("show owner").ok(), row);
    assert!(machine.run("watch owner --count 1").ok().ends_with(row));
}

#[test]
fn features_that_the_kernel_does_not_mention_are_off() {
    let run = on_linux_5_10(fabric()).run("system");
    assert_eq!(run.ok().trim_end(), "netns shared monitor off copy-on-fork off");
}

#[test]
fn a_command_that_the_kernel_lacks_is_blamed_on_the_kernel() {
    for (line, phrase) in [
        ("statistic mode", "need Linux 5.16"),
        ("statistic mode supported", "need Linux 5.16"),
        ("statistic set link mlx5_0/1 optional-counters packets1", "need Linux 5.16"),
        ("dev add smi1 type SMI parent mlx5_0", "older than Linux 6.11"),
        ("dev delete smi0", "older than Linux 6.11"),
        ("show ctx", "too old to list ctx"),
    ] {
        on_linux_5_10(fabric()).run(line).says(1, &[phrase, "Invalid argument"]);
    }
}
