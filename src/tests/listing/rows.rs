//! Rows that are hard to get right, from built replies.

use std::net::{Ipv6Addr, SocketAddr};

use rustix::io::Errno;

use crate::tests::support::*;

fn listing(kind: &str, attributes: &[Bytes], line: &str) -> String {
    Machine::new([Device::cold(0).with(kind, attributes)]).run(line).ok().into()
}

#[test]
fn a_region_with_its_paging_type() {
    let keys = [word(RKEY, 0xa99a), word(LKEY, 0xa99a)].concat();
    let entry = [keys, region(1, 50_000_000), word(PDN, 9), word(PID, 7372), odp("explicit")];
    let machine =
        Machine::new([Device::cold(0).with("mr", &entry)]).with_process(7372, "ibv_rc_pingpong");
    let row = "dev mlx5_0 mrn 1 rkey 0xa99a lkey 0xa99a mrlen 50000000 pdn 9 pid 7372 \
               odp explicit comm ibv_rc_pingpong \n";
    assert_eq!(machine.run("show mr").ok(), row);
    assert_eq!(machine.run("resource show mr").ok(), row.replace("odp explicit ", ""));
}

#[test]
fn a_device_that_fails_or_vanishes_leaves_the_others_whole() {
    for (errno, cause) in [(Errno::INVAL, "removed"), (Errno::IO, "Input/output")] {
        let device = |index| {
            Device::cold(index).with("mr", &[region(index, 1)]).with_pool("0:1:0:0", [0; 4])
        };
        let machine = Machine::new((0..3).map(device));
        machine.intercept(move |kernel, request| {
            if request.device() == Some(1) && errno == Errno::INVAL {
                kernel.devices.retain(|device| device.index != 1);
            }
            match (request.device(), request.is_dump()) {
                (Some(1), true) => deliver(vec![request.done(Err(errno))]),
                (Some(1), false) => deliver(vec![request.ack(Err(errno))]),
                _ => deliver(kernel.answer(request)),
            }
        });
        for object in ["mr", "pools", "summary", "owner"] {
            machine.kernel().devices = (0..3).map(device).collect();
            let run = machine.run(&format!("-j show {object}"));
            let rows = json(run.says(1, &["mlx5_1", cause]).out());
            let names: Vec<_> = rows.members().map(|row| row["ifname"].to_string()).collect();
            assert_eq!(names, ["mlx5_0", "mlx5_2"], "{run}");
            machine.kernel().devices = (0..3).map(device).collect();
            let run = machine.run(&format!("-t show {object}"));
            assert!(run.says(1, &["mlx5_1", cause]).out().contains("mlx5_2"), "{run}");
            assert_eq!(run.err().lines().count(), 1, "{run}");
        }
    }
}

#[test]
fn a_row_with_no_owner_has_neither_pid_nor_name() {
    assert_eq!(listing("ctx", &[word(CTXN, 3)], "show ctx"), "dev mlx5_0 ctxn 3 \n");
    assert_eq!(listing("ctx", &[word(CTXN, 3)], "show ctx pid 0"), "");
    let rows = json(&listing("ctx", &[word(CTXN, 3)], "-j show ctx"));
    assert_eq!(rows.dump(), r#"[{"ifindex":0,"ifname":"mlx5_0","ctxn":3}]"#);
}

#[test]
fn without_proc_a_row_has_the_pid_alone() {
    let row = listing("ctx", &[word(CTXN, 3), word(PID, 980)], "show ctx");
    assert_eq!(row, "dev mlx5_0 ctxn 3 pid 980 \n");
}

#[test]
fn a_users_cq_or_pd_may_lack_a_context() {
    let (users, pid) = (long(USECNT, 0), word(PID, 9));
    let cq = listing("cq", &[word(CQN, 1), word(CQE, 7), users.clone(), pid.clone()], "show cq");
    assert_eq!(cq, "dev mlx5_0 cqn 1 cqe 7 users 0 pid 9 \n");
    let pd = listing("pd", &[word(PDN, 1), users, pid], "show pd");
    assert_eq!(pd, "dev mlx5_0 pdn 1 users 0 pid 9 \n");
}

#[test]
fn long_lengths_print_and_filter_exactly() {
    for length in [1 << 31, 53_687_091_200, u64::MAX] {
        let entry = [region(1, length), long(IOVA, length)];
        let row = format!("dev mlx5_0 mrn 1 iova {length:#x} mrlen {length} \n");
        assert_eq!(listing("mr", &entry, &format!("show mr mrlen {length} iova {length}")), row);
        assert!(listing("mr", &entry, "-j show mr").contains(&format!("\"mrlen\":{length}}}")));
        for near in [length - 1, length ^ 1 << 32] {
            assert_eq!(listing("mr", &entry, &format!("show mr mrlen {near}")), "");
        }
    }
}

#[test]
fn driver_attributes_at_their_extremes_stay_inside_the_row() {
    let name = |name: &str| string(DRIVER_STRING, name);
    let table = [
        [name("text"), name("\"}]")].concat(),
        [name("s32"), word(DRIVER_S32, 1 << 31)].concat(),
        [name("u32"), word(DRIVER_U32, u32::MAX)].concat(),
        [name("s64"), long(DRIVER_S64, 1 << 63)].concat(),
        [name("newer"), word(200, 1)].concat(),
        [name("x64"), byte(DRIVER_PRINT_TYPE, 1), long(DRIVER_U64, u64::MAX)].concat(),
    ];
    let output = listing("cq", &[word(CQN, 1), nest(DRIVER, &table)], "-ddj show cq");
    let row = r#"{"ifindex":0,"ifname":"mlx5_0","cqn":1,"drv_text":"\"}]","drv_s32":-2147483648,
        "drv_u32":4294967295,"drv_s64":-9223372036854775808,"drv_x64":18446744073709551615}"#;
    assert_eq!(json(&output).dump(), json(&format!("[{row}]")).dump());
}

