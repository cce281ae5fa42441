//! What is printed, and the commands in it.

use std::process::Command;

use super::*;

fn down(device: Device) -> Device {
    device.with_port(1, Port { state: Some(DOWN), ..port() })
}

#[test]
fn a_healthy_machine_gets_no_finding_and_no_dump_of_regions() {
    assert_finds(&machine([card()]), "", "the fabric and the other end were not.");
    let run = machine([card()]).run("status");
    assert!(!run.ok().contains("Not seen"), "{run}");
    assert!(run.requests.iter().all(|request| request.command != command::MR_GET));
}

#[test]
fn eight_cards_get_a_row_each() {
    let run = machine((0..8).map(card_at)).run("status");
    assert_eq!(run.ok().lines().filter(|line| line.starts_with("mlx5_")).count(), 8, "{run}");
    assert!(run.ok().lines().count() <= 22, "{run}");
}

#[test]
fn unused_devices_are_summed_up_and_their_finding_is_said_once() {
    let unused = (4..27).map(|index| down(Device::plain(index)));
    let machine = machine((0..4).map(card_at).chain(unused));
    assert_finds(&machine, &["port-down"; 23].join(" "), "Likewise rxe5, rxe6, rxe7 and 19 more.");
    let run = machine.run("status");
    assert!(run.ok().lines().count() <= 22 && run.ok().contains("23 devices that"), "{run}");
}

#[test]
fn working_ports_are_shown_however_many_are_idle() {
    let run = machine([card()].into_iter().chain((1..20).map(Device::plain))).run("status");
    assert_eq!(run.ok().matches("ACTIVE").count(), 20, "{run}");
}

#[test]
fn one_device_gets_its_details() {
    let machine = machine([card(), card_at(1).with_port(1, Port::on("eth1"))]);
    for line in ["status mlx5_1", "status dev mlx5_1", "status eth1"] {
        assert!(
            machine.run(line).ok().starts_with("mlx5_1 at 0000:08:00.1, port 1 ACTIVE on eth1\n")
        );
    }
    machine.run("status mlx5_7").says(1, &["unknown device"]);
}

#[test]
fn a_command_means_just_its_device_after_a_shell_has_read_it() {
    let names: [&[u8]; 12] = [
        b"a;>ran",
        b"it's",
        b"$(id)",
        b"a b",
        b"*",
        b"all",
        b"pf",
        b"ALL",
        b"-j",
        b"help",
        b"a\x1b[2J\n",
        b"\xff",
    ];
    for name in names {
        let machine = machine([card(), down(Device::plain(1).named(name)), Device::plain(2)]);
        let command = next(&machine, "port-down");
        assert!(command.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{command:?}");
        let scratch = Scratch::new();
        let directory = scratch.file("bait", "").with_file_name("");
        let script = format!("frmr() {{ printf '%s\\0' \"$@\"; }}; {command}");
        let read =
            Command::new("bash").args(["-c", &script]).current_dir(&directory).output().unwrap();
        assert_eq!(directory.read_dir().unwrap().count(), 1, "{command}");
        let run = machine.run_words(
            read.stdout
                .split(|&byte| byte == 0)
                .filter(|it| !it.is_empty())
                .map(Bytes::from)
                .collect(),
        );
        assert!(run.ok().lines().count() == 1 && run.ok().contains("state DOWN"), "{run}");
    }
}

#[test]
fn it_says_what_it_could_not_see() {
    let mut bare = Machine::new([card().with("ctx", &[word(CTXN, 2)])]);
    bare.has_debugfs = false;
    assert_eq!(json(bare.run("-j status").ok())["unseen"].len(), 4);
    assert_finds(&bare, "", "debugfs");
}

#[test]
fn a_capture_keeps_a_settings_file_that_is_not_text() {
    assert_finds(
        &machine([card()]).with_file(SETTINGS, "a\0g\0i\0n\0g\0"),
        "bad-settings!",
        "UTF-16",
    );
}

#[test]
fn an_older_capture_says_what_it_lacks_and_raises_nothing_for_it() {
    for path in ["captures/version-1", "release/captures/objects", "release/captures/names"] {
        let path = in_repository(&format!("tests/{path}.pcap"));
        let run = Machine::new([]).run_on("status --check --from FILE", &path);
        assert!(run.ok().replace('\n', " ").contains("an older frmr made this capture"), "{run}");
    }
}

#[test]
fn of_several_captures_only_the_last_is_read() {
    let run = replay("demo", "status --from absent.pcap");
    run.says(1, &["only the last --from is read", "absent.pcap"]);
    assert!(replay("demo", "suggest --from FILE").err().lines().all(|it| !it.contains("--from")));
}
