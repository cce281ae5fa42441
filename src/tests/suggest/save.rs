//! What `suggest` and `save` print, and how they merge it into a file.

use std::fs;

use crate::tests::support::*;

fn used(index: u32) -> Device {
    Device::cold(index).with_pool("0:10:0:0", [3, 2, 30, 5])
}

/// Runs `line` with `--output` on a file that holds `old`, and gives the file.
pub fn merge(machine: &Machine, line: &str, old: &str) -> (Run, String) {
    let scratch = Scratch::new();
    let path = scratch.file("frmr.conf", old);
    (machine.run_on(&format!("{line} --output FILE"), &path), fs::read_to_string(path).unwrap())
}

#[test]
fn a_device_is_written_by_what_outlasts_its_name() {
    let bare = |index| Device { pci_address: None, ..used(index) };
    let devices = [used(0), bare(1), Device { guid: 0, ..bare(2) }];
    let run = Machine::new(devices).run("save");
    let ids = ["0000:08:00.0", "0002:c903:00a1:0001", "mlx5_2"];
    run.says(0, &["mlx5_2: warning", "may change at the next boot"]);
    assert_eq!(settings(run.out()), ids.map(|id| format!("dev {id} pinned 0:10:0:0 5")));
    assert!(run.out().contains("aging period cannot be read back"));

    let renamed = Machine::new([Device::cold(0).named("rocep8s0f0")]);
    renamed.apply(Machine::new([used(0)]).run("save").ok()).ok();
    assert_eq!(renamed.pins(0), "0:10:0:0=5");
}

#[test]
fn a_file_keeps_its_periods_its_comments_and_its_lines_for_other_devices() {
    let old = "# ours\naging 120\ndev mlx5_0 aging 7 pinned 0:99:0:0 1\n\
               dev mlx5_1 pinned 0:99:0:0 2\ndev absent pinned 0:99:0:0 3\n";
    for (command, count) in [("save", 5), ("suggest --exact --replace", 30)] {
        let machine = Machine::new([used(0), used(1)]);
        let (run, new) = merge(&machine, &format!("{command} dev mlx5_0"), old);
        assert_eq!(run.says(0, &[]).out(), "");
        let kept = [
            "aging 120",
            "dev mlx5_0 aging 7",
            "dev mlx5_1 pinned 0:99:0:0 2",
            "dev absent pinned 0:99:0:0 3",
        ];
        let pin = format!("dev 0000:08:00.0 pinned 0:10:0:0 {count}");
        assert_eq!(settings(&new), [&kept[..], &[&pin]].concat());
        assert!(new.starts_with("# ours\n"));
        assert_eq!(merge(&machine, &format!("{command} dev mlx5_0"), &new).1, new, "a second run");
    }
}

#[test]
fn an_empty_result_leaves_the_file() {
    let old = "dev all pinned 0:10:0:0 5\n";
    for command in ["save", "suggest"] {
        for devices in [vec![], vec![Device::cold(0).with_pool("0:10:0:0", [0; 4])]] {
            let (run, new) = merge(&Machine::new(devices), command, old);
            assert_eq!((run.status, new.as_str()), (1, old), "{run}");
        }
    }
}

#[test]
fn a_device_that_fails_keeps_its_lines() {
    let machine = Machine::new([used(0), used(1)]);
    machine.intercept(|kernel, request| {
        let answer = kernel.answer(request);
        kernel.devices.truncate(1);
        deliver(answer)
    });
    let (run, new) = merge(&machine, "save", "dev mlx5_1 pinned 0:99:0:0 2\n");
    run.says(1, &["mlx5_1"]);
    assert_eq!(
        settings(&new),
        ["dev mlx5_1 pinned 0:99:0:0 2", "dev 0000:08:00.0 pinned 0:10:0:0 5"]
    );
}

#[test]
fn a_file_that_is_no_settings_file_is_left() {
    let (run, new) = merge(&Machine::new([used(0)]), "save", "root:x:0:0\n");
    run.says(2, &["frmr.conf:1:"]);
    assert_eq!(new, "root:x:0:0\n");
}

#[test]
fn a_shared_line_stays_for_the_others() {
    // The same pool by a key that the driver rewrites, one far off, a larger and a smaller one.
    for (shared, pool, overlaps) in [
        ("0:10:7:0", "0:10:0:0", false),
        ("0:40:0:0", "0:40:0:0", false),
        ("0:18:0:0", "0:18:0:0", true),
        ("0:c:0:0", "0:c:0:0", true),
    ] {
        let old = format!("dev all pinned {shared} 1  # why\n");
        let (run, new) = merge(&Machine::new([used(0), used(1)]), "save dev mlx5_0", &old);
        run.says(0, &[&format!("mlx5_0: {shared} goes from 1 to")]);
        assert_eq!(run.err().contains("frmr.conf:1: warning"), overlaps, "{run}");
        assert!(new.starts_with(&old), "{new}");
        let rebooted = Machine::new([Device::cold(0), Device::cold(1)]);
        rebooted.apply(new).says(0, &[]);
        assert_eq!(
            [rebooted.pins(0), rebooted.pins(1)],
            ["0:10:0:0=5".into(), format!("{pool}=1")]
        );
    }
}

#[test]
fn save_keeps_the_guards_of_the_pins_that_it_writes() {
    let old = "dev mlx5_0 pinned 0:8:0:0 0 pinned 0:10:0:0 9 pinned 0:20:0:0 4 pinned 0:40:0:0 1\n";
    let new = merge(&Machine::new([used(0)]), "save", old).1;
    let pins = ["0:8:0:0 0", "0:10:0:0 5", "0:20:0:0 0"];
    assert_eq!(settings(&new), pins.map(|pin| format!("dev 0000:08:00.0 pinned {pin}")));
}

