//! Every field filters, and filters mean what a naive reading of them says.

use jzon::JsonValue;

use crate::listing::device_fields;
use crate::listing::field::{Field, Kind, Object};
use crate::listing::objects::{DUMPED, OWNER, POOLS};
use crate::tests::listing::links::{fabric, line_that_lists};
use crate::tests::support::*;

/// The attribute that gives `field` the first or second of two values.
fn sample(field: &Field, which: u8) -> Bytes {
    let Some(kind) = field.attribute() else { return Vec::new() };
    let number = |size: u8, value: u64| attribute(kind, &value.to_le_bytes()[..size.into()]);
    match field.kind {
        Kind::Decimal(size) | Kind::Hex(size) => number(size, 100 + u64::from(which)),
        Kind::Named(_) if kind == PS => word(PS, [0x106, 0x111][usize::from(which)]),
        Kind::Named(_) | Kind::Switch => byte(kind, which),
        Kind::Text => string(kind, format!("text{which}")),
        Kind::Address => address(kind, ([192, 0, 2, which], 100 + u16::from(which)).into()),
        Kind::Ranges => queue_pairs(&[(100 + u32::from(which), 100 + u32::from(which))]),
        Kind::DriverText => odp(["explicit", "implicit"][usize::from(which)]),
        // These come with another field's attribute.
        Kind::Owner | Kind::AddressPort | Kind::Key | Kind::Access => Vec::new(),
        Kind::Guid | Kind::GigaRate | Kind::CounterMode | Kind::List(_) => {
            panic!("no resource has such a field")
        }
    }
}

/// Has two objects of each kind, two pools and two owners, which differ in every field.
fn machine_with_pairs() -> Machine {
    let mut device =
        Device::cold(0).with_pool("1:20:8:1:5", [1, 2, 3, 4]).with_pool("0:10:0:0:6", [5, 6, 7, 8]);
    for object in DUMPED.iter().filter(|object| object.name != POOLS.name) {
        for which in [0, 1] {
            let mut entry: Vec<_> = object.fields.iter().map(|it| sample(it, which)).collect();
            entry.extend(object.on_port().then(|| word(PORT_INDEX, 1)));
            device = device.with(object.name, &entry);
        }
    }
    Machine::new([device]).with_process(100, "first").with_process(101, "second")
}

/// The field's value in `row`, as a user would type it.
fn filter_value(field: &Field, row: &JsonValue) -> String {
    let address = || row[field.name.replace("port", "addr")].as_str().unwrap();
    match field.kind {
        _ if field.name == "process" => row["pid"].to_string(),
        Kind::Hex(_) => format!("0x{}", row[field.name]),
        Kind::Address => address().split(':').next().unwrap().into(),
        Kind::AddressPort => address().split(':').nth(1).unwrap().into(),
        Kind::Ranges => row[field.name][0].to_string(),
        _ => row[field.name].to_string(),
    }
}

fn assert_every_field_keeps_and_drops(machine: &Machine, object: &Object) {
    let rows = json(machine.run(&format!("-ddj show {}", object.name)).ok());
    assert_eq!(rows.len(), 2, "{}", object.name);
    for field in object.fields {
        for row in rows.members() {
            let filter = format!("{} {} {}", object.name, field.name, filter_value(field, row));
            let kept = json(machine.run(&format!("-ddj show {filter}")).ok());
            assert_eq!(kept.dump(), format!("[{}]", row.dump()), "show {filter}");
        }
    }
}

#[test]
fn every_field_keeps_one_row_and_drops_another() {
    let machine = machine_with_pairs();
    DUMPED.iter().for_each(|object| assert_every_field_keeps_and_drops(&machine, object));

    // The second owner gets twice as many of everything.
    let seconds: Vec<_> =
        machine.kernel().devices[0].objects.iter().skip(1).step_by(2).cloned().collect();
    machine.kernel().devices[0].objects.extend(seconds);
    assert_every_field_keeps_and_drops(&machine, &OWNER);
}

#[test]
fn a_row_without_the_field_never_matches() {
    for object in DUMPED.iter().filter(|object| object.name != POOLS.name) {
        let rows = json(machine_with_pairs().run(&format!("-j show {}", object.name)).ok());
        let machine = Machine::new([
            Device::cold(0).with(object.name, &[word(object.table().unwrap().id.unwrap(), 1)])
        ]);
        assert_eq!(machine.run(&format!("show {}", object.name)).ok().lines().count(), 1);
        for field in
            object.fields.iter().filter(|field| field.attribute() != object.table().unwrap().id)
        {
            // An absent field must not pass for 0, or for the name of 0.
            let value = filter_value(field, &rows[0]);
            let value = if value.parse::<u64>().is_ok() { "0-999" } else { &value };
            let run = machine.run(&format!("show {} {} {value}", object.name, field.name));
            assert_eq!(run.ok(), "", "{run}");
        }
    }
}

