//! `status`, on built machines. The lab stages each finding for real.

use super::sim::ports::{DOWN, Port};
use super::support::*;

const PCI: &str = "/sys/bus/pci/devices";
const SETTINGS: &str = "/etc/rdma/frmr.conf";

/// Its process holds one region, out of a pinned pool.
fn card() -> Device {
    Device { driver: Some(1), ..Device::cold(0) }
        .with_port(
            1,
            Port::on("eth0").counting("rx_dct_connect", 9, None).counting(
                "req_cqe_flush_error",
                9,
                None,
            ),
        )
        .with_pool("0:10:0:0", [4, 1, 1, 5])
        .with("ctx", &[word(CTXN, 1), word(PID, 70)])
        .with("mr", &[region(1, 4096), word(PID, 70)])
}

fn machine(devices: impl IntoIterator<Item = Device>) -> Machine {
    Machine::new(devices)
        .with_process(70, "trainer")
        .with_file("/sys/class", "infiniband\n")
        .with_file("/proc/self/ns/pid", "pid:[4026531836]")
        .with_file("pinners", "70 4096 8388608\n")
        .with_file("uverbs0", "70\n71\n")
        .with_file(SETTINGS, "dev pf pinned 0:10:0:0 5\n")
}

/// Expects these findings and this phrase, live and from a capture alike.
#[track_caller]
fn assert_finds(machine: Machine, ids: &[&str], phrase: &str) {
    let found = json(machine.run("-j status").changes_nothing().ok());
    assert_eq!(Vec::from_iter(found["findings"].members().map(|it| it["id"].to_string())), ids);
    let live = machine.run("status");
    assert!(live.ok().replace('\n', " ").contains(phrase), "{live}");
    assert!(live.ok().lines().all(|line| line.len() < 80), "{live}");
    let replayed = Machine::new([]).run_with("status --from FILE", machine.run("capture").stdout);
    assert_eq!(replayed.ok(), live.ok());
}

#[test]
fn a_healthy_machine_gets_one_line_and_no_dump_of_regions() {
    assert_finds(machine([card()]), &[], "Nothing is wrong.");
    let run = machine([card()]).run("status");
    assert!(!run.ok().contains("Not seen"), "{run}");
    assert!(run.requests.iter().all(|request| request.command != command::MR_GET));
}

#[test]
fn a_missing_device_has_its_cause() {
    assert_finds(machine([]), &["no-device"], "no RDMA device");
    let with_card = machine([])
        .with_file(PCI, "0000:08:00.0\n")
        .with_file(&format!("{PCI}/0000:08:00.0/vendor"), "0x15b3\n")
        .with_file(&format!("{PCI}/0000:08:00.0/class"), "0x020700\n");
    assert_finds(with_card, &["no-driver"], "0000:08:00.0");
    let exclusive = machine([]);
    exclusive.kernel().is_exclusive = true;
    assert_finds(exclusive, &["other-namespace"], "exclusive");
}

#[test]
fn ports_come_before_their_counters() {
    let port = Port { state: Some(DOWN), ..Port::default() }
        .counting("rx_dct_connect", 0, None)
        .counting("out_of_buffer", 7, None);
    let ids = ["port-down", "error-counters"];
    assert_finds(machine([card().with_port(2, port)]), &ids, "out_of_buffer is at 7");
}

#[test]
fn a_near_limit_names_who_holds_most() {
    let limited = |device| machine([Device { region_limit: Some(6), ..device }]);
    assert_finds(limited(card()), &["near-limit"], "4 of them are idle");
    let busy = card().with_pool("0:10:0:0", [0, 5, 5, 5]);
    assert_finds(limited(busy), &["near-limit"], "trainer (pid 70) holds most");
}

#[test]
fn pins_are_held_to_the_file() {
    let with = |file| machine([card()]).with_file(SETTINGS, file);
    assert_finds(with("pinned 0:10:0:0 5 pinned 0:40:0:0 1"), &["pins-differ"], "1 of 2 pools");
    let two = machine([card(), Device::cold(1)]).with_file(SETTINGS, "pinned 0:10:0:0 5");
    assert_finds(two, &["bad-settings"], "needs 'dev DEV'");
    assert_finds(with("pinned 0:10:0:0 five"), &["bad-settings"], "frmr.conf:1");
    assert_finds(
        machine([card().with_pool("0:10:0:0", [1, 1, 1, 5])]),
        &["short-pool"],
        "2 of its 5",
    );
}

#[test]
fn the_advice_for_pins_covers_the_kernels_command_line() {
    let booted = machine([card()]).with_file("parameters", "frmr.set=dev,pf,pinned,0:10:0:0,9\n");
    let found = json(booted.run("-j status").ok());
    assert_eq!(found["findings"][0]["id"], "pins-differ");
    let advice = found["findings"][0]["next"].to_string();
    booted.run(advice.strip_prefix("frmr ").unwrap()).ok();
    assert_eq!(booted.pins(0), "0:10:0:0=9");
}

#[test]
fn cold_registrations_and_idle_memory() {
    let with = |key, counters| machine([card().with_pool(key, counters)]);
    assert_finds(with("0:40:0:0", [0, 0, 99, 0]), &[], "at least 99");
    assert_finds(with("0:40:0:0", [300, 0, 400, 300]), &["cold-registrations"], "At least 100");
    assert_finds(with("0:40000:0:0", [8192, 0, 0, 0]), &["idle-memory"], "16 GiB");
}

#[test]
fn processes_near_their_limit_or_gone() {
    let pinning = machine([card()]).with_file("pinners", "70 8000000 8388608\n");
    assert_finds(pinning, &["locked-memory"], "trainer (pid 70) uses 7.6 MiB of its 8 MiB");
    assert_finds(
        machine([card().with("ctx", &[word(CTXN, 2)])]),
        &["orphans"],
        "kept by a process (pid 71).",
    );
}

#[test]
fn it_says_what_it_could_not_see() {
    let mut bare = Machine::new([card().with("ctx", &[word(CTXN, 2)])]);
    bare.has_debugfs = false;
    assert_eq!(json(bare.run("-j status").ok())["unseen"].len(), 4);
    assert_finds(bare, &[], "debugfs");
}
