//! Each queue pair in a dump costs a firmware command, so rows are held and not asked for again.

use crate::tests::support::*;

/// The queue pairs are on ports 2, none and 1 in turn, with about as many bytes as the kernel's.
fn machine(count: u32) -> Machine {
    let add = |device: Device, number: u32| {
        let port = [word(PORT_INDEX, 2), Vec::new(), word(PORT_INDEX, 1)];
        let port = port[number as usize % 3].clone();
        device.with("qp", &[port, word(LQPN, number), string(KERN_NAME, "m".repeat(80))])
    };
    Machine::new([(0..count).fold(Device { ports: 2, ..Device::cold(0) }, add)])
}

fn port_by_port(count: u32) -> Vec<String> {
    [1, 2, 0].iter().flat_map(|&first| (first..count).step_by(3)).map(|n| n.to_string()).collect()
}

/// The port that each dump of queue pairs asked for.
fn dumps(run: &Run) -> Vec<Option<u32>> {
    let dumps = run.requests.iter().filter(|request| request.command == command::QP_GET);
    dumps.map(|request| request.word(PORT_INDEX)).collect()
}

#[test]
fn thousands_of_queue_pairs_take_one_dump_in_every_form() {
    let machine = machine(4000);
    assert_eq!(column(machine.run("show qp").ok(), "lqpn"), port_by_port(4000));
    for line in ["show qp", "-t show qp", "-ddj resource show qp", "-t show owner"] {
        assert_eq!(dumps(machine.run(line).says(0, &[])), [None], "{line}");
    }
    assert_eq!(dumps(&machine.run("-t show qp link mlx5_0/2")), [Some(2)]);
}

#[test]
fn more_than_can_be_held_are_asked_for_port_by_port() {
    let run = machine(9000).run("show qp");
    assert_eq!(column(run.ok(), "lqpn"), port_by_port(9000));
    assert_eq!(dumps(&run), [None, Some(1), Some(2)]);
}

#[test]
fn a_long_table_has_a_new_header_only_where_a_column_grows() {
    let table = |last_length| {
        let add = |device: Device, number: u32| {
            let length = if number == 39_999 { last_length } else { 1 };
            device.with("mr", &[region(10_000 + number, length)])
        };
        let run = Machine::new([(0..40_000).fold(Device::cold(0), add)]).run("-t show mr");
        let (mut header, mut headers, mut numbers) = ("", 0, 10_000..50_000);
        for line in run.ok().lines() {
            if line.starts_with("DEV") {
                (header, headers) = (line, headers + 1);
            } else {
                assert_eq!(line.len(), header.len(), "{header}\n{line}");
                assert_eq!(line.split_whitespace().nth(1).unwrap().parse().ok(), numbers.next());
            }
        }
        assert!(numbers.is_empty());
        headers
    };
    assert_eq!([1, u64::MAX].map(table), [1, 2]);
}
