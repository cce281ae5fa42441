//! `metrics`.

use std::collections::BTreeMap;

use rustix::io::Errno;

use super::support::*;

/// Checks that each gauge is declared once, with all its series after it and none twice.
fn series(text: &str) -> BTreeMap<&str, u64> {
    let (mut found, mut declared) = (BTreeMap::new(), Vec::new());
    for line in text.lines().filter(|line| !line.starts_with("# HELP frmr_")) {
        if let Some(declaration) = line.strip_prefix("# TYPE ") {
            let name = declaration.split(' ').next().unwrap();
            assert!(declaration.ends_with(if name.ends_with("_total") {
                " counter"
            } else {
                " gauge"
            }));
            assert!(
                !declared.contains(&name) && text.contains(&format!("# HELP {name} ")),
                "{name}"
            );
            declared.push(name);
        } else {
            let (name, value) = line.rsplit_once(' ').unwrap();
            assert_eq!(name.split('{').next(), declared.last().copied());
            // Seconds have nine decimals, and are read as nanoseconds.
            let value = value.replace('.', "");
            assert_eq!(found.insert(name, value.parse().unwrap()), None, "{name}");
        }
    }
    found
}

#[test]
fn the_gauges_have_rdmas_values() {
    let mut expected = BTreeMap::new();
    for pool in json(&rdma("objects", "-ddj resource show frmr_pools")).members() {
        let mut key = pool["key"].to_string();
        if let Some(kernel_key) = pool["kernel_vendor_key"].as_u64() {
            key += &format!(":{kernel_key:x}");
        }
        for (gauge, field) in [
            ("idle", "queue"),
            ("in_use", "in_use"),
            ("max_in_use", "max_in_use"),
            ("pinned", "pinned"),
        ] {
            let name =
                format!(r#"frmr_pool_{gauge}_handles{{device="{}",key="{key}"}}"#, pool["ifname"]);
            expected.insert(name, pool[field].as_u64().unwrap());
        }
        let [idle, in_use, blocks, vendor] = ["queue", "in_use", "num_dma_blocks", "vendor_key"]
            .map(|it| pool[it].as_u64().unwrap());
        let name = format!(r#"frmr_pool_table_bytes{{device="{}",key="{key}"}}"#, pool["ifname"]);
        expected.insert(name, (idle + in_use) * blocks * if vendor == 1 { 16 } else { 8 });
    }
    for summary in json(&rdma("objects", "-j resource show")).members() {
        let device = &summary["ifname"];
        expected.insert(format!(r#"frmr_device_up{{device="{device}"}}"#), 1);
        for (name, value) in summary.entries().filter(|entry| !entry.0.starts_with("if")) {
            let (gauge, kind) =
                name.strip_suffix("-max").map_or(("", name), |kind| ("_limit", kind));
            let name = format!(r#"frmr_resources{gauge}{{device="{device}",type="{kind}"}}"#);
            expected.insert(name, value.as_u64().unwrap());
        }
    }
    let run = replay("objects", "metrics");
    let mut found = series(run.ok());
    found.retain(|name, _| !name.starts_with("frmr_port_"));
    assert_eq!(found, expected.iter().map(|(name, value)| (name.as_str(), *value)).collect());
}

#[test]
fn it_reads_only_pools_summaries_and_ports() {
    let run = recorded_machine("objects").run("metrics");
    run.ok();
    let allowed = [
        command::GET,
        command::RES_GET,
        command::POOLS_GET,
        command::PORT_GET,
        command::GET_CHARDEV,
        command::STAT_GET,
    ];
    assert!(run.requests.iter().all(|request| allowed.contains(&request.command)));
}

#[test]
fn a_kernel_without_pools_still_gives_the_summaries() {
    let run = replay("linux-6.12", "metrics");
    let series = series(run.ok());
    assert_eq!(series[r#"frmr_resources{device="rxe0",type="mr"}"#], 2);
    assert_eq!(series[r#"frmr_device_up{device="rxe0"}"#], 1);
}

#[test]
fn a_device_that_cannot_be_read_is_down() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.intercept(|kernel, request| match (request.device(), request.command) {
        (Some(0), command::POOLS_GET) => deliver(vec![request.done(Err(Errno::NOMEM))]),
        _ => deliver(kernel.answer(request)),
    });
    let run = machine.run("metrics");
    let series = series(run.says(1, &["mlx5_0"]).out());
    assert_eq!(
        [0, 1].map(|index| series[&*format!(r#"frmr_device_up{{device="mlx5_{index}"}}"#)]),
        [0, 1]
    );
}

#[test]
fn a_dump_that_repeats_a_row_repeats_no_series() {
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [1, 2, 3, 4])]);
    let once = machine.run("metrics");
    machine.intercept(|kernel, request| {
        let mut datagrams = kernel.answer(request);
        if request.is_dump() {
            datagrams.insert(0, datagrams[0].clone());
        }
        deliver(datagrams)
    });
    assert_eq!(machine.run("metrics").ok(), once.ok());
}

#[test]
fn the_ports_gauge_has_rdmas_state() {
    for scene in ["roce-ports", "card-ports"] {
        let (run, links) = (replay(scene, "metrics"), json(&rdma(scene, "-j link")));
        assert!(links.len() >= 2);
        for link in links.members() {
            let labels = format!(r#"device="{}",port="{}""#, link["ifname"], link["port"]);
            let value = series(run.ok())[format!("frmr_port_active{{{labels}}}").as_str()];
            assert_eq!(value, u64::from(link["state"] == "ACTIVE"), "{labels}");
        }
    }
}

#[test]
fn a_port_is_active_or_not_or_unknown() {
    let port = |state| Port { state, ..Port::default() };
    let device = Device::cold(0).with_port(2, port(None)).with_port(3, port(Some(ACTIVE - 1)));
    let run = Machine::new([device]).run("metrics");
    let ports = series(run.ok()).into_iter().filter(|it| it.0.starts_with("frmr_port_"));
    let expected = [
        (r#"frmr_port_active{device="mlx5_0",port="1"}"#, 1),
        (r#"frmr_port_active{device="mlx5_0",port="3"}"#, 0),
    ];
    assert_eq!(Vec::from_iter(ports), expected);
}

#[test]
fn tables_and_the_drivers_count_of_keys() {
    let mut machine = Machine::new([Device::cold(0)]);
    machine.run("set pinned 1:10:0:0 5").ok();
    let run = machine.run("metrics");
    assert_eq!(
        series(run.ok())[r#"frmr_pool_table_bytes{device="mlx5_0",key="1:10:0:0"}"#],
        5 * 16 * 16
    );
    assert_eq!(series(run.ok())[r#"frmr_firmware_keys_created_total{device="mlx5_0"}"#], 5);
    machine.has_debugfs = false;
    assert!(!machine.run("metrics").ok().contains("created_total{"));
}
