//! Every request that frmr makes, and what the kernel's bare error numbers mean for each.

use std::time::Duration;

use rustix::io::Errno;

use super::device::{Device, Link};
use super::key::PoolKey;
use super::pool::Pool;
use super::query::{self, Query};
use super::summary::Summary;
use super::table::{POOLS, Table, Visitor, each_entry};
use super::uapi::{EVENT_GROUP, attr, command};
use crate::IS_FULL;
use crate::error::{Cause, Error, Result};
use crate::netlink::{Builder, Connection, Transport, flag, malformed};

/// A table may come empty once or twice while datagrams grow. An entry too
/// large for any datagram makes it come empty for ever.
const MAX_EMPTY_TABLES: u32 = 8;

/// A machine has a few devices, or else many virtual functions. musl maps fresh pages for each
/// step by which a list grows, so one large step makes a listing of 64 devices quicker.
pub const FEW_DEVICES: usize = 4;
const MANY_DEVICES: usize = 128;
const MAX_DEVICES: usize = 4096;

/// Which entries of one kind to ask a device for.
#[derive(Clone, Copy)]
pub struct DumpRequest {
    pub table: &'static Table,
    pub device: u32,
    /// Ports count from 1, so 0 names none, and a dump is then of every port.
    pub port: u32,
    /// Also the entries that belong to the driver itself.
    pub details: bool,
    pub raw: bool,
}

impl DumpRequest {
    pub fn new(table: &'static Table, device: &Device, details: bool) -> Self {
        Self { table, device: device.index, port: 0, details, raw: false }
    }

    fn request(&self, flags: u16) -> Builder {
        let command = self.table.raw_command.filter(|_| self.raw).unwrap_or(self.table.command);
        // No counter is a driver's own, and older kernels refuse to be asked for those.
        let details = self.details && self.table.subject.is_none();
        let mut request = device_request(command, flags, self.device, details);
        if self.port != 0 {
            request.u32(attr::PORT_INDEX, self.port);
        }
        if let Some(subject) = self.table.subject {
            request.u32(attr::STAT_RES, subject.into());
        }
        request
    }

    fn explain(&self, error: Error) -> Error {
        let name = self.table.name;
        match error.cause() {
            Cause::Refused(Errno::INVAL) if self.table.command == POOLS.command => {
                too_old_for_pools()
            }
            Cause::Refused(Errno::INVAL) => Error::new(
                Cause::Unsupported,
                format_args!("this kernel is too old to list {name}"),
            )
            .with_words_of(Errno::INVAL),
            Cause::Aborted(Errno::INVAL) if self.raw => {
                failure!("the driver has no raw dump of {name}; leave out -r")
                    .with_words_of(Errno::INVAL)
            }
            Cause::Aborted(Errno::INVAL) => failure!("the driver failed to list {name}: {error}"),
            _ => error,
        }
    }
}

#[derive(Clone)]
pub struct CharacterDevice {
    pub name: Vec<u8>,
    /// Its major and minor numbers, as `stat` gives them.
    pub number: Option<u64>,
    pub driver: Option<u64>,
}

/// One message that changes something other than pools.
pub struct ChangeRequest {
    pub request: Builder,
    /// What the kernel's error numbers mean for it, and the way out.
    pub hints: &'static [(Errno, &'static str)],
}

pub struct Kernel<'a> {
    connection: Connection<'a>,
}

impl<'a> Kernel<'a> {
    pub fn new(transport: &'a mut dyn Transport) -> Self {
        Self { connection: Connection::new(transport) }
    }

    pub fn transport(&mut self) -> &mut dyn Transport {
        self.connection.transport()
    }

    fn exchange(&mut self, request: Builder, visit: Visitor) -> Result {
        self.connection.exchange(request, visit).map_err(|error| match error.cause() {
            Cause::Unopened(Errno::PROTONOSUPPORT | Errno::AFNOSUPPORT | Errno::NOSYS) => fatal!(
                "this kernel has no RDMA support: load ib_core and the card's driver{}",
                if IS_FULL { ", or read a capture with --from FILE" } else { "" }
            )
            .with_cause(Cause::Unsupported),
            Cause::Unopened(_) => fatal!("RDMA netlink: {error}"),
            _ => error,
        })
    }

