//! The Prometheus text format.

use crate::card::CardState;
use crate::error::Result;
use crate::machine::Machine;
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::query::Port;
use crate::rdma::snapshot::Snapshot;
use crate::rdma::summary::Count;
use crate::rdma::uapi::PORT_ACTIVE;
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

struct Metric {
    name: &'static str,
    help: &'static str,
    series: Series,
}

/// What a metric has a value for.
enum Series {
    Device(fn(&DeviceMetrics) -> Option<u64>),
    /// It gives nanoseconds, which are printed as seconds.
    DeviceTime(fn(&DeviceMetrics) -> Option<u64>),
    EachPool(fn(&Pool) -> u64),
    EachKindOfObject(fn(&Count) -> Option<u64>),
    EachPort(fn(&Port) -> u64),
}

const METRICS: &[Metric] = &[
    Metric {
        name: "frmr_pool_idle_handles",
        help: "Idle handles in the pool.",
        series: Series::EachPool(|pool| pool.queue.into()),
    },
    Metric {
        name: "frmr_pool_in_use_handles",
        help: "Handles that regions hold.",
        series: Series::EachPool(|pool| pool.in_use),
    },
    Metric {
        name: "frmr_pool_max_in_use_handles",
        help: "The most handles ever in use at once.",
        series: Series::EachPool(|pool| pool.max_in_use),
    },
    Metric {
        name: "frmr_pool_pinned_handles",
        help: "Handles that aging leaves alone.",
        series: Series::EachPool(|pool| pool.pinned.into()),
    },
    Metric {
        name: "frmr_resources",
        help: "RDMA objects of this type.",
        series: Series::EachKindOfObject(|count| Some(count.current)),
    },
    Metric {
        name: "frmr_resources_limit",
        help: "The device's limit on objects of this type.",
        series: Series::EachKindOfObject(|count| count.limit),
    },
    Metric {
        name: "frmr_device_up",
        help: "1 if the card answers, and the device's pools and summary could be read.",
        series: Series::Device(|it| Some((it.snapshot.is_ok() && !it.card.is_silent).into())),
    },
    Metric {
        name: "frmr_port_active",
        help: "1 if the port's state is ACTIVE.",
        series: Series::EachPort(|port| (port.state == PORT_ACTIVE).into()),
    },
    Metric {
        name: "frmr_pool_table_bytes",
        help: "Estimated memory of the handles' tables.",
        series: Series::EachPool(Pool::table_bytes),
    },
    Metric {
        name: "frmr_firmware_keys_created_total",
        help: "Keys asked of firmware since the driver was loaded.",
        series: Series::Device(|device| device.firmware.mkeys_asked_for),
    },
    Metric {
        name: "frmr_firmware_keys_failed_total",
        help: "Keys that firmware did not make.",
        series: Series::Device(|device| device.firmware.failures),
    },
    // No counter, since it can fall a little, which Prometheus would take for a reset.
    Metric {
        name: "frmr_firmware_key_wait_seconds",
        help: "Time spent asking firmware for keys since the driver was loaded.",
        series: Series::DeviceTime(|device| device.firmware.wait_nanoseconds()),
    },
];

struct Sample {
    /// The name and value of its label beside the device's.
    label: Option<(&'static str, Vec<u8>)>,
    value: u64,
}

impl Series {
    fn samples(&self, device: &DeviceMetrics) -> Vec<Sample> {
        let labelled = |name, label: Vec<u8>, value| Sample { label: Some((name, label)), value };
        let snapshot = device.snapshot.iter();
        match self {
            Self::Device(value) | Self::DeviceTime(value) => {
                Vec::from_iter(value(device).map(|value| Sample { label: None, value }))
            }
            Self::EachPool(value) => (snapshot.flat_map(|it| &it.pools))
                .map(|pool| labelled("key", pool.key.to_string().into(), value(pool)))
                .collect(),
            Self::EachKindOfObject(value) => (snapshot.flat_map(|it| &it.summary.counts))
                .filter_map(|count| Some(labelled("type", count.name.clone(), value(count)?)))
                .collect(),
            Self::EachPort(value) => (device.card.ports.iter().map(|it| &it.port))
                .map(|port| labelled("port", port.number.to_string().into(), value(port)))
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
            for Sample { label, value } in series.samples(device) {
                put!(&mut text, "{name}{{device=\"");
                text.put_name(&device.device.name, Quoting::Label);
                if let Some((name, value)) = label {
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
