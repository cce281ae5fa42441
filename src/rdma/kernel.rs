//! Every request that frmr makes, and what the kernel's bare error numbers mean for each.

use rustix::io::Errno;

use super::device::Device;
use super::key::PoolKey;
use super::pool::Pool;
use super::summary::Summary;
use super::table::{POOLS, Table, Visitor, each_entry};
use super::uapi::{attr, command};
use crate::error::{Cause, Error, Result};
use crate::netlink::{Builder, Connection, Transport, flag, malformed};

/// A table may come empty once or twice while datagrams grow. An entry too
/// large for any datagram makes it come empty for ever.
const MAX_EMPTY_TABLES: u32 = 8;

const MAX_DEVICES: usize = 4096;

/// Which entries of one kind to ask a device for.
#[derive(Clone, Copy)]
pub struct Query {
    pub table: &'static Table,
    pub device: u32,
    /// 0 for every port.
    pub port: u32,
    /// Also the entries that belong to the driver itself.
    pub details: bool,
    pub raw: bool,
}

impl Query {
    pub fn new(table: &'static Table, device: &Device, details: bool) -> Self {
        Self { table, device: device.index, port: 0, details, raw: false }
    }

    fn request(&self, flags: u16) -> Builder {
        let command = self.table.raw_command.filter(|_| self.raw).unwrap_or(self.table.command);
        let mut request = device_request(command, flags, self.device, self.details);
        if self.port != 0 {
            request.u32(attr::PORT_INDEX, self.port);
        }
        request
    }

    fn explain(&self, error: Error) -> Error {
        let name = self.table.name;
        match error.cause() {
            Cause::Refused(Errno::INVAL) if self.table.command == POOLS.command => Error::new(
                Cause::Unsupported,
                format_args!("this kernel has no FRMR pools: they need Linux 7.1 or later"),
            ),
            Cause::Refused(Errno::INVAL) => Error::new(
                Cause::Unsupported,
                format_args!("this kernel is too old to list {name}"),
            ),
            Cause::Aborted(Errno::INVAL) if self.raw => {
                failure!("the driver has no raw dump of {name}; leave out -r")
            }
            Cause::Aborted(Errno::INVAL) => failure!("the driver failed to list {name}: {error}"),
            _ => error,
        }
    }
}

pub struct VerbsNode {
    pub name: Vec<u8>,
    pub driver: Option<u64>,
}

pub struct Kernel<'a>(Connection<'a>);

impl<'a> Kernel<'a> {
    pub fn new(transport: &'a mut dyn Transport) -> Self {
        Self(Connection::new(transport))
    }

    pub fn transport(&mut self) -> &mut dyn Transport {
        self.0.transport()
    }

    fn exchange(&mut self, request: Builder, visit: Visitor) -> Result {
        self.0.exchange(request, visit).map_err(|error| match error.cause() {
            Cause::Unopened(Errno::PROTONOSUPPORT | Errno::AFNOSUPPORT | Errno::NOSYS) => fatal!(
                "this kernel has no RDMA support: load ib_core and the card's driver, \
                 or read a capture with --from FILE"
            ),
            Cause::Unopened(_) => fatal!("RDMA netlink: {error}"),
            _ => error,
        })
    }

    pub fn devices(&mut self) -> Result<Vec<Device>> {
        let mut devices = Vec::<Device>::new();
        let request = Builder::new(command::GET, flag::REQUEST | flag::DUMP);
        let listed = self.exchange(request, &mut |message| {
            let device = Device::decode(message)?;
            if devices.len() == MAX_DEVICES {
                return Err(failure!("there are more than {MAX_DEVICES}"));
            }
            // A dump resumes by position, so it may repeat an entry.
            if devices.iter().all(|known| known.index != device.index) {
                devices.push(device);
            }
            Ok(())
        });
        match listed {
            Err(error) if error.ends_command() => Err(error),
            Err(error) => Err(fatal!("cannot list the RDMA devices: {error}")),
            Ok(()) => Ok(devices),
        }
    }

