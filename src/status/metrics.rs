//! The Prometheus text format.

use super::Survey;
use crate::rdma::pool::Pool;
use crate::rdma::uapi::PORT_ACTIVE;
use crate::text::{Inert, Quoting, Text, cut, put};

enum Source {
    Pools(fn(&Pool) -> u64),
    Counts,
    Limits,
    Device,
    Ports,
    KeysCreated,
}

/// The name, a space, and the help.
const METRICS: [(&str, Source); 10] = [
    ("pool_idle_handles Idle handles in the pool.", Source::Pools(|pool| pool.queue.into())),
    ("pool_in_use_handles Handles that regions hold.", Source::Pools(|pool| pool.in_use)),
    (
        "pool_max_in_use_handles The most handles ever in use at once.",
        Source::Pools(|pool| pool.max_in_use),
    ),
    (
        "pool_pinned_handles Handles that aging leaves alone.",
        Source::Pools(|pool| pool.pinned.into()),
    ),
    ("resources RDMA objects of this type.", Source::Counts),
    ("resources_limit The device's limit on objects of this type.", Source::Limits),
    ("device_up 1 if the device's pools and summary could be read.", Source::Device),
    ("port_active 1 if the port's state is ACTIVE.", Source::Ports),
    ("pool_table_bytes Estimated memory of the handles' tables.", Source::Pools(Pool::table_bytes)),
    ("firmware_keys_created_total Keys made since the driver was loaded.", Source::KeysCreated),
];

/// All the series of a metric must stand together, so each goes over every device.
#[inline(never)]
pub fn put_metrics(text: &mut Vec<u8>, surveys: &[Survey]) {
    let mut scratch = Vec::new();
    for &(described, ref source) in &METRICS {
        let name = Inert(cut(described.as_bytes(), b' ').0);
        let kind = if matches!(source, Source::KeysCreated) { "counter" } else { "gauge" };
        put!(text, "# HELP frmr_{described}\n# TYPE frmr_{name} {kind}\n");
        for survey in surveys {
            let mut put_series = |label: &str, label_value: &[u8], value: u64| {
                put!(text, "frmr_{name}{{device=\"");
                text.put_name(&survey.device.name, Quoting::Label);
                if !label.is_empty() {
                    put!(text, "\",{label}=\"");
                    text.put_name(label_value, Quoting::Label);
                }
                put!(text, "\"}} {value}\n");
            };
            match source {
                Source::Pools(value) => {
                    for pool in &survey.pools {
                        scratch.clear();
                        pool.key.put(&mut scratch);
                        put_series("key", &scratch, value(pool));
                    }
                }
                Source::Counts | Source::Limits => {
                    for count in &survey.summary.0 {
                        let is_limit = matches!(source, Source::Limits);
                        if let Some(value) =
                            if is_limit { count.limit } else { Some(count.current) }
                        {
                            put_series("type", &count.name, value);
                        }
                    }
                }
                Source::Ports => {
                    for port in &survey.ports {
                        scratch.clear();
                        scratch.put_decimal(port.number.into());
                        put_series("port", &scratch, (port.state == PORT_ACTIVE).into());
                    }
                }
                Source::KeysCreated => {
                    survey.counters[0].into_iter().for_each(|keys| put_series("", b"", keys))
                }
                Source::Device => put_series("", b"", survey.is_complete.into()),
            }
        }
    }
}
