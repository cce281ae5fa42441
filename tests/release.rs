//! Holds today's binary to what each release printed. `release/README.md` explains the files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release")
}

/// Each `$` line of a file, and the text below it.
fn transcript(name: &str) -> BTreeMap<String, String> {
    let text = format!("\n{}", fs::read_to_string(folder().join(name)).unwrap());
    let entries = text.split("\n$ ").skip(1).map(|entry| entry.split_once('\n').unwrap());
    entries.map(|(line, result)| (line.into(), result.trim_end().into())).collect()
}

/// The line's stdout and exit status, as `release/record` writes them.
fn run(line: &str) -> String {
    let mut frmr = Command::new(env!("CARGO_BIN_EXE_frmr"));
    frmr.args(["--from", "../captures/version-1.pcap"]).args(line.split(' '));
    let output = frmr.current_dir(folder()).stdin(Stdio::null()).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let kept: String = stdout.split_inclusive('\n').filter(|line| !is_added_metric(line)).collect();
    format!("{kept}exit {}", output.status.code().unwrap())
}

/// Whether it is about a metric that came after the release.
fn is_added_metric(line: &str) -> bool {
    let line = line.trim_start_matches("# HELP ").trim_start_matches("# TYPE ");
    let added = ["frmr_port_active", "frmr_pool_table_bytes", "frmr_firmware_keys_created_total"];
    line.split([' ', '{']).next().is_some_and(|name| added.contains(&name))
}

/// Comments are messages, whose wording is free.
fn settings(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap());
    lines.filter(|line| !line.is_empty()).collect()
}

#[test]
fn it_prints_what_455240b_printed() {
    let (released, deviations) = (transcript("455240b.txt"), transcript("deviations.txt"));
    assert!(released.len() >= 100);
    assert!(deviations.keys().all(|line| released.contains_key(line)));
    for (line, result) in &released {
        match deviations.get(line) {
            None if line.starts_with("suggest") => {
                assert_eq!(settings(&run(&format!("{line} --exact"))), settings(result), "{line}")
            }
            None => assert_eq!(&run(line), result, "{line}"),
            Some(deviation) => {
                let (reason, corrected) = deviation.split_once('\n').unwrap();
                assert!(reason.starts_with("because ") && corrected != result, "{line}");
                assert_eq!(run(line), corrected, "{line}");
            }
        }
    }
}
