//! Writing captures, and reading those that are foreign or damaged.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::tests::sim::recording::{FILE_HEADER_SIZE, PACKET_HEADERS_SIZE, datagrams, is_note};
use crate::tests::support::*;

fn busy_machine() -> Machine {
    let device = Device { ports: 2, ..Device::cold(0) }
        .with_pool("0:10:0:0", [3, 1, 2, 4])
        .with_pool("0:10:0:0:7", [1, 1, 2, 0])
        .with("mr", &[region(1, 4096), word(PID, 71), odp("explicit")])
        .with("qp", &[word(PORT_INDEX, 2), word(LQPN, 17), word(PID, 9)])
        .with("qp", &[word(PORT_INDEX, 1), word(LQPN, 18), string(KERN_NAME, "ib_core")]);
    let mut machine = Machine::new([device, Device::plain(1)]).with_process(70, "job");
    machine.threads.insert(71, ("worker".into(), 70));
    machine
}

#[test]
fn a_replay_prints_what_the_live_run_printed() {
    let (live, scratch) = (busy_machine(), Scratch::new());
    let path = scratch.path("state.pcap");
    assert_eq!(live.run_on("capture --output FILE", &path).changes_nothing().ok(), "");

    // The same pids and devices mean something else here.
    let elsewhere =
        Machine::new([Device::cold(0)]).with_process(71, "stranger").with_process(9, "other");
    for line in [
        "show",
        "-dd show",
        "-t show",
        "-j show mr",
        "show mr mrn 1",
        "show qp",
        "show qp link mlx5_0/2 lqpn 17",
        "show owner",
        "show summary dev 0000:08:00.0",
        "metrics",
        "suggest",
        "save",
        "set dev mlx5_0 pinned 0:10:0:0 9 --dry-run",
    ] {
        let expected = live.run(line);
        assert_ne!(expected.ok(), "");
        assert_eq!(elsewhere.run_on(&format!("--from FILE {line}"), &path).ok(), expected.ok());
    }
    assert_eq!((elsewhere.sockets_opened(), elsewhere.fact_lookups.get()), (0, 0));
}

#[test]
fn a_capture_is_private_classic_pcap_of_the_netlink_link_type() {
    let scratch = Scratch::new();
    let path = scratch.file("state.pcap", "old");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    let mut machine = busy_machine();
    machine.boot_time = 1_700_000_000_250;
    machine.run_on("capture --output FILE", &path).ok();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);

    let file = fs::read(path).unwrap();
    assert_eq!(file[..8], [0xd4, 0xc3, 0xb2, 0xa1, 2, 0, 4, 0]);
    assert_eq!(wire::u32_at(&file, 20), 253);
    assert_eq!(datagrams(&file).last().unwrap().end, file.len());
    for datagram in datagrams(&file) {
        let record = datagram.start - PACKET_HEADERS_SIZE;
        let length = 16 + datagram.len() as u32;
        let header = [0, 4, 8, 12].map(|offset| wire::u32_at(&file, record + offset));
        assert_eq!(header, [1_700_000_000, 250_000, length, length]);
        assert!(length <= wire::u32_at(&file, 16));
        assert_eq!(file[record + 18..record + 20], 824u16.to_be_bytes(), "ARPHRD_NETLINK");
    }
}

#[test]
fn a_listing_that_fails_is_named() {
    let machine = busy_machine();
    machine.intercept(|kernel, request| match request.command {
        command::POOLS_GET => deliver(vec![request.done(Err(rustix::io::Errno::IO))]),
        _ => deliver(kernel.answer(request)),
    });
    machine.run("capture").says(1, &["mlx5_0: pools: the kernel answered"]);
}

#[test]
fn a_capture_is_never_written_to_a_terminal() {
    let mut machine = busy_machine();
    machine.is_terminal = true;
    machine.run("capture").is_misuse(&["terminal", "--output"]);
}

#[test]
fn a_replay_refuses_to_change_anything() {
    for line in ["set aging 5", "resource set frmr_pools aging 5", "flush", "apply"] {
        replay("demo", line).is_misuse(&["cannot be changed"]);
    }
}

fn swap_attributes(mut bytes: &mut [u8], is_note: bool) {
    while !bytes.is_empty() {
        let (length, kind) = (usize::from(wire::u16_at(bytes, 0)), wire::u16_at(bytes, 2));
        bytes[..4].chunks_mut(2).for_each(<[u8]>::reverse);
        let payload = &mut bytes[4..length];
        match kind & !wire::NESTED {
            SRC_ADDR | DST_ADDR => payload[..2].reverse(),
            kind if is_nest(kind) => swap_attributes(payload, is_note),
            // A note has a number, a text and perhaps a path.
            kind if is_bytes(kind) || is_note && kind >= 2 => {}
            _ => payload.reverse(),
        }
        bytes = &mut bytes[length.next_multiple_of(4)..];
    }
}

