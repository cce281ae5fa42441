//! `status`, on built machines. The lab stages the findings that depend on the kernel.

mod counters;
mod devices;
mod handles;
mod links;
mod ports;
mod screen;
mod state_file;

use super::support::*;

const SETTINGS: &str = "/etc/rdma/frmr.conf";

/// A port whose counters are mlx5's.
fn port() -> Port {
    Port::on("eth0").counting("rx_write_requests", 9, None).counting("out_of_buffer", 0, None)
}

/// Its process holds one region, out of a pinned pool.
fn card_at(index: u32) -> Device {
    Device { driver: Some(1), ..Device::cold(index) }
        .with_port(1, port())
        .with_pool("0:10:0:0", [4, 1, 1, 5])
        .with("ctx", &[word(CTXN, 1), word(PID, 70)])
        .with("mr", &[region(1, 4096), word(PID, 70)])
}

fn card() -> Device {
    card_at(0)
}

fn machine(devices: impl IntoIterator<Item = Device>) -> Machine {
    Machine::new(devices)
        .with_process(70, "trainer")
        .with_file("/sys/class", "infiniband\ninfiniband_verbs\n")
        .with_file("/proc/self/ns/pid", "pid:[4026531836]")
        .with_file("/proc/1/root", "/")
        .with_file("pinners", "70 4096 1073741824\n")
        .with_file("uverbs0", "70\n71\n")
        .with_file(SETTINGS, "dev pf pinned 0:10:0:0 5\n")
}

/// The files of `mlx5_INDEX` in `/sys`.
fn with_files(machine: Machine, index: u32, files: &[(&str, &str)]) -> Machine {
    files.iter().fold(machine, |machine, (name, text)| {
        machine.with_file(&format!("/sys/class/infiniband/mlx5_{index}/{name}"), text)
    })
}

/// What debugfs says of the commands that make a handle.
fn with_commands(machine: Machine, files: &[(&str, &str)]) -> Machine {
    files.iter().fold(machine, |machine, (name, text)| {
        machine.with_file(
            &format!("/sys/kernel/debug/mlx5/0000:08:00.0/commands/CREATE_MKEY/{name}"),
            text,
        )
    })
}

/// Expects these findings and this phrase, live and from a capture alike. A problem is written
/// `ID!`, and advice `ID`.
#[track_caller]
fn assert_finds(machine: &Machine, expected: &str, phrase: &str) {
    let found = json(machine.run("-j status").changes_nothing().ok());
    let findings = found["findings"].members().map(|it| match it["level"].as_str() {
        Some("problem") => format!("{}!", it["id"]),
        Some("advice") => it["id"].to_string(),
        level => panic!("the level is {level:?}"),
    });
    let live = machine.run("status");
    assert_eq!(Vec::from_iter(findings).join(" "), expected, "{live}");
    assert!(live.ok().replace('\n', " ").contains(phrase), "{live}");
    assert!(live.ok().lines().all(|line| line.len() < 80), "{live}");

    let has_problem = expected.contains('!');
    assert_eq!(live.ok().contains("No problem found."), !has_problem, "{live}");
    assert_eq!(machine.run("status --check").status, if has_problem { 3 } else { 0 });
    let replayed = Machine::new([]).run_with("status --from FILE", machine.run("capture").stdout);
    assert_eq!(replayed.ok(), live.ok());
}

/// The command of the first finding with this id.
fn next(machine: &Machine, id: &str) -> String {
    let found = json(machine.run("-j status").ok());
    found["findings"].members().find(|it| it["id"] == id).unwrap()["next"].to_string()
}

#[track_caller]
fn follow(machine: &Machine, id: &str) -> String {
    machine.run(next(machine, id).strip_prefix("frmr ").unwrap()).says(0, &[]).out().into()
}
