//! What frmr does once the kernel mends one of its quirks. The replies are built.

use rustix::io::Errno;

use crate::tests::support::*;

fn card() -> Device {
    Device::cold(0).with_port(1, Port::on("eth0").counting("rx_write_requests", 5, None))
}

/// Linux 7.4 gives every reply the type of its request.
#[test]
fn the_type_of_a_reply_makes_no_difference() {
    let (old, new) = (Machine::new([card()]), Machine::new([card()]));
    new.intercept(|kernel, request| {
        let mut datagrams = kernel.answer(request);
        for reply in datagrams.iter_mut().filter(|it| wire::u16_at(it, 4) >= command::GET) {
            reply[4..6].copy_from_slice(&request.command.to_le_bytes());
        }
        deliver(datagrams)
    });
    for line in [
        "link",
        "status",
        "metrics",
        "show dev eth0",
        "statistic qp unbind link eth0/1 cntn 1 lqpn 2",
    ] {
        assert_eq!(old.run(line).ok(), new.run(line).ok());
    }
}

#[test]
fn a_device_without_pools_may_say_so() {
    let machine = Machine::new([card(), Device { driver: Some(14), ..Device::plain(1) }]);
    machine.intercept(|kernel, request| match (request.command, request.device()) {
        (command::POOLS_GET, Some(1)) => deliver(vec![request.done(Err(Errno::OPNOTSUPP))]),
        (command::POOLS_SET, Some(1)) => deliver(vec![request.ack(Err(Errno::OPNOTSUPP))]),
        _ => deliver(kernel.answer(request)),
    });
    machine.run("set aging 5").ok();
    machine.run("set dev all pinned 0:10:0:0 5").ok();
    assert_eq!(column(machine.run("show").ok(), "pinned"), ["0", "5"], "a guard and the pin");
    machine.run("set dev rxe1 pinned 0:10:0:0 5").says(1, &["no FRMR pools"]);
}

#[test]
fn a_device_that_has_gone_may_give_enodev() {
    for line in ["show", "show summary", "link"] {
        let machine = Machine::new([card()]);
        machine.intercept(|kernel, request| match request.device() {
            Some(_) => {
                kernel.devices.clear();
                deliver(vec![request.ack(Err(Errno::NODEV))])
            }
            None => deliver(kernel.answer(request)),
        });
        machine.run(line).says(1, &["mlx5_0: the device has been removed"]);
    }
}
