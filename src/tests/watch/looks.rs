//! `watch`, on a simulated clock.

use crate::tests::sim::kernel::Kernel;
use crate::tests::support::*;

/// `change` gets the time of each look after the first.
fn watch(line: &str, change: fn(&mut Kernel, u64)) -> Run {
    let device = Device::cold(0).with_pool("0:10:0:0", [5, 0, 0, 5]).with_pool("0:40:0:0", [0; 4]);
    let machine = Machine::new([device]);
    machine.on_sleep(move |kernel, now| {
        change(kernel, now);
        now
    });
    machine.run(line)
}

fn register_at_two_seconds(kernel: &mut Kernel, now: u64) {
    if now == 2000 {
        kernel.devices[0].pools.as_mut().unwrap().register(key("0:10:0:0"));
    }
}

fn come_rename_and_go(kernel: &mut Kernel, now: u64) {
    match now {
        1000 => kernel.devices.push(Device::cold(1).with_pool("0:8:0:0", [0; 4])),
        2000 => kernel.devices[0].name = "rocep8s0f0".into(),
        _ => drop(kernel.devices.remove(0)),
    }
}

#[test]
fn it_prints_the_pools_and_then_each_change() {
    let lines = [
        "1970-01-01T00:00:00.000Z dev mlx5_0 key 0:10:0:0 queue 5 in_use 0 max_in_use 0 pinned 5 \n",
        "1970-01-01T00:00:00.000Z dev mlx5_0 key 0:40:0:0 queue 0 in_use 0 max_in_use 0 pinned 0 \n",
        "1970-01-01T00:00:02.000Z dev mlx5_0 key 0:10:0:0 queue 4 (-1) in_use 1 (+1) max_in_use 1 (+1) pinned 5 \n",
    ];
    assert_eq!(watch("watch --count 4", register_at_two_seconds).ok(), lines.concat());
    assert_eq!(watch("watch in_use 1-9 --count 4", register_at_two_seconds).ok(), lines[2]);
    assert_eq!(
        watch("watch queue 5 --count 4", register_at_two_seconds).ok(),
        [lines[0], lines[2]].concat()
    );
}

#[test]
fn json_is_one_document_for_each_look() {
    let run = watch("-j watch --interval 0.5 --count 5", register_at_two_seconds);
    let looks: Vec<_> = run.ok().lines().map(json).collect();
    assert_eq!(Vec::from_iter(looks.iter().map(|look| look["pools"].len())), [2, 0, 0, 0, 1]);
    assert_eq!(looks[1]["time"], "1970-01-01T00:00:00.500Z");
    let pool = &looks[4]["pools"][0];
    let counters = ["queue", "queue_change", "in_use_change", "pinned_change"];
    assert_eq!(counters.map(|name| pool[name].as_i64()), [Some(4), Some(-1), Some(1), None]);
}

#[test]
fn it_follows_devices_that_come_are_renamed_and_go() {
    let run = watch("watch --count 4", come_rename_and_go);
    let later: Vec<_> =
        run.ok().lines().skip(2).map(|line| line.split_once(" dev ").unwrap().1).collect();
    let pool = "mlx5_1 key 0:8:0:0 queue 0 in_use 0 max_in_use 0 pinned 0 ";
    assert_eq!(
        later,
        ["mlx5_1 added", pool, "rocep8s0f0 renamed from mlx5_0", "rocep8s0f0 removed"]
    );

    let run = watch("-j watch dev mlx5_0 --count 4", come_rename_and_go);
    let events: Vec<_> = run.ok().lines().map(|look| json(look)["devices"].dump()).collect();
    let renamed = r#"[{"ifindex":0,"ifname":"rocep8s0f0","event":"renamed","from":"mlx5_0"}]"#;
    let removed = r#"[{"ifindex":0,"ifname":"rocep8s0f0","event":"removed"}]"#;
    assert_eq!(events, ["[]", "[]", renamed, removed]);
}

