//! `monitor`, on built events.

use rustix::io::Errno;

use crate::tests::support::*;

pub fn event(kind: u8, attributes: &[Bytes]) -> Delivery {
    let unasked = Request { command: command::MONITOR, flags: 0, sequence: 0, body: Vec::new() };
    Delivery::Datagram(unasked.reply(&[attributes.concat(), byte(EVENT_TYPE, kind)]))
}

fn added(index: u32) -> Delivery {
    event(0, &[word(DEV_INDEX, index), string(DEV_NAME, format!("rxe{index}"))])
}

fn monitor(line: &str, events: Vec<Delivery>) -> Run {
    let machine = Machine::new([]);
    machine.kernel().is_privileged = false;
    machine.announce(events);
    machine.run(line)
}

#[test]
fn lost_events_are_told_and_it_goes_on() {
    let events = || vec![added(0), Delivery::Failure(Errno::NOBUFS), added(1), added(2)];
    let run = monitor("monitor --count 2", events());
    assert_eq!(run.says(0, &["lost"]).out(), "[REGISTER]\tdev 0 rxe0\n[REGISTER]\tdev 1 rxe1\n");
    assert_eq!(json(monitor("-j monitor --count 3", events()).says(0, &["lost"]).out()).len(), 3);
}

#[test]
fn an_event_may_have_nothing_but_its_type() {
    let events = || vec![event(3, &[]), event(99, &[])];
    assert_eq!(monitor("monitor --count 2", events()).ok(), "[NETDEV_DETACH]\t\nUNKNOWN\t\n");
    let rows = json(monitor("-jp monitor --count 2", events()).ok());
    assert_eq!(rows[0].dump(), r#"{"event_type":"[NETDEV_DETACH]"}"#);
}

#[test]
fn only_the_kernels_events_count() {
    let Delivery::Datagram(forged) = added(7) else { unreachable!() };
    let run = monitor("monitor --count 1", vec![Delivery::Foreign(forged), added(1)]);
    assert_eq!(run.ok(), "[REGISTER]\tdev 1 rxe1\n");
}

#[test]
fn each_event_is_written_before_the_next_is_read() {
    let mut machine = Machine::new([]);
    machine.stdout_failure = Some(Errno::PIPE);
    machine.announce(vec![added(0), Delivery::Failure(Errno::NOBUFS)]);
    machine.run("monitor").ok();
}

#[test]
fn a_damaged_event_is_an_error() {
    let Delivery::Datagram(whole) = added(0) else { unreachable!() };
    for length in 0..whole.len() {
        let run = monitor("monitor --count 1", vec![Delivery::Datagram(whole[..length].into())]);
        assert_eq!(run.says(1, &["netlink"]).out(), "");
    }
}

#[test]
fn a_kernel_without_events_is_named() {
    let machine = Machine::new([]);
    machine.intercept(|_, request| deliver(vec![request.reply(&[byte(NETNS_MODE, 1)])]));
    machine.run("monitor").says(1, &["Linux 6.12"]);
}
