//! The Prometheus text format.

use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::question::Port;
use crate::rdma::summary::Summary;
use crate::rdma::uapi::PORT_ACTIVE;
use crate::text::{Quoting, Text, put};

/// What could be read of one device.
pub struct Reading<'a> {
    pub device: &'a Device,
    pub ports: Vec<Port>,
    pub pools: Vec<Pool>,
    pub summary: Summary,
    pub keys_created: Option<u64>,
    pub complete: bool,
}

enum Source {
    Pools(fn(&Pool) -> u64),
    Counts,
    Limits,
    Device,
    Ports,
    KeysCreated,
}

const METRICS: [(&str, &str, Source); 10] = [
    ("pool_idle_handles", "Idle handles in the pool.", Source::Pools(|pool| pool.queue.into())),
    ("pool_in_use_handles", "Handles that regions hold.", Source::Pools(|pool| pool.in_use)),
    (
        "pool_max_in_use_handles",
        "The most handles ever in use at once.",
        Source::Pools(|pool| pool.max_in_use),
    ),
    (
        "pool_pinned_handles",
        "Handles that aging leaves alone.",
        Source::Pools(|pool| pool.pinned.into()),
    ),
    ("resources", "RDMA objects of this type.", Source::Counts),
    ("resources_limit", "The device's limit on objects of this type.", Source::Limits),
    ("device_up", "1 if the device's pools and summary could be read.", Source::Device),
    ("port_active", "1 if the port's state is ACTIVE.", Source::Ports),
    (
        "pool_table_bytes",
        "Estimated memory of the handles' tables.",
        Source::Pools(Pool::table_bytes),
    ),
    ("firmware_keys_created_total", "Keys made since the driver was loaded.", Source::KeysCreated),
];

/// All the series of a metric must stand together, so each goes over every device.
pub fn put_metrics(text: &mut Vec<u8>, readings: &[Reading]) {
    for (name, help, source) in &METRICS {
        let kind = if matches!(source, Source::KeysCreated) { "counter" } else { "gauge" };
        put!(text, "# HELP frmr_{name} {help}\n# TYPE frmr_{name} {kind}\n");
        for reading in readings {
            let mut put_series = |label: &str, label_value: &[u8], value: u64| {
                put!(text, "frmr_{name}{{device=\"");
                text.put_name(&reading.device.name, Quoting::Label);
                if !label.is_empty() {
                    put!(text, "\",{label}=\"");
                    text.put_name(label_value, Quoting::Label);
                }
                put!(text, "\"}} {value}\n");
            };
            match source {
                Source::Pools(value) => {
                    for pool in &reading.pools {
                        let mut key = Vec::new();
                        pool.key.put(&mut key);
                        put_series("key", &key, value(pool));
                    }
                }
                Source::Counts | Source::Limits => {
                    for count in &reading.summary.0 {
                        let is_limit = matches!(source, Source::Limits);
                        if let Some(value) =
                            if is_limit { count.limit } else { Some(count.current) }
                        {
                            put_series("type", &count.name, value);
                        }
                    }
                }
                Source::Ports => {
                    for port in &reading.ports {
                        let number = format!("{}", port.number);
                        put_series("port", number.as_bytes(), (port.state == PORT_ACTIVE).into());
                    }
                }
                Source::KeysCreated => {
                    reading.keys_created.into_iter().for_each(|keys| put_series("", b"", keys))
                }
                Source::Device => put_series("", b"", reading.complete.into()),
            }
        }
    }
}