    /// Whether each network namespace sees only its own devices.
    pub fn is_exclusive(&mut self) -> bool {
        let mut mode = None;
        let _ = self
            .exchange(Builder::new(command::SYS_GET, flag::REQUEST | flag::ACK), &mut |reply| {
                reply.optional_number(attr::NETNS_MODE, 1).map(|number| mode = number)
            });
        mode == Some(0)
    }

    /// The character device through which processes use `device`, if the kernel tells.
    pub fn verbs_node(&mut self, device: &Device) -> Option<VerbsNode> {
        let mut request = device_request(command::GET_CHARDEV, flag::ACK, device.index, false);
        request.string(attr::CHARDEV_TYPE, b"uverbs");
        let mut node = None;
        let asked = self.exchange(request, &mut |reply| {
            let name = reply.require(attr::CHARDEV_NAME)?.string()?.to_vec();
            node =
                Some(VerbsNode { name, driver: reply.optional_number(attr::UVERBS_DRIVER_ID, 4)? });
            Ok(())
        });
        asked.ok().and(node)
    }

    pub fn summary(&mut self, device: &Device, details: bool) -> Result<Summary> {
        let mut summary = None;
        let request = device_request(command::RES_GET, flag::ACK, device.index, details);
        let asked = self.exchange(request, &mut |message| {
            summary = Some(Summary::decode(message)?);
            Ok(())
        });
        match asked {
            Err(error) if error.cause() == Cause::Refused(Errno::INVAL) => Err(removed()),
            asked => asked.and_then(|()| summary.ok_or_else(malformed)),
        }
    }

    /// Visits each entry as it arrives.
    pub fn dump(&mut self, query: Query, visit: Visitor) -> Result {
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
        dumped.map_err(|error| self.explain(query, error))
    }

    /// Asks for one object. The kernel fails this for some that a dump does list.
    pub fn single(&mut self, query: Query, id: u32, visit: Visitor) -> Result {
        let mut request = query.request(flag::ACK);
        request.u32(query.table.id, id);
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
    pub fn explain(&mut self, query: Query, error: Error) -> Error {
        let is_gone = |devices: Vec<Device>| devices.iter().all(|it| it.index != query.device);
        if error.cause() == Cause::Aborted(Errno::INVAL) && self.devices().is_ok_and(is_gone) {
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
        self.dump(Query::new(&POOLS, device, with_kernel_keys), &mut |entry| {
            pools.try_reserve(1).map_err(|_| failure!("out of memory"))?;
            pools.push(Pool::decode(entry)?);
            Ok(())
        })?;
        super::pool::sort(&mut pools);
        pools.dedup_by_key(|pool| pool.key);
        Ok(pools)
    }

    pub fn set_aging(&mut self, device: &Device, seconds: u32) -> Result {
        self.set(device, &|request| request.u32(attr::AGING_PERIOD, seconds))
    }

    /// Returns when the handles exist, and cannot be interrupted until then.
    pub fn set_pinned(&mut self, device: &Device, key: PoolKey, count: u32) -> Result {
        self.set(device, &|request| {
            request.u32(attr::PINNED_HANDLES, count);
            key.encode(request);
        })
    }

    fn no_privilege(&self, deed: &str) -> Error {
        let way_out = match self.0.is_root() {
            true => {
                " in the machine's first user namespace, and this root process lacks that: \
                     run it outside its container, or give the container that capability"
            }
            false => ": run as root",
        };
        fatal!("{deed} needs CAP_NET_ADMIN{way_out}")
    }

    /// One setting to a message: given both, the kernel drops the pin and succeeds.
    fn set(&mut self, device: &Device, setting: &dyn Fn(&mut Builder)) -> Result {
        let mut request = device_request(command::FRMR_POOLS_SET, flag::ACK, device.index, false);
        setting(&mut request);
        match self.exchange(request, &mut |_| Err(malformed())) {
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
    Error::new(Cause::Removed, format_args!("the device has been removed"))
}
