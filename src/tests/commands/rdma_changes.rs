//! The changes of `dev`, `link`, `system` and `statistic`: what is sent, and what is refused.

use rustix::io::Errno;

use crate::tests::listing::links::fabric;
use crate::tests::support::*;

/// One line of each form.
const LINES: [&str; 13] = [
    "dev set mlx5_0 name other",
    "dev set mlx5_0 netns /dev/null",
    "dev set mlx5_0 adaptive-moderation on",
    "dev add smi1 type SMI parent mlx5_0",
    "dev delete smi0",
    "link add rxe0 type rxe netdev eth0",
    "link delete mlx5_0",
    "system set netns exclusive",
    "statistic set link mlx5_0/1 optional-counters packets1",
    "statistic unset link mlx5_0/1 optional-counters",
    "statistic qp set link mlx5_0/1 auto type on",
    "statistic qp bind link mlx5_0/1 lqpn 19",
    "statistic qp unbind link mlx5_0/1 cntn 1 lqpn 17",
];

fn refused(line: &str, errno: Errno) -> Run {
    let machine = fabric();
    machine.intercept(move |kernel, request| match command::CHANGES.contains(&request.command) {
        true => deliver(vec![request.ack(Err(errno))]),
        false => deliver(kernel.answer(request)),
    });
    machine.run(line)
}

/// One attribute of each change that the line sends.
fn sent(line: &str, kind: u16, size: usize) -> Vec<Option<u64>> {
    let run = fabric().run(line);
    assert_eq!(run.ok(), "");
    run.changes().iter().map(|request| wire::number(&request.body, kind, size)).collect()
}

#[test]
fn each_sends_one_message_and_needs_privilege() {
    for line in LINES {
        let machine = fabric();
        let run = machine.run(line);
        assert_eq!((run.ok(), run.changes().len()), ("", 1), "{line}");
        machine.kernel().is_privileged = false;
        machine.run(line).says(1, &["CAP_NET_ADMIN"]);
    }
}

#[test]
fn json_is_an_empty_list_where_rdma_prints_one() {
    for line in LINES {
        let is_silent = line.starts_with("link add") || line.starts_with("system");
        let (expected, line) = (if is_silent { "" } else { "[]\n" }, format!("-j {line}"));
        assert_eq!(fabric().run(&line).ok(), expected, "{line}");
        assert_eq!(refused(&line, Errno::INVAL).out(), expected, "{line}");
    }
}

#[test]
fn a_wrong_line_sends_nothing() {
    for line in LINES {
        for wrong in ["bogus", "--dry-run", "--from state.pcap"] {
            fabric().run(&format!("{line} {wrong}")).is_misuse(&[]);
        }
        let words = Vec::from_iter(line.split(' '));
        fabric().run(&words[..words.len() - 1].join(" ")).is_misuse(&[]);
    }
    fabric().run("statistic qp set link mlx5_0/1 auto type,tid on").is_misuse(&["tid"]);
    fabric().run("statistic qp bind link mlx5_0/- lqpn 1").is_misuse(&["port"]);
    fabric().run("statistic qp bind link mlx5_0/1 lqpn 4294967296").is_misuse(&["lqpn"]);
}

#[test]
fn a_name_that_the_kernel_would_change_is_refused() {
    for (form, most) in [
        ("dev set mlx5_0 name NAME", 63),
        ("link add NAME type rxe netdev eth0", 63),
        ("link add rxe0 type rxe netdev NAME", 15),
        ("dev add NAME type SMI parent mlx5_0", 15),
    ] {
        let run = |name: &str| fabric().run(&form.replace("NAME", name));
        run(&"n".repeat(most)).ok();
        run(&"n".repeat(most + 1)).is_misuse(&["too long", &most.to_string()]);
        ["rxe%d", "a/b", ".."].iter().for_each(|name| run(name).is_misuse(&[name]));
    }
}

#[test]
fn what_cannot_work_is_not_sent() {
    for (line, status, phrase) in [
        ("dev set mlx5_0 name smi0", 1, "taken"),
        ("link add smi0 type rxe netdev eth0", 1, "taken"),
        ("dev add mlx5_0 type SMI parent mlx5_0", 1, "taken"),
        ("dev set all name other", 2, "several"),
        ("dev add smi1 type SMI parent smi0", 2, "sub-device"),
        ("link delete rxe9", 1, "rxe9"),
        ("dev set mlx5_0 adaptive-moderation on netns /no/such", 1, "ip netns"),
        ("statistic set link mlx5_0/1 optional-counters bytes1,errors1", 1, "bytes1, packets1"),
        ("statistic unset link mlx5_0/3 optional-counters", 1, "no port 3"),
        ("statistic qp unbind link mlx5_0/1 cntn 2", 1, "no counter 2"),
    ] {
        fabric().run(line).says(status, &[phrase]).changes_nothing();
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (line, errno, phrase) in [
        (LINES[0], Errno::EXIST, "taken"),
        (LINES[1], Errno::OPNOTSUPP, "exclusive mode"),
        (LINES[3], Errno::OPNOTSUPP, "multi-plane"),
        (LINES[4], Errno::OPNOTSUPP, "dev add"),
        (LINES[5], Errno::NODEV, "no such network interface"),
        (LINES[5], Errno::INVAL, "rdma_rxe"),
        (LINES[6], Errno::INVAL, "driver is unloaded"),
        (LINES[7], Errno::BUSY, "other network namespaces"),
        (LINES[10], Errno::BUSY, "unbind them"),
        (LINES[11], Errno::INVAL, "auto mode"),
        (LINES[11], Errno::NOMEM, "unbound queue pair"),
        (LINES[12], Errno::NOENT, "no such queue pair"),
    ] {
        refused(line, errno).says(1, &[phrase]);
    }
    for line in LINES {
        refused(line, Errno::TIMEDOUT).says(1, &["timed out"]);
    }
}

#[test]
fn settings_that_the_kernel_would_drop_have_messages_of_their_own() {
    let line = "system set netns exclusive privileged-qkey on";
    assert_eq!(sent(line, NETNS_MODE, 1), [Some(0), None]);
    assert_eq!(sent(line, PRIVILEGED_QKEY_MODE, 1), [None, Some(1)]);
    let line = "dev set mlx5_0 netns /dev/null adaptive-moderation off";
    assert_eq!(sent(line, DEV_DIM, 1), [Some(0), None]);
    assert!(matches!(sent(line, NET_NS_FD, 4)[..], [None, Some(_)]));
}

#[test]
fn a_change_reaches_each_port_and_queue_pair_that_it_names() {
    let every_port = "statistic qp set link mlx5_0 auto pid on";
    assert_eq!(sent(every_port, PORT_INDEX, 4), [Some(1), Some(2)]);
    assert_eq!(sent("statistic qp unbind link mlx5_0/1 cntn 1", LQPN, 4), [Some(17), Some(18)]);
    let run = refused(every_port, Errno::BUSY);
    assert_eq!(run.says(1, &["mlx5_0/1", "mlx5_0/2"]).changes().len(), 2);
}
