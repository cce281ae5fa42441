//! Each thing that can be wrong with the machine has its own message.

use rustix::io::Errno;

use crate::tests::support::*;

#[test]
fn a_kernel_before_the_pools() {
    replay("linux-6.12", "show").says(1, &["Linux 7.1"]);
    let machine = recorded_machine("linux-6.12");
    for line in ["show", "-t show", "set aging 5", "flush", "save", "suggest", "watch"] {
        let run = machine.run(line);
        assert_eq!(run.says(1, &["Linux 7.1"]).changes_nothing().out(), "");
    }
    machine.apply("aging 5").says(1, &["Linux 7.1"]);
}

#[test]
fn no_devices() {
    let machine = recorded_machine("no-devices");
    assert_eq!(machine.run("show").ok(), "");
    assert_eq!(machine.run("-j show").ok(), "[]\n");
    for line in ["show dev mlx5_0", "set aging 5", "set pinned 0:1:0:0 1", "flush", "save"] {
        machine.run(line).says(1, &["no RDMA devices", "driver"]);
    }
}

#[test]
fn a_terminal_is_told_why_there_is_nothing_to_list() {
    let explanation = |devices: Vec<Device>, line: &str, phrase: &str| {
        let mut machine = Machine::new(devices);
        assert_eq!(machine.run(line).ok(), "");
        machine.is_terminal = true;
        assert_eq!(machine.run(line).says(0, &[phrase]).out(), "");
    };
    explanation(vec![], "show", "no RDMA devices");
    explanation(vec![Device::cold(0)], "show", "no pools");
    explanation(vec![Device::cold(0)], "show mr", "no memory regions");
    explanation(vec![Device::cold(0).with_pool("0:1:0:0", [0; 4])], "show queue 9", "filter");
}

#[test]
fn an_unknown_device_gets_the_known_ones() {
    let machine = Machine::new([Device::cold(0), Device::plain(1)]);
    for line in ["show", "show qp", "set aging 5", "flush", "save", "suggest", "watch"] {
        let run = machine.run(&format!("{line} dev mlx5_9"));
        run.says(1, &["unknown device 'mlx5_9'", "mlx5_0, rxe1"]).changes_nothing();
    }
}

#[test]
fn a_device_without_pools() {
    let machine = Machine::new([Device::cold(0), Device::plain(1)]);
    assert_eq!(machine.run("show dev rxe1").ok(), "");
    for setting in ["aging 5", "pinned 0:10:0:0 5"] {
        machine.run(&format!("set dev rxe1 {setting}")).says(1, &["rxe1", "no FRMR pools"]);
        Machine::new([Device::plain(0)]).run(&format!("set {setting}")).says(1, &["no FRMR pools"]);
    }
}

#[test]
fn no_privilege() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [4, 0, 4, 0])]);
    machine.kernel().is_privileged = false;
    for line in ["set aging 5", "set pinned 0:10:0:0 5", "set pinned 0:20:1:0 5", "flush"] {
        machine.run(line).says(1, &["CAP_NET_ADMIN", "root"]);
    }
    machine.apply("pinned 0:10:0:0 5").says(1, &["CAP_NET_ADMIN"]);
    for line in ["show", "set aging 5 --dry-run", "suggest", "metrics"] {
        assert_ne!(machine.run(line).ok(), "");
    }
}

#[test]
fn a_key_that_the_driver_or_the_core_refuses() {
    let machine = Machine::new([Device::cold(0)]);
    machine.run("set pinned 2:10:0:0 5").says(1, &["2:10:0:0", "driver refuses"]);
    machine.run("set pinned 0:80000:1:0 5").says(1, &["0:80000:1:0", "driver refuses"]);
    machine.run("set pinned 0:10:400:0 5").says(1, &["does not know the access flags 400"]);
    assert!(machine.pools(0).all.keys().all(|key| key.blocks == 0), "nothing but a probe");
}

#[test]
fn a_driver_without_raw_dumps() {
    Machine::new([Device::cold(0)]).run("-r show mr").says(1, &["no raw dump", "-r"]);
}

#[test]
fn a_closed_pipe_stops_the_listing_and_a_full_disk_fails_it() {
    let many = |device: Device| (0..2000).fold(device, |it, n| it.with("mr", &[region(n, 1)]));
    let mut machine = Machine::new([many(Device::cold(0)), Device::cold(1)]);
    machine.stdout_failure = Some(Errno::PIPE);
    let run = machine.run("show mr");
    run.ok();
    assert!(run.requests.iter().all(|request| request.device() != Some(1)));

    machine.stdout_failure = Some(Errno::NOSPC);
    for line in ["show mr", "show summary", "metrics", "help", "-j watch"] {
        machine.run(line).says(1, &["cannot write stdout", "No space"]);
    }
}

#[test]
fn a_command_with_no_result_leaves_the_output_file_alone() {
    let (machine, scratch) = (Machine::new([Device::cold(0)]), Scratch::new());
    let batch = scratch.file("batch", "shwo\n");
    let file = scratch.file("frmr.conf", "aging 5\n");
    for (line, status) in [
        ("suggest --help", 0),
        ("", 0),
        ("-V", 0),
        ("set aging 120", 2),
        ("-j show qp link mlx5_0/9", 1),
        (&format!("-b {}", batch.display()), 2),
    ] {
        assert_eq!(
            machine.run_on(&format!("{line} --output FILE"), &file).status,
            status,
            "{line}"
        );
        assert_eq!(std::fs::read(&file).unwrap(), b"aging 5\n", "{line}");
    }
}
