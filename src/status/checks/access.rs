//! Why a program cannot open a device that the kernel lists.

use rustix::io::Errno;

use crate::host::Access;
use crate::status::finding::{Finding, Level};
use crate::status::state::{DeviceState, MachineState};

pub fn missing_modules(machine: &MachineState) -> impl Iterator<Item = Finding> {
    let findings = [no_verbs(machine), no_connection_manager(machine)];
    findings.into_iter().flatten().filter(|_| !machine.devices.is_empty())
}

fn no_verbs(machine: &MachineState) -> Option<Finding> {
    let is_refused = |it: &DeviceState| matches!(&it.card.verbs_node, Some(Err(error)) if error.errno() == Some(Errno::OPNOTSUPP));
    let message = "Programs find no device, because the kernel could not load ib_uverbs.";
    (machine.devices.iter().all(is_refused)
        && machine.devices.iter().any(|it| !it.device.is_sub_device))
    .then(|| Finding::new("no-uverbs", Level::Problem, message).next("modprobe ib_uverbs"))
}

/// It is only advice, since containers and static programs bring their own.
pub fn no_provider(state: &DeviceState) -> Option<Finding> {
    let name = state.missing_provider?;
    let message = format!(
        "Programs that use this machine's libibverbs do not find the device, because the provider \
         {name} is missing. Install it; on Debian it is in ibverbs-providers."
    );
    Some(Finding::new("no-provider", Level::Advice, message).because(name))
}

/// It is only advice, since many jobs connect without the manager.
fn no_connection_manager(machine: &MachineState) -> Option<Finding> {
    let finding = |why: &str| {
        let message = format!("Programs that connect through librdmacm fail: {why}.");
        Finding::new("no-rdma-cm", Level::Advice, message)
    };
    if machine.lacks_connection_manager {
        return Some(finding("the kernel could not load rdma_ucm").next("modprobe rdma_ucm"));
    }
    Some(finding(&obstacle("/dev/infiniband/rdma_cm", machine.connection_manager_file?)?))
}

/// A container is often given only some of the devices.
pub fn device_file(state: &DeviceState, machine: &MachineState) -> Option<Finding> {
    let (path, access) = state.file.as_ref()?;
    let can_open = |it: &DeviceState| matches!(it.file, Some((_, Access::Granted)));
    let is_given = *access != Access::Missing;
    let level = Level::problem_if(is_given || !machine.devices.iter().any(can_open));
    let message = format!("Programs cannot open it: {}.", obstacle(path, *access)?);
    Some(Finding::new("device-file", level, message).because(if is_given { "given" } else { "" }))
}

fn obstacle(path: &str, access: Access) -> Option<String> {
    match access {
        Access::Granted => None,
        Access::Missing => {
            Some(format!("{path} is missing. Give the container that file, or mount devtmpfs"))
        }
        Access::Stale => Some(format!(
            "{path} has another device's number. Make it again, or restart the container"
        )),
        Access::Denied => Some(format!(
            "this user may not read and write {path}. Have root give it the mode 666, or allow \
             the container that device"
        )),
    }
}
