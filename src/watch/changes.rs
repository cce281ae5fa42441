//! What has changed between two looks at the devices. It is pure.

use crate::listing::holdings::Holdings;
use crate::listing::owner::{Owner, Owners};
use crate::rdma::device::Device;
use crate::rdma::pool::{self, Pool};
use crate::rdma::query::Port;

/// What is known of one watched device.
pub struct WatchedDevice {
    pub device: Device,
    ports: Vec<WatchedPort>,
    /// `None` until it has been read once.
    contents: Option<Contents>,
}

#[derive(Clone, Copy)]
struct WatchedPort {
    number: u32,
    state: u8,
}

/// What `watch` follows.
#[derive(Clone)]
pub enum Contents {
    /// In the order of their keys.
    Pools(Vec<Pool>),
    Owners(Owners),
}

impl WatchedDevice {
    /// Ports and contents that could not be read stay as they were last seen.
    pub fn new(
        device: Device,
        ports: &[Port],
        contents: Option<Contents>,
        previous: Option<&Self>,
    ) -> Self {
        let read = ports.iter().map(|port| WatchedPort { number: port.number, state: port.state });
        let old_ports = previous.iter().flat_map(|previous| &previous.ports);
        let unread = old_ports.filter(|old| ports.iter().all(|port| port.number != old.number));
        let contents = contents.or_else(|| previous?.contents.clone());
        Self { device, ports: read.chain(unread.copied()).collect(), contents }
    }

    /// By its index, which outlasts a change of name.
    pub fn find<'a>(states: &'a [Self], device: &Device) -> Option<&'a Self> {
        states.iter().find(|state| state.device.index == device.index)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum DeviceEvent<'a> {
    Added,
    Removed,
    Renamed { from: &'a [u8] },
    Port { number: u32, from: u8, to: u8 },
}

/// `old` is `None` for what is new.
#[derive(Debug, PartialEq, Eq)]
pub enum RowChange<'a> {
    Pool { old: Option<Pool>, new: Pool },
    Owner { owner: &'a Owner, old: Option<Holdings>, new: Holdings },
}

pub struct Changes<'a> {
    pub events: Vec<(&'a Device, DeviceEvent<'a>)>,
    pub rows: Vec<(&'a Device, RowChange<'a>)>,
    /// There was no earlier look, so the rows tell what is there and not what has happened.
    pub is_initial: bool,
}

impl<'a> Changes<'a> {
    pub fn initial(now: &'a [WatchedDevice]) -> Self {
        Self { events: Vec::new(), is_initial: true, ..Self::between(&[], now) }
    }

    pub fn between(before: &'a [WatchedDevice], now: &'a [WatchedDevice]) -> Self {
        // These come first, since a device that was reloaded comes back under the same name.
        let gone = before.iter().filter(|old| WatchedDevice::find(now, &old.device).is_none());
        let mut events: Vec<_> = gone.map(|old| (&old.device, DeviceEvent::Removed)).collect();
        let mut rows = Vec::new();
        for new in now {
            let (device, old) = (&new.device, WatchedDevice::find(before, &new.device));
            events.extend(device_events(old, new).into_iter().map(|event| (device, event)));
            let changes = match (old.and_then(|old| old.contents.as_ref()), &new.contents) {
                (Some(Contents::Pools(old)), Some(Contents::Pools(new))) => pool_changes(old, new),
                (_, Some(Contents::Pools(new))) => pool_changes(&[], new),
                (Some(Contents::Owners(old)), Some(Contents::Owners(new))) => {
                    owner_changes(old, new)
                }
                (_, Some(Contents::Owners(new))) => owner_changes(const { &Owners::new() }, new),
                (_, None) => Vec::new(),
            };
            rows.extend(changes.into_iter().map(|change| (device, change)));
        }
        Self { events, rows, is_initial: false }
    }

    /// How many more handles the pools that grew hold than at the last look.
    pub fn created(&self) -> u64 {
        let growth = self.rows.iter().map(|(_, change)| match change {
            RowChange::Pool { old, new } if !self.is_initial => {
                new.held().saturating_sub(old.map_or(0, |old| old.held()))
            }
            _ => 0,
        });
        growth.fold(0, u64::saturating_add)
    }
}

fn device_events<'a>(old: Option<&'a WatchedDevice>, new: &WatchedDevice) -> Vec<DeviceEvent<'a>> {
    let Some(old) = old else { return vec![DeviceEvent::Added] };
    let from = &old.device.name;
    let renamed = (*from != new.device.name).then_some(DeviceEvent::Renamed { from });
    let ports = old.ports.iter().filter_map(|&WatchedPort { number, state: from }| {
        let to = new.ports.iter().find(|port| port.number == number)?.state;
        (to != from).then_some(DeviceEvent::Port { number, from, to })
    });
    renamed.into_iter().chain(ports).collect()
}

fn pool_changes<'a>(before: &'a [Pool], now: &'a [Pool]) -> Vec<RowChange<'a>> {
    now.iter()
        .filter_map(move |&new| {
            let old = pool::find(before, &new.key).copied();
            (old != Some(new)).then_some(RowChange::Pool { old, new })
        })
        .collect()
}

/// An owner that has gone is shown with nothing left.
fn owner_changes<'a>(before: &'a Owners, now: &'a Owners) -> Vec<RowChange<'a>> {
    let gone = before.iter().filter(|(owner, _)| !now.contains_key(owner));
    let gone =
        gone.map(|(owner, &old)| RowChange::Owner { owner, old: Some(old), new: old.emptied() });
    gone.chain(now.iter().filter_map(|(owner, &new)| {
        let old = before.get(owner).copied();
        (old != Some(new)).then_some(RowChange::Owner { owner, old, new })
    }))
    .collect()
}
