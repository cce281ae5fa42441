//! A card's ports, as its firmware has described them.

use crate::error::{Cause, Error, Result};
use crate::rdma::CharacterDevice;
use crate::rdma::drivers::Driver;
use crate::rdma::error_counters::ErrorCount;
use crate::rdma::gids::Addressing;
use crate::rdma::interface::Bond;
use crate::rdma::link::{Rate, Traffic};
use crate::rdma::pcie::Slot;
use crate::rdma::query::Port;
use crate::rdma::sysfs::Temperature;
use crate::rdma::uapi::PORT_ACTIVE;

/// What was not asked for is empty.
#[derive(Clone, Default)]
pub struct CardState {
    /// Those that could be queried.
    pub ports: Vec<PortState>,
    pub failed_queries: Vec<Error>,
    /// It gave no answer in time.
    pub is_silent: bool,
    /// It is in switchdev mode.
    pub is_switch: bool,
    pub verbs_node: Option<Result<CharacterDevice>>,
    pub slot: Slot,
    pub temperature: Option<Temperature>,
    /// Every counter of errors, also those at 0.
    pub errors: Vec<ErrorCount>,
    /// It may count errors under names that frmr does not know.
    pub has_unknown_counters: bool,
}

impl CardState {
    pub fn silent() -> Self {
        Self { is_silent: true, ..Self::default() }
    }

    /// Why it is incomplete.
    pub fn failures(&self) -> impl Iterator<Item = Error> {
        self.failed_queries.iter().cloned().chain(self.is_silent.then(no_answer))
    }

    pub fn interfaces(&self) -> Vec<Vec<u8>> {
        self.ports.iter().filter_map(|it| it.port.interface.clone()).collect()
    }

    pub fn network_ports(&self) -> impl Iterator<Item = &PortState> {
        self.ports.iter().filter(|it| it.leads_to_network)
    }

    pub fn network_ports_mut(&mut self) -> impl Iterator<Item = &mut PortState> {
        self.ports.iter_mut().filter(|it| it.leads_to_network)
    }

    pub fn verbs_node(&self) -> Option<&CharacterDevice> {
        self.verbs_node.as_ref()?.as_ref().ok()
    }

    pub fn driver(&self) -> Option<&'static Driver> {
        Driver::with_id(self.verbs_node()?.driver?)
    }
}

pub fn no_answer() -> Error {
    Error::new(Cause::Silent, "the card does not answer; see the kernel's log")
}

#[derive(Clone, Default)]
pub struct PortState {
    pub port: Port,
    /// It does not just represent a function, as most ports of a switch do.
    pub leads_to_network: bool,
    pub link_layer: Option<Vec<u8>>,
    pub rate: Option<Rate>,
    pub roce_mtu: Option<u64>,
    /// For an InfiniBand port.
    pub partition_keys: Option<Vec<u16>>,
    pub is_full_member: Option<bool>,
    pub traffic: Traffic,
    pub bond: Option<Bond>,
    /// For a RoCE port, if its GIDs could be seen.
    pub addressing: Option<Addressing>,
}

impl PortState {
    pub fn new(port: Port) -> Self {
        Self { port, leads_to_network: true, ..Self::default() }
    }

    pub fn is_active(&self) -> bool {
        self.port.state == PORT_ACTIVE
    }

    pub fn is_infiniband(&self) -> bool {
        self.link_layer.as_deref() == Some(b"InfiniBand")
    }

    /// Whether a job could connect through it or through its bond, as far as was seen.
    pub fn is_usable(&self) -> bool {
        self.is_active()
            && (matches!(self.addressing, None | Some(Addressing::Addressed { .. }))
                || self.bond.as_ref().is_some_and(|bond| bond.is_standby))
    }
}
