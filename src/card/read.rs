//! The queries that firmware must answer.

use super::state::{CardState, PortState, is_roce, leads_to_network};
use crate::error::{Cause, Error, Result};
use crate::host::Facts;
use crate::rdma::device::Device;
use crate::rdma::error_counters::PortCounters;
use crate::rdma::query::{self, Port};
use crate::rdma::{Kernel, gids};

/// How much to ask of a card.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Enough to see that it answers.
    FirstPort,
    Ports,
    /// Also their counters and their addresses.
    Health,
}

pub fn read_card(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    device: &Device,
    depth: Depth,
) -> CardState {
    let mut card = CardState::default();
    let ports = if depth == Depth::FirstPort { device.ports.min(1) } else { device.ports };
    for number in 1..=ports {
        match read_port(kernel, device, number) {
            Ok(port) => card.ports.push(port),
            Err(error) if is_no_fault_of_the_card(&error) => break,
            Err(error) => card.failed_queries.push(error),
        }
    }
    if depth != Depth::Health {
        return card;
    }
    for state in card.ports.iter_mut().filter(|it| leads_to_network(device, &it.port)) {
        match PortCounters::read(kernel, facts, device, state.port.number) {
            Ok(counters) => state.counters = counters,
            Err(error) => card.failed_queries.push(error),
        }
        if is_roce(device) {
            state.addressing = gids::addressing(facts, device, &state.port);
        }
    }
    card
}

/// An old capture holds no ports, and the removal of a device shows when its pools are read.
fn is_no_fault_of_the_card(error: &Error) -> bool {
    error.ends_command() || error.cause() == Cause::Removed
}

fn read_port(kernel: &mut Kernel, device: &Device, number: u32) -> Result<PortState> {
    let mut port = None;
    kernel.ask(&query::PORT, Some(device.link(number)), &mut |reply| {
        Port::decode(reply).map(|decoded| port = Some(decoded))
    })?;
    let port = port.ok_or_else(crate::netlink::malformed)?;
    Ok(PortState { port, counters: PortCounters::default(), addressing: None })
}
