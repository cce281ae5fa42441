//! Under the name `rdma`, a command reaches no more devices than those of `rdma` do.

use crate::tests::support::*;

fn run(line: &str) -> Run {
    let mut machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.program = "rdma";
    machine.run(line)
}

#[test]
fn a_device_is_a_name_and_nothing_else() {
    for line in [
        "dev show @",
        "dev set @ adaptive-moderation on",
        "dev add smi type SMI parent @",
        "dev delete @",
        "link show @/1",
        "link delete @",
        "resource show mr dev @",
        "resource show qp link @/1",
        "resource set frmr_pools dev @ aging 5",
        "statistic show link @/1",
        "statistic qp set link @/1 auto type on",
        "show dev @",
        "status dev @",
        "set dev @ aging 5",
        "flush dev @",
    ] {
        for word in ["all", "pf", "mlx5_*", "mlx5_[0]"] {
            run(&line.replace('@', word)).changes_nothing().says(1, &["unknown device", word]);
        }
    }
    for line in ["resource set frmr_pools dev mlx5_0 aging 5", "set dev mlx5_0 aging 5", "show"] {
        run(line).ok();
    }
}

#[test]
fn nothing_may_be_left_out() {
    run("resource set frmr_pools aging 5").is_misuse(&["'dev'"]);
    for line in ["set aging 5", "flush --unpin", "apply"] {
        run(line).is_misuse(&["'dev'"]);
    }
    run("statistic unset link mlx5_0 optional-counters").is_misuse(&["mlx5_0/1"]);
    run("resource show mr mlx5_0").is_misuse(&["'mlx5_0'"]);
    run("show mlx5_0").is_misuse(&["'mlx5_0'"]);
}

#[test]
fn the_version_and_a_typo() {
    assert_eq!(run("-Version").ok(), run("-V").ok());
    run("lnik").is_misuse(&["are dev, link, resource, system, statistic, monitor, help"]);
}

#[test]
fn the_help_is_about_the_commands_of_rdma() {
    let commands = ["dev", "link", "resource", "system", "statistic", "monitor"];
    let overview = run("help");
    let items = overview.ok().lines().filter_map(|line| line.strip_prefix("  "));
    assert_eq!(Vec::from_iter(items.filter_map(|item| item.split(' ').next())), commands);
    for command in commands {
        let help = run(&format!("{command} help"));
        assert!(help.ok().starts_with("rdma ") && !help.ok().contains("frmr "), "{help}");
    }
}
