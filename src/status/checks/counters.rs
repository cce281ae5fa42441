//! The errors that ports have counted. A total is history, and only a rise is a problem.

use std::cmp::Reverse;

use crate::rdma::error_counters::{CounterSource, ErrorCount, Meaning};
use crate::status::finding::{AT_SOME_TIME, Finding, Level, some_of};
use crate::status::state::DeviceState;
use crate::status::totals::name_of;

pub fn errors(state: &DeviceState) -> Vec<Finding> {
    let ports = [0].into_iter().chain(state.network_ports().map(|it| it.port.number));
    ports.filter_map(|port| errors_of_port(state, port)).collect()
}

/// Only the gravest kind is told: failures that rise, then losses that rise, and then the totals.
fn errors_of_port(state: &DeviceState, port: u32) -> Option<Finding> {
    let rise = |error: &ErrorCount| state.rise(&name_of(error));
    let count = |error: &ErrorCount| rise(error).map_or(error.telling_total(), |(rise, _)| rise);
    let kind = |error: &ErrorCount| (rise(error).is_none(), error.meaning);
    let mut errors =
        Vec::from_iter(state.card.errors.iter().filter(|it| it.port == port && count(it) > 0));
    errors.sort_by_key(|error| (kind(error), Reverse(count(error))));
    let first = *errors.first()?;
    errors.retain(|error| kind(error) == kind(first));

    let subject = if port == 0 { "The device".into() } else { format!("Port {port}") };
    let is_failure = first.meaning == Meaning::Failure;
    let what = if is_failure { "failures" } else { "lost or repeated packets" };
    let counts = some_of(errors.iter().map(|error| format!("{} {}", error.name, count(error))));
    let cure = if port == 0 { " See the kernel's log." } else { " Check the link and the peers." };
    let message = match rise(first) {
        Some((_, period)) => format!("{subject} has counted new {what} {period}: {counts}.{cure}"),
        None => format!("{subject} has counted {what}, {AT_SOME_TIME}: {counts}."),
    };
    let level = Level::problem_if(is_failure && rise(first).is_some());
    let finding = Finding::new("error-counters", level, message).because(first.name);
    // Netlink has only the driver's counters of a port.
    Some(match port > 0 && first.source == CounterSource::Driver {
        true => finding.next_for(state, |dev| format!("frmr statistic show link {dev}/{port}")),
        false => finding,
    })
}

pub fn full(state: &DeviceState) -> Option<Finding> {
    let ErrorCount { port, name, .. } =
        state.card.errors.iter().find(|it| it.source == CounterSource::Link { limit: it.count })?;
    let message = format!(
        "The counter {name} of port {port} is full, so it hides new errors. Reset it with \
         'perfquery -R', here or from another machine of the fabric."
    );
    Some(Finding::new("counter-full", Level::Advice, message).because(name))
}