#[test]
fn it_ends_when_its_reader_has_left() {
    let mut machine = Machine::new([Device::cold(0)]);
    machine.reader_leaves = 3000;
    machine.run("watch").ok();
    assert_eq!(machine.uptime.get(), 3000);
}

#[test]
fn it_does_not_catch_up_after_a_stall() {
    let machine = Machine::new([]);
    machine.on_sleep(|_, now| if now == 1000 { 60_000 } else { now });
    let run = machine.run("-j watch --count 6");
    let times: Vec<_> = run.ok().lines().map(|look| json(look)["time"].to_string()).collect();
    assert!(times[5].as_str() >= "1970-01-01T00:01:03", "{times:?}");
}

#[test]
fn timestamps_are_utc() {
    // From `date -u`.
    for (time, expected) in [
        (68_255_999_999, "1972-02-29T23:59:59.999Z"),
        (946_684_799_001, "1999-12-31T23:59:59.001Z"),
        (946_684_800_000, "2000-01-01T00:00:00.000Z"),
        (951_782_400_000, "2000-02-29T00:00:00.000Z"),
        (1_700_000_000_250, "2023-11-14T22:13:20.250Z"),
        (2_147_483_648_000, "2038-01-19T03:14:08.000Z"),
        (4_107_542_400_000, "2100-03-01T00:00:00.000Z"),
    ] {
        let mut machine = Machine::new([]);
        machine.boot_time = time;
        assert_eq!(json(machine.run("-j watch --count 1").ok())["time"], expected);
    }
}

#[test]
fn it_reports_a_port_that_changes_state() {
    // A look at which the port cannot be queried hides nothing.
    let flap = |kernel: &mut Kernel, now| {
        let states = [None, Some(DOWN), Some(DOWN), Some(ACTIVE)];
        kernel.devices[0].port(1).state = states[now as usize / 1000 - 1];
    };
    let lines = [
        "1970-01-01T00:00:02.000Z link mlx5_0/1 DOWN from ACTIVE\n",
        "1970-01-01T00:00:04.000Z link mlx5_0/1 ACTIVE from DOWN\n",
    ];
    assert_eq!(watch("watch queue 99 --count 5", flap).ok(), lines.concat());
    let look = json(watch("-j watch --count 3", flap).ok().lines().last().unwrap());
    let event = r#"[{"ifindex":0,"ifname":"mlx5_0","port":1,"event":"DOWN","from":"ACTIVE"}]"#;
    assert_eq!(look["devices"].dump(), event);
}

#[test]
fn the_total_counts_the_handles_that_were_created() {
    let register = |kernel: &mut Kernel, _| {
        for _ in 0..4 {
            kernel.devices[0].pools.as_mut().unwrap().register(key("0:10:0:0"));
        }
    };
    // The first five find a handle waiting.
    assert_eq!(column(watch("watch --count 4 --total", register).ok(), "created"), ["3", "7"]);
    let run = watch("-j watch --count 4 --total", register);
    assert_eq!(
        Vec::from_iter(run.ok().lines().map(|it| json(it)["created"].to_string())),
        ["0", "0", "3", "7"]
    );
    assert!(!watch("watch --count 4", register).ok().contains("created"));
}

#[test]
fn owners_are_followed_as_they_come_grow_and_go() {
    let run = watch("watch owner --count 5", |kernel, now| {
        let device = kernel.devices.remove(0);
        let region = [region(now as u32, 10), word(PID, 70)];
        kernel.devices.push(match now {
            1000 | 2000 => device.with("mr", &region),
            3000 => device,
            _ => Device::cold(0),
        });
    });
    assert_eq!(column(run.ok(), "mr"), ["1", "2", "0"]);
    assert_eq!(column(run.ok(), "pid"), ["70"; 3]);
    assert!(run.ok().ends_with("mr 0 (-2) ctx 0 srq 0 bytes 0 (-20) \n"), "{run}");
}