#[test]
fn padding_and_an_attribute_from_the_future_are_skipped() {
    let entry = [word(200, 1), attribute(0, &[]), region(1, 8), nest(201 | wire::NESTED, &[])];
    assert_eq!(listing("mr", &entry, "-dd show mr"), "dev mlx5_0 mrn 1 mrlen 8 \n");
}

#[test]
fn a_summary_name_from_the_future_is_shown() {
    let machine = Machine::new([Device::cold(0)]);
    machine.intercept(|kernel, request| {
        if request.command != command::RES_GET {
            return deliver(kernel.answer(request));
        }
        let entry = [string(SUMMARY_NAME, "gizmo"), long(SUMMARY_CURR, 3), word(200, 1)];
        let summary = nest(SUMMARY, &[nest(SUMMARY_ENTRY, &entry)]);
        deliver(vec![request.reply(&[summary]), request.ack(Ok(()))])
    });
    assert_eq!(machine.run("resource").ok(), "0: mlx5_0: gizmo 3 \n");
    assert!(machine.run("metrics").ok().contains("{device=\"mlx5_0\",type=\"gizmo\"} 3\n"));
}

#[test]
fn an_enum_value_from_the_future_is_unknown() {
    let entry = [word(LQPN, 1), byte(TYPE, 99), byte(STATE, 99), byte(PATH_MIG_STATE, 99)];
    let row = "link mlx5_0/- lqpn 1 type UNKNOWN state UNKNOWN path-mig-state UNKNOWN \n";
    assert_eq!(listing("qp", &entry, "show qp"), row);
    for (kind, entry, field) in [
        ("srq", [word(SRQN, 1), byte(TYPE, 99)], "type"),
        ("cq", [word(CQN, 1), byte(POLL_CTX, 99)], "poll-ctx"),
        ("cm_id", [word(CM_IDN, 1), word(PS, 0x999)], "ps"),
    ] {
        assert_eq!(column(&listing(kind, &entry, &format!("show {kind}")), field), ["UNKNOWN"]);
    }
}

#[test]
fn endless_empty_tables_end_in_an_error_after_the_rows_before_them() {
    let machine =
        Machine::new([0, 1].map(|index| Device::cold(index).with("srq", &[word(SRQN, 7)])));
    machine.intercept(|kernel, request| {
        let mut datagrams = kernel.answer(request);
        if request.device() != Some(0) {
            return deliver(datagrams);
        }
        datagrams.pop();
        let empty = Delivery::Datagram(request.reply(&[nest(SRQ, &[])]));
        Box::new(deliver(datagrams).chain(std::iter::repeat(empty)))
    });
    let run = machine.run("show srq");
    assert_eq!(
        run.says(1, &["mlx5_0", "too large"]).out(),
        "dev mlx5_0 srqn 7 \ndev mlx5_1 srqn 7 \n"
    );
}

#[test]
fn one_empty_table_is_no_fault() {
    let machine =
        Machine::new([(0..30).fold(Device::cold(0), |it, n| it.with("pd", &[word(PDN, n)]))]);
    machine.kernel().table_size = 1;
    machine.intercept(|kernel, request| {
        let empty = (request.command == command::PD_GET).then(|| request.reply(&[nest(PD, &[])]));
        let padded = |datagram| empty.clone().into_iter().chain([datagram]);
        deliver(kernel.answer(request).into_iter().flat_map(padded).collect())
    });
    assert_eq!(machine.run("show pd").ok().lines().count(), 30);
}

