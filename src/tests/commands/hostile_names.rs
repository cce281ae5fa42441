//! Hostile names stay inert text in every output form.

use crate::listing::device_fields::OBJECTS;
use crate::tests::listing::monitor::event;
use crate::tests::support::*;
use crate::text::{Quoting, Text};

/// The processes' names in the scene, in the order of their contexts.
const NAMES: [&[u8]; 10] = [
    b"say \"hi\"",
    b"back\\slash",
    b"\x1b[31mred",
    b"two\nlines",
    b"tab\there",
    b"bad\xff\xfe",
    "grün".as_bytes(),
    "\u{9b}c1".as_bytes(),
    b"[ib_core]",
    b"",
];

#[track_caller]
fn assert_inert(run: &Run) {
    let steers = |it: char| it.is_control() && it != '\n' || it == '\u{202e}';
    // The one tab that frmr prints follows the type of an event.
    let out = run.out().replace("[NETDEV_ATTACH]\t", "");
    assert!(!out.contains(steers) && !run.err().contains(steers), "{run}");
}

fn unescaped(text: &str) -> Bytes {
    let mut pieces = text.split("\\x");
    let mut bytes = Bytes::from(pieces.next().unwrap());
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        bytes.extend_from_slice(&piece.as_bytes()[2..]);
    }
    bytes
}

#[test]
fn text_is_rdmas_with_escapes() {
    for (line, theirs) in transcript("names") {
        let run = replay("names", &line);
        assert_inert(&run);
        // rdma cuts a name at its newline.
        let ours = unescaped(&run.ok().replace("two\\x0alines", "two"));
        assert_eq!(ours.escape_ascii().to_string(), theirs.escape_ascii().to_string());
    }
}

#[test]
fn json_keeps_each_value() {
    for options in ["-j", "-jp"] {
        let run = replay("names", &format!("{options} show ctx"));
        assert_inert(&run);
        let rows = json(run.ok());
        let names: Vec<_> =
            rows.members().map(|row| unescaped(row["comm"].as_str().unwrap())).collect();
        assert_eq!(names, NAMES);
        assert_eq!(rows[0]["ifname"], "a\"b\\c\x1b[1m");
    }
}

#[test]
fn each_name_filters() {
    for (number, name) in NAMES.into_iter().enumerate() {
        let path = capture_path("names").into_os_string().into_encoded_bytes();
        let words = [&b"--from"[..], &path, b"show", b"ctx", b"comm", name];
        let run = Machine::new([]).run_words(words.map(Bytes::from).into());
        assert_eq!(column(run.ok(), "ctxn"), [number.to_string()], "{run}");
    }
}

#[test]
fn no_name_adds_a_line_or_a_control_to_any_output() {
    let machine = |name: &[u8]| {
        let details = nest(DRIVER, &[string(DRIVER_STRING, name), string(DRIVER_STRING, name)]);
        let attributes =
            [FW_VERSION, DEV_PROTOCOL, PARENT_NAME].map(|it| string(it, name)).concat();
        let set = [word(PORT_INDEX, 1), word(PID, 7), counters(&[(name, 1)])];
        let device = Device { attributes, counter_sets: vec![set.concat()], ..Device::cold(0) }
            .named(name)
            .with_port(1, Port::on(name).counting(name, 1, Some(true)))
            .with_port(2, Port { state: None, ..Port::default() })
            .with_pool("0:10:0:0", [3, 1, 2, 1])
            .with("mr", &[region(1, 1), word(PID, 7), details, counters(&[(name, 1)])])
            .with("qp", &[word(LQPN, 1), string(SUBTYPE, name), string(KERN_NAME, name)]);
        let machine = Machine::new([device]).with_process(7, name);
        machine.announce(vec![event(2, &[string(DEV_NAME, name), string(NDEV_NAME, name)])]);
        machine
    };
    let mut lines = Vec::from(
        ["metrics", "suggest", "save", "flush", "watch --count 1", "-j watch --count 1"]
            .map(String::from),
    );
    lines.extend(["show dev none", "set pinned 0:9:0:0 1 --dry-run"].map(String::from));
    lines.extend(
        [
            "monitor --count 1",
            "-j monitor --count 1",
            "statistic set link all/1 optional-counters none",
        ]
        .map(String::from),
    );
    for options in ["-dd", "-ddo", "-ddt", "-ddj", "-ddjp"] {
        let objects = ["pools", "mr", "qp", "summary", "owner"];
        lines.extend(objects.map(|object| format!("{options} show {object}")));
        lines.extend(OBJECTS.map(|object| format!("{options} {}", object.name)));
    }
    for line in &lines {
        let run = machine(b"\"\\\n\t\x1b\xff\xe2\x80\xae").run(line);
        let tame = machine(b"tame").run(line);
        assert_inert(&run);
        assert_eq!(run.status, tame.status, "{run}");
        assert_eq!(run.out().lines().count(), tame.out().lines().count(), "{run}");
        assert_eq!(run.err().lines().count(), tame.err().lines().count(), "{run}");
        if line.split(' ').next().unwrap().contains('j') {
            json(run.out());
        }
    }
}

#[test]
fn a_label_escapes_as_prometheus_asks() {
    let run = replay("names", "metrics");
    assert!(run.ok().contains("frmr_device_up{device=\"a\\\"b\\\\c\\\\x1b[1m\"} 1\n"), "{run}");
}

/// Names are checked eight bytes at a time, so the place of a byte could matter.
#[test]
fn each_byte_is_escaped_at_each_place() {
    for (length, byte) in (1..=34).flat_map(|length| (0..=255).map(move |byte| (length, byte))) {
        let escaped = match byte {
            b'"' | b'\\' => format!("\\{}", char::from(byte)),
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\\\x{byte:02x}"),
        };
        for place in 0..length {
            let (before, after) = ("a".repeat(place), "z".repeat(length - place - 1));
            let mut text = Bytes::new();
            text.put_name(&[before.as_bytes(), &[byte], after.as_bytes()].concat(), Quoting::Label);
            assert_eq!(text, format!("{before}{escaped}{after}").as_bytes());
        }
    }
}
