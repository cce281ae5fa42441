//! A card's ports, as its firmware has described them.

use crate::error::{Cause, Error};
use crate::rdma::device::Device;
use crate::rdma::error_counters::PortCounters;
use crate::rdma::gids::Addressing;
use crate::rdma::query::Port;
use crate::rdma::uapi::{PORT_ACTIVE, attr};

#[derive(Clone, Default)]
pub struct CardState {
    /// Those that could be queried.
    pub ports: Vec<PortState>,
    pub failed_queries: Vec<Error>,
    /// It gave no answer in time.
    pub is_silent: bool,
}

impl CardState {
    pub fn silent() -> Self {
        Self { is_silent: true, ..Self::default() }
    }

    pub fn interfaces(&self) -> Vec<Vec<u8>> {
        self.ports.iter().filter_map(|it| it.port.interface.clone()).collect()
    }
}

pub fn no_answer() -> Error {
    Error::new(Cause::Silent, "the card does not answer; see the kernel's log")
}

#[derive(Clone)]
pub struct PortState {
    pub port: Port,
    pub counters: PortCounters,
    /// For a RoCE port, if its GIDs could be seen.
    pub addressing: Option<Addressing>,
}

impl PortState {
    pub fn is_active(&self) -> bool {
        self.port.state == PORT_ACTIVE
    }

    /// Whether a job could connect through it, as far as was seen.
    pub fn is_usable(&self) -> bool {
        self.is_active() && self.addressing.is_none_or(|it| it == Addressing::Addressed)
    }
}

pub fn is_roce(device: &Device) -> bool {
    device.description().optional_string(attr::DEV_PROTOCOL).is_ok_and(|it| it == b"roce")
}

/// In switchdev mode a device has a port for every possible function, and the uplink is the last.
pub fn leads_to_network(device: &Device, port: &Port) -> bool {
    port.number == device.ports || device.ports <= 2 || !is_roce(device)
}
