//! Inputs at the edge of what frmr takes.

use super::support::*;

#[test]
fn settings_times_devices_have_a_limit() {
    let lines = String::from_iter((1..=65).map(|it| format!("dev mlx5_* pinned 0:{it:x}:0:0 1\n")));
    let machine = Machine::new((0..4096).map(Device::cold));
    let run = machine.run_with("apply FILE --dry-run", &lines);
    assert_eq!(run.says(2, &["266240", "262144"]).requests.len(), 1);
    let run = machine.run_with("apply FILE dev mlx5_7 --dry-run", &lines);
    assert_eq!(run.ok().lines().count(), 65);
}

#[test]
fn owners_add_up_in_any_order() {
    let pids = (1..=3000).rev().chain(1..=3000).chain([7; 5]);
    let device = (0..).zip(pids).fold(Device::cold(0), |device, (number, pid)| {
        device.with("mr", &[region(number, 1), word(PID, pid)])
    });
    let run = Machine::new([device]).run("show owner");
    assert_eq!(column(run.ok(), "pid"), Vec::from_iter((1..=3000).map(|it| it.to_string())));
    assert!(
        (1..)
            .zip(column(run.ok(), "bytes"))
            .all(|(pid, it)| it == if pid == 7 { "7" } else { "2" })
    );
}
