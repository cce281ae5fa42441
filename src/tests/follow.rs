//! `apply --follow`, on built events. It ends here when they run out.

use super::monitor::event;
use super::sim::pools::Pools;
use super::support::*;

#[test]
fn a_reloaded_device_gets_its_settings_once_it_has_pools() {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.announce(vec![event(1, &[]), event(0, &[]), event(4, &[])]);
    let mut listings = 0;
    machine.intercept(move |kernel, request| {
        listings += u32::from(request.command == command::GET);
        match listings {
            2 => kernel.devices.truncate(1),
            3 if kernel.devices.len() == 1 => {
                kernel.devices.push(Device { pools: None, ..Device::cold(2) })
            }
            _ => {}
        }
        deliver(kernel.answer(request))
    });
    machine.on_sleep(|kernel, now| {
        if now == 200 {
            kernel.devices[1].pools = Some(Pools::new(0));
        }
        now
    });
    let file = "dev mlx5_2 pinned 0:10:0:0 5\ndev mlx5_0 aging 9\ndev absent aging 9";
    let run = machine.run_with("apply FILE --follow", file);
    assert_eq!(settings(run.out()), ["dev mlx5_0 aging 9", "dev mlx5_2 pinned 0:10:0:0 5"]);
    assert_eq!((run.err(), machine.uptime.get()), ("frmr: the kernel did not answer\n", 200));
}

#[test]
fn it_ends_without_the_privilege_and_refuses_what_it_cannot_do() {
    let machine = Machine::new([Device::cold(0)]);
    machine.kernel().is_privileged = false;
    machine.run_with("apply FILE --follow", "aging 5").says(1, &["CAP_NET_ADMIN", "cannot go on"]);
    machine.run("apply --follow --check").is_misuse(&["--check", "--follow"]);
}
