//! The counters of errors, of the driver and of the links.

use rustix::io::Errno;

use super::device::Device;
use super::drivers::{DRIVERS, FLUSHES};
use super::kernel::Kernel;
use super::query::{self, Port};
use super::uapi::attr;
use super::{interface, sysfs};
use crate::error::{Cause, Result};
use crate::host::Facts;
use crate::text::{Inert, parse_digits, parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// A connection broke, a request failed, or the link had errors.
    Failure,
    /// A packet was lost or refused, and the transport may send it again.
    Loss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorCount {
    /// 0 for a counter of the whole device.
    pub port: u32,
    pub name: &'static str,
    pub meaning: Meaning,
    /// Without the events that the counter includes and that are no errors.
    pub count: u64,
    pub source: CounterSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterSource {
    Driver,
    /// An InfiniBand link's, which stops at this value.
    Link {
        limit: u64,
    },
    /// The PCIe link's or the network interface's. A healthy boot leaves some counts in these.
    Host,
}

impl ErrorCount {
    /// Its count, if that says anything without an earlier one.
    pub fn telling_total(&self) -> u64 {
        if self.source == CounterSource::Host { 0 } else { self.count }
    }
}

/// Each has its width in bits.
const LINK_COUNTERS: [(&str, Meaning, u32); 7] = [
    ("symbol_error", Meaning::Failure, 16),
    ("link_downed", Meaning::Failure, 8),
    ("port_rcv_errors", Meaning::Failure, 16),
    ("local_link_integrity_errors", Meaning::Failure, 4),
    ("excessive_buffer_overrun_errors", Meaning::Failure, 4),
    ("link_error_recovery", Meaning::Loss, 8),
    ("port_xmit_discards", Meaning::Loss, 16),
];

const PCIE_COUNTERS: [(&str, Meaning); 3] = [
    ("aer_dev_fatal", Meaning::Failure),
    ("aer_dev_nonfatal", Meaning::Failure),
    ("aer_dev_correctable", Meaning::Loss),
];

/// The driver's counters of errors on a port, also those at 0. `None` if it has no counters at all.
pub fn of_port(kernel: &mut Kernel, device: &Device, port: u32) -> Result<Option<Vec<ErrorCount>>> {
    let (link, mut errors) = (Some(device.link(port)), None);
    let asked = kernel.ask(&query::COUNTERS, link, &mut |reply| {
        let listed =
            Vec::from_iter(query::counters(reply.require(attr::HWCOUNTERS)?.nested())?.iter());
        let value = |name: &str| Some(listed.iter().find(|it| it.name == name.as_bytes())?.value);
        errors = Some(of_driver(port, &value));
        Ok(())
    });
    let is_refused =
        |asked: &Result| asked.as_ref().is_err_and(|it| it.cause() == Cause::Refused(Errno::INVAL));
    // The refusal is the same for a failure. The list of names does not depend on the card.
    if is_refused(&asked) && is_refused(&kernel.ask(&query::COUNTER_STATUS, link, &mut |_| Ok(())))
    {
        return Ok(None);
    }
    asked.map(|()| errors)
}

/// Netlink lacks those that belong to no port, as some of EFA's and of a switch's do.
pub fn of_device(facts: &dyn Facts, device: &Device) -> Vec<ErrorCount> {
    let path = sysfs::path(device, "hw_counters");
    let Some((names, path)) = path.and_then(|it| Some((facts.directory(&it)?, it))) else {
        return Vec::new();
    };
    of_driver(0, &|name| {
        let name = names.iter().find(|it| *it == name.as_bytes())?;
        facts.number(&format!("{path}/{}", Inert(name)))
    })
}

/// Each costs a firmware command.
pub fn of_infiniband_link(facts: &dyn Facts, device: &Device, port: u32) -> Vec<ErrorCount> {
    let read = |(name, meaning, bits): (&'static str, Meaning, u32)| {
        let count = facts.number(&sysfs::port_path(device, port, &format!("counters/{name}"))?)?;
        Some(ErrorCount {
            port,
            name,
            meaning,
            count,
            source: CounterSource::Link { limit: (1 << bits) - 1 },
        })
    };
    LINK_COUNTERS.into_iter().filter_map(read).collect()
}

/// Each file of PCIe's error reporting ends in its total.
pub fn of_pcie_link(facts: &dyn Facts, device: &Device) -> Vec<ErrorCount> {
    let read = |(name, meaning): (&'static str, Meaning)| {
        let text = facts
            .line(&sysfs::path(device, &format!("device/{name}")).filter(|_| device.is_pf())?)?;
        let count = parse_digits(parts(&text, b' ').last()?, 10).ok()?;
        Some(ErrorCount { port: 0, name, meaning, count, source: CounterSource::Host })
    };
    PCIE_COUNTERS.into_iter().filter_map(read).collect()
}

pub fn of_ethernet_link(facts: &dyn Facts, port: &Port) -> Option<ErrorCount> {
    let (name, meaning) = ("carrier_down_count", Meaning::Failure);
    let count = interface::number(facts, port.interface.as_ref()?, name)?;
    Some(ErrorCount { port: port.number, name, meaning, count, source: CounterSource::Host })
}

fn of_driver(port: u32, value: &dyn Fn(&str) -> Option<u64>) -> Vec<ErrorCount> {
    let mut errors = Vec::new();
    for driver in &DRIVERS {
        for (names, meaning) in
            [(driver.failures, Meaning::Failure), (driver.losses, Meaning::Loss)]
        {
            for name in names.split_terminator(',') {
                let Some(count) = value(name) else { continue };
                let flushes = FLUSHES.iter().find(|it| it.0 == name).and_then(|it| value(it.1));
                let count = count.saturating_sub(flushes.unwrap_or(0));
                errors.push(ErrorCount {
                    port,
                    name,
                    meaning,
                    count,
                    source: CounterSource::Driver,
                });
            }
        }
    }
    errors
}
