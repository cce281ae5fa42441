//! Why there is no device, or one too few.

use crate::rdma::functions::FunctionState;
use crate::status::finding::{Finding, Level, Subject};
use crate::status::state::{BareFunction, MachineState};

pub fn missing_devices(machine: &MachineState) -> Vec<Finding> {
    if machine.lacks_core {
        let finding = Finding::new("no-core", Level::Problem, "The kernel has no RDMA core.");
        return vec![finding.next("modprobe ib_core")];
    }
    let of_function = |function: &BareFunction| {
        let finding = dead(function)
            .or_else(|| no_driver(function, machine))
            .or_else(|| elsewhere(function, machine))?;
        Some(finding.about(Subject::Other(function.name.clone())))
    };
    let mut findings = Vec::from_iter(machine.bare_functions.iter().filter_map(of_function));
    if findings.is_empty() && machine.all.is_empty() {
        findings.push(no_device(machine));
    }
    findings
}

fn dead(BareFunction { name, state, .. }: &BareFunction) -> Option<Finding> {
    let message = format!(
        "The card at {name} has no RDMA device and no interrupts. Unless its driver is being \
         reloaded just now, its firmware has failed and not come back. Reset the card or reboot."
    );
    (*state == FunctionState::Stopped)
        .then(|| Finding::new("dead-card", Level::Problem, message).next("dmesg | grep mlx5"))
}

fn no_driver(function: &BareFunction, machine: &MachineState) -> Option<Finding> {
    let BareFunction { name, modules, has_module, state, is_optional } = function;
    let module = match state {
        FunctionState::Unbound => modules.core,
        FunctionState::RdmaUnbound => modules.rdma,
        // Before Linux 5.11 no function has children.
        FunctionState::Childless if !has_cards(machine) && *has_module == Some(false) => {
            modules.rdma
        }
        _ => return None,
    };
    // The RDMA module brings the core's with it.
    let load = format!("modprobe {}", modules.rdma);
    let (cause, why, next) = match (has_module, state) {
        (Some(true), FunctionState::Unbound) => (
            "unbound",
            "has let it go, or has failed on it",
            format!("echo {name} >/sys/bus/pci/drivers/{module}/bind"),
        ),
        (Some(true), _) => (
            "failed",
            "has failed on it. Mend what the log names, and reload the driver",
            format!("dmesg | grep {}", module.split('_').next()?),
        ),
        (Some(false), _) => (module, "is not loaded", load),
        (None, _) => (module, "is not loaded, or has failed", load),
    };
    // Many machines have an Ethernet card whose RDMA is switched off on purpose.
    let level = Level::problem_if(!is_optional || !has_cards(machine));
    let message = format!("The card at {name} has no RDMA device: {module} {why}.");
    Some(Finding::new("no-driver", level, message).because(cause).next(next))
}

fn has_cards(machine: &MachineState) -> bool {
    machine.all.iter().any(|device| device.location.function.is_some())
}

/// Giving a function to a container is ordinary, as long as some device is left. If none has an
/// address, `/sys` may be another namespace's, and then the function may well be here.
fn elsewhere(function: &BareFunction, machine: &MachineState) -> Option<Finding> {
    let message = format!("The device of {} is in another network namespace.", function.name);
    (function.state == FunctionState::RdmaBound && machine.is_exclusive && has_cards(machine))
        .then(|| Finding::new("other-namespace", Level::Advice, message))
}

fn no_device(machine: &MachineState) -> Finding {
    let without_rdma =
        machine.bare_functions.iter().find(|it| it.state == FunctionState::WithoutRdma);
    let is_some_bound =
        machine.bare_functions.iter().any(|it| it.state == FunctionState::RdmaBound);
    match without_rdma {
        Some(BareFunction { name, .. }) if !is_some_bound => {
            let message = format!(
                "There is no RDMA device, and RDMA is switched off on the card at {name}. Turn \
                 on its devlink parameters enable_rdma and enable_roce, and reload it."
            );
            Finding::new("no-device", Level::Problem, message)
        }
        _ if machine.is_exclusive => {
            let message = "RDMA is in exclusive mode, and this network namespace has no device. \
                           Run frmr in the namespace that has it, or move it here from there \
                           with 'frmr dev set DEV netns PID'.";
            Finding::new("other-namespace", Level::Problem, message)
        }
        _ => {
            let message = "There is no RDMA device, so no driver has found a card. Load the \
                           card's driver, and look for its errors in the kernel's log.";
            Finding::new("no-device", Level::Problem, message).next("dmesg | tail -n 20")
        }
    }
}

pub fn absent_devices(machine: &MachineState) -> impl Iterator<Item = Finding> {
    machine.absent_devices.iter().map(|name| {
        let message = format!(
            "The settings name the device {name}, which is not here. It has left the bus, has \
             another name, or is in another network namespace."
        );
        let finding = Finding::new("absent-device", Level::Problem, message).next("frmr dev");
        finding.about(Subject::Other(name.to_string()))
    })
}

pub fn vanished(machine: &MachineState) -> impl Iterator<Item = Finding> {
    machine.vanished.iter().map(|address| {
        let message = format!(
            "The card at {address} was here at an earlier check, and has left the PCI bus. If it \
             was taken out on purpose, delete the file of --state."
        );
        let finding = Finding::new("dead-card", Level::Problem, message).because("vanished");
        finding.next("dmesg | tail -n 20").about(Subject::Other(address.clone()))
    })
}