    /// Keeping each device's whole message makes a listing of many ports 4% slower.
    pub fn devices(&mut self, with_descriptions: bool) -> Result<Vec<Device>> {
        let mut devices = Vec::<Device>::new();
        let mut request = Builder::new(command::GET, flag::REQUEST | flag::DUMP);
        request.has_short_replies = true;
        let listed = self.exchange(request, &mut |message| {
            if devices.len() == MAX_DEVICES {
                return Err(failure!("there are more than {MAX_DEVICES}"));
            }
            let new = Device::decode(message, with_descriptions)?;
            // The indexes ascend, but a dump resumes by position and so may repeat an entry.
            let is_repeat = devices.last().is_some_and(|last| last.index >= new.index)
                && devices.iter().any(|device| device.index == new.index);
            if devices.len() == FEW_DEVICES {
                devices.reserve(MANY_DEVICES);
            }
            if !is_repeat {
                devices.push(new);
            }
            Ok(())
        });
        match listed {
            Err(error) if error.ends_command() => Err(error),
            Err(error) => Err(fatal!("cannot list the RDMA devices: {error}")),
            Ok(()) => Ok(devices),
        }
    }

    /// One of the machine's settings, if this kernel has it.
    fn setting(&mut self, attribute: u16) -> Result<Option<u64>> {
        let mut value = None;
        self.ask(&query::SYSTEM, None, &mut |reply| {
            reply.optional_number(attribute, 1).map(|number| value = number)
        })?;
        Ok(value)
    }

    /// Whether each network namespace sees only its own devices.
    pub fn is_exclusive(&mut self) -> bool {
        matches!(self.setting(attr::NETNS_MODE), Ok(Some(0)))
    }

    /// From now on this connection is for [`Self::next_events`] alone.
    pub fn subscribe(&mut self) -> Result {
        if self.setting(attr::MONITOR_MODE)? != Some(1) {
            return Err(fatal!("this kernel sends no RDMA events: they need Linux 6.12 or later"));
        }
        self.connection.join(EVENT_GROUP)
    }

    /// Whether an event comes within this time.
    pub fn await_event(&mut self, patience: Duration) -> bool {
        self.connection.await_datagram(patience)
    }

    /// Waits for events and visits them. False if some have been lost.
    pub fn next_events(&mut self, visit: Visitor) -> Result<bool> {
        match self.connection.listen(command::MONITOR, visit) {
            Err(error) if error.cause() == Cause::Aborted(Errno::NOBUFS) => Ok(false),
            heard => heard.map(|()| true),
        }
    }

    /// Without a link, the query is about the machine.
    pub fn ask(&mut self, query: &Query, about: Option<Link>, visit: Visitor) -> Result {
        let mut request = self.connection.request(query.command, flag::REQUEST);
        if let Some(Link { device, port }) = about {
            request.u32(attr::DEV_INDEX, device);
            request.u32(attr::PORT_INDEX, port);
        }
        query.numbers.iter().for_each(|&(kind, number)| request.u32(kind, number));
        let Err(mut error) = self.exchange(request, visit) else { return Ok(()) };
        let is_refused = error.cause() == Cause::Refused(Errno::INVAL);
        if is_refused {
            error = Error::new(error.cause(), query.refusal).with_words_of(Errno::INVAL);
        }
        Err(match about {
            Some(Link { device, .. }) if self.is_gone(device, &error) => removed(),
            Some(link) if is_refused && self.lacks_counter_status(query, link) => {
                Error::new(Cause::Unsupported, query::NO_OPTIONAL_COUNTERS)
                    .with_words_of(Errno::INVAL)
            }
            Some(Link { port, .. }) if !error.ends_command() => {
                error.at(format_args!("port {port}"))
            }
            _ => error,
        })
    }

