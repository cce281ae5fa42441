//! Runs a fuzzer's input through whole commands, on the tests' simulated machine.
//! It is compiled into the library under `--cfg fuzzing`, since it needs the private seams.

// Here a panic is the report.
#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../../src/tests/sim/mod.rs"]
mod sim;

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Once;

use rustix::fs::{MemfdFlags, memfd_create};
use sim::device::Device;
use sim::entries::{queue_pairs, region};
use sim::machine::{Delivery, Machine, Run, deliver};
use sim::numbers::{LQPN, PID, PORT_INDEX, SRQN, command};
use sim::ports::Port;
use sim::wire::{Bytes, HEADER_SIZE, u32_at, word};

const READING_COMMANDS: [&str; 40] = [
    "show",
    "-ddj show",
    "-t show",
    "show summary",
    "-jp show summary",
    "-t show summary",
    "-dd show qp",
    "-j show qp lqpn 17",
    "-t show qp state init",
    "-rj show qp",
    "-ddj show cm_id",
    "show cm_id src-addr 192.0.2.1",
    "-ddo show cq",
    "-ddj show mr",
    "-ddt show mr odp explicit",
    "show pd comm ib_core",
    "-j show ctx",
    "-j show srq lqpn 1-18",
    "-t show srq",
    "-j show owner",
    "metrics",
    "-j status",
    "status rocep8s0f1",
    "-t show port",
    "-j show gid",
    "suggest --headroom 20",
    "save",
    "set dev all pinned 0:10:1:0 5 --dry-run",
    "-d dev",
    "-djp link",
    "-dt link show dummy_1 caps cm",
    "-j system",
    "-j statistic",
    "-t statistic show counter rx_write_requests",
    "statistic mode",
    "-j statistic mode supported",
    "statistic qp mode mode type",
    "-j statistic qp show",
    "-t statistic qp show lqpn 60-70",
    "-o statistic show mr",
];

const LIVE_COMMANDS: [&str; 9] = [
    "set dev all pinned 0:10:1:0 600 aging 5",
    "flush",
    "-j watch --count 2",
    "capture",
    "statistic set link all optional-counters cc_rx_ce_pkts",
    "statistic qp unbind link all cntn 2",
    "dev set mlx5_0 name other",
    "monitor",
    "-j monitor",
];

/// What holds of every run, whatever its input.
fn check(run: &Run) {
    assert!(run.status == 0 || run.status == 3 || !run.stderr.is_empty(), "a silent failure");
    let is_capture = run.line.contains("capture");
    for stream in [&run.stderr, &run.stdout].into_iter().take(if is_capture { 1 } else { 2 }) {
        let text = str::from_utf8(stream).expect("output that is not UTF-8");
        // A tab follows the type of an event.
        let text = text.replace("]\t", "").replace("UNKNOWN\t", "");
        assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "a control character");
    }
}

/// A file that exists only in this process, and its path.
fn file_with(contents: &[u8]) -> (File, String) {
    let mut file = File::from(memfd_create("input", MemfdFlags::empty()).unwrap());
    file.write_all(contents).unwrap();
    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    (file, path)
}

/// Leaves a command no stdin to wait for, and no stdout whose mode it could change.
fn detach() {
    static DETACHED: Once = Once::new();
    DETACHED.call_once(|| {
        let null = File::options().read(true).write(true).open("/dev/null").unwrap();
        rustix::stdio::dup2_stdin(&null).unwrap();
        rustix::stdio::dup2_stdout(&null).unwrap();
    });
}

fn busy_machine() -> Machine {
    let busy = Device::cold(0)
        .with_pool("0:800:0:0", [3, 2, 9, 4])
        .with_pool("0:fff:0:0", [5, 0, 5, 0])
        .with_pool("0:10:8:0", [0, 1, 1, 7])
        .with_pool("0:10:0:0:7", [1, 1, 2, 0])
        .with_port(1, Port::on("eth0").counting("errors", 1, None).counting("bytes", 2, Some(true)))
        .with("mr", &[region(1, 4096), word(PID, 70)])
        .with("qp", &[word(PORT_INDEX, 1), word(LQPN, 17)])
        .with("srq", &[word(SRQN, 0), queue_pairs(&[(17, 20), (22, 22)])]);
    let machine = Machine::new([busy, Device::cold(1), Device::plain(2)]).with_process(70, "job");
    // `resource set` goes on for as long as a card makes handles, so no card may be endless.
    machine.pools(0).budget = Some(100_000);
    machine.pools(1).budget = Some(1000);
    machine
}

