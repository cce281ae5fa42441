//! Answers requests as the RDMA core does, bare error numbers and all.

use rustix::io::Errno;

use super::device::Device;
use super::numbers::*;
use super::pools::{Key, Pool};
use super::wire::{self, ACK, Bytes, NESTED, Request, attribute, byte, long, nest, string, word};

pub struct Kernel {
    pub devices: Vec<Device>,
    pub has_core: bool,
    /// `rdma_ucm` is loaded, or can be.
    pub has_connection_manager: bool,
    pub is_privileged: bool,
    pub is_exclusive: bool,
    /// The room for entries in a datagram.
    pub table_size: usize,
}

impl Kernel {
    pub fn new(devices: Vec<Device>) -> Self {
        Self {
            devices,
            has_core: true,
            has_connection_manager: true,
            is_privileged: true,
            is_exclusive: false,
            table_size: 32_000,
        }
    }

    /// The datagrams that answer `request`.
    pub fn answer(&mut self, request: &Request) -> Vec<Bytes> {
        let mut datagrams = Vec::new();
        let result = self.serve(request, &mut datagrams);
        if request.is_dump() {
            datagrams.push(request.done(result));
        } else if result.is_err() || request.flags & ACK != 0 {
            datagrams.push(request.ack(result));
        }
        datagrams
    }

    pub fn run_background_work(&mut self) {
        for pools in self.devices.iter_mut().filter_map(|device| device.pools.as_mut()) {
            pools.run_due_passes();
        }
    }

    fn serve(&mut self, request: &Request, datagrams: &mut Vec<Bytes>) -> Result<(), Errno> {
        if request.command == command::GET {
            datagrams.extend(self.devices.iter().map(|device| {
                let properties = [word(PORT_INDEX, device.ports), long(NODE_GUID, device.guid)];
                request.reply(&[handle(device), properties.concat(), device.attributes.clone()])
            }));
            return Ok(());
        }
        if request.command == command::SYS_GET {
            datagrams.push(request.reply(&[
                byte(NETNS_MODE, (!self.is_exclusive).into()),
                byte(PRIVILEGED_QKEY_MODE, 0),
                byte(MONITOR_MODE, 1),
                byte(COPY_ON_FORK, 1),
            ]));
            return Ok(());
        }
        if command::CHANGES.contains(&request.command) && !self.is_privileged {
            return Err(Errno::PERM);
        }
        // Only the changes of pools take effect here. The lab shows what the others do.
        if matches!(request.command, command::SYS_SET | command::NEWLINK) {
            return Ok(());
        }
        let index = request.device();
        if request.command == command::GET_CHARDEV && index.is_none() {
            self.has_connection_manager.then_some(()).ok_or(Errno::OPNOTSUPP)?;
            datagrams.push(request.reply(&[string(CHARDEV_NAME, "rdma_cm")]));
            return Ok(());
        }
        let device = self.devices.iter_mut().find(|device| Some(device.index) == index);
        let device = device.ok_or(Errno::INVAL)?;
        assert!(!(device.is_silent && asks_firmware(device, request)), "frmr has hung on a card");
        let (table, entries) = match request.command {
            command::POOLS_SET => return set(device, request),
            command::SET | command::DELLINK | command::NEWDEV | command::DELDEV => return Ok(()),
            command::STAT_SET | command::STAT_DEL => {
                datagrams.push(request.message(command::STAT_SET, &handle(device)));
                return Ok(());
            }
            command::STAT_GET if request.is_dump() => counter_entries(device, request)?,
            command::PORT_GET | command::STAT_GET | command::STAT_GET_STATUS => {
                datagrams.push(about_port(device, request)?);
                return Ok(());
            }
            command::POOLS_GET => (POOLS, pool_entries(device, request)),
            command::GET_CHARDEV => {
                let driver = word(UVERBS_DRIVER_ID, device.driver.ok_or(Errno::OPNOTSUPP)?);
                let name = string(CHARDEV_NAME, format!("uverbs{}", device.index));
                datagrams.push(request.reply(&[name, driver, long(CHARDEV, 231 << 8 | 192)]));
                return Ok(());
            }
            command::RES_GET => {
                datagrams.push(request.reply(&[handle(device), summary(device)]));
                return Ok(());
            }
            other => {
                // Like most drivers, this one has no raw dumps.
                let kind = KINDS.into_iter().find(|kind| kind.command == other);
                let kind = kind.ok_or(Errno::INVAL)?;
                let entries = object_entries(device, kind, request);
                if !request.is_dump() {
                    let entry = single(entries, kind, request)?;
                    datagrams.push(request.reply(&[handle(device), entry]));
                    return Ok(());
                }
                (kind.table, entries)
            }
        };
        let entries: Vec<Bytes> = entries.into_iter().map(|it| nest(table + 1, &[it])).collect();
        let largest = entries.iter().map(Vec::len).max().unwrap_or(1);
        for chunk in entries.chunks((self.table_size / largest).max(1)) {
            datagrams.push(request.reply(&[handle(device), nest(table, chunk)]));
        }
        Ok(())
    }
}

fn asks_firmware(device: &Device, request: &Request) -> bool {
    let raises = |(key, count): (Key, u32)| {
        let pool = device.pools.as_ref().and_then(|pools| pools.all.get(&key));
        u64::from(count) > pool.map_or(0, Pool::held)
    };
    match request.command {
        command::PORT_GET | command::STAT_SET | command::STAT_DEL => true,
        command::STAT_GET => request.word(STAT_RES) != Some(MR.into()),
        command::POOLS_SET => pin_of(request).is_some_and(raises),
        other => KINDS.iter().any(|kind| kind.command == other && kind.table == QP),
    }
}

