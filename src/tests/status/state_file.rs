//! `status --state`: what has risen between two runs.

use std::fs;
use std::path::PathBuf;

use super::*;

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

struct Checker {
    machine: Machine,
    path: PathBuf,
    _scratch: Scratch,
}

impl Checker {
    fn new() -> Self {
        let device =
            |index| card_at(index).with_port(1, Port::default().counting("req_cqe_error", 5, None));
        let scratch = Scratch::new();
        let path = scratch.file("other", "").with_file_name("state");
        Self {
            machine: machine([device(0), device(1)]).with_file(BOOT_ID, "first"),
            path,
            _scratch: scratch,
        }
    }

    fn count(&self, position: usize, value: u64) {
        self.machine.kernel().devices[position].port(1).counters[0].value = value;
    }

    fn run(&self, words: &str) -> Run {
        self.machine.run_on(&format!("status {words} --check --state FILE"), &self.path)
    }

    #[track_caller]
    fn sees(&self, rise: u64) {
        let run = self.run("");
        let phrase = format!("since the last check: req_cqe_error {rise}.");
        assert!(run.says(3, &[]).out().replace('\n', " ").contains(&phrase), "{run}");
    }
}

#[test]
fn each_rise_is_a_problem_once() {
    let checker = Checker::new();
    checker.run("").ok();
    checker.run("").ok();
    checker.count(0, 8);
    checker.sees(3);
    checker.run("").ok();
}

#[test]
fn a_first_failure_is_seen_too() {
    let checker = Checker::new();
    checker.count(0, 0);
    checker.run("").ok();
    checker.count(0, 1);
    checker.sees(1);
}

#[test]
fn a_boot_and_a_reload_start_afresh_and_a_rename_does_not() {
    let mut checker = Checker::new();
    checker.run("").ok();
    checker.machine.files.insert(BOOT_ID.into(), "second".into());
    checker.count(0, 9);
    checker.run("").ok();

    checker.machine.kernel().devices[1].index = 7;
    checker.count(1, 2);
    checker.run("").ok();

    checker.machine.kernel().devices[0].name = "ibp8s0".into();
    checker.count(0, 10);
    checker.sees(1);
}

#[test]
fn after_a_reset_all_that_is_counted_is_new() {
    let checker = Checker::new();
    checker.run("").ok();
    checker.count(0, 0);
    checker.run("").ok();
    checker.count(1, 2);
    checker.sees(2);
}

#[test]
fn a_device_that_is_not_read_keeps_its_reading() {
    let checker = Checker::new();
    checker.run("").ok();
    checker.count(1, 6);
    checker.run("mlx5_0").ok();
    checker.machine.kernel().devices[1].is_silent = true;
    checker.run("").says(3, &[]);
    checker.machine.kernel().devices[1].is_silent = false;
    checker.sees(1);
}

#[test]
fn a_damaged_or_foreign_file_is_set_aside() {
    let checker = Checker::new();
    checker.run("").ok();
    let whole = fs::read(&checker.path).unwrap();
    let capture = checker.machine.run("capture").stdout;
    for (count, damaged) in (6..).step_by(2).zip([&whole[..whole.len() / 2], b"garbage", &capture])
    {
        fs::write(&checker.path, damaged).unwrap();
        checker.count(0, count);
        checker.run("").says(0, &["was no state file"]);
        assert_eq!(fs::read(checker.path.with_extension("old")).unwrap(), damaged);
        checker.count(0, count + 1);
        checker.sees(1);
    }
}

#[test]
fn a_file_that_cannot_be_kept_is_an_error() {
    let machine = machine([card()]);
    let run = machine.run("status --state /absent/state");
    assert!(run.says(1, &["cannot write /absent/state"]).out().contains("ACTIVE"));
    machine.run("status --state --check").is_misuse(&["--state needs a value"]);
    machine.run("status --state -").is_misuse(&["a file of its own"]);
    machine.run("status --state a --output a").is_misuse(&["a file of its own"]);
    machine.run("status --state a --from b").is_misuse(&["--from"]);
}

#[test]
fn a_card_that_has_left_the_bus_stays_missed_until_a_boot() {
    let mut checker = Checker::new();
    for path in ["", "/0000:08:00.0", "/0000:08:00.1"] {
        checker.machine.files.insert(format!("/sys/bus/pci/devices{path}"), "".into());
    }
    checker.run("").ok();
    // It may have gone to a virtual machine.
    checker.machine.kernel().devices.pop();
    checker.run("").ok();
    checker.machine.files.remove("/sys/bus/pci/devices/0000:08:00.1");
    for _ in 0..2 {
        assert!(checker.run("").says(3, &[]).out().contains("0000:08:00.1 was here"));
    }
    checker.machine.files.insert(BOOT_ID.into(), "second".into());
    checker.run("").ok();
}

#[test]
fn counts_that_a_healthy_boot_leaves_only_matter_once_they_rise() {
    for (path, before, after) in [
        ("/sys/class/net/eth0/carrier_down_count", "2", "3"),
        (
            "/sys/class/infiniband/mlx5_0/device/aer_dev_nonfatal",
            "UnsupReq 2\nTOTAL_ERR_NONFATAL 2\n",
            "UnsupReq 2\nTOTAL_ERR_NONFATAL 3\n",
        ),
    ] {
        let mut checker =
            Checker { machine: machine([card()]).with_file(path, before), ..Checker::new() };
        assert_finds(&checker.machine, "", "");
        checker.run("").ok();
        assert_eq!(checker.machine.uptime.get(), 0);
        checker.machine.files.insert(path.into(), after.into());
        assert!(checker.run("").says(3, &[]).out().contains(path.rsplit('/').next().unwrap()));
    }
}

#[test]
fn a_virtual_function_loses_its_carrier_in_ordinary_use() {
    let machine = machine([card(), card_at(1).with_port(1, Port::on("eth1"))])
        .with_file("/sys/bus/pci/devices/0000:08:00.1/physfn", "../0000:08:00.0")
        .with_file("/sys/class/net/eth1/carrier_down_count", "rising");
    let checker = Checker { machine, ..Checker::new() };
    checker.run("").ok();
    checker.machine.uptime.set(60_000);
    checker.run("").ok();
}
