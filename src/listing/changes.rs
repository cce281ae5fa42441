//! What has changed between two looks at the devices. It is pure.

use std::collections::BTreeMap;

use super::holdings::Holdings;
use super::owner::{Owner, Owners};
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::question::Port;

/// What is known of one watched device.
pub struct DeviceState {
    pub device: Device,
    ports: Vec<PortState>,
    /// `None` until it has been read once.
    contents: Option<Contents>,
}

#[derive(Clone, Copy)]
struct PortState {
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

impl DeviceState {
    /// Ports and contents that could not be read stay as they were last seen.
    pub fn new(
        device: Device,
        ports: &[Port],
        contents: Option<Contents>,
        previous: Option<&Self>,
    ) -> Self {
        let read = ports.iter().map(|port| PortState { number: port.number, state: port.state });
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
pub enum Event<'a> {
    Added,
    Removed,
    Renamed { from: &'a [u8] },
    Port { number: u32, from: u8, to: u8 },
}

/// `old` is `None` for what is new.
#[derive(Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Pool { old: Option<Pool>, new: Pool },
    Owner { owner: &'a Owner, old: Option<Holdings>, new: Holdings },
}

pub struct Changes<'a> {
    pub events: Vec<(&'a Device, Event<'a>)>,
    pub rows: Vec<(&'a Device, Change<'a>)>,
    /// There was no earlier look, so the rows tell what is there and not what has happened.
    pub is_initial: bool,
}

impl<'a> Changes<'a> {
    pub fn initial(now: &'a [DeviceState]) -> Self {
        Self { events: Vec::new(), is_initial: true, ..Self::between(&[], now) }
    }

    pub fn between(before: &'a [DeviceState], now: &'a [DeviceState]) -> Self {
        // These come first, since a device that was reloaded comes back under the same name.
        let gone = before.iter().filter(|old| DeviceState::find(now, &old.device).is_none());
        let mut events: Vec<_> = gone.map(|old| (&old.device, Event::Removed)).collect();
        let mut rows = Vec::new();
        for new in now {
            let (device, old) = (&new.device, DeviceState::find(before, &new.device));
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
            Change::Pool { old, new } if !self.is_initial => {
                new.held().saturating_sub(old.map_or(0, |old| old.held()))
            }
            _ => 0,
        });
        growth.fold(0, u64::saturating_add)
    }
}

fn device_events<'a>(old: Option<&'a DeviceState>, new: &DeviceState) -> Vec<Event<'a>> {
    let Some(old) = old else { return vec![Event::Added] };
    let from = &old.device.name;
    let renamed = (*from != new.device.name).then_some(Event::Renamed { from });
    let ports = old.ports.iter().filter_map(|&PortState { number, state: from }| {
        let to = new.ports.iter().find(|port| port.number == number)?.state;
        (to != from).then_some(Event::Port { number, from, to })
    });
    renamed.into_iter().chain(ports).collect()
}

fn pool_changes<'a>(before: &'a [Pool], now: &'a [Pool]) -> Vec<Change<'a>> {
    let before: BTreeMap<_, _> = before.iter().map(|pool| (pool.key, *pool)).collect();
    now.iter()
        .filter_map(move |&new| {
            let old = before.get(&new.key).copied();
            (old != Some(new)).then_some(Change::Pool { old, new })
        })
        .collect()
}

/// An owner that has gone is shown with nothing left.
fn owner_changes<'a>(before: &'a Owners, now: &'a Owners) -> Vec<Change<'a>> {
    let gone = before.iter().filter(|(owner, _)| !now.contains_key(owner));
    let gone =
        gone.map(|(owner, &old)| Change::Owner { owner, old: Some(old), new: old.emptied() });
    gone.chain(now.iter().filter_map(|(owner, &new)| {
        let old = before.get(owner).copied();
        (old != Some(new)).then_some(Change::Owner { owner, old, new })
    }))
    .collect()
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use super::*;
    use crate::rdma::key::PoolKey;

    fn device(index: u32, name: &str) -> Device {
        let mut device = Device::default();
        (device.index, device.name) = (index, name.into());
        device
    }

    fn port(state: u8) -> Port {
        Port { number: 1, state, physical_state: None, interface: None }
    }

    fn pool(queue: u32, in_use: u64) -> Pool {
        Pool { queue, in_use, ..Pool::empty(PoolKey::default()) }
    }

    fn holding(contents: Contents) -> [DeviceState; 1] {
        [DeviceState::new(device(0, "a"), &[port(4)], Some(contents), None)]
    }

    #[test]
    fn devices_and_ports_give_events() {
        let state =
            |index, name, state| DeviceState::new(device(index, name), &[port(state)], None, None);
        let before = [state(0, "a", 4)];
        for (now, expected) in [
            (vec![state(0, "a", 4)], vec![]),
            (vec![], vec![Event::Removed]),
            (vec![state(1, "a", 4)], vec![Event::Removed, Event::Added]),
            (vec![state(0, "b", 4)], vec![Event::Renamed { from: b"a" }]),
            (vec![state(0, "a", 1)], vec![Event::Port { number: 1, from: 4, to: 1 }]),
        ] {
            let events = Changes::between(&before, &now).events;
            assert_eq!(Vec::from_iter(events.into_iter().map(|(_, event)| event)), expected);
        }
    }

    #[test]
    fn only_pools_that_grow_count_as_created() {
        for (old, new, rows, created) in [
            (Some(pool(4, 0)), pool(4, 0), 0, 0),
            (Some(pool(4, 0)), pool(1, 3), 1, 0),
            (Some(pool(4, 0)), pool(0, 6), 1, 2),
            (Some(pool(4, 0)), pool(1, 0), 1, 0),
            (None, pool(1, 2), 1, 3),
        ] {
            let before = holding(Contents::Pools(Vec::from_iter(old)));
            let now = holding(Contents::Pools(vec![new]));
            let changes = Changes::between(&before, &now);
            assert_eq!((changes.rows.len(), changes.created()), (rows, created), "{new:?}");
            let initial = Changes::initial(&now);
            assert_eq!((initial.events.len(), initial.rows.len(), initial.created()), (0, 1, 0));
        }
    }

    #[test]
    fn an_owner_that_has_gone_comes_first_with_nothing_left() {
        let held = Holdings { mr: Some(1), ..Holdings::default() };
        let [before, now] =
            [2, 1].map(|pid| holding(Contents::Owners([(Owner::Process(pid), held)].into())));
        let rows = Changes::between(&before, &now).rows;
        assert_eq!(
            Vec::from_iter(rows.into_iter().map(|(_, change)| change)),
            [
                Change::Owner {
                    owner: &Owner::Process(2),
                    old: Some(held),
                    new: Holdings { mr: Some(0), ..held }
                },
                Change::Owner { owner: &Owner::Process(1), old: None, new: held },
            ]
        );
    }

    #[test]
    fn what_cannot_be_read_is_compared_with_what_was_last_seen() {
        let seen = holding(Contents::Pools(vec![pool(4, 0)]));
        let unread = [DeviceState::new(device(0, "a"), &[], None, seen.first())];
        for changes in [Changes::between(&seen, &unread), Changes::between(&unread, &seen)] {
            assert!(changes.events.is_empty() && changes.rows.is_empty());
        }
    }
}
