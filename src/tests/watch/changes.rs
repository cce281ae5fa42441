//! Comparing two looks.

use crate::listing::holdings::Holdings;
use crate::listing::owner::Owner;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::query::Port;
use crate::watch::changes::*;

use crate::rdma::key::PoolKey;

fn device(index: u32, name: &str) -> Device {
    let mut device = Device::default();
    (device.index, device.name) = (index, name.into());
    device
}

fn port(state: u8) -> Port {
    Port { lid: None, number: 1, state, physical_state: None, interface: None }
}

fn pool(queue: u32, in_use: u64) -> Pool {
    Pool { queue, in_use, ..Pool::empty(PoolKey::default()) }
}

fn holding(contents: Contents) -> [WatchedDevice; 1] {
    [WatchedDevice::new(device(0, "a"), &[port(4)], Some(contents), None)]
}

#[test]
fn devices_and_ports_give_events() {
    let state =
        |index, name, state| WatchedDevice::new(device(index, name), &[port(state)], None, None);
    let before = [state(0, "a", 4)];
    for (now, expected) in [
        (vec![state(0, "a", 4)], vec![]),
        (vec![], vec![DeviceEvent::Removed]),
        (vec![state(1, "a", 4)], vec![DeviceEvent::Removed, DeviceEvent::Added]),
        (vec![state(0, "b", 4)], vec![DeviceEvent::Renamed { from: b"a" }]),
        (vec![state(0, "a", 1)], vec![DeviceEvent::Port { number: 1, from: 4, to: 1 }]),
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
            RowChange::Owner {
                owner: &Owner::Process(2),
                old: Some(held),
                new: Holdings { mr: Some(0), ..held }
            },
            RowChange::Owner { owner: &Owner::Process(1), old: None, new: held },
        ]
    );
}

#[test]
fn what_cannot_be_read_is_compared_with_what_was_last_seen() {
    let seen = holding(Contents::Pools(vec![pool(4, 0)]));
    let unread = [WatchedDevice::new(device(0, "a"), &[], None, seen.first())];
    for changes in [Changes::between(&seen, &unread), Changes::between(&unread, &seen)] {
        assert!(changes.events.is_empty() && changes.rows.is_empty());
    }
}
