//! The changes of `statistic`, on one port.

use rustix::io::Errno;

use super::Context;
use crate::error::Result;
use crate::listing::ranges;
use crate::netlink::Builder;
use crate::rdma::device::Device;
use crate::rdma::question::{COUNTER_STATUS, each_counter};
use crate::rdma::table::QP_COUNTERS;
use crate::rdma::uapi::{COUNTER_MODE_AUTO, COUNTER_MODE_MANUAL, attr, command};
use crate::rdma::{Hints, Kernel, Query, request};
use crate::text::{Inert, add_to_list, parts};

pub enum Change<'a> {
    /// Turns these optional counters on, and the others off.
    Optional(Option<&'a [u8]>),
    /// Binds new queue pairs by their type (1), their process (2), both, or not at all.
    Auto {
        criteria: u32,
        with_optional: Option<bool>,
    },
    Bind {
        queue_pair: u32,
        counter: Option<u32>,
    },
    Unbind {
        counter: u32,
        queue_pair: Option<u32>,
    },
}

const NO_SUPPORT: (Errno, &str) = (Errno::OPNOTSUPP, "its driver lacks such counters");

const OPTIONAL_HINTS: Hints =
    &[NO_SUPPORT, (Errno::INVAL, "the driver refused; 'frmr statistic mode' shows what is on now")];

const AUTO_HINTS: Hints = &[
    NO_SUPPORT,
    (Errno::BUSY, "the mode cannot change while queue pairs are bound; unbind them first"),
];

const BINDING_HINTS: Hints = &[
    NO_SUPPORT,
    (Errno::NOENT, "there is no such queue pair or counter; see 'frmr statistic qp show'"),
    (Errno::NOMEM, "a new counter needs an unbound queue pair, and room on the card"),
    (
        Errno::INVAL,
        "binding needs auto mode off and an unbound queue pair of this port; kernel and user ones \
         cannot share a counter. Unbinding needs a queue pair of this counter",
    ),
];

pub fn send(context: &mut Context, device: &Device, port: u32, change: &Change) -> Result {
    let link = [(attr::DEV_INDEX, device.index), (attr::PORT_INDEX, port)];
    let subject = (attr::STAT_RES, attr::QP.into());
    let by_hand = |command| {
        request(command, &[(attr::STAT_MODE, COUNTER_MODE_MANUAL), subject, link[0], link[1]])
    };
    let name = format_args!("{device}/{port}");
    match *change {
        Change::Optional(names) => {
            let mut request = request(command::STAT_SET, &link);
            let mut named = Ok(());
            request.nest(attr::HWCOUNTERS, |nest| {
                if let Some(names) = names {
                    named = put_indexes(&mut context.kernel, (device.index, port), names, nest);
                }
            });
            named?;
            context.change(&name, request, OPTIONAL_HINTS)
        }
        Change::Auto { criteria, with_optional } => {
            let mode =
                [(attr::STAT_MODE, COUNTER_MODE_AUTO), (attr::STAT_AUTO_MODE_MASK, criteria)];
            let mut request =
                request(command::STAT_SET, &[link[0], link[1], subject, mode[0], mode[1]]);
            if let Some(is_on) = with_optional {
                request.u8(attr::OPCOUNTER_ENABLED, is_on.into());
            }
            context.change(&name, request, AUTO_HINTS)
        }
        Change::Bind { queue_pair, counter } => {
            let mut request = by_hand(command::STAT_SET);
            request.u32(attr::LQPN, queue_pair);
            if let Some(counter) = counter {
                request.u32(attr::COUNTER_ID, counter);
            }
            context.change(&name, request, BINDING_HINTS)
        }
        Change::Unbind { counter, queue_pair } => {
            let mut queue_pairs = Vec::new();
            match queue_pair {
                Some(queue_pair) => queue_pairs.push(queue_pair),
                None => add_bound(&mut context.kernel, device, port, counter, &mut queue_pairs)?,
            }
            for &queue_pair in &queue_pairs {
                let mut request = by_hand(command::STAT_DEL);
                request.u32(attr::COUNTER_ID, counter);
                request.u32(attr::LQPN, queue_pair);
                context.change(&name, request, BINDING_HINTS)?;
            }
            Ok(())
        }
    }
}

fn put_indexes(kernel: &mut Kernel, link: (u32, u32), names: &[u8], nest: &mut Builder) -> Result {
    kernel.ask(&COUNTER_STATUS, Some(link), &mut |reply| {
        let counters = reply.require(attr::HWCOUNTERS)?.nested();
        for name in parts(names, b',') {
            let (mut index, mut optional) = (None, Vec::new());
            each_counter(counters, &mut |counter| {
                if counter.is_on.is_some() {
                    add_to_list(&mut optional, counter.name);
                    index = index.or((counter.name == name).then_some(counter.value as u32));
                }
            })?;
            let optional = Inert(if optional.is_empty() { b"none" } else { &optional });
            let unknown =
                || failure!("'{}' is no optional counter; it has {optional}", Inert(name));
            nest.u32(attr::HWCOUNTER_INDEX, index.ok_or_else(unknown)?);
        }
        Ok(())
    })
}

/// Fills `queue_pairs` with those that are bound to `counter`.
fn add_bound(
    kernel: &mut Kernel,
    device: &Device,
    port: u32,
    counter: u32,
    queue_pairs: &mut Vec<u32>,
) -> Result {
    kernel.dump(Query { port, ..Query::new(&QP_COUNTERS, device, false) }, &mut |entry| {
        if entry.number(attr::COUNTER_ID, 4)? == u64::from(counter) {
            let bound = ranges::queue_pairs(entry.require(attr::QP)?.nested())?;
            queue_pairs.extend(bound.iter().map(|range| range.first as u32));
        }
        Ok(())
    })?;
    if queue_pairs.is_empty() {
        return Err(failure!("port {port} has no counter {counter}; see 'frmr statistic qp show'"));
    }
    Ok(())
}
