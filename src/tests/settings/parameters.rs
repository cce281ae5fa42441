//! Which words of the kernel's command line are frmr's.

use crate::host::parameters;

#[test]
fn only_off_counts_after_the_dashes() {
    for (cmdline, expected) in [
        ("quiet frmr.set=aging,5 xfrmr.off\n", "frmr.set=aging,5"),
        ("a=\"b frmr.off\" frmr.set=\"aging 5\"", "frmr.set=aging 5"),
        ("frmr.set=a -- frmr.set=b\n", "frmr.set=a"),
        ("quiet -- single frmr.off\n", "frmr.off"),
        ("'frmr.off'", "frmr.off"),
        ("-- frmr.off=1", "frmr.off"),
    ] {
        assert_eq!(
            parameters::own(cmdline.as_bytes()).join(&b'|'),
            expected.as_bytes(),
            "{cmdline}"
        );
    }
}
