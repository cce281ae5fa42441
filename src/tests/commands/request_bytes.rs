//! The bytes of frmr's requests, against those that the real `rdma` sent.

use crate::tests::sim::kernel::pin_of;
use crate::tests::support::*;

/// What the kernel reads in a request: neither the order of attributes, nor an ack flag on a
/// dump, nor driver details that are 0.
fn meaning(request: &Request) -> (u16, u16, Vec<(u16, Bytes)>) {
    let attributes = wire::attributes(&request.body).into_iter();
    let mut attributes: Vec<_> = attributes.map(|(kind, bytes)| (kind, bytes.to_vec())).collect();
    attributes.retain(|attribute| *attribute != (DRIVER_DETAILS, vec![0]));
    attributes.sort();
    let flags = if request.is_dump() { request.flags & !wire::ACK } else { request.flags };
    (request.command, flags, attributes)
}

fn recorded_requests(hex_lines: &[u8]) -> Vec<Request> {
    let byte = |digits: &[u8]| u8::from_str_radix(text(digits), 16).unwrap();
    let request =
        |line: &str| Request::parse(&line.as_bytes().chunks(2).map(byte).collect::<Bytes>());
    text(hex_lines).lines().map(request).collect()
}

/// Has the objects that the recorded lines ask for by id.
fn machine() -> Machine {
    Machine::new([Device::cold(0)
        .with("qp", &[word(PORT_INDEX, 1), word(LQPN, 17)])
        .with("mr", &[region(2, 4096)])
        .with("pd", &[word(PDN, 1)])
        .with("cq", &[word(CQN, 1)])
        .with("ctx", &[word(CTXN, 1)])
        .with("srq", &[word(SRQN, 0)])])
}

#[test]
fn a_listing_sends_only_what_rdma_sends() {
    for (line, recorded) in transcript("requests").iter().filter(|it| it.0.contains("show")) {
        let theirs: Vec<_> = recorded_requests(recorded).iter().map(meaning).collect();
        let run = machine().run(line);
        let mut ours: Vec<_> = run.requests.iter().map(meaning).collect();
        // After a failure frmr lists the devices again, to see whether this one has gone.
        ours.pop_if(|request| run.status != 0 && request.0 == command::GET);
        // rdma also asks a port that has nothing, so it may send more.
        assert!(ours.len() >= 2 && ours.len() <= theirs.len(), "{line}: {ours:?}");
        assert_eq!(ours, theirs[..ours.len()], "{line}");
    }
}

#[test]
fn a_setting_has_the_bytes_of_rdmas() {
    for (line, recorded) in transcript("requests").iter().filter(|it| it.0.contains("set")) {
        let theirs = recorded_requests(recorded).pop().unwrap();
        for line in [line, &line.replace("resource set frmr_pools", "set")] {
            let run = machine().run(line);
            let ours = *run.says(0, &[]).changes().last().unwrap();
            assert_eq!(*ours, Request { sequence: ours.sequence, ..theirs.clone() }, "{line}");
        }
    }
}

#[test]
fn every_other_change_has_the_bytes_of_rdmas() {
    for (line, recorded) in transcript("changes") {
        let mut devices = vec![Device::cold(0), Device::cold(1)];
        if line.contains("delete") {
            devices.extend([Device::plain(2).named("smi0"), Device::plain(3).named("rxe0")]);
        }
        let (machine, card) =
            (Machine::new(devices), Recording::parse(&capture_bytes("card-ports")));
        machine.intercept(move |kernel, request| match request.command {
            command::STAT_GET_STATUS => deliver(card.answer(request).unwrap()),
            _ => deliver(kernel.answer(request)),
        });
        let run = machine.run(&line);
        let [ours] = run.says(0, &[]).changes()[..] else { panic!("{run}") };
        let theirs = recorded_requests(&recorded).pop().unwrap();
        assert_eq!(*ours, Request { sequence: ours.sequence, ..theirs }, "{line}");
    }
}

#[test]
fn a_period_and_a_pin_never_share_a_message() {
    let run = machine().run("set aging 120 pinned 0:800:0:0 250");
    let sent: Vec<_> = run.changes().iter().map(|it| (it.word(AGING_PERIOD), pin_of(it))).collect();
    let pin = |pool, count| (None, Some((key(pool), count)));
    let pins = [pin("0:800:0:0", 0), pin("0:1000:0:0", 0), pin("0:800:0:0", 250)];
    assert_eq!((sent[0], &sent[1..]), ((Some(120), None), &pins[..]));
}

#[test]
fn one_socket_serves_a_whole_listing() {
    let machine = Machine::new((0..4).map(Device::cold));
    assert_eq!(machine.run("show").requests.len(), 5);
    assert_eq!(machine.sockets_opened(), 1);
}

#[test]
fn a_filter_on_an_id_falls_back_to_a_dump() {
    for errno in [rustix::io::Errno::NOENT, rustix::io::Errno::MSGSIZE] {
        let machine = machine();
        machine.intercept(move |kernel, request| match request.is_dump() {
            true => deliver(kernel.answer(request)),
            false => deliver(vec![request.ack(Err(errno))]),
        });
        assert_eq!(machine.run("show qp lqpn 17").ok(), "link mlx5_0/1 lqpn 17 \n");
        assert_eq!(machine.run("show srq srqn 0").ok(), "dev mlx5_0 srqn 0 \n");
        assert_eq!(machine.run("show srq srqn 1").ok(), "");
    }
}