/// A list such as `7,0x2-9`, and its ranges.
fn random_list(random: &mut Random, values: &[u64]) -> (String, Vec<(u64, u64)>) {
    let (mut items, mut ranges) = (Vec::new(), Vec::new());
    for _ in 0..=random.below(4) {
        let (a, b) = (random.pick(values), random.pick(values));
        let (first, last) = if random.one_in(2) { (a, a) } else { (a.min(b), a.max(b)) };
        let start = if random.one_in(3) { format!("{first:#x}") } else { first.to_string() };
        items.push(if first == last { start } else { format!("{start}-{last}") });
        ranges.push((first, last));
    }
    (items.join(","), ranges)
}

fn is_in(ranges: &[(u64, u64)], value: u64) -> bool {
    ranges.iter().any(|&(first, last)| first <= value && value <= last)
}

#[test]
fn numeric_filters_agree_with_a_naive_model() {
    let values =
        [0, 1, 2, 3, 5, 1 << 31, (1 << 32) - 1, 1 << 32, (1 << 32) + 1, u64::MAX - 1, u64::MAX];
    let mut random = Random(1);
    let rows: Vec<[u64; 3]> = (0..12).map(|n| [n, random.pick(&values), random.below(6)]).collect();
    let device = rows.iter().fold(Device::cold(0), |device, &[number, length, domain]| {
        device.with("mr", &[region(number as u32, length), word(PDN, domain as u32)])
    });
    let machine = Machine::new([device]);
    for _ in 0..1000 {
        let (mut line, mut expected) = ("show mr".to_string(), rows.clone());
        for _ in 0..=random.below(3) {
            let (position, name) = random.pick(&[(0, "mrn"), (1, "mrlen"), (2, "pdn")]);
            let (list, ranges) = random_list(&mut random, &values);
            line += &format!(" {name} {list}");
            expected.retain(|row| is_in(&ranges, row[position]));
        }
        let expected: Vec<_> = expected.iter().map(|row| row[0].to_string()).collect();
        assert_eq!(column(machine.run(&line).ok(), "mrn"), expected, "{line}");
    }
}

#[test]
fn narrowing_agrees_with_a_naive_model() {
    let held = [(2, 2), (4, 9), (11, 12), (14, 14), (16, 18)];
    let machine = Machine::new([Device::cold(0).with("srq", &[word(SRQN, 0), queue_pairs(&held)])]);
    let (mut random, values) = (Random(2), Vec::from_iter(0..20));
    for _ in 0..1000 {
        let (list, ranges) = random_list(&mut random, &values);
        let is_held = |qp: u64| held.iter().any(|it| (it.0..=it.1).contains(&(qp as u32)));
        let kept: Vec<u64> = (0..20).filter(|&qp| is_held(qp) && is_in(&ranges, qp)).collect();
        let runs = kept.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let run = machine.run(&format!("show srq lqpn {list}"));
        assert_eq!(column(run.ok(), "lqpn").concat(), Vec::from_iter(runs).join(","), "{run}");
        assert_eq!(run.out().is_empty(), kept.is_empty(), "{run}");
    }
}

#[test]
fn a_filter_narrows_each_srqs_list() {
    let machine = Machine::new([Device::cold(0)
        .with("srq", &[word(SRQN, 4), queue_pairs(&[(125, 128), (130, 140)])])
        .with("srq", &[word(SRQN, 5), queue_pairs(&[(141, 156)])])]);
    let lists = |filter| column(machine.run(&format!("show srq {filter}")).ok(), "lqpn").join(" ");
    assert_eq!(lists(""), "125-128,130-140 141-156");
    assert_eq!(lists("lqpn 126-141"), "126-128,130-140 141");
    assert_eq!(lists("lqpn 127"), "127");
    assert_eq!(lists("lqpn 129"), "");
}

#[test]
fn words_match_whole_in_any_case() {
    let owners =
        |filter| column(replay("objects", &format!("show qp {filter}")).ok(), "comm").join(" ");
    assert_eq!(owners("comm RPING,fourth"), "rping rping fourth");
    assert_eq!(owners("comm rpin"), "");
    assert_eq!(owners("dev plain0 comm ib_core"), "[ib_core]");
    assert_eq!(owners("link plain0/1 comm [ib_core]"), "[ib_core]");
}

#[test]
fn keys_round_trip() {
    let mut random = Random(3);
    for _ in 0..300 {
        let (vendor, blocks) = (random.of_any_width(), random.of_any_width());
        let (flags, ats) = (random.of_any_width() as u32, random.below(2) as u8);
        let shown = Key { vendor, blocks, flags, ats, kernel_vendor: 0 }.to_string();
        let other = Key { vendor: vendor ^ 1 << 40, ..key(&shown) }.to_string();
        let machine =
            Machine::new([Device::cold(0).with_pool(&shown, [0; 4]).with_pool(&other, [0; 4])]);
        let prefixed = format!("0x{}", shown.replace(':', ":0X"));
        for written in [&shown, &shown.to_uppercase(), &prefixed, &format!("{shown}:0:00")] {
            assert_eq!(column(machine.run(&format!("show key {written}")).ok(), "key"), [&shown]);
        }
    }
}

