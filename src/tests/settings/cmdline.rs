//! Settings on the kernel's command line.

use crate::tests::support::*;

fn booted(parameters: &str) -> Machine {
    Machine::new([Device::cold(0)]).with_file("parameters", &parameters.replace(' ', "\n"))
}

#[test]
fn they_come_after_the_files_lines_and_need_no_file() {
    let parameters = "frmr.set=dev,pf,pinned,0:10:0:0,500 frmr.set=aging,2m";
    let machine = booted(parameters);
    machine.run_with("apply FILE --cmdline", "pinned 0:10:0:0 1 pinned 0:40:0:0 2 aging 5").ok();
    assert_eq!(machine.pins(0), "0:10:0:0=500 0:40:0:0=2");
    assert_eq!(machine.pools(0).aging_period, 120);

    let machine = booted(parameters);
    machine.run("apply /absent").says(1, &["/absent"]).changes_nothing();
    machine.run("apply /absent --cmdline").ok();
    assert_eq!(machine.pins(0), "0:10:0:0=500");
    assert!(booted("").run("apply /absent --cmdline --wait 9").requests.is_empty());
}

#[test]
fn off_is_the_way_out_of_a_bad_file() {
    let run = booted("frmr.set=bad frmr.off").run_with("-j apply FILE --cmdline", "worse");
    assert_eq!(json(run.says(0, &["frmr.off"]).changes_nothing().out())["changed"], false);
    booted("frmr.off").run_with("apply FILE", "aging 5").ok();
}

#[test]
fn a_wrong_one_is_named_and_changes_nothing() {
    for (wrong, cause) in
        [("frmr.set=aging,x", "'x'"), ("frmr.sett=1", "frmr.sett"), ("frmr.set=", "''")]
    {
        let run = booted(&format!("frmr.set=aging,5 {wrong}")).run_with("apply FILE --cmdline", "");
        run.is_misuse(&["parameter 2", "command line", cause]);
    }
}
