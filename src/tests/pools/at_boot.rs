//! What the units and the hooks rely on. The layouts of `/sys` are built.

use crate::tests::support::*;

const PCI: &str = "/sys/bus/pci/devices";

#[test]
fn the_limit_on_memory_counts_the_devices_outside_the_scope() {
    let mut machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.memory = 2 << 30;
    let each_900_mib = "dev pf pinned 0:10000:0:0 1800";
    machine.run_with("apply FILE dev mlx5_0", each_900_mib).says(1, &["1.7 GiB"]).changes_nothing();
    machine.run_with("apply FILE dev mlx5_0", "dev pf pinned 0:10000:0:0 900").ok_at_a_cost();
    assert_eq!([machine.pins(0), machine.pins(1)], ["0:10000:0:0=900", ""]);
}

#[test]
fn a_crash_kernel_gets_nothing_from_a_boot() {
    let machine =
        Machine::new([Device::cold(0)]).with_file("parameters", "").with_file("/proc/vmcore", "");
    machine
        .run_with("apply FILE --cmdline", "pinned 0:10:0:0 5")
        .says(0, &["crash kernel"])
        .changes_nothing();
    machine.apply("pinned 0:10:0:0 5").ok();
    assert_eq!(machine.pins(0), "0:10:0:0=5");
}

#[test]
fn it_waits_only_for_a_function_that_may_get_a_device() {
    // What the second function has, the state of mlx5_core, and the time waited.
    for (children, interrupts, module, waited) in [
        ("mlx5_core.eth.1\nnet", "40", "live", 2000),
        ("mlx5_core.multiport.1", "40", "live", 2000),
        ("msi_irqs", "40", "live", 2000),
        ("msi_irqs", "", "live", 9000),
        ("vendor", "", "live", 9000),
        ("mlx5_core.eth.1", "40", "coming", 9000),
        ("mlx5_core.eth.1\nmlx5_core.rdma.1", "40", "live", 9000),
        ("mlx5_core.rdma-rep.1", "40", "live", 9000),
    ] {
        let function = format!("{PCI}/0000:08:00.1");
        let machine = Machine::new([Device::cold(0)])
            .with_file(PCI, "0000:08:00.1\n")
            .with_file(&function, children)
            .with_file(&format!("{function}/msi_irqs"), interrupts)
            .with_file(&format!("{function}/vendor"), "0x15b3\n")
            .with_file(&format!("{function}/class"), "0x020000\n")
            .with_file(&format!("{function}/driver"), "../drivers/mlx5_core")
            .with_file("/sys/module/mlx5_core/initstate", module);
        let run = machine.run_with("apply FILE --wait 9", "dev pf pinned 0:10:0:0 5");
        assert_eq!((run.status, machine.uptime.get()), (0, waited), "{children}");
        assert_eq!(run.err().contains("no RDMA device yet"), waited == 9000, "{run}");
    }
}

#[test]
fn it_waits_for_a_card_that_has_a_device_but_no_pools_yet() {
    for driver in ["../drivers/mlx5_core", "unreadable"] {
        let machine = Machine::new([Device::cold(0), Device { pools: None, ..Device::cold(1) }])
            .with_file("/sys/class/infiniband/mlx5_1/device/driver", driver);
        machine.on_sleep(|kernel, now| {
            if now == 500 {
                kernel.devices[1] = Device::cold(1);
            }
            now
        });
        machine.run_with("apply FILE --wait 9", "dev pf pinned 0:10:0:0 5").ok();
        assert_eq!([machine.pins(0), machine.pins(1)], ["0:10:0:0=5"; 2]);
    }
}

#[test]
fn a_line_for_a_name_that_nothing_has_yet_is_not_passed_over_in_silence() {
    let machine =
        Machine::new([Device::cold(0).with_port(1, Port::on("eth0"))]).with_file("parameters", "");
    let file = "dev eth0 aging 5\ndev ens1f0 pinned 0:10:0:0 5\ndev 0000:09:00.0 aging 7";
    let run = machine.run_with("apply FILE dev mlx5_0 --cmdline", file);
    assert_eq!(
        run.says(0, &["input:2:", "'ens1f0'", "later in the boot"]).err().lines().count(),
        1
    );
    machine.run_with("apply FILE dev mlx5_0", file).ok();
}