    /// A kernel that knows this query answers it for every port that has counters.
    fn lacks_counter_status(&mut self, refused: &Query, link: Link) -> bool {
        refused.command == command::STAT_GET_STATUS
            && self.ask(&query::COUNTERS, Some(link), &mut |_| Ok(())).is_ok()
    }

    pub fn change(&mut self, ChangeRequest { request, hints }: ChangeRequest) -> Result {
        self.exchange(request, &mut |_| Ok(())).map_err(|error| match error.cause() {
            Cause::Refused(Errno::PERM) => self.no_privilege("this change"),
            Cause::Refused(errno) => match hints.iter().find(|(known, _)| *known == errno) {
                Some((_, hint)) => failure!("{hint}").with_words_of(errno),
                None => error,
            },
            _ => error,
        })
    }

    /// Whether the device is in this network namespace, under this name.
    pub fn has_device(&mut self, index: u32, name: &[u8]) -> Result<bool> {
        Ok(self.devices(false)?.iter().any(|device| device.index == index && device.name == name))
    }

    /// No error number says for certain that a device has gone, so the list of devices decides.
    fn is_gone(&mut self, device: u32, error: &Error) -> bool {
        matches!(error.errno(), Some(Errno::INVAL | Errno::NODEV))
            && self.devices(false).is_ok_and(|devices| devices.iter().all(|it| it.index != device))
    }

    /// The character device through which processes use `device`, if the kernel tells.
    pub fn verbs_node(&mut self, device: &Device) -> Option<CharacterDevice> {
        self.character_device(b"uverbs", Some(device)).ok()
    }

    /// The kernel loads the module for this `kind` if it must. `EOPNOTSUPP` means that it has failed
    /// to, or that the module does not serve `device`.
    pub fn character_device(
        &mut self,
        kind: &[u8],
        device: Option<&Device>,
    ) -> Result<CharacterDevice> {
        let mut request = Builder::new(command::GET_CHARDEV, flag::REQUEST | flag::ACK);
        device.iter().for_each(|device| request.u32(attr::DEV_INDEX, device.index));
        request.string(attr::CHARDEV_TYPE, kind);
        let mut node = None;
        self.exchange(request, &mut |reply| {
            let driver = reply.optional_number(attr::UVERBS_DRIVER_ID, 4)?;
            let name = reply.require(attr::CHARDEV_NAME)?.string()?.to_vec();
            let number = reply.optional_number(attr::CHARDEV, 8)?;
            node = Some(CharacterDevice { name, number, driver });
            Ok(())
        })?;
        node.ok_or_else(malformed)
    }

    pub fn summary(&mut self, device: &Device, details: bool) -> Result<Summary> {
        let mut summary = None;
        let request = device_request(command::RES_GET, flag::ACK, device.index, details);
        let asked = self.exchange(request, &mut |message| match summary {
            None => Summary::decode(message).map(|decoded| summary = Some(decoded)),
            Some(_) => Err(malformed()),
        });
        match asked {
            Err(error) if self.is_gone(device.index, &error) => Err(removed()),
            Err(error) => Err(error),
            Ok(()) => summary.ok_or_else(malformed),
        }
    }

    /// Visits each entry as it arrives.
    pub fn dump(&mut self, query: DumpRequest, visit: Visitor) -> Result {
        let table = query.table;
        let mut empty_tables = 0;
        let dumped = self.exchange(query.request(flag::DUMP), &mut |message| {
            empty_tables += 1;
            each_entry(message, table.nest, table.entry, &mut |entry| {
                empty_tables = 0;
                visit(entry)
            })?;
            if empty_tables == MAX_EMPTY_TABLES {
                return Err(failure!(
                    "the next {} is too large for a netlink message, so the kernel \
                     lists neither it nor those after it",
                    table.name
                ));
            }
            Ok(())
        });
        match dumped {
            // So far the kernel dumps nothing for a device without pools, but it may come to say so.
            Err(it) if table.command == POOLS.command && it.errno() == Some(Errno::OPNOTSUPP) => {
                Ok(())
            }
            dumped => dumped.map_err(|error| self.explain(query, error)),
        }
    }

