//! What could not be seen, so that no silence passes for health.

use crate::status::state::{DeviceState, MachineState};

/// Each is true if the thing was seen, or was not needed.
pub struct Visibility {
    pub has_sys: bool,
    pub has_proc: bool,
    pub has_all_processes: bool,
    pub has_all_users: bool,
    pub has_settings: bool,
}

pub fn unseen(machine: &MachineState, visibility: &Visibility) -> Vec<&'static str> {
    let any = |test: fn(&DeviceState) -> bool| machine.devices.iter().any(test);
    let is_old_capture = machine.own_memlock.is_none();
    let lacks_gids = |it: &DeviceState| {
        it.device.is_roce()
            && it.network_ports().any(|it| it.is_active() && it.addressing.is_none())
    };
    let gaps = [
        (any(|it| it.snapshot.is_kernel_too_old), "pools (they need Linux 7.1)"),
        (
            any(|it| it.card.ports.len() < it.device.ports as usize),
            "ports (not all could be queried)",
        ),
        (
            any(|it| it.firmware.mkeys_asked_for.is_none() && !it.snapshot.pools.is_empty()),
            "the driver's counters (they need root and debugfs)",
        ),
        (
            any(|it| it.card.has_unknown_counters),
            "errors on some ports (frmr does not know their driver's counters)",
        ),
        (any(|it| it.lacks_second_look), "whether errors still rise (there is no second reading)"),
        (!visibility.has_sys, "addresses and cards without a driver (no /sys)"),
        (!is_old_capture && any(lacks_gids), "the GIDs of RoCE ports (they need /sys and /proc)"),
        (!visibility.has_proc, "locked memory (no /proc)"),
        (
            visibility.has_proc && !visibility.has_all_users,
            "other users' locked memory (it needs root's view of /proc)",
        ),
        (!visibility.has_settings, "the settings (their file cannot be read)"),
        (
            !visibility.has_all_processes,
            "other pid namespaces' processes (no /proc of the whole machine)",
        ),
        (
            is_old_capture,
            "device files, GIDs, errors on InfiniBand links and the caller's limit on locked \
             memory (an older frmr made this capture)",
        ),
    ];
    gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect()
}
