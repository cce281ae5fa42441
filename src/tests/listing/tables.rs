//! `--table`.

use crate::tests::support::*;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Where each word starts and ends.
fn spans(line: &str) -> Vec<(usize, usize)> {
    let start = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    line.split_whitespace().map(|word| (start(word), start(word) + word.len())).collect()
}

/// Numbers end where their heading ends, and all else starts where it starts.
#[track_caller]
fn assert_aligned(header: &str, row: &str) {
    for ((heading, cell), word) in spans(header).into_iter().zip(spans(row)).zip(words(row)) {
        let is_number = word.parse::<u64>().is_ok() || word.starts_with("0x");
        let fits = if is_number { cell.1 == heading.1 } else { cell.0 == heading.0 };
        assert!(fits || word == "-" && cell.1 == heading.1, "'{word}' in:\n{header}\n{row}");
    }
}

#[test]
fn a_table_has_rdmas_values_in_aligned_columns() {
    for object in ["qp", "cm_id", "cq", "mr", "pd", "ctx", "srq"] {
        let table = replay("objects", &format!("-t resource show {object}"));
        let theirs = rdma("objects", &format!("resource show {object}"));
        let (header, rows) = table.ok().split_once('\n').unwrap();
        assert_eq!(rows.lines().count(), theirs.lines().count(), "{table}");
        for (row, theirs) in rows.lines().zip(theirs.lines()) {
            assert_eq!(words(row).len(), words(header).len(), "{table}");
            let cells: Vec<_> = words(row).into_iter().filter(|cell| *cell != "-").collect();
            assert_eq!(cells, Vec::from_iter(words(theirs).into_iter().skip(1).step_by(2)));
            assert_aligned(header, row);
        }
    }
}

#[test]
fn summaries_and_owners_are_tables_too() {
    let tables = [
        ("summary", "DEV TYPE COUNT LIMIT"),
        ("owner", "DEV PID COMM PD CQ QP CM_ID MR CTX SRQ BYTES"),
    ];
    for (object, headings) in tables {
        let table = replay("objects", &format!("-t show {object}"));
        let (header, rows) = table.ok().split_once('\n').unwrap();
        assert_eq!(words(header), words(headings));
        assert!(rows.lines().count() > 8);
        rows.lines().for_each(|row| assert_aligned(header, row));
    }
}

#[test]
fn pools_are_sorted_by_device_and_size() {
    let pools = ["0:1000:0:0", "1:8:0:0", "0:20:8:0"];
    let device =
        |index| pools.iter().fold(Device::cold(index), |it, key| it.with_pool(key, [0; 4]));
    let run = Machine::new([device(1), device(0)]).run("-t show");
    let starts: Vec<_> =
        run.ok().lines().filter_map(|line| line.split(' ').find(|it| it.contains(':'))).collect();
    let sorted = ["1:8:0:0", "0:20:8:0", "0:1000:0:0"];
    assert_eq!(starts, [&["mlx5_0:"][..], &sorted, &["mlx5_1:"], &sorted].concat());
}

#[test]
fn a_pool_shows_its_size_flags_use_and_marks() {
    let row = |key: &str, counters| {
        let run = Machine::new([Device::cold(0).with_pool(key, counters)]).run("-t show");
        let lines: Vec<&str> = run.ok().lines().collect();
        assert_eq!(lines[1].len(), lines[2].trim_end_matches(['!', '^', ' ']).len());
        words(lines[2])[1..].join(" ")
    };
    assert_eq!(row("0:1000:0:0", [5, 0, 0, 5]), "4096 - 5 0 0 5 160 KiB");
    assert_eq!(row("0:10:8:0", [5, 5, 10, 10]), "16 atomic 5 5 10 10 1.2 KiB");
    assert_eq!(row("0:1:100008:0", [0, 9, 9, 0]), "1 atomic,relaxed 0 9 9 0 72 B ^");
    assert_eq!(row("0:10:0:0", [0, 0, 0, 9]), "16 - 0 0 0 9 0 B !");
    assert_eq!(row("0:10:0:0", [0, 1, 10, 9]), "16 - 0 1 10 9 128 B !^");
}

#[test]
fn a_devices_line_counts_every_idle_handle_against_its_limit() {
    let device = Device { region_limit: Some(200), ..Device::cold(0) }
        // An implicit on-demand-paging region has several handles.
        .with_pool("0:10:0:0", [90, 2, 2, 0])
        .with_pool("0:20:0:0:7", [9, 0, 0, 0])
        .with("mr", &[region(1, 1)]);
    let run = Machine::new([device]).run("-t show queue 0");
    assert_eq!(run.ok(), "mlx5_0: 101 of 200 handles (50%), 99 idle; 1 regions\n");
}

#[test]
fn pools_fit_80_columns_and_lose_nothing() {
    let mut random = Random(5);
    for _ in 0..200 {
        let mut device = Device::cold(0).named("rocep200s0f1v127");
        for _ in 0..3 {
            let flags = random.pick(&[0, 8, 0x10_0008, 0x10_000f]);
            let key = Key {
                vendor: random.below(2),
                blocks: random.below(1 << 19),
                flags,
                ..Key::default()
            };
            let counters = [(); 4].map(|()| (random.below(1 << 24) >> random.below(24)) as u32);
            device = device.with_pool(&key.to_string(), counters);
        }
        let machine = Machine::new([device]);
        let (table, plain) = (machine.run("-t show"), machine.run("show"));
        assert!(table.ok().lines().all(|line| line.len() <= 80), "{table}");
        for field in ["key", "queue", "in_use", "max_in_use", "pinned"] {
            assert!(
                column(plain.ok(), field).iter().all(|it| words(table.ok()).contains(it)),
                "{table}"
            );
        }
    }
}
