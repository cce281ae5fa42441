//! The messages that choose what a port counts.

use rustix::io::Errno;

use super::changes::{acknowledged, for_device};
use super::device::Device;
use super::kernel::{ChangeRequest, DumpRequest, Kernel};
use super::query::{COUNTER_STATUS, counters};
use super::table::{QP_COUNTERS, next_entry};
use super::uapi::{COUNTER_MODE_AUTO, COUNTER_MODE_MANUAL, attr, command};
use crate::error::Result;
use crate::netlink::Builder;
use crate::text::Inert;

pub enum CounterRequest {
    /// Turns these optional counters on, and the others off.
    Optional(Vec<Vec<u8>>),
    /// Binds new queue pairs to counters by their type, their process, both, or not at all.
    Auto { by_type: bool, by_process: bool, with_optional: Option<bool> },
    /// Without a counter, it gets a new one.
    Bind { queue_pair: u32, counter: Option<u32> },
    /// Without a queue pair, all those of the counter.
    Unbind { counter: u32, queue_pair: Option<u32> },
}

const NO_SUPPORT: (Errno, &str) = (Errno::OPNOTSUPP, "its driver lacks such counters");

const OPTIONAL_HINTS: &[(Errno, &str)] = &[
    NO_SUPPORT,
    (
        Errno::INVAL,
        "the driver refused, or this kernel is older than Linux 5.16; 'frmr statistic mode' tells which",
    ),
];

const AUTO_HINTS: &[(Errno, &str)] = &[
    NO_SUPPORT,
    (Errno::BUSY, "the mode cannot change while queue pairs are bound; unbind them first"),
    (
        Errno::INVAL,
        "the kernel refused this mode. An older one needs 'auto off' between two modes, and \
         'optional-counters' needs Linux 6.15",
    ),
];

const BINDING_HINTS: &[(Errno, &str)] = &[
    NO_SUPPORT,
    (Errno::NOENT, "there is no such queue pair or counter; see 'frmr statistic qp show'"),
    (Errno::NOMEM, "a new counter needs an unbound queue pair, and room on the card"),
    (
        Errno::INVAL,
        "binding needs auto mode off and an unbound queue pair of this port; kernel and user ones \
         cannot share a counter. Unbinding needs a queue pair of this counter",
    ),
];

impl CounterRequest {
    /// The messages for one port. It asks the kernel for what the command line has left out.
    pub fn changes(
        &self,
        kernel: &mut Kernel,
        device: &Device,
        port: u32,
    ) -> Result<Vec<ChangeRequest>> {
        let mut request = for_device(command::STAT_SET, device);
        request.u32(attr::PORT_INDEX, port);
        Ok(match *self {
            Self::Optional(ref names) => {
                let indexes = optional_indexes(kernel, device, port, names)?;
                request.nest(attr::HWCOUNTERS, |nest| {
                    indexes.iter().for_each(|&index| nest.u32(attr::HWCOUNTER_INDEX, index));
                });
                vec![ChangeRequest { request, hints: OPTIONAL_HINTS }]
            }
            Self::Auto { by_type, by_process, with_optional } => {
                request.u32(attr::STAT_RES, attr::QP.into());
                request.u32(attr::STAT_MODE, COUNTER_MODE_AUTO);
                request.u32(
                    attr::STAT_AUTO_MODE_MASK,
                    u32::from(by_type) | u32::from(by_process) << 1,
                );
                if let Some(is_on) = with_optional {
                    request.u8(attr::OPCOUNTER_ENABLED, is_on.into());
                }
                vec![ChangeRequest { request, hints: AUTO_HINTS }]
            }
            Self::Bind { queue_pair, counter } => {
                let mut request = by_hand(command::STAT_SET, device, port);
                request.u32(attr::LQPN, queue_pair);
                if let Some(counter) = counter {
                    request.u32(attr::COUNTER_ID, counter);
                }
                vec![ChangeRequest { request, hints: BINDING_HINTS }]
            }
            Self::Unbind { counter, queue_pair } => {
                let queue_pairs = match queue_pair {
                    Some(queue_pair) => vec![queue_pair],
                    None => bound_queue_pairs(kernel, device, port, counter)?,
                };
                queue_pairs.into_iter().map(|it| unbind(device, port, counter, it)).collect()
            }
        })
    }
}

fn by_hand(command: u16, device: &Device, port: u32) -> Builder {
    let mut request = acknowledged(command);
    request.u32(attr::STAT_MODE, COUNTER_MODE_MANUAL);
    request.u32(attr::STAT_RES, attr::QP.into());
    request.u32(attr::DEV_INDEX, device.index);
    request.u32(attr::PORT_INDEX, port);
    request
}

fn unbind(device: &Device, port: u32, counter: u32, queue_pair: u32) -> ChangeRequest {
    let mut request = by_hand(command::STAT_DEL, device, port);
    request.u32(attr::COUNTER_ID, counter);
    request.u32(attr::LQPN, queue_pair);
    ChangeRequest { request, hints: BINDING_HINTS }
}

fn optional_indexes(
    kernel: &mut Kernel,
    device: &Device,
    port: u32,
    names: &[Vec<u8>],
) -> Result<Vec<u32>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut optional = Vec::new();
    kernel.ask(&COUNTER_STATUS, Some(device.link(port)), &mut |reply| {
        let listed = counters(reply.require(attr::HWCOUNTERS)?.nested())?;
        let listed = listed.iter().filter(|counter| counter.is_on.is_some());
        optional.extend(listed.map(|counter| (counter.name.to_vec(), counter.value as u32)));
        Ok(())
    })?;
    let unknown = |name: &[u8]| {
        let known = Vec::from_iter(optional.iter().map(|(name, _)| Inert(name).to_string()));
        let known = if known.is_empty() { "none".to_string() } else { known.join(", ") };
        failure!("port {port}: '{}' is no optional counter; it has {known}", Inert(name))
    };
    let index = |name: &Vec<u8>| {
        let found = optional.iter().find(|(known, _)| known == name);
        found.map(|&(_, index)| index).ok_or_else(|| unknown(name))
    };
    names.iter().map(index).collect()
}

fn bound_queue_pairs(
    kernel: &mut Kernel,
    device: &Device,
    port: u32,
    counter: u32,
) -> Result<Vec<u32>> {
    let mut queue_pairs = Vec::new();
    kernel.dump(
        DumpRequest { port, ..DumpRequest::new(&QP_COUNTERS, device, false) },
        &mut |entry| {
            if entry.require(attr::COUNTER_ID)?.u32()? != counter {
                return Ok(());
            }
            let mut list = entry.require(attr::QP)?.nested();
            while let Some(bound) = next_entry(&mut list, attr::QP_ENTRY)? {
                queue_pairs.push(bound.require(attr::LQPN)?.u32()?);
            }
            Ok(())
        },
    )?;
    if queue_pairs.is_empty() {
        return Err(failure!("port {port} has no counter {counter}; see 'frmr statistic qp show'"));
    }
    Ok(queue_pairs)
}
