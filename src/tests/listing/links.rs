//! Devices, ports, counters and system settings, in states that the lab does not stage.

use crate::listing::device_fields::OBJECTS;
use crate::listing::field::Object;
use crate::tests::support::*;

/// The words that filters may follow.
pub fn line_that_lists(object: &Object) -> String {
    let is_whole = object.name.contains("mode") || object.name.ends_with("mr");
    format!("{} {}", object.name, if is_whole { "" } else { "show" })
}

/// A card with two InfiniBand ports, and its sub-device. Rows differ in every field.
pub fn fabric() -> Machine {
    let port = |n: u8, state| {
        let address = [
            long(CAP_FLAGS, 1 << n),
            long(SUBNET_PREFIX, 0xfe80 << 48 | u64::from(n)),
            word(LID, 10 + u32::from(n)),
            word(SM_LID, n.into()),
            byte(LMC, n),
        ];
        let (attributes, auto_mask) = (address.concat(), n.into());
        Port { state: Some(state), attributes, auto_mask, ..Port::on(format!("ib{n}")) }
            .counting(format!("errors{n}"), 5, None)
            .counting(format!("bytes{n}"), u64::MAX, Some(true))
            .counting(format!("packets{n}"), 7, Some(false))
    };
    let described = |n: u8, protocol| {
        [
            long(CAP_FLAGS, 1 << n),
            string(FW_VERSION, format!("28.{n}")),
            long(SYS_IMAGE_GUID, n.into()),
            byte(NODE_TYPE, n),
            byte(DEV_DIM, n - 1),
            string(DEV_PROTOCOL, protocol),
        ]
        .concat()
    };
    let set = |n: u32, queue_pairs_of_set: &[(u32, u32)]| {
        let values = counters(&[(format!("errors{n}"), n.into())]);
        let owner = [byte(TYPE, n as u8 + 1), word(PID, 70 + n)].concat();
        [word(PORT_INDEX, n), word(COUNTER_ID, n), owner, queue_pairs(queue_pairs_of_set), values]
            .concat()
    };
    let counter_sets = vec![set(2, &[(30, 30)]), set(1, &[(17, 17), (18, 18)])];
    let card = Device { attributes: described(1, "ib"), counter_sets, ..Device::cold(0) }
        .with_port(1, port(1, ACTIVE))
        .with_port(2, port(2, DOWN))
        .with("mr", &[region(1, 4096), counters(&[("page_faults", 3)])])
        .with("mr", &[region(2, 4096)]);
    let attributes = [described(2, "opa"), byte(DEV_TYPE, 1), string(PARENT_NAME, "mlx5_0")];
    let sub_device = Device { attributes: attributes.concat(), ports: 0, ..Device::plain(1) };
    let machine = Machine::new([card, sub_device.named("smi0")]);
    machine.with_process(71, "first").with_process(72, "second")
}

fn links(run: &Run) -> String {
    column(run.out(), "link").join(" ")
}

#[test]
fn a_link_is_a_port_or_all_those_of_a_device() {
    let listed = |link| links(fabric().run(&format!("link show {link}")).says(0, &[]));
    for all in ["", "mlx5_0", "mlx5_0/", "dev mlx5_0", "mlx5*", "0000:08:00.0", "ib2"] {
        assert_eq!(listed(all), "mlx5_0/1 mlx5_0/2", "{all}");
    }
    assert_eq!(listed("mlx5_0/2"), "mlx5_0/2");
    fabric().run("link show mlx5_0/3").says(1, &["mlx5_0", "no port 3", "last is 2"]);
    fabric().run("link show mlx5_0/0").is_misuse(&["port"]);
    fabric().run("link show mlx5_0/-").is_misuse(&["port"]);
    fabric().run("link bogus").changes_nothing().says(2, &["bogus", "show", "add", "mlx5_0"]);
}

#[test]
fn an_unknown_device_leaves_an_empty_list_in_json() {
    for words in ["dev show", "link show", "stat show link", "stat mode link", "stat qp show link"]
    {
        assert_eq!(fabric().run(&format!("-j {words} absent")).says(1, &["absent"]).out(), "[]\n");
    }
}

#[test]
fn a_port_that_cannot_be_queried_fails_alone() {
    let machine = fabric();
    machine.kernel().devices[0].port(1).state = None;
    let run = machine.run("link");
    assert_eq!(links(run.says(1, &["mlx5_0", "port 1", "failed to query"])), "mlx5_0/2");
    assert_eq!(json(machine.run("-j link").says(1, &[]).out()).len(), 1);
}