#[test]
fn queue_pairs_come_port_by_port() {
    let mut device = Device { ports: 3, ..Device::cold(0) };
    for (number, port) in [(10, 3), (11, 1), (12, 0), (13, 3), (14, 1)] {
        let port = if port == 0 { Vec::new() } else { word(PORT_INDEX, port) };
        device = device.with("qp", &[port, word(LQPN, number)]);
    }
    let machine = Machine::new([device]);
    let rows = |words: &str| {
        let run = machine.run(&format!("show qp {words}"));
        run.ok().replace("link mlx5_0/", "").replace(" lqpn ", ":").replace('\n', "")
    };
    assert_eq!(rows(""), "-:12 1:11 1:14 3:10 3:13 ");
    assert_eq!(rows("dev mlx5_0"), rows(""));
    assert_eq!(rows("link mlx5_0/3"), "3:10 3:13 ");
    assert_eq!(rows("link mlx5_0/2"), "");
    assert_eq!(rows("link mlx5_0/-"), "-:12 ");
    assert_eq!(rows("lqpn 13"), "3:13 ");
    assert_eq!(rows("link mlx5_0/1 lqpn 13"), "");
    machine.run("show qp link mlx5_0/4").says(1, &["no port 4"]);
}

#[test]
fn objects_may_be_on_1024_ports() {
    let on_ports = |ports| {
        let add = |it: Device, port| it.with("qp", &[word(PORT_INDEX, port), word(LQPN, port)]);
        let machine = Machine::new([(1..=ports).fold(Device { ports, ..Device::cold(0) }, add)]);
        // A port's own dump is quicker built than searched for.
        machine.intercept(|kernel, request| {
            let Some(port) = request.word(PORT_INDEX) else {
                return deliver(kernel.answer(request));
            };
            let entry = nest(QP_ENTRY, &[word(PORT_INDEX, port), word(LQPN, port)]);
            deliver(vec![request.reply(&[nest(QP, &[entry])]), request.done(Ok(()))])
        });
        machine.run("show qp")
    };
    assert_eq!(on_ports(1024).ok().lines().count(), 1024);
    on_ports(1025).says(1, &["more than 1024 ports"]);
}

#[test]
fn ipv6_addresses_print_as_the_standard_library_prints_them() {
    let mut random = Random(4);
    let mut hosts = vec!["::1".parse().unwrap(), "::ffff:192.0.2.1".parse().unwrap()];
    // Every pattern of groups that are 0.
    hosts.extend((0..256).map(|pattern| {
        let group = |place: usize| (pattern >> place & 1) * (random.of_any_width() as u16).max(1);
        Ipv6Addr::from(std::array::from_fn::<u16, 8, _>(group))
    }));
    for host in hosts {
        // Here `inet_ntop`, and so rdma, still writes the deprecated form that std has dropped.
        let expected = match host.segments() {
            [0, 0, 0, 0, 0, 0, 1..=0xffff, _] => format!("::{}", host.to_ipv4().unwrap()),
            _ => host.to_string(),
        };
        let entry = [word(CM_IDN, 1), address(SRC_ADDR, SocketAddr::from((host, 4420)))];
        let row = listing("cm_id", &entry, &format!("show cm_id src-addr {expected}"));
        assert_eq!(column(&row, "src-addr"), [format!("{expected}:4420")]);
    }
}

#[test]
fn a_name_is_read_once_and_only_for_rows_that_pass() {
    let add = |it: Device, number| it.with("mr", &[region(number, 1), word(PID, 7 + number % 2)]);
    let machine = Machine::new([(0..100).fold(Device::cold(0), add)]).with_process(7, "job");
    assert_eq!(column(machine.run("show mr pid 7").ok(), "comm"), ["job"; 50]);
    assert_eq!(machine.fact_lookups.get(), 1);
}

#[test]
fn each_of_many_threads_gets_its_own_name() {
    let add = |it: Device, n| it.with("ctx", &[word(CTXN, n), word(PID, 1 + n * 64 % 1984)]);
    let machine = Machine::new([(0..100).fold(Device::cold(0), add)]);
    let machine = (1..2000).fold(machine, |it, pid| it.with_process(pid, pid.to_string()));
    let run = machine.run("show ctx");
    assert_eq!(column(run.ok(), "comm").len(), 100);
    assert_eq!(column(run.ok(), "comm"), column(run.ok(), "pid"));
}