#[test]
fn a_line_for_a_wildcard_goes_before_the_exceptions_of_other_machines() {
    let old = "aging 5\ndev 0000:5e:00.0 pinned 0:1:0:0 70\n";
    let new = merge(&Machine::new([]), "suggest --exact regions 9 1", old).1;
    assert_eq!(
        settings(&new)[1..],
        ["dev pf pinned 0:1:0:0 9", "dev 0000:5e:00.0 pinned 0:1:0:0 70"]
    );
}

#[test]
fn a_device_in_another_machine_has_the_lines_that_would_mean_it() {
    let suggest =
        |old| merge(&Machine::new([]), "suggest --exact regions 9 64K,odp dev mlx5_0", old);
    for old in ["dev mlx5_* pinned 0:10:0:0 500\n", "dev pf pinned 0:10:0:0 500\n"] {
        assert_eq!(settings(&suggest(old).1), [old.trim_end(), "dev mlx5_0 pinned 0:20:0:0 9"]);
    }
    for old in ["dev all pinned 0:c:0:0 500\n", "dev pf pinned 0:c:0:0 500\n"] {
        let (run, new) = suggest(old);
        run.says(0, &["frmr.conf:1: warning", "0:c:0:0 overlaps"]);
        assert!(new.starts_with(old), "{new}");
    }
}

#[test]
fn a_file_that_cannot_mean_what_it_should_is_left() {
    // Neither has an address or a GUID, and a file can only spell both names as `a?`.
    let bare = |index, name| Device { guid: 0, pci_address: None, ..used(index).named(name) };
    let (run, same) = merge(&Machine::new([bare(0, "a#"), bare(1, "a;")]), "save", "aging 5\n");
    run.says(1, &["'a?'", "left as it was"]);
    assert_eq!(same, "aging 5\n");
}

#[test]
fn a_continued_line_does_not_swallow_the_new_ones() {
    for end in ["\\\n", "\\\n\n", "\\\r\n \r\n", "\\\n\ndev mlx5_0 pinned 0:4:0:0 1\n"] {
        let old = format!("dev mlx5_1 pinned 0:99:0:0 2 {end}");
        let (run, new) = merge(&Machine::new([used(0), used(1)]), "save dev mlx5_0", &old);
        run.says(0, &[]);
        let rebooted = Machine::new([Device::cold(0), Device::cold(1)]);
        rebooted.apply(new).ok();
        assert_eq!([rebooted.pins(0), rebooted.pins(1)], ["0:10:0:0=5", "0:99:0:0=2"]);
    }
}

#[test]
fn an_edit_keeps_every_byte_that_it_does_not_mean_to_change() {
    for (old, kept) in [
        ("dev mlx5_0 aging 2m pinned 0:9:0:0 1  # why\n", "dev mlx5_0 aging 2m  # why\n"),
        ("pinned 0:9:0:0 1 pinned 0:5:0:0 1\tAGING 1h\n", "AGING 1h\n"),
        ("dev 'mlx5_0' pinned 0:9:0:0 1 aging 5 # [frmr: x] y\n", "dev 'mlx5_0' aging 5 # y\n"),
        ("frmr set aging 5 \\\n  pinned 0:9:0:0 1\n\n\n", "frmr set aging 5\n\n\n"),
        ("\u{feff}pinned 0:9:0:0 1\r\n# gr\u{fc}n \r\n", "\u{feff}# gr\u{fc}n \r\n"),
        ("aging 5\rpinned 0:9:0:0 1\r", "aging 5\r"),
        ("aging 5 # no end", "aging 5 # no end\n"),
    ] {
        let (run, new) = merge(&Machine::new([used(0)]), "save", old);
        let added = new.strip_prefix(kept).unwrap_or_else(|| panic!("{new:?} after {run}"));
        assert!(added.starts_with("dev 0000:08:00.0 pinned 0:10:0:0 5 "), "{new:?}");
        assert_eq!(added.contains('\r'), old.contains('\r'), "{new:?}");
        assert_eq!(merge(&Machine::new([used(0)]), "save", &new).1, new);
    }
}

#[test]
fn a_batch_of_settings_is_merged_as_each_would_be() {
    let (machine, scratch) = (Machine::new([used(0), used(1)]), Scratch::new());
    let old = "# ours\naging 120\ndev absent pinned 0:99:0:0 3\ndev mlx5_1 pinned 0:99:0:0 2\n";
    let batch = |lines: &str| format!("-b {}", scratch.file("batch", lines).display());
    for lines in ["save", "set aging 5\nsave dev mlx5_0\nsave dev mlx5_1"] {
        assert_eq!(merge(&machine, &batch(lines), old).1, merge(&machine, "save", old).1);
    }
    let mistyped = "dev pf pinned 0:10:0:0 25,000";
    assert_eq!(merge(&machine, &batch("show\nsave"), mistyped).1, mistyped);
    let report = scratch.file("report", "an old report");
    machine.run_on(&(batch("show\nsave") + " --output FILE"), &report).ok();
    let report = fs::read_to_string(report).unwrap();
    assert_eq!(report, [machine.run("show").ok(), machine.run("save").ok()].concat());
}

#[test]
fn devices_that_share_a_guid_are_asked_a_bounded_number_of_times() {
    let twin = |index| Device { guid: 7, pci_address: None, ..Device::cold(index) };
    let requests = |devices| Machine::new((0..devices).map(twin)).run("save").requests.len();
    let (few, many) = (requests(16), requests(64));
    assert!(few >= 16 && many <= 4 * few, "{few} requests for 16 devices, and {many} for 64");
}