#[test]
fn a_device_that_goes_is_reported_once() {
    let machine = fabric();
    machine.intercept(|kernel, request| {
        let answer = kernel.answer(request);
        kernel.devices.clear();
        deliver(answer)
    });
    assert_eq!(machine.run("link").says(1, &["removed"]).err().lines().count(), 1);
}

#[test]
fn an_interface_names_its_device_as_a_last_resort() {
    let machine = Machine::new([
        Device::cold(0).with_port(1, Port::on("eth0")).with_pool("0:10:0:0", [0; 4]),
        Device::cold(1).with_port(2, Port::on("mlx5_0")).with_pool("0:10:0:0", [0; 4]),
    ]);
    let asks_ports = |run: &Run| run.requests.iter().any(|it| it.command == command::PORT_GET);
    for (word, is_interface) in [("eth0", true), ("mlx5_0", false), ("0000:08:00.0", false)] {
        let run = machine.run(&format!("show dev {word}"));
        assert_eq!((column(run.ok(), "dev"), asks_ports(&run)), (vec!["mlx5_0"], is_interface));
    }
    machine.run("set dev eth0 pinned 0:10:0:0 3").ok();
    machine.apply("dev eth0 pinned 0:40:0:0 4").ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=3 0:40:0:0=4", ""]);
    machine.run("show dev eth").says(1, &["eth"]);
}

#[test]
fn s_after_mode_is_show_and_not_supported() {
    let listed = |line| fabric().run(line).ok().to_string();
    assert_eq!(listed("st mo s"), listed("statistic mode"));
    assert_eq!(listed("st mo su"), listed("statistic mode supported"));
    assert_ne!(listed("st mo s"), listed("st mo su"));
}

#[test]
fn a_filter_narrows_the_counters() {
    let run = fabric().run("-j statistic show counter BYTES1,errors2,packets1");
    let rows = json(run.ok());
    let names = |row: usize| Vec::from_iter(rows[row].entries().skip(2).map(|entry| entry.0));
    assert_eq!([names(0), names(1)], [["bytes1"], ["errors2"]]);
    assert!(run.out().contains(&u64::MAX.to_string()));
}

#[test]
fn a_table_has_a_line_for_each_counter() {
    let run = fabric().run("-t statistic");
    let lines = run.ok().lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let expected = [
        "LINK COUNTER VALUE",
        "mlx5_0/1 errors1 5",
        "mlx5_0/1 bytes1 18446744073709551615",
        "mlx5_0/2 errors2 5",
        "mlx5_0/2 bytes2 18446744073709551615",
    ];
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn a_table_has_a_region_without_counters_too() {
    let run = fabric().run("-t statistic show mr");
    let lines = run.ok().lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let expected = ["DEV MRN COUNTER VALUE", "mlx5_0 1 page_faults 3", "mlx5_0 2 - -"];
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn the_settings_are_one_row_in_every_form() {
    let machine = Machine::new([]);
    let rows = json(machine.run("-j system").ok());
    assert_eq!((rows.len(), rows[0]["netns"].as_str()), (1, Some("shared")));
    assert_eq!(json(machine.run("-jp system").ok()), rows);
    let run = machine.run("-t system");
    let lines = Vec::from_iter(run.ok().lines().map(|it| Vec::from_iter(it.split_whitespace())));
    assert_eq!(lines[0], ["NETNS", "PRIVILEGED-QKEY", "MONITOR", "COPY-ON-FORK"]);
    assert_eq!(lines[1..], [["shared", "off", "on", "on"]]);
    machine.run("system show dev mlx5_0").is_misuse(&["dev"]);
}

#[test]
fn a_capture_replays_them_all() {
    let (live, scratch) = (fabric(), Scratch::new());
    let path = scratch.path("state.pcap");
    live.run_on("capture --output FILE", &path).changes_nothing().ok();
    let listings = OBJECTS.map(|object| object.name);
    let others = ["link show ib2/2", "statistic qp show link mlx5_0/2", "metrics"];
    for line in listings.into_iter().chain(others) {
        let replayed = Machine::new([]).run_on(&format!("--from FILE {line}"), &path);
        assert_ne!(replayed.ok(), "");
        assert_eq!(replayed.ok(), live.run(line).ok(), "{line}");
    }
}

#[test]
fn a_capture_of_version_1_says_what_it_lacks() {
    assert_eq!(replay("version-1", "dev").ok().lines().count(), 2);
    for object in &OBJECTS[1..] {
        let run = replay("version-1", &format!("-j {}", object.name));
        assert_eq!(run.says(1, &["version 1", "make it again"]).err().lines().count(), 1);
        assert!(matches!(run.out(), "" | "[]\n"), "{run}");
    }
}
