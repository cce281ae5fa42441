//! `show owner`.

use std::collections::BTreeMap;

use crate::tests::support::*;

#[test]
fn the_totals_are_those_of_rdmas_listings() {
    let mut expected = BTreeMap::<(String, String, String), u64>::new();
    let mut add = |row: &jzon::JsonValue, field: &str, amount: u64| {
        let owner =
            (row["ifname"].to_string(), format!("{} {}", row["pid"], row["comm"]), field.into());
        *expected.entry(owner).or_default() += amount;
    };
    for kind in KINDS {
        for row in json(&rdma("demo", &format!("-j resource show {}", kind.name))).members() {
            add(row, kind.name, 1);
            add(row, "bytes", row["mrlen"].as_u64().filter(|&it| it != u64::MAX).unwrap_or(0));
        }
    }
    expected.retain(|_, amount| *amount > 0);

    let mut totals = BTreeMap::new();
    for row in json(replay("demo", "-j show owner").ok()).members() {
        for field in KINDS.iter().map(|kind| kind.name).chain(["bytes"]) {
            let owner = (
                row["ifname"].to_string(),
                format!("{} {}", row["pid"], row["comm"]),
                field.into(),
            );
            assert_eq!(totals.insert(owner, row[field].as_u64().unwrap()), None);
        }
    }
    totals.retain(|_, amount| *amount > 0);
    assert_eq!(totals, expected);
}

#[test]
fn threads_modules_and_nobody() {
    let device = Device::cold(0)
        .with("mr", &[region(1, 1 << 32), word(PID, 70)])
        .with("mr", &[region(2, 5), word(PID, 71), odp("explicit")])
        .with("mr", &[region(3, u64::MAX), word(PID, 71), odp("implicit")])
        .with("cq", &[word(CQN, 1), string(KERN_NAME, "ib_core")])
        .with("pd", &[word(PDN, 1), word(PID, 99)])
        .with("ctx", &[word(CTXN, 1)]);
    let mut machine = Machine::new([device]).with_process(70, "job");
    machine.threads.insert(71, ("worker".into(), 70));
    let rows = [
        "dev mlx5_0 pid 70 comm job pd 0 cq 0 qp 0 cm_id 0 mr 3 ctx 0 srq 0 bytes 4294967301 \n",
        "dev mlx5_0 pid 99 pd 1 cq 0 qp 0 cm_id 0 mr 0 ctx 0 srq 0 bytes 0 \n",
        "dev mlx5_0 comm [ib_core] pd 0 cq 1 qp 0 cm_id 0 mr 0 ctx 0 srq 0 bytes 0 \n",
        "dev mlx5_0 pd 0 cq 0 qp 0 cm_id 0 mr 0 ctx 1 srq 0 bytes 0 \n",
    ];
    assert_eq!(machine.run("show owner").ok(), rows.concat());
}

#[test]
fn an_object_whose_thread_has_ended_belongs_to_the_owner_of_its_parent() {
    let device = Device::cold(0)
        .with("ctx", &[word(CTXN, 4), word(PID, 70)])
        .with("pd", &[word(PDN, 1), word(CTXN, 9), word(PID, 71)])
        .with("pd", &[word(PDN, 2), word(CTXN, 4)])
        .with("pd", &[word(PDN, 3), word(CTXN, 9)]);
    let orphan = |number| [word(MRN, number), long(MRLEN, 10), word(PDN, number)];
    let device = (1..=3).fold(device, |device, number| device.with("mr", &orphan(number)));
    let mut machine = Machine::new([device]).with_process(70, "job");
    machine.threads.insert(71, ("worker".into(), 70));
    assert_eq!(column(machine.run("show owner").ok(), "mr"), ["2", "1"]);
    assert_eq!(column(machine.run("watch owner --count 1 pid 70").ok(), "mr"), ["2"]);
    assert_eq!(column(machine.run("show mr process 70").ok(), "mrn"), ["1", "2"]);
}
