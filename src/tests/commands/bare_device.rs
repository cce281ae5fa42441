//! A device needs no `dev` before it, and a typo is still a wrong command line.

use crate::tests::support::*;

fn machine() -> Machine {
    Machine::new([0, 1].map(|index| Device::cold(index).with_pool("0:10:0:0", [9, 1, 10, 2])))
}

#[test]
fn a_bare_device_means_what_it_means_after_dev() {
    for line in [
        "show @",
        "show mr @",
        "show @ queue 9",
        "show queue 9 @",
        "status @",
        "save @",
        "suggest @",
        "suggest @ regions 10 2M",
        "flush @ --dry-run",
        "watch @ --count 1",
        "watch owner @ --count 1",
        "metrics @",
        "measure @ -- true",
        "set @ pinned 0:10:0:0 5",
        "resource show frmr_pools @",
    ] {
        for device in ["mlx5_1", "all"] {
            let bare = machine().run(&line.replace('@', device));
            let named = machine().run(&line.replace('@', &format!("dev {device}")));
            assert_ne!(named.status, 2, "{named}");
            assert_eq!(
                (bare.status, bare.out(), bare.err()),
                (named.status, named.out(), named.err())
            );
        }
    }
    let metrics = machine().run("metrics mlx5_1");
    assert!(metrics.ok().contains("mlx5_1") && !metrics.ok().contains("mlx5_0"), "{metrics}");
}

#[test]
fn a_bare_device_after_a_verb_of_rdma_is_shown() {
    for (bare, whole) in [
        ("dev rocep8s0f1", "dev show rocep8s0f1"),
        ("link rocep8s0f1", "link show rocep8s0f1/1"),
        ("link rocep8s0f1/1", "link show rocep8s0f1/1"),
        ("resource rocep8s0f1", "resource show rocep8s0f1"),
        ("statistic rocep8s0f1", "statistic show link rocep8s0f1/1"),
    ] {
        let shown = replay("demo", bare);
        assert!(shown.ok().contains("rocep8s0f1") && !shown.ok().contains("rocep8s0f0"), "{shown}");
        assert_eq!(shown.ok(), replay("demo", whole).ok());
    }
    machine().run("link delte mlx5_0").changes_nothing().says(2, &["'delte'", "delete"]);
}

#[test]
fn a_word_that_is_no_device_is_a_typo() {
    for (line, fitting) in [("show pols", "pools"), ("flush kye", "key"), ("save dve", "dev")] {
        machine().run(line).changes_nothing().says(2, &[fitting, "mlx5_0, mlx5_1"]);
        Machine::new([]).run(line).says(2, &[fitting]);
    }
    machine().run("show mlx5_0 queu 5").says(2, &["'queu'", "queue"]);
    machine().run("flush mlx5_0 mlx5_1").changes_nothing().says(2, &["'mlx5_1'"]);
    machine().run("link delete mlx5_0 mlx5_1").is_misuse(&["'mlx5_1'"]);
}

#[test]
fn a_keyword_wins_over_a_device_of_its_name() {
    let machine = Machine::new([Device::cold(0).named("mr").with_pool("0:10:0:0", [9, 1, 10, 2])]);
    assert_eq!(machine.run("show mr").ok(), "");
    assert!(machine.run("show dev mr").ok().contains("0:10:0:0"));
}

#[test]
fn a_line_of_settings_may_start_with_a_bare_device() {
    let machine = machine();
    machine.apply("frmr set mlx5_0 pinned 0:10:0:0 20\nPF pinned 0:1:0:0 3").ok();
    assert_eq!(
        [machine.pins(0), machine.pins(1)],
        ["0:1:0:0=3 0:10:0:0=20", "0:1:0:0=3 0:10:0:0=2"]
    );
    machine.apply("aging 5 mins").is_misuse(&["input:1: unknown word 'mins'"]);
    machine
        .apply("pined 0:10:0:0 5")
        .is_misuse(&["unknown word 'pined'", "If 'pined' is a device"]);
}

#[test]
fn apply_takes_a_device_after_its_file_or_in_its_place() {
    let machine = machine();
    machine.run_with("apply FILE mlx5_1", "dev pf pinned 0:10:0:0 7").ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=2", "0:10:0:0=7"]);
    let machine = machine.with_file("parameters", "frmr.set=dev,pf,pinned,0:10:0:0,8");
    machine.run("apply mlx5_0 --cmdline").says(0, &[]);
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=8", "0:10:0:0=7"]);
    machine.run("apply mlx5_9").says(1, &["cannot read mlx5_9"]);
    machine.run("apply mlx5_9 --cmdline --wait 1").says(1, &["unknown device 'mlx5_9'"]);
    machine.run("apply absent.conf --cmdline --wait 1").says(0, &[]);
}
