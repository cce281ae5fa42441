//! The built binary as a process: its files, pipes and limits.

#[path = "../src/tests/scratch.rs"]
mod scratch;

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};

use rustix::net::{self, AddressFamily, SocketType};
use scratch::Scratch;

const MIB: u64 = 1 << 20;

/// A directory to run in, with the captures `demo` and `many-pools`.
fn directory() -> Scratch {
    let directory = Scratch::new();
    for name in ["demo", "many-pools"] {
        let capture = format!("{}/tests/captures/{name}.pcap", env!("CARGO_MANIFEST_DIR"));
        symlink(capture, directory.path(name)).unwrap();
    }
    directory
}

/// A shell script in which `frmr` is the built binary.
fn shell(directory: &Scratch, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("frmr() {{ \"$0\" \"$@\"; }}; {script}"));
    command.arg(env!("CARGO_BIN_EXE_frmr")).current_dir(directory.path("")).stdin(Stdio::null());
    command
}

fn run(directory: &Scratch, script: &str) -> Output {
    shell(directory, script).output().unwrap()
}

#[track_caller]
fn assert_exits(output: &Output, status: i32, phrase: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(stderr.contains(phrase) && stderr.is_empty() == phrase.is_empty(), "{stderr}");
}

fn stdout(directory: &Scratch, script: &str) -> String {
    let output = run(directory, script);
    assert_exits(&output, 0, "");
    String::from_utf8(output.stdout).unwrap()
}

