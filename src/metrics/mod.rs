//! The Prometheus text format.

mod table;

use table::{METRICS, Metric, Series};

use crate::card::CardState;
use crate::error::Result;
use crate::machine::Machine;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::snapshot::Snapshot;
use crate::text::{Quoting, Text, put};

const SECOND: u64 = 1_000_000_000;

/// No single objects are dumped for it: that is slow, and has crashed unpatched kernels.
pub struct DeviceMetrics {
    pub device: Device,
    pub card: CardState,
    pub firmware: FirmwareCounters,
    pub snapshot: Result<Snapshot>,
}

impl DeviceMetrics {
    pub fn read(machine: &mut Machine, device: Device, card: CardState) -> Self {
        Self {
            card,
            firmware: FirmwareCounters::read(machine.facts, &device),
            snapshot: Snapshot::read(&mut machine.kernel, &device),
            device,
        }
    }
}

struct Sample {
    /// The names and values of its labels beside the device's.
    labels: Vec<(&'static str, Vec<u8>)>,
    value: u64,
}

impl Series {
    fn samples(&self, device: &DeviceMetrics) -> Vec<Sample> {
        let labelled = |name, label: Vec<u8>, value| Sample { labels: vec![(name, label)], value };
        let snapshot = device.snapshot.iter();
        match self {
            Self::Device(value) | Self::DeviceTime(value) => {
                Vec::from_iter(value(device).map(|value| Sample { labels: Vec::new(), value }))
            }
            Self::EachPool(value) => (snapshot.flat_map(|it| &it.pools))
                .map(|pool| labelled("key", pool.key.to_string().into(), value(pool)))
                .collect(),
            Self::EachKindOfObject(value) => (snapshot.flat_map(|it| &it.summary.counts))
                .filter_map(|count| Some(labelled("type", count.name.clone(), value(count)?)))
                .collect(),
            Self::EachPort(value) => (device.card.ports.iter())
                .filter_map(|it| {
                    Some(labelled("port", it.port.number.to_string().into(), value(it)?))
                })
                .collect(),
            Self::EachErrorCounter(meaning) => (device
                .card
                .errors
                .iter()
                .filter(|it| it.meaning == *meaning))
            .map(|it| Sample {
                labels: vec![("port", it.port.to_string().into()), ("counter", it.name.into())],
                value: it.count,
            })
            .collect(),
        }
    }
}

/// All the samples of a metric must stand together, so each goes over every device.
pub fn text(devices: &[DeviceMetrics]) -> Vec<u8> {
    let mut text = Vec::new();
    for Metric { name, help, series } in METRICS {
        // That ending is Prometheus's own convention.
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        put!(&mut text, "# HELP {name} {help}\n# TYPE {name} {kind}\n");
        for device in devices {
            for Sample { labels, value } in series.samples(device) {
                put!(&mut text, "{name}{{device=\"");
                text.put_name(&device.device.name, Quoting::Label);
                for (name, value) in labels {
                    put!(&mut text, "\",{name}=\"");
                    text.put_name(&value, Quoting::Label);
                }
                match series {
                    Series::DeviceTime(_) => {
                        put!(&mut text, "\"}} {}.{:09}\n", value / SECOND, value % SECOND)
                    }
                    _ => put!(&mut text, "\"}} {value}\n"),
                }
            }
        }
    }
    text
}