/// Built, not recorded: the file that a big-endian machine would have written.
fn big_endian(little: &[u8]) -> Bytes {
    let mut file = little.to_vec();
    let mut swap = |mut offset: usize, sizes: &[usize]| {
        for size in sizes {
            file[offset..offset + size].reverse();
            offset += size;
        }
    };
    swap(0, &[4, 2, 2, 4, 4, 4, 4]);
    let mut bodies = Vec::new();
    for datagram in datagrams(little) {
        swap(datagram.start - PACKET_HEADERS_SIZE, &[4; 4]);
        for (start, message) in wire::messages(&little[datagram.clone()]) {
            let start = datagram.start + start;
            swap(start, &[4, 2, 2, 4, 4]);
            match wire::u16_at(message, 4) {
                wire::DONE | wire::ERROR => swap(start + 16, &[4]),
                _ => bodies.push((start + 16..start + message.len(), is_note(little, &datagram))),
            }
        }
    }
    bodies.into_iter().for_each(|(body, is_note)| swap_attributes(&mut file[body], is_note));
    file
}

#[test]
fn a_big_endian_capture_replays_the_same() {
    for scene in ["objects", "details", "unprivileged", "linux-6.12", "card-ports", "roce-ports"] {
        let scratch = Scratch::new();
        let path = scratch.file("big.pcap", big_endian(&capture_bytes(scene)));
        let lines = transcript(scene).into_iter().map(|entry| entry.0);
        for line in
            lines.chain(["show", "show owner", "metrics", "save", "-r show mr"].map(String::from))
        {
            let big = Machine::new([]).run_on(&format!("--from FILE {line}"), &path);
            let little = replay(scene, &line);
            assert_eq!(
                (big.status, big.out(), big.err()),
                (little.status, little.out(), little.err())
            );
        }
    }
}

fn replay_bytes(file: &[u8]) -> Run {
    Machine::new([]).run_with("--from FILE show", file)
}

#[test]
fn a_capture_that_is_cut_short_is_refused() {
    let file = capture_bytes("details");
    let ends = datagrams(&file)
        .into_iter()
        .flat_map(|datagram| [datagram.start, datagram.end - 1, datagram.end]);
    for length in (4..200).chain(ends).filter(|&length| length < file.len()) {
        assert_eq!(replay_bytes(&file[..length]).says(1, &["input", "cut short"]).out(), "");
    }
}

#[test]
fn a_capture_that_has_lost_a_packet_is_refused() {
    let file = busy_machine().run("capture").stdout;
    for packet in datagrams(&file) {
        let without = [&file[..packet.start - PACKET_HEADERS_SIZE], &file[packet.end..]].concat();
        assert_eq!(replay_bytes(&without).says(1, &["capture"]).out(), "");
    }
}

#[test]
fn joined_captures_are_refused_and_padding_is_not() {
    for file in [busy_machine().run("capture").stdout, capture_bytes("version-1")] {
        let second_packet = datagrams(&file)[0].end;
        for start in [&file[..], &file[..second_packet]] {
            replay_bytes(&[start, &file[FILE_HEADER_SIZE..]].concat()).says(1, &["more than one"]);
        }
        for padding in [&b"\n"[..], b"\r\n", &[0x1a; 127], &[0; 511]] {
            assert_eq!(replay_bytes(&[&file, padding].concat()).ok(), replay_bytes(&file).ok());
        }
    }
}

#[test]
fn a_file_of_another_kind_is_refused() {
    let altered = |offset: usize, byte| {
        let mut file = capture_bytes("details");
        file[offset] = byte;
        replay_bytes(&file)
    };
    replay_bytes(b"").says(1, &["not a classic pcap"]);
    replay_bytes(b"\x0a\x0d\x0d\x0a: the start of pcapng").says(1, &["editcap -F pcap"]);
    replay_bytes(b"\x1f\x8b\x08: the start of gzip").says(1, &["gunzip"]);
    replay_bytes(b"1MOyoQIABAAAAAAAAAAAAP//AAD9AAAA\n").says(1, &["base64 -di"]);
    altered(20, 1).says(1, &["link type 1", "frmr capture"]);
    let first_datagram = FILE_HEADER_SIZE + PACKET_HEADERS_SIZE;
    altered(first_datagram + 20, 3).says(1, &["newer"]);
    altered(first_datagram - 1, 99).says(1, &["damaged"]);
    replay("absent", "show").says(1, &["absent.pcap", "No such file"]);
}

#[test]
fn an_id_in_a_replay_finds_a_queue_pair_on_no_port() {
    let (live, scratch) =
        (Machine::new([Device::cold(0).with("qp", &[word(LQPN, 5)])]), Scratch::new());
    let path = scratch.path("state.pcap");
    live.run_on("capture --output FILE", &path).ok();
    assert_eq!(live.run_on("--from FILE show qp lqpn 5", &path).ok(), "link mlx5_0/- lqpn 5 \n");
}
