//! Every metric, and where its values come from.

use Series::*;

use super::DeviceMetrics;
use crate::card::PortState;
use crate::rdma::error_counters::Meaning;
use crate::rdma::pool::Pool;
use crate::rdma::summary::Count;

const GIGA_TENTH: u64 = 100_000_000;

pub struct Metric {
    pub name: &'static str,
    pub help: &'static str,
    pub series: Series,
}

/// What a metric has a value for.
pub enum Series {
    Device(fn(&DeviceMetrics) -> Option<u64>),
    /// It gives nanoseconds, which are printed as seconds.
    DeviceTime(fn(&DeviceMetrics) -> Option<u64>),
    EachPool(fn(&Pool) -> u64),
    EachKindOfObject(fn(&Count) -> Option<u64>),
    EachPort(fn(&PortState) -> Option<u64>),
    EachErrorCounter(Meaning),
}

const fn metric(name: &'static str, help: &'static str, series: Series) -> Metric {
    Metric { name, help, series }
}

pub const METRICS: &[Metric] = &[
    metric(
        "frmr_pool_idle_handles",
        "Idle handles in the pool.",
        EachPool(|pool| pool.queue.into()),
    ),
    metric("frmr_pool_in_use_handles", "Handles that regions hold.", EachPool(|pool| pool.in_use)),
    metric(
        "frmr_pool_max_in_use_handles",
        "The most handles ever in use at once.",
        EachPool(|pool| pool.max_in_use),
    ),
    metric(
        "frmr_pool_pinned_handles",
        "Handles that aging leaves alone.",
        EachPool(|pool| pool.pinned.into()),
    ),
    metric(
        "frmr_resources",
        "RDMA objects of this type.",
        EachKindOfObject(|count| Some(count.current)),
    ),
    metric(
        "frmr_resources_limit",
        "The device's limit on objects of this type.",
        EachKindOfObject(|count| count.limit),
    ),
    metric(
        "frmr_device_up",
        "1 if the card answers, and the device's pools and summary could be read.",
        Device(|it| Some((it.snapshot.is_ok() && !it.card.is_silent).into())),
    ),
    metric(
        "frmr_port_active",
        "1 if the port's state is ACTIVE.",
        EachPort(|port| Some(port.is_active().into())),
    ),
    metric(
        "frmr_pool_table_bytes",
        "Estimated memory of the handles' tables.",
        EachPool(Pool::table_bytes),
    ),
    metric(
        "frmr_firmware_keys_created_total",
        "Keys asked of firmware since the driver was loaded.",
        Device(|device| device.firmware.mkeys_asked_for),
    ),
    metric(
        "frmr_firmware_keys_failed_total",
        "Keys that firmware did not make.",
        Device(|device| device.firmware.failures),
    ),
    // No counter, since it can fall a little, which Prometheus would take for a reset.
    metric(
        "frmr_firmware_key_wait_seconds",
        "Time spent asking firmware for keys since the driver was loaded.",
        DeviceTime(|device| device.firmware.wait_nanoseconds()),
    ),
    metric(
        "frmr_firmware_lacked_room",
        "1 if firmware's latest refusal of a key was for lack of room.",
        Device(|it| it.firmware.failures.and(it.firmware.has_lacked_room()).map(u64::from)),
    ),
    metric(
        "frmr_port_rate_bytes_per_second",
        "The rate of the port's link.",
        EachPort(|it| it.rate.as_ref()?.gigabits.0.checked_mul(GIGA_TENTH / 8)),
    ),
    metric(
        "frmr_port_data_transmitted_bytes_total",
        "Bytes sent.",
        EachPort(|it| it.traffic.bytes_sent),
    ),
    metric(
        "frmr_port_data_received_bytes_total",
        "Bytes received.",
        EachPort(|it| it.traffic.bytes_received),
    ),
    metric(
        "frmr_port_packets_transmitted_total",
        "Packets sent.",
        EachPort(|it| it.traffic.packets_sent),
    ),
    metric(
        "frmr_port_packets_received_total",
        "Packets received.",
        EachPort(|it| it.traffic.packets_received),
    ),
    metric(
        "frmr_port_transmit_wait_total",
        "Ticks in which data had to wait.",
        EachPort(|it| it.traffic.waits),
    ),
    metric(
        "frmr_port_failures_total",
        "Broken connections, failed requests and errors of the link.",
        EachErrorCounter(Meaning::Failure),
    ),
    metric(
        "frmr_port_losses_total",
        "Packets that were lost or repeated.",
        EachErrorCounter(Meaning::Loss),
    ),
    metric(
        "frmr_pcie_current_link_transfers_per_second",
        "The speed of the card's PCIe link.",
        Device(|it| it.card.slot.link?.speed.0.checked_mul(GIGA_TENTH)),
    ),
    metric(
        "frmr_pcie_max_link_transfers_per_second",
        "The best speed that the card can do.",
        Device(|it| it.card.slot.best_of_card?.speed.0.checked_mul(GIGA_TENTH)),
    ),
    metric(
        "frmr_pcie_current_link_width",
        "The lanes of the card's PCIe link.",
        Device(|it| Some(it.card.slot.link?.lanes)),
    ),
    metric(
        "frmr_pcie_max_link_width",
        "The most lanes that the card can use.",
        Device(|it| Some(it.card.slot.best_of_card?.lanes)),
    ),
];
