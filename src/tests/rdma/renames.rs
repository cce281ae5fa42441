//! A line reaches the device that was meant, whatever `/sys` shows and whatever is renamed.

use crate::tests::support::*;

const PCI: &str = "/sys/bus/pci/devices";

/// A physical function, a virtual one and a sub-function, each with a pin.
fn functions() -> Machine {
    let pinned = |index| Device::cold(index).with_pool("0:10:0:0", [1, 0, 0, 1]);
    let sub = Device { pci_address: Some("mlx5_core.sf.2".into()), guid: 0, ..pinned(2) };
    Machine::new([pinned(0), pinned(1), sub])
        .with_file(&format!("{PCI}/0000:08:00.1/physfn"), "../0000:08:00.0")
        .with_file(&format!("{PCI}/0000:08:00.0/mlx5_core.sf.2/sfnum"), "88\n")
        .with_file("/sys/class/infiniband/mlx5_2", "../0000:08:00.0/mlx5_core.sf.2/infiniband/x")
}

#[test]
fn each_kind_of_function_has_its_selector() {
    let chosen = |word| column(functions().run(&format!("show dev {word}")).ok(), "dev").join(" ");
    let words = ["pf", "0000:08:00.1", "0000:08:00.0-sf88", "mlx5_core.sf.2"];
    assert_eq!(words.map(chosen), ["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_2"]);
}

#[test]
fn a_sub_function_is_saved_under_its_sfnum() {
    let run = functions().run("save dev mlx5_2");
    assert_eq!(settings(run.ok()), ["dev 0000:08:00.0-sf88 pinned 0:10:0:0 1"]);
}

#[test]
fn sys_is_not_believed_for_another_device_of_the_same_name() {
    let machine = |guid| functions().with_file("/sys/class/infiniband/mlx5_0/node_guid", guid);
    let line = "set dev 0000:08:00.0 pinned 0:10:0:0 2";
    machine("0002:c903:00a1:0000\n").run(line).ok();
    machine("0002:c903:00a1:0077\n").run(line).says(1, &["unknown device"]).changes_nothing();
}

#[test]
fn a_rename_changes_nothing() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.intercept(|kernel, request| {
        if request.command == command::POOLS_SET {
            kernel.devices[0].name = b"rocep8s0f0".into();
            kernel.devices[1].name = b"mlx5_0".into();
        }
        deliver(kernel.answer(request))
    });
    let file = "dev mlx5_0 pinned 0:10:0:0 5\ndev absent aging 5";
    machine.run_with("apply FILE --wait 1", file).says(1, &["absent"]);
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=5", ""]);
}

#[test]
fn a_name_that_a_listing_shows_twice_means_one_device() {
    let machine = Machine::new([Device::cold(0), Device::cold(1).named("mlx5_0")]);
    machine.run("set dev mlx5_0 pinned 0:10:0:0 5").ok();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=5", ""]);
}

#[test]
fn nothing_is_pruned_while_a_device_is_unknown() {
    let machine = functions();
    machine.run_with("apply FILE --prune", "dev absent aging 5").says(1, &["nothing is pruned"]);
    assert_eq!(machine.pins(0), "0:10:0:0=1");
}

#[test]
fn it_waits_for_a_function_that_is_still_to_come() {
    let machine = Machine::new([Device::cold(0)])
        .with_file(PCI, "0000:08:00.1\n")
        .with_file(&format!("{PCI}/0000:08:00.1/vendor"), "0x15b3\n")
        .with_file(&format!("{PCI}/0000:08:00.1/class"), "0x020000\n");
    machine.on_sleep(|kernel, now| {
        if now == 1000 {
            kernel.devices.push(Device::cold(1));
        }
        now
    });
    machine.run_with("apply FILE --wait 9", "dev pf pinned 0:10:0:0 5").ok();
    assert_eq!((machine.pins(1), machine.uptime.get()), ("0:10:0:0=5".into(), 1000));
}

#[test]
fn it_does_not_wait_for_a_driver_that_has_no_pools() {
    let machine = Machine::new([Device { driver: Some(14), ..Device::plain(0) }]);
    machine.run_with("apply FILE --wait 9", "dev rxe0 aging 5").says(1, &["no FRMR pools"]);
    assert_eq!(machine.uptime.get(), 0);
}

#[test]
fn a_check_fails_for_an_mlx5_function_that_has_lost_its_pins() {
    let cold = Device { driver: Some(1), ..Device::cold(1) };
    let machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [1, 0, 0, 1]), cold]);
    machine.run_with("apply FILE --check", "dev all pinned 0:10:0:0 1").says(3, &["mlx5_1"]);
}

#[test]
fn an_exclusive_namespace_is_named_as_the_cause() {
    let machine = Machine::new([]);
    machine.run("set aging 5").says(1, &["load the card's driver"]);
    machine.kernel().is_exclusive = true;
    assert!(!machine.run("set aging 5").says(1, &["namespace"]).err().contains("driver"));
}
