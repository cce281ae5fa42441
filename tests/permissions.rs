//! Who may use the file of `--output` afterwards. Staging other users and mounts takes root.

#[path = "../src/tests/scratch.rs"]
mod scratch;

use std::io::{self, Write};
use std::process::Command;

/// `write [GROUPS]` replaces `file` as user 1001, whose own group is 1001.
const PRELUDE: &str = r#"
    cp "$0" frmr; cp "$1" demo; chmod 755 frmr demo; chmod 777 .
    echo old >file; chown 1000:2000 file
    write() {
        setpriv --reuid 1001 --regid 1001 --groups "${1:-1001}" ./frmr --from demo show --output file
    }
    rights() { grep -q pinned file; stat -c '%u:%g %a' file; getfacl -cnsE file; }
"#;

/// Runs a script in a directory and with mounts of its own, and compares the words that it prints.
#[track_caller]
fn assert_prints(script: &str, expected: &str) {
    let can_stage = "test $(id -u) = 0 && unshare --mount setfacl --version";
    if !Command::new("sh").args(["-c", can_stage]).output().unwrap().status.success() {
        // Past the test runner, which hides what a passing test prints.
        let notice = b"NOT TESTED: a file's rights, which takes root, unshare and setfacl\n";
        io::stderr().write_all(notice).unwrap();
        return;
    }
    let directory = scratch::Scratch::new();
    let script = directory.file("script", format!("{PRELUDE}{script}"));
    let output = Command::new("unshare")
        .args(["--mount", "sh", "-ec", &format!(". {}", script.display())])
        .arg(env!("CARGO_BIN_EXE_frmr"))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/captures/demo.pcap"))
        .current_dir(directory.path(""))
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(Vec::from_iter(printed.split_whitespace()).join(" "), expected);
}

#[test]
fn root_keeps_the_owner_and_the_group() {
    assert_prints("chmod 660 file; ./frmr --from demo show --output file; rights", "1000:2000 660");
}

#[test]
fn a_member_keeps_the_group() {
    assert_prints("chmod 664 file; write 2000; rights", "1001:2000 664");
}

#[test]
fn the_acl_is_kept() {
    assert_prints(
        "chmod 640 file; setfacl -m u:1001:rw file; write 2000; rights",
        "1001:2000 660 user::rw- user:1001:rw- group::r-- mask::rw- other::---",
    );
}

#[test]
fn the_directories_default_acl_adds_no_writer() {
    assert_prints("chmod 664 file; setfacl -dm u:1002:rw .; write 2000; rights", "1001:2000 664");
}

#[test]
fn another_group_gains_nothing() {
    assert_prints("chmod 664 file; write; rights", "1001:1001 644");
    assert_prints("chmod 660 file; write; rights", "1001:1001 600");
    assert_prints("chmod 644 file; setfacl -m u:1001:rw file; write; rights", "1001:1001 644");
}

#[test]
fn a_file_system_without_acls_keeps_the_mode() {
    let script = "mkdir ram; mount -t ramfs -o mode=777 ram ram; cp -p frmr demo file ram; cd ram
        chmod 664 file; write 2000; rights";
    assert_prints(script, "1001:2000 664");
}

#[test]
fn a_mount_point_is_named_and_left_alone() {
    // A container's own files may be read-only.
    for access in ["rw", "ro"] {
        let script = format!(
            "mkdir etc; touch etc/file; mount --bind -o {access} etc etc; mount --bind file etc/file
            ./frmr --from demo show --output etc/file 2>&1 || echo $?; cat file; ls -A etc"
        );
        let error =
            "cannot replace etc/file, because it is a mount point; mount its directory instead";
        assert_prints(&script, &format!("frmr: {error} 1 old file"));
    }
}
