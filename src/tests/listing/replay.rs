//! Recorded captures print what the real `rdma` printed for the same state, byte for byte.

use crate::tests::support::*;

fn assert_replays(scene: &str) {
    for (line, theirs) in transcript(scene) {
        assert_eq!(replay(scene, &line).ok(), text(&theirs), "{line}");
    }
}

#[test]
fn demo() {
    assert_replays("demo");
}

#[test]
fn every_kind_of_object() {
    assert_replays("objects");
}

#[test]
fn without_privilege() {
    assert_replays("unprivileged");
    assert!(!replay("unprivileged", "show mr").ok().contains("key"));
}

#[test]
fn pools_across_datagrams() {
    let recording = Recording::parse(&capture_bytes("many-pools"));
    let dump = recording.0.iter().find(|exchange| exchange.0.command == command::POOLS_GET);
    assert!(dump.unwrap().1.iter().filter(|datagram| datagram.len() > 1000).count() > 1);
    assert_replays("many-pools");
}

#[test]
fn ports_and_counters_of_software_roce() {
    assert_replays("roce-ports");
}

#[test]
fn ports_and_counters_of_the_card() {
    assert_replays("card-ports");
}

#[test]
fn no_devices() {
    assert_replays("no-devices");
}

#[test]
fn a_kernel_before_the_pools() {
    assert_replays("linux-6.12");
}

#[test]
fn the_first_version_of_the_format() {
    assert_replays("version-1");
}

#[test]
fn driver_details_and_raw_dumps() {
    for (line, theirs) in transcript("details") {
        // In JSON rdma cuts the driver's numbers to 32 bits with a sign. These are the driver's own.
        let mut theirs = text(&theirs)
            .replace(r#""drv_u32":-294967296"#, r#""drv_u32":4000000000"#)
            .replace(r#""drv_wide":2,"#, r#""drv_wide":4294967298,"#)
            .replace(r#""drv_widex":3}"#, r#""drv_widex":4294967299}"#);
        // rdma lists the raw queue pairs twice: once for no port, and once for port 1.
        if line == "-r resource show qp" {
            theirs.truncate(theirs.len() / 2);
        } else if line == "-rj resource show qp" {
            let rows: Vec<_> = theirs.split_inclusive('\n').collect();
            theirs = rows[..rows.len() / 2].concat() + "]\n";
        }
        assert_eq!(replay("details", &line).ok(), theirs, "{line}");
    }
}

#[test]
fn show_prints_as_resource_does() {
    for options in ["", "-j", "-d", "-dd"] {
        for (ours, theirs) in [("", "frmr_pools"), ("pools", "frmr_pools"), ("summary", "")]
            .into_iter()
            .chain(["frmr_pools", "qp", "cm_id", "cq", "pd", "ctx", "srq"].map(|name| (name, name)))
        {
            let theirs = rdma("objects", format!("{options} resource show {theirs}").trim());
            let line = format!("{options} show {ours}");
            assert_eq!(replay("objects", &line).ok(), theirs, "{line}");
        }
    }
}

#[test]
fn show_adds_the_paging_type_to_regions() {
    let theirs = rdma("objects", "resource show mr");
    let mut expected: Vec<String> = theirs.lines().map(String::from).collect();
    // The scene's third and fourth regions.
    expected[2] = expected[2].replace(" comm ", " odp explicit comm ");
    expected[3] = expected[3].replace(" comm ", " odp implicit comm ");
    assert_eq!(replay("objects", "show mr").ok().lines().collect::<Vec<_>>(), expected);

    let implicit = json(replay("objects", "-j show mr odp implicit").ok());
    assert_eq!((implicit.len(), implicit[0]["odp"].as_str()), (1, Some("implicit")));
}

#[test]
fn an_srq_with_700_scattered_queue_pairs_is_whole() {
    let ends = rdma("large-srq", "first and last lqpn");
    let ends: Vec<u32> = ends.split_whitespace().map(|end| end.parse().unwrap()).collect();
    let every_other: Vec<_> = (ends[0]..ends[1]).step_by(2).map(|qp| qp.to_string()).collect();
    assert_eq!(every_other.len(), 700);
    let run = replay("large-srq", "show srq dev mlx5_0");
    assert_eq!(column(run.out(), "lqpn"), [every_other.join(",")]);
}

#[test]
fn an_srq_too_large_for_a_datagram_fails_only_its_device() {
    let run = replay("large-srq", "show srq");
    run.says(1, &["mlx5_0", "too large"]);
    assert_eq!(column(run.out(), "comm"), ["large", "small"]);
    assert!(run.out().ends_with(&rdma("large-srq", "resource show srq dev mlx5_1")));
    assert_eq!(json(replay("large-srq", "-j show srq").says(1, &[]).out()).len(), 2);
}

#[test]
fn what_a_capture_lacks_is_said() {
    replay("large-srq", "show qp").says(1, &["capture does not hold"]);
    replay("unprivileged", "-r show mr").says(1, &["CAP_NET_ADMIN"]);
}

#[test]
fn an_id_finds_the_drivers_own_queue_pair_as_it_does_live() {
    let hidden = replay("demo", "-dd show qp link rocep8s0f0/1 subtype REG_UMR");
    let number = column(hidden.ok(), "lqpn")[0];
    assert!(!column(replay("demo", "show qp dev rocep8s0f0").ok(), "lqpn").contains(&number));
    let run = replay("demo", &format!("show qp link rocep8s0f0/1 lqpn {number}"));
    assert_eq!(column(run.ok(), "subtype"), ["REG_UMR"]);
}