    /// Asks for one object. The kernel fails this for some that a dump does list.
    pub fn single(&mut self, query: DumpRequest, id: u32, visit: Visitor) -> Result {
        let mut request = query.request(flag::ACK);
        request
            .u32(query.table.id.ok_or_else(|| failure!("{} have no ids", query.table.name))?, id);
        let mut answered = false;
        let asked = self.exchange(request, &mut |message| {
            answered = true;
            visit(message)
        });
        // Here no DONE sets the failure of a known command apart.
        let asked = asked.map_err(|error| match error.cause() {
            Cause::Refused(Errno::INVAL) => error.with_cause(Cause::Aborted(Errno::INVAL)),
            _ => error,
        });
        asked.and_then(|()| answered.then_some(()).ok_or_else(malformed))
    }

    /// A device that has gone gives the same `EINVAL` as firmware that fails a query.
    pub fn explain(&mut self, query: DumpRequest, error: Error) -> Error {
        if error.cause() != Cause::Refused(Errno::INVAL) && self.is_gone(query.device, &error) {
            return removed();
        }
        if error.cause() == Cause::Refused(Errno::PERM) {
            return self.no_privilege("a raw dump");
        }
        query.explain(error)
    }

    /// The device's pools in the order of their keys, each once.
    pub fn pools(&mut self, device: &Device, with_kernel_keys: bool) -> Result<Vec<Pool>> {
        let mut pools = Vec::new();
        self.dump(DumpRequest::new(&POOLS, device, with_kernel_keys), &mut |entry| {
            Pool::decode(entry).map(|pool| pools.push(pool))
        })?;
        pools.sort_by_key(|pool| pool.key);
        pools.dedup_by_key(|pool| pool.key);
        Ok(pools)
    }

    pub fn set_aging(&mut self, device: &Device, seconds: u32) -> Result {
        self.set(device, attr::AGING_PERIOD, seconds, None)
    }

    /// Returns when the handles exist, and cannot be interrupted until then.
    pub fn set_pinned(&mut self, device: &Device, key: PoolKey, count: u32) -> Result {
        self.set(device, attr::PINNED_HANDLES, count, Some(&key))
    }

    fn no_privilege(&self, action: &str) -> Error {
        let way_out = if self.connection.is_root() {
            " in the machine's first user namespace, and this root process lacks that: run it \
             outside its container, or give the container that capability"
        } else {
            ": run as root"
        };
        Error::new(Cause::Unprivileged, format_args!("{action} needs CAP_NET_ADMIN{way_out}"))
            .with_words_of(Errno::PERM)
    }

    /// One setting to a message: given both, the kernel drops the pin and succeeds.
    fn set(&mut self, device: &Device, kind: u16, number: u32, key: Option<&PoolKey>) -> Result {
        let mut request = device_request(command::FRMR_POOLS_SET, flag::ACK, device.index, false);
        request.u32(kind, number);
        if let Some(key) = key {
            key.encode(&mut request);
        }
        match self.exchange(request, &mut |_| Ok(())) {
            Err(error) if error.cause() == Cause::Refused(Errno::PERM) => {
                Err(self.no_privilege("changing pools"))
            }
            result => result,
        }
    }
}

fn device_request(command: u16, flags: u16, device: u32, details: bool) -> Builder {
    let mut request = Builder::new(command, flag::REQUEST | flags);
    if details {
        request.attribute(attr::DRIVER_DETAILS, &[1]);
    }
    request.u32(attr::DEV_INDEX, device);
    request
}

fn removed() -> Error {
    Error::new(Cause::Removed, "the device has been removed")
}

pub fn too_old_for_pools() -> Error {
    Error::new(Cause::Unsupported, "this kernel has no FRMR pools: they need Linux 7.1 or later")
}
