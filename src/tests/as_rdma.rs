//! Under the name `rdma`, the commands of `rdma` reach no more than they do there.

use super::support::*;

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
    ] {
        for word in ["all", "pf", "mlx5_*", "mlx5_[0]"] {
            run(&line.replace('@', word)).changes_nothing().says(1, &["unknown device", word]);
        }
    }
    run("resource set frmr_pools dev mlx5_0 aging 5").ok();
}

#[test]
fn nothing_may_be_left_out() {
    run("resource set frmr_pools aging 5").is_misuse(&["'dev'"]);
    run("statistic unset link mlx5_0 optional-counters").is_misuse(&["mlx5_0/1"]);
    run("resource show mr mlx5_0").is_misuse(&["'mlx5_0'"]);
    run("show mlx5_0").is_misuse(&["'mlx5_0'"]);
}

#[test]
fn the_version_and_a_typo() {
    assert_eq!(run("-Version").ok(), run("-V").ok());
    run("lnik").is_misuse(&["are dev, link, resource, system, statistic, monitor, help"]);
}
