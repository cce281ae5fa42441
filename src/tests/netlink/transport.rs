//! Faults between the socket and the kernel.

use std::iter::{once, repeat};

use rustix::io::Errno;

use crate::tests::sim::recording::renumbered;
use crate::tests::support::*;

const FIRST: &str = "dev mlx5_0 pdn 0 \ndev mlx5_0 pdn 1 \n";
const SECOND: &str = "dev mlx5_1 pdn 0 \ndev mlx5_1 pdn 1 \n";

/// Lists two devices. `fault` gets the first one's datagrams: one for each row, and the end.
fn list(fault: impl Fn(&Request, [Bytes; 3]) -> Deliveries + 'static) -> Run {
    let device =
        |index| Device::cold(index).with("pd", &[word(PDN, 0)]).with("pd", &[word(PDN, 1)]);
    let machine = Machine::new([0, 1].map(device));
    machine.kernel().table_size = 1;
    machine.intercept(move |kernel, request| match (request.device(), kernel.answer(request)) {
        (Some(0), datagrams) => fault(request, datagrams.try_into().unwrap()),
        (_, datagrams) => deliver(datagrams),
    });
    machine.run("show pd")
}

/// Puts a delivery between the two rows.
fn list_with(extra: impl Fn(&Request, &Bytes) -> Delivery + 'static) -> Run {
    list(move |request, [first, second, end]| {
        let extra = extra(request, &first);
        Box::new(deliver(vec![first]).chain(once(extra)).chain(deliver(vec![second, end])))
    })
}

#[track_caller]
fn assert_fails_the_first_device(run: Run, cause: &str) {
    assert_eq!(run.says(1, &["mlx5_0", cause]).out(), format!("dev mlx5_0 pdn 0 \n{SECOND}"));
}

#[test]
fn an_interrupted_read_is_repeated() {
    assert_eq!(list_with(|_, _| Delivery::Failure(Errno::INTR)).ok(), [FIRST, SECOND].concat());
}

#[test]
fn lost_messages_are_an_error() {
    assert_fails_the_first_device(list_with(|_, _| Delivery::Failure(Errno::NOBUFS)), "dropped");
}

#[test]
fn a_truncated_datagram_is_an_error() {
    // What fits in the buffer is a whole number of messages.
    let oversized =
        |request: &Request, _: &_| Delivery::Datagram(request.message(1, &[]).repeat(1 << 16));
    assert_fails_the_first_device(list_with(oversized), "truncated");
}

#[test]
fn an_empty_datagram_is_an_error() {
    assert_fails_the_first_device(list_with(|_, _| Delivery::Datagram(Vec::new())), "truncated");
}

#[test]
fn a_stale_sequence_number_is_ignored() {
    let stale = |request: &Request, datagram: &[u8]| {
        Delivery::Datagram(renumbered(datagram, request.sequence.wrapping_sub(1)))
    };
    assert_eq!(list_with(move |request, row| stale(request, row)).ok(), [FIRST, SECOND].concat());
    let stale_end = list_with(move |request, _| stale(request, &request.done(Ok(()))));
    assert_eq!(stale_end.ok(), [FIRST, SECOND].concat());
}

#[test]
fn another_sender_is_ignored() {
    assert_eq!(list_with(|_, row| Delivery::Foreign(row.clone())).ok(), [FIRST, SECOND].concat());
    let forged_end = list_with(|request, _| Delivery::Foreign(request.done(Ok(()))));
    assert_eq!(forged_end.ok(), [FIRST, SECOND].concat());
}

#[test]
fn an_error_inside_done_is_an_error() {
    let run = list(|request, [first, ..]| deliver(vec![first, request.done(Err(Errno::NOMEM))]));
    assert_fails_the_first_device(run, "Cannot allocate memory");
}

#[test]
fn a_reply_of_another_kind_is_an_error() {
    let other = |request: &Request, _: &_| Delivery::Datagram(request.message(command::GET, &[]));
    assert_fails_the_first_device(list_with(other), "malformed");
}

#[test]
fn a_read_that_is_never_answered_is_an_error() {
    let run = list(|_, [first, ..]| deliver(vec![first]));
    assert_eq!(run.says(1, &["did not answer"]).out(), "dev mlx5_0 pdn 0 \n");
}

#[test]
fn endless_noise_is_an_error_and_no_hang() {
    let noises: [fn(&Request) -> Delivery; 4] = [
        |_| Delivery::Failure(Errno::INTR),
        |request| Delivery::Foreign(request.done(Ok(()))),
        |request| Delivery::Datagram(renumbered(&request.done(Ok(())), 0)),
        |request| Delivery::Datagram(request.message(1, &[])),
    ];
    for noise in noises {
        let run = list(move |request, [first, ..]| {
            Box::new(deliver(vec![first]).chain(repeat(noise(request))))
        });
        assert_fails_the_first_device(run, "no answer");
    }
}

#[test]
fn a_change_that_gets_no_ack_is_no_success() {
    let machine = Machine::new([Device::cold(0)]);
    machine.intercept(|kernel, request| match request.command {
        command::POOLS_SET => deliver(Vec::new()),
        _ => deliver(kernel.answer(request)),
    });
    machine.run("set aging 5").says(1, &["did not answer"]);
    machine.run("set pinned 0:10:0:0 5").says(1, &["did not answer"]);
}