#[test]
fn a_kernel_only_key_filters_as_the_table_shows_it() {
    let device = Device::cold(0).with_pool("0:40:0:0", [1; 4]).with_pool("0:40:0:0:5", [2; 4]);
    let machine = Machine::new([device]);
    assert_eq!(column(machine.run("-dd show key 0:40:0:0:5").ok(), "queue"), ["2"]);
    assert_eq!(column(machine.run("-dd show key 0:40:0:0").ok(), "queue").len(), 2);
}

#[test]
fn access_flags_match_by_the_names_in_the_table() {
    let pools = ["0:1:0:0", "0:2:8:0", "0:4:100000:0", "0:8:100008:0", "0:10:200000:0"];
    let machine =
        Machine::new([pools.iter().fold(Device::cold(0), |it, key| it.with_pool(key, [0; 4]))]);
    let sizes = |value: &str| {
        let run = machine.run(&format!("-d show access_flags {value}"));
        column(run.ok(), "num_dma_blocks").join(" ")
    };
    let values = ["-", "relaxed", "atomic,relaxed", "unordered", "0x100000"];
    assert_eq!(values.map(sizes), ["1", "8 4", "8", "16", "4"]);
    machine.run("show access_flags relaxd").is_misuse(&["relaxd", "help key"]);
}

#[test]
fn every_field_of_a_device_port_or_counter_keeps_one_row_and_drops_another() {
    // Each value is that of the first of two rows, unless it has a minus.
    let values = [
        "node_type ca protocol IB fw 28.1 node_guid 0002:c903:00a1:0000 \
         sys_image_guid 0000:0000:0000:0001 type -smi parent -mlx5_0 adaptive-moderation off \
         caps bad_pkey_cntr",
        "subnet_prefix fe80:0000:0000:0001 lid 0-11 sm_lid 1 lmc 1 state active \
         physical_state link_up netdev ib1 netdev_index 1 caps sm",
        "counter bytes1",
        "optional-counters bytes1,packets2",
        "optional-counters packets1,errors2",
        "cntn 1 qp-type rc pid 71 comm first counter errors1 lqpn 18-29 process 71",
        "mode type",
        "mrn 1 counter page_faults",
    ];
    let objects = device_fields::OBJECTS.into_iter().filter(|object| object.name != "system");
    assert_eq!(objects.clone().count(), values.len());
    for (object, values) in objects.zip(values) {
        let values = Vec::from_iter(values.split(' '));
        assert!(object.fields.iter().map(|it| it.name).eq(values.iter().copied().step_by(2)));
        let rows = |filter: &str| {
            let rows = json(fabric().run(&format!("-j {} {filter}", line_that_lists(object))).ok());
            let identity =
                |row: &JsonValue| ["ifname", "port", "mrn"].map(|it| row[it].to_string());
            Vec::from_iter(rows.members().map(identity))
        };
        let both = rows("");
        assert_eq!(both.len(), 2, "{}", object.name);
        for pair in values.chunks(2) {
            let (row, value) = pair[1].strip_prefix('-').map_or((0, pair[1]), |value| (1, value));
            assert_eq!(rows(&format!("{} {value}", pair[0])), both[row..=row], "{pair:?}");
        }
    }
}

#[test]
fn every_system_setting_filters() {
    let rows = |filter: String| fabric().run(&format!("system show {filter}")).ok().lines().count();
    let values = [["shared", "exclusive"], ["off", "on"], ["on", "off"], ["on", "off"]];
    assert_eq!(device_fields::SYSTEM.fields.len(), values.len());
    for (field, values) in device_fields::SYSTEM.fields.iter().zip(values) {
        assert_eq!(values.map(|value| rows(format!("{} {value}", field.name))), [1, 0]);
    }
}

#[test]
fn a_process_takes_in_its_threads_and_sizes_have_units() {
    let owned = |device: Device, (number, length, thread)| {
        device.with("mr", &[region(number, length), word(PID, thread)])
    };
    let regions = [(1, 4096, 70), (2, 1 << 20, 71), (3, 5 << 30, 80)];
    let mut machine =
        Machine::new([regions.into_iter().fold(Device::cold(0), owned)]).with_process(70, "a");
    machine.threads.insert(71, (b"worker".into(), 70));
    let listed =
        |filter: &str| column(machine.run(&format!("show mr {filter}")).ok(), "mrn").join(" ");
    let filters = ["pid 70", "process 70", "process 80", "mrlen 1M-", "mrlen 4K,5G", "mrlen 0-1m"];
    assert_eq!(filters.map(listed), ["1", "1 2", "3", "2 3", "1 3", "1 2"]);
}

#[test]
fn a_word_that_no_value_has_gets_a_warning() {
    let machine = Machine::new([Device::cold(0)]);
    machine.run("show qp state rts,bogus").says(0, &["warning", "'bogus'", "RESET"]);
    machine.run("show mr odp implied").says(0, &["warning", "'implied'"]);
    machine.run("show cm_id ps ipoib,udp comm bogus").ok();
}