fn file_names(directory: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(directory.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn it_shows_the_shipped_capture_as_rdma_showed_the_machine() {
    let pools = stdout(&directory(), "frmr --from demo show");
    let transcript = include_str!("captures/demo.txt");
    assert!(transcript.contains(&format!("$ resource show frmr_pools\n{pools}$ ")), "{pools}");
    assert_eq!(stdout(&directory(), "cat demo | frmr --from - show"), pools);
}

#[test]
fn each_outcome_has_its_exit_status() {
    let directory = directory();
    assert_exits(&run(&directory, "frmr --from demo show dev absent"), 1, "absent");
    assert_exits(&run(&directory, "frmr --from demo shwo"), 2, "shwo");
    let check = "echo dev all pinned 0:10:0:0 1 | frmr --from demo apply - --check";
    assert_exits(&run(&directory, check), 3, "");
}

#[test]
fn a_kernel_without_rdma_is_named() {
    if net::socket(AddressFamily::NETLINK, SocketType::RAW, Some(net::netlink::RDMA)).is_ok() {
        // Past the test runner, which hides what a passing test prints.
        writeln!(io::stderr(), "NOT TESTED: the message for no RDMA, since this kernel has it")
            .unwrap();
        return;
    }
    assert_exits(&run(&directory(), "frmr show"), 1, "no RDMA support");
}

#[test]
fn a_closed_pipe_ends_a_listing_quietly() {
    let (directory, (reader, writer)) = (directory(), io::pipe().unwrap());
    drop(reader);
    let output =
        shell(&directory, "frmr --from many-pools -d show").stdout(writer).output().unwrap();
    assert_exits(&output, 0, "");
}

#[test]
fn a_full_disk_is_an_error() {
    for line in ["--from demo show", "--from many-pools -d show", "help"] {
        assert_exits(&run(&directory(), &format!("frmr {line} >/dev/full")), 1, "No space left");
    }
}

#[test]
fn a_slow_reader_of_a_non_blocking_pipe_gets_everything() {
    let (directory, (mut reader, writer)) = (directory(), io::pipe().unwrap());
    rustix::fs::fcntl_setfl(&writer, rustix::fs::OFlags::NONBLOCK).unwrap();
    let script = "frmr --from many-pools -djp show";
    let mut child = shell(&directory, script).stdout(writer).spawn().unwrap();
    let bytes = BufReader::with_capacity(1, &mut reader).bytes();
    let output = String::from_utf8(bytes.map(Result::unwrap).collect()).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(output.len() > 65_536 && output == stdout(&directory, script));
}

#[test]
fn output_replaces_its_file_whole_and_keeps_its_mode() {
    let directory = directory();
    let path = directory.file("frmr.prom", "old");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let open_reader = File::open(&path).unwrap();

    assert_eq!(stdout(&directory, "frmr --from demo metrics --output frmr.prom"), "");
    assert_eq!(fs::read_to_string(&path).unwrap(), stdout(&directory, "frmr --from demo metrics"));
    assert_eq!(io::read_to_string(open_reader).unwrap(), "old");
    assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, 0o640);
    assert_eq!(file_names(&directory), ["demo", "frmr.prom", "many-pools"]);
}

#[test]
fn a_new_file_follows_the_umask_and_a_link_stays_a_link() {
    let directory = directory();
    symlink("target", directory.path("link")).unwrap();
    stdout(&directory, "umask 022; frmr --from demo show --output link");
    assert!(directory.path("link").is_symlink());
    assert_eq!(fs::metadata(directory.path("target")).unwrap().mode() & 0o777, 0o644);
}

#[test]
fn after_a_failure_the_old_file_stays_whole() {
    let directory = directory();
    let path = directory.file("out", "old");
    for (script, status, phrase) in [
        ("frmr --from demo show dev absent --output out", 1, "absent"),
        ("frmr --from absent metrics --output out", 1, "absent"),
        ("frmr --from demo shwo --output out", 2, "shwo"),
        // The disk fills part of the way.
        (
            "trap '' XFSZ; ulimit -f 8; frmr --from many-pools metrics --output out",
            1,
            "cannot write out",
        ),
        ("frmr --from demo show --output absent/out", 1, "cannot write absent/out"),
    ] {
        assert_exits(&run(&directory, script), status, phrase);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old", "{script}");
        assert_eq!(file_names(&directory), ["demo", "many-pools", "out"], "{script}");
    }
}

#[test]
fn a_batch_on_stdin_answers_each_line_as_it_comes() {
    let directory = directory();
    let mut command = shell(&directory, "timeout 60 \"$0\" --from demo -b -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for device in ["rocep8s0f1", "rocep8s0f0"] {
        writeln!(child.stdin.as_ref().unwrap(), "resource show {device}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(device));
    }
    assert!(child.wait().unwrap().success());
}

/// Runs on a sparse file, with too little memory to hold a capture of that size.
fn run_on_large_file(line: &str, start: &[u8], size: u64) -> Output {
    let directory = directory();
    File::options()
        .write(true)
        .open(directory.file("large", start))
        .unwrap()
        .set_len(size)
        .unwrap();
    run(&directory, &format!("ulimit -v 32768; frmr {line}"))
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let capture = include_bytes!("captures/demo.pcap").as_slice();
    for (line, start, limit, later_error) in [
        ("--from large show", capture, 256, "Cannot allocate memory"),
        ("--from demo -b large", b"", 64, "not text"),
        ("--from demo apply large --check", b"", 1, "not text"),
    ] {
        let output = run_on_large_file(line, start, limit * MIB + 1);
        assert_exits(&output, 2, &format!("large: larger than the limit of {limit} MiB"));
        let stderr = run_on_large_file(line, start, limit * MIB).stderr;
        assert!(
            String::from_utf8_lossy(&stderr).contains(later_error),
            "{}",
            stderr.escape_ascii()
        );
    }
}

#[test]
fn an_endless_input_is_refused() {
    for (script, status, phrase) in [
        ("frmr --from /dev/zero show", 1, "not a classic pcap"),
        ("cat demo /dev/zero 2>/dev/null | frmr --from - show", 2, "256 MiB"),
        ("yes '# more' 2>/dev/null | frmr --from demo apply - --check", 2, "1 MiB"),
        ("tr '\\0' x </dev/zero 2>/dev/null | frmr --from demo -b -", 2, "longer than"),
    ] {
        assert_exits(&run(&directory(), script), status, phrase);
    }
}

#[test]
fn output_never_replaces_a_file_that_the_command_reads() {
    let directory = directory();
    let path = directory.file("f", "dev all pinned 0:10:0:0 64\n");
    symlink("f", directory.path("link")).unwrap();
    for line in ["apply f --check", "apply link --dry-run", "apply - --check <f", "-b f"] {
        let output = run(&directory, &format!("frmr --from demo {line} --output f"));
        assert_exits(&output, 2, "which this command reads");
        assert_eq!(fs::read_to_string(&path).unwrap(), "dev all pinned 0:10:0:0 64\n");
    }
    assert_exits(&run(&directory, "cp demo c; frmr --from c show --output c"), 2, "reads");
}

#[test]
fn a_plan_that_fails_as_a_whole_leaves_the_file() {
    let directory = directory();
    let path = directory.file("f", "old");
    for line in [
        "apply - --dry-run",
        "-j apply - --dry-run",
        "apply - --check",
        "set dev x aging 5 --dry-run",
    ] {
        let script = format!("echo dev x pinned 0:1:0:0 1 | frmr --from demo {line} --output f");
        assert!(!run(&directory, &script).status.success());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old", "{line}");
    }
}

#[test]
fn a_file_that_the_shell_has_opened_is_appended_to() {
    let directory = directory();
    for command in ["show", "save"] {
        let printed = stdout(&directory, &format!("frmr --from demo {command}"));
        for output in ["/dev/stderr 2>>log", "/dev/fd/1 >>log", "/dev/fd/7 7>>log", "log >>log"] {
            let path = directory.file("log", "earlier\n");
            let script = format!("frmr --from demo {command} --output {output}");
            assert!(run(&directory, &script).status.success());
            let log = fs::read_to_string(path).unwrap();
            let rest = log.split_inclusive('\n').filter(|line| !line.starts_with("frmr: "));
            assert_eq!(String::from_iter(rest), format!("earlier\n{printed}"), "{output}");
        }
    }
}

#[test]
fn merges_side_by_side_lose_no_device() {
    let directory = directory();
    let both =
        "for d in 0 1; do frmr --from demo suggest dev rocep8s0f$d --output f 2>log & done; wait";
    for _ in 0..20 {
        let path = directory.file("f", "aging 5\n");
        stdout(&directory, both);
        let text = fs::read_to_string(path).unwrap();
        assert!(["aging 5", "rocep8s0f0", "rocep8s0f1"].iter().all(|it| text.contains(it)));
    }
}

#[test]
fn killed_runs_leave_one_temporary_file_until_the_next() {
    let directory = directory();
    for _ in 0..3 {
        let mut command = shell(&directory, "exec \"$0\" --from demo -b - --output out");
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so it has begun to read.
        child.stdin.as_ref().unwrap().write_all("#\n".repeat(100_000).as_bytes()).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(file_names(&directory), [".out.frmr-new", "demo", "many-pools"]);
    }
    stdout(&directory, "frmr --from demo show --output out");
    assert_eq!(file_names(&directory), ["demo", "many-pools", "out"]);
}
