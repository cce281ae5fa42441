//! One card's firmware has stopped. The simulated kernel fails a test that would hang on it.

use crate::tests::support::*;

const SILENCE: &str = "mlx5_0: the card does not answer";

fn machine() -> Machine {
    let card = |index: u32| {
        let port = Port::on(format!("eth{index}")).counting("rx_write_requests", 5, None);
        Device { attributes: string(FW_VERSION, "1.0"), ..Device::cold(index) }
            .with_port(1, port)
            .with_pool("0:10:0:0", [3, 0, 3, 0])
            .with("qp", &[word(PORT_INDEX, 1), word(LQPN, 17)])
    };
    Machine::new([Device { is_silent: true, ..card(0) }, card(1)])
}

#[test]
fn it_is_reported_and_the_other_card_is_served() {
    for line in ["link", "statistic", "show qp", "show owner", "metrics", "watch owner --count 1"] {
        assert!(machine().run(line).says(1, &[SILENCE]).out().contains("mlx5_1"), "{line}");
    }
    machine().run("statistic qp set link all auto type on").says(1, &[SILENCE]);

    let machine = machine();
    machine.apply("dev pf pinned 0:10:0:0 9").says(1, &[SILENCE]);
    assert_eq!([machine.pins(0), machine.pins(1)], ["", "0:10:0:0=9"]);
}

#[test]
fn what_needs_no_firmware_is_still_read() {
    assert_eq!(column(machine().run("show").ok(), "dev"), ["mlx5_0", "mlx5_1"]);
    let watched = machine().run("watch --count 3");
    assert_eq!(column(watched.out(), "dev"), ["mlx5_0", "mlx5_1"]);
    assert_eq!(watched.says(1, &[SILENCE]).err().lines().count(), 1);
    let metrics = machine().run("metrics");
    assert!(metrics.out().contains("up{device=\"mlx5_0\"} 0\nfrmr_device_up{device=\"mlx5_1\"} 1"));
}

#[test]
fn an_interface_is_found_on_the_other_card() {
    assert_eq!(column(machine().run("show dev eth1").ok(), "dev"), ["mlx5_1"]);
    machine().run("show dev eth0").says(1, &["mlx5_0 does not answer"]);
}

/// The small build has no threads, and relies on this.
#[test]
fn no_card_is_asked_for_an_interface_that_it_cannot_have() {
    let machine = machine()
        .with_file("/proc/self/net/dev", "    lo: 0 0\n  eth0: 0 0\n  eth1: 0 0\n")
        .with_file("/sys/class/infiniband/mlx5_1/device/net", "eth1\n");
    machine.kernel().devices[0].is_silent = false;
    let asked = |run: Run| {
        let queries = run.requests.into_iter().filter(|it| it.command == command::PORT_GET);
        Vec::from_iter(queries.filter_map(|it| it.device()))
    };
    assert_eq!(asked(machine.run("show dev eth1")), [1]);
    assert_eq!(asked(machine.run("show dev mlx5_7")), [0; 0]);
}

#[test]
fn a_capture_replays_the_silence() {
    let machine = machine();
    let capture = machine.run("capture");
    capture.says(0, &[SILENCE]);
    for line in ["-j status", "link", "show qp", "metrics"] {
        let (live, replayed) =
            (machine.run(line), machine.run_with(&format!("--from FILE {line}"), &capture.stdout));
        assert_eq!(
            (live.status, live.out(), live.err()),
            (replayed.status, replayed.out(), replayed.err())
        );
    }
    assert!(machine.run("-j status").out().contains("no-answer"));
}