/// The input is a capture, but only as a container: each reply in it comes from the "kernel",
/// for the request that stands before it. Unlike a replay, this reaches the commands that write.
pub fn replies(input: &[u8]) {
    detach();
    let mut exchanges = Vec::<(Bytes, Vec<Bytes>)>::new();
    let mut rest = input.get(sim::recording::FILE_HEADER_SIZE..).unwrap_or_default();
    while let Some((headers, after)) = rest.split_at_checked(sim::recording::PACKET_HEADERS_SIZE) {
        let length = (u32_at(headers, 8) as usize).saturating_sub(16).min(after.len());
        let datagram;
        (datagram, rest) = after.split_at(length);
        match (headers[17], headers[31], exchanges.last_mut()) {
            (7, 20, _) if length >= HEADER_SIZE => exchanges.push((datagram.into(), Vec::new())),
            (6, 20, Some(last)) => last.1.push(datagram.into()),
            _ => {}
        }
    }

    let machine = Machine::new([]).with_process(53, "first");
    machine.announce(exchanges.iter().flat_map(|it| &it.1).map(|it| as_event(it)).collect());
    machine.intercept(move |_, request| {
        // One command serves every kind of counter.
        let is_alike = |sent: &Bytes| {
            sent[4..6] == request.command.to_le_bytes()
                && (request.command != command::STAT_GET || sent[HEADER_SIZE..] == request.body)
        };
        let mut alike = exchanges.iter().filter(|it| is_alike(&it.0));
        let turn = request.sequence as usize % alike.clone().count().max(1);
        let Some((_, replies)) = alike.nth(turn) else {
            return deliver(vec![request.ack(Ok(()))]);
        };
        deliver(replies.iter().map(|datagram| renumbered(datagram, request.sequence)).collect())
    });
    let commands = [&READING_COMMANDS[..], &LIVE_COMMANDS].concat();
    check(&machine.run(commands[choice(input) % commands.len()]));
}

/// An event has attributes that the replies about devices and ports have too.
fn as_event(reply: &[u8]) -> Delivery {
    let mut event = reply.to_vec();
    if let Some(kind) = event.get_mut(4..6) {
        kind.copy_from_slice(&command::MONITOR.to_le_bytes());
    }
    Delivery::Datagram(event)
}

/// Numbers the messages for as long as their lengths make sense.
fn renumbered(datagram: &[u8], sequence: u32) -> Bytes {
    let (mut copy, mut start) = (datagram.to_vec(), 0);
    while start + HEADER_SIZE <= copy.len() {
        copy[start + 8..start + 12].copy_from_slice(&sequence.to_le_bytes());
        start += (u32_at(&copy, start) as usize).max(HEADER_SIZE).next_multiple_of(4);
    }
    copy
}

/// A byte of pcap's header that readers ignore picks the command.
fn choice(capture: &[u8]) -> usize {
    capture.get(8).map_or(0, |&byte| byte.into())
}

pub fn captures(input: &[u8]) {
    let (_file, path) = file_with(input);
    let command = READING_COMMANDS[choice(input) % READING_COMMANDS.len()];
    let run = Machine::new([]).run(&format!("--from {path} {command}"));
    check(&run);
    assert!(run.requests.is_empty(), "a replay has asked the kernel");
}

pub fn settings(input: &[u8]) {
    let (_file, path) = file_with(input);
    let machine = busy_machine();
    let options = ["", "--prune", "--check", "--dry-run"][input.len() % 4];
    let run = machine.run(&format!("apply {path} {options}"));
    check(&run);
    let may_change = run.status != 2 && input.len() % 4 < 2;
    assert!(may_change || run.changes().is_empty(), "a change that nobody asked for");
    assert_eq!([0, 1].map(|position| machine.pools(position).undersized), [0, 0]);
}

/// Arguments end in a zero byte or a space.
pub fn arguments(input: &[u8]) {
    detach();
    let words: Vec<Bytes> = input.split(|byte| b"\0 ".contains(byte)).map(Bytes::from).collect();
    // Only `--output` and `--state` write a file. Without a path, the files that can be read
    // are those of the working directory, which `run` has made for the purpose.
    let is_path = |word: &Bytes| word.contains(&b'/') && !word.starts_with(b"mlx5_");
    if words
        .iter()
        .any(|word| word.starts_with(b"--ou") || word.starts_with(b"--st") || is_path(word))
    {
        return;
    }
    let mut machine = busy_machine();
    // `watch` and `--wait` end after a few turns.
    const MONTH: u64 = 30 * 24 * 3600 * 1000;
    machine.reader_leaves = 3 * MONTH;
    // With nothing to apply, `--follow` sleeps until it is killed. Unwinding stands in for that
    // here. It hides no panic, because the fuzzer aborts on one before it unwinds.
    let follows = words.iter().any(|word| word.starts_with(b"--fol"));
    machine.on_sleep(move |_, end| {
        if follows && end > 100 * MONTH { resume_unwind(Box::new("killed")) } else { end + MONTH }
    });
    let Ok(run) = catch_unwind(AssertUnwindSafe(|| machine.run_words(words))) else { return };
    check(&run);
    let is_batch = run.line.contains("batch.txt");
    assert!(
        run.status != 2 || is_batch || run.changes().is_empty(),
        "a wrong line changed something"
    );
}
