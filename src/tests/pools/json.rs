//! The object of results that `-j` gives to programs.

use std::collections::BTreeSet;

use crate::tests::support::*;

/// Each result as `IFNAME KEY FROM TO RESULT REASON`.
fn results(run: &Run) -> Vec<String> {
    let members = ["ifname", "key", "from", "to", "result", "reason"];
    let words = |result: &jzon::JsonValue| members.map(|name| result[name].to_string()).join(" ");
    json(run.out())["results"].members().map(words).collect()
}

/// The exit status, `changed` and `needs_reboot`.
fn head(run: &Run) -> (u8, bool, bool) {
    let flag = |name: &str| json(run.out())[name].as_bool().unwrap();
    (run.status, flag("changed"), flag("needs_reboot"))
}

#[test]
fn apply_tells_whether_a_pin_changed_or_would() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [2, 0, 0, 2])]);
    let run = |options| {
        machine.run_with(&format!("-j apply FILE {options}"), "aging 9 pinned 0:10:0:0 5")
    };
    assert_eq!(head(&run("--check")), (3, true, false));
    assert_eq!(head(&run("--dry-run")), (0, true, false));
    let first = run("");
    assert_eq!(head(&first), (0, true, false));
    assert_eq!(
        results(&first),
        ["mlx5_0 null null 9 sent null", "mlx5_0 0:10:0:0 2 5 changed null"]
    );
    for options in ["", "--check", "--dry-run", "-p"] {
        assert_eq!(head(&run(options)), (0, false, false), "the period does not count");
        assert_eq!(results(&run(options))[1], "mlx5_0 0:10:0:0 5 5 unchanged null");
    }
}

#[test]
fn each_device_and_setting_has_a_result_and_a_reason() {
    let overlapping = Device::cold(0).with_pool("0:800:0:0", [0; 4]).with_pool("0:fff:0:0", [0; 4]);
    let machine = Machine::new([overlapping, Device::plain(1)]);
    let run = machine.run_with("-j apply FILE", "dev all pinned 0:800:0:0 5");
    assert_eq!(head(&run), (1, false, true));
    assert_eq!(
        results(&run),
        ["mlx5_0 0:800:0:0 0 5 deferred overlap", "rxe1 0:800:0:0 0 5 skipped no-pools"]
    );

    let file = "dev mlx5_0 pinned 2:1:0:0 1\ndev rxe1 aging 3\ndev gone pinned 0:1:0:0 4";
    let run = machine.run_with("-j apply FILE", file);
    assert_eq!(head(&run), (1, false, false));
    assert_eq!(
        results(&run),
        [
            "mlx5_0 2:1:0:0 0 1 failed bad-key",
            "rxe1 null null 3 failed no-pools",
            "null 0:1:0:0 null 4 failed no-device"
        ]
    );
    assert_eq!(json(run.out())["errors"].len(), 3);
}

#[test]
fn a_failure_as_a_whole_is_one_object_too() {
    let machine = Machine::new([Device::cold(0)]);
    for (line, status) in [
        ("-j apply FILE", 2),
        ("-j apply /absent", 1),
        ("-j apply --check --from /absent", 1),
        ("-j flush key 0:9:0:0", 1),
        ("-j save dev absent", 1),
        ("-j suggest now", 2),
    ] {
        let run = machine.run_with(line, "pinnned");
        assert_eq!((head(&run), json(run.out())["errors"].len()), ((status, false, false), 1));
    }
    machine.kernel().is_privileged = false;
    let run = machine.run_with("-j apply FILE", "pinned 0:1:0:0 4");
    assert_eq!(results(run.says(1, &["CAP_NET_ADMIN"])), ["mlx5_0 0:1:0:0 null 4 failed error"]);
}

#[test]
fn flush_save_and_suggest_have_results() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [9, 0, 9, 2])]);
    let flushed = json(machine.run("-j flush").out());
    assert!(flushed["changed"] == true && flushed["results"][0]["freed"] == 7, "{flushed}");
    assert_eq!(head(&machine.run("-j flush")), (0, false, false));

    let scratch = Scratch::new();
    let path = scratch.file("frmr.conf", "aging 5\n");
    for command in ["save", "suggest"] {
        let run = || machine.run_on(&format!("-j {command} --output FILE"), &path);
        assert_eq!([head(&run()).1, head(&run()).1], [true, false]);
        let pins = json(run().out())["results"].clone();
        let line = |pin: &jzon::JsonValue| {
            format!("dev {} pinned {} {}", pin["dev"], pin["key"], pin["pinned"])
        };
        let lines = BTreeSet::from_iter(pins.members().map(line).chain(["aging 5".into()]));
        let file = std::fs::read_to_string(&path).unwrap();
        assert_eq!(BTreeSet::from_iter(settings(&file).into_iter().map(String::from)), lines);
    }
}
