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

#[test]
fn the_pins_of_all_devices_stay_under_half_of_the_memory() {
    let mut statuses = [0; 2];
    for seed in 0..60 {
        let mut random = Random(seed);
        let mut machine = Machine::new([Device::cold(0), Device::cold(1), Device::plain(2)]);
        machine.memory = 64 << 20;
        for _ in 0..8 {
            let (device, count) = (random.pick(&["mlx5_0", "mlx5_1", "all"]), random.below(900));
            let line = format!(
                "dev {device} pinned {} {count}",
                random.pick(&["0:1000:0:0", "0:1000:200000:0", "0:400:0:0"])
            );
            let run = if random.one_in(2) {
                machine.apply(line)
            } else {
                machine.run(&format!("set {line}"))
            };
            let pins = [0, 1].map(|position| machine.pools(position).pins());
            let bytes: u64 =
                pins.iter().flatten().map(|(key, count)| key.blocks * 8 * u64::from(*count)).sum();
            assert!(bytes <= machine.memory / 2, "seed {seed}: {bytes} after {run}");
            statuses[usize::from(run.status)] += 1;
        }
    }
    assert!(statuses.iter().all(|&count| count > 60), "{statuses:?}");
}

#[test]
fn a_device_without_pools_takes_no_memory_and_a_refusal_names_the_costliest_line() {
    let mut machine = Machine::new([Device::cold(0), Device::plain(1)]);
    machine.memory = 64 << 20;
    machine.apply("dev all pinned 0:1000:0:0 1000").says(0, &[]);
    let file = "aging 5\ndev pf pinned 0:10:0:0 5\ndev pf pinned 0:400:0:0 500";
    assert!(!machine.apply(file).says(1, &["input:3:", "half"]).err().contains("input:1"));
}