fn handle(device: &Device) -> Bytes {
    [word(DEV_INDEX, device.index), string(DEV_NAME, &device.name)].concat()
}

fn about_port(device: &mut Device, request: &Request) -> Result<Bytes, Errno> {
    let number = request.word(PORT_INDEX).filter(|port| (1..=device.ports).contains(port));
    let number = number.ok_or(Errno::INVAL)?;
    let port = device.port(number);
    let (kind, answer) = match request.command {
        command::PORT_GET => (command::GET, port.description(number)?),
        command::STAT_GET_STATUS => (request.command, port.status()?),
        _ if request.word(STAT_MODE).is_some() => (request.command, port.mode()),
        _ => (request.command, port.values()?),
    };
    Ok(request.message(kind, &[handle(device), word(PORT_INDEX, number), answer].concat()))
}

/// A region of this kernel keeps its counters among its attributes.
fn counter_entries(device: &Device, request: &Request) -> Result<(u16, Vec<Bytes>), Errno> {
    match request.word(STAT_RES).map(|subject| subject as u16) {
        Some(QP) => Ok((COUNTER, on_port(device.counter_sets.iter(), request))),
        Some(MR) => {
            let regions = device.objects.iter().filter(|object| object.0.table == MR);
            let part = |region, kind| wire::payload(region, kind).map(|it| attribute(kind, it));
            let entries = regions.map(|(_, region)| {
                [MRN, HWCOUNTERS].map(|kind| part(region, kind).unwrap_or_default()).concat()
            });
            Ok((MR, entries.collect()))
        }
        _ => Err(Errno::INVAL),
    }
}

fn summary(device: &Device) -> Bytes {
    let entries = KINDS.map(|kind| {
        let count = device.objects.iter().filter(|object| object.0 == kind).count();
        let limit = device.region_limit.filter(|_| kind.table == MR);
        let limit = limit.map(|limit| long(SUMMARY_MAX, limit)).unwrap_or_default();
        let (name, count) = (string(SUMMARY_NAME, kind.name), long(SUMMARY_CURR, count as u64));
        nest(SUMMARY_ENTRY, &[name, count, limit])
    });
    nest(SUMMARY, &entries)
}

fn object_entries(device: &Device, kind: Kind, request: &Request) -> Vec<Bytes> {
    let objects = device.objects.iter().filter(|object| object.0 == kind);
    on_port(objects.map(|object| &object.1), request)
}

fn on_port<'a>(entries: impl Iterator<Item = &'a Bytes>, request: &Request) -> Vec<Bytes> {
    let port = request.word(PORT_INDEX).map(u64::from);
    entries
        .filter(|it| port.is_none() || wire::number(it, PORT_INDEX, 4) == port)
        .cloned()
        .collect()
}

fn single(entries: Vec<Bytes>, kind: Kind, request: &Request) -> Result<Bytes, Errno> {
    if matches!(kind.table, QP | CM_ID) != request.word(PORT_INDEX).is_some() {
        return Err(Errno::INVAL);
    }
    let id = request.word(kind.id).ok_or(Errno::INVAL)?.into();
    entries.into_iter().find(|it| wire::number(it, kind.id, 4) == Some(id)).ok_or(Errno::NOENT)
}

fn pool_entries(device: &Device, request: &Request) -> Vec<Bytes> {
    let has_details = wire::number(&request.body, DRIVER_DETAILS, 1).unwrap_or(0) != 0;
    let pools = device.pools.iter().flat_map(|pools| pools.all.iter().rev());
    pools.filter(|(key, _)| has_details || key.kernel_vendor == 0).map(pool_entry).collect()
}

fn pool_entry((key, pool): (&Key, &Pool)) -> Bytes {
    let mut parts = vec![
        byte(KEY_ATS, key.ats),
        word(KEY_ACCESS_FLAGS, key.flags),
        long(KEY_VENDOR_KEY, key.vendor),
        long(KEY_BLOCKS, key.blocks),
    ];
    if key.kernel_vendor != 0 {
        parts.push(long(KEY_KERNEL_VENDOR_KEY, key.kernel_vendor));
    }
    [
        nest(KEY | NESTED, &parts),
        word(QUEUE, pool.idle()),
        long(MAX_IN_USE, pool.max_in_use),
        long(IN_USE, pool.in_use),
        word(PINNED, pool.pinned),
    ]
    .concat()
}

/// The key and count of a request to pin.
pub fn pin_of(request: &Request) -> Option<(Key, u32)> {
    let parts = wire::payload(&request.body, KEY | NESTED)?;
    let part = |kind, size| wire::number(parts, kind, size).unwrap_or(0);
    let key = Key {
        ats: part(KEY_ATS, 1) as u8,
        flags: part(KEY_ACCESS_FLAGS, 4) as u32,
        vendor: part(KEY_VENDOR_KEY, 8),
        kernel_vendor: 0,
        blocks: part(KEY_BLOCKS, 8),
    };
    Some((key, request.word(PINNED)?))
}

fn set(device: &mut Device, request: &Request) -> Result<(), Errno> {
    let pools = device.pools.as_mut().ok_or(Errno::INVAL)?;
    if pools.random.one_in(2) {
        pools.run_due_passes();
    }
    match request.word(AGING_PERIOD) {
        Some(0) => Err(Errno::INVAL),
        // A pin in the same message is dropped.
        Some(seconds) => {
            pools.aging_period = seconds;
            Ok(())
        }
        None => pin_of(request).ok_or(Errno::INVAL).and_then(|(key, count)| pools.pin(key, count)),
    }
}
