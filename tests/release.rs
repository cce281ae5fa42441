//! Holds today's binary to what each release printed. `release/README.md` explains the files.

use jzon::JsonValue;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release")
}

/// Each `$` line of a file, and the text below it.
fn transcript(name: &str) -> BTreeMap<String, String> {
    let text = format!("\n{}", fs::read_to_string(directory().join(name)).unwrap());
    let entries = text.split("\n$ ").skip(1).map(|entry| entry.split_once('\n').unwrap());
    entries.map(|(line, result)| (line.into(), result.trim_end().into())).collect()
}

/// The line's stdout and exit status, as `release/record` writes them.
fn run(line: &str) -> String {
    let mut frmr = Command::new(env!("CARGO_BIN_EXE_frmr"));
    frmr.current_dir(directory()).stdin(Stdio::null());
    let Some((words, file)) = line.split_once(" --output ") else {
        let (stdout, status) = finish(frmr.args(line.split(' ')));
        return format!("{stdout}exit {status}");
    };
    let name = format!("release-{}-{:?}.conf", std::process::id(), std::thread::current().id());
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::copy(directory().join(file), &copy).unwrap();
    let (stdout, status) = finish(frmr.args(words.split(' ')).arg("--output").arg(&copy));
    let written = fs::read_to_string(&copy).unwrap();
    fs::remove_file(&copy).unwrap();
    format!("{stdout}{written}exit {status}")
}

fn finish(frmr: &mut Command) -> (String, i32) {
    let output = frmr.output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.code().unwrap())
}

/// Whether today's result for a line keeps all that the release promised with its own.
fn keeps(line: &str, released: &str, today: &str, metrics: &BTreeSet<&str>) -> bool {
    let has = |words: &[&str]| line.split(' ').any(|word| words.contains(&word));
    if has(&["metrics"]) {
        samples(today, metrics) == samples(released, metrics)
    } else if has(&["--output"]) {
        let today = meaning(today);
        let is_guard = |setting: &String| setting.ends_with(" 0");
        let released = meaning(released);
        released.is_subset(&today) && today.difference(&released).all(is_guard)
    } else if !has(&["status", "suggest", "save", "apply", "flush", "--dry-run"]) {
        without_comments(today) == without_comments(released)
    } else if released.starts_with('{') {
        let (released, released_status) = released.rsplit_once("exit ").unwrap();
        let (today, status) = today.rsplit_once("exit ").unwrap();
        let released = jzon::parse(released).unwrap();
        status == released_status
            && jzon::parse(today).is_ok_and(|today| keeps_value("", &released, &today))
    } else {
        settings(today) == settings(released)
    }
}

/// A batch may print settings among its listings.
fn without_comments(text: &str) -> Vec<&str> {
    let lines = text.split('\n').filter(|line| !line.starts_with("# "));
    lines.map(|line| line.split_once("  # ").map_or(line, |(setting, _)| setting)).collect()
}

/// What a written file gives each device of the capture, and the exit status.
fn meaning(result: &str) -> BTreeSet<String> {
    let (file, status) = result.rsplit_once("exit ").unwrap();
    let mut frmr = Command::new(env!("CARGO_BIN_EXE_frmr"));
    frmr.current_dir(directory()).args("--from captures/demo.pcap -j apply - --dry-run".split(' '));
    let pipes = frmr.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = pipes.spawn().unwrap();
    child.stdin.take().unwrap().write_all(file.as_bytes()).unwrap();
    let plan = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let plan = jzon::parse(&plan).unwrap();
    let setting = |it: &JsonValue| format!("{} {} {}", it["ifname"], it["key"], it["to"]);
    let outcome = format!("exit {status}, and {} errors in the plan", plan["errors"].len());
    plan["results"].members().map(setting).chain([outcome]).collect()
}

/// Members and findings may be added, and messages may be reworded.
fn keeps_value(name: &str, released: &JsonValue, today: &JsonValue) -> bool {
    let keeps_item = |released, today| keeps_value("", released, today);
    match (name, released) {
        ("message" | "next", _) => today.is_string(),
        ("errors" | "unseen" | "comments", _) => {
            let is_complete = match name {
                "errors" => today.is_empty() == released.is_empty(),
                _ => released.is_empty() || !today.is_empty(),
            };
            is_complete && today.is_array() && today.members().all(JsonValue::is_string)
        }
        ("findings", _) => {
            let is_found = |finding| today.members().any(|it| keeps_item(finding, it));
            today.is_array() && released.members().all(is_found)
        }
        (_, JsonValue::Object(members)) => members
            .iter()
            .all(|(name, value)| today.has_key(name) && keeps_value(name, value, &today[name])),
        (_, JsonValue::Array(items)) => {
            today.is_array()
                && today.len() == items.len()
                && items.iter().zip(today.members()).all(|(item, it)| keeps_item(item, it))
        }
        _ => today == released,
    }
}

/// The samples and types of the named metrics, and the exit status.
fn samples<'a>(text: &'a str, metrics: &BTreeSet<&str>) -> Vec<&'a str> {
    let is_kept = |line: &&str| {
        let name = line.trim_start_matches("# TYPE ").split([' ', '{']).next().unwrap();
        name == "exit" || metrics.contains(name)
    };
    text.lines().filter(is_kept).collect()
}

/// frmr's comments are messages, whose wording is free. The old pin in a plan's "# was 64" is a
/// value, and a person's comment, marked "Note:", must stay.
fn settings(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| {
        let (setting, comment) = line.split_once('#').unwrap_or((line, ""));
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["Note:", ..] => line.into(),
            ["was", count, ..] => format!("{setting}# was {count}"),
            _ => setting.trim_end().into(),
        }
    });
    lines.filter(|line: &String| !line.is_empty()).collect()
}

/// `replay` runs one of the record's lines on today's binary.
fn hold_to(record: &str, at_least: usize, replay: fn(&str) -> String) {
    let (released, deviations) = (transcript(record), transcript("deviations.txt"));
    assert!(released.len() >= at_least);
    let types = released.values().flat_map(|result| result.lines());
    let metrics =
        types.filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()).collect();

    let mut broken = Vec::new();
    for (line, result) in &released {
        let mut expected = result.as_str();
        if let Some(deviation) = deviations.get(line) {
            let (reason, corrected) = deviation.split_once('\n').unwrap();
            assert!(reason.starts_with("because "), "{line}: the deviation gives no reason");
            expected = corrected;
        }
        let today = replay(line);
        if !keeps(line, expected, &today, &metrics) {
            broken.push(format!("$ {line}\n--- expected\n{expected}\n--- today\n{today}\n"));
        }
    }
    assert!(
        broken.is_empty(),
        "{}\n{} lines differ from {record}",
        broken.join("\n"),
        broken.len()
    );
}

#[test]
fn it_prints_what_455240b_printed() {
    hold_to("455240b.txt", 100, |line| {
        let exact = if line.starts_with("suggest") { " --exact" } else { "" };
        run(&format!("--from ../captures/version-1.pcap {line}{exact}"))
    });
}

#[test]
fn it_prints_what_f77b061_printed() {
    hold_to("f77b061.txt", 150, run);
}

#[test]
fn it_prints_what_8e6b1c7_printed() {
    hold_to("8e6b1c7.txt", 300, run);
}

#[test]
fn each_deviation_differs_from_a_released_line() {
    let records = ["455240b.txt", "f77b061.txt", "8e6b1c7.txt"].map(transcript);
    for (line, deviation) in &transcript("deviations.txt") {
        let corrected = deviation.split_once('\n').unwrap().1;
        let mut released = records.iter().filter_map(|record| record.get(line));
        assert!(released.any(|it| !keeps(line, it, corrected, &BTreeSet::new())), "{line}");
    }
}

#[test]
fn only_additions_and_wording_are_free() {
    let metrics = BTreeSet::from(["old"]);
    let finding = r#"{"findings":[{"id":"a","message":"x"}],"errors":[]}"#;
    let reworded = r#"{"findings":[{"id":"b"},{"id":"a","level":1,"message":"y"}],"errors":[]}"#;
    let cases = [
        ("-j status", finding, reworded, true),
        ("-j status", finding, r#"{"findings":[{"id":"b","message":"x"}],"errors":[]}"#, false),
        ("-j status", r#"{"errors":[]}"#, r#"{"errors":["x"]}"#, false),
        ("-j apply", r#"{"key":null}"#, "{}", false),
        ("-j apply", r#"{"results":[{"to":1}]}"#, r#"{"results":[{"to":2}]}"#, false),
        ("-j apply", r#"{"results":[]}"#, r#"{"results":[{}]}"#, false),
        ("-j dev", r#"[{"a":1}]"#, r#"[{"a":1,"b":2}]"#, false),
        ("metrics", "# HELP old x\nold 1", "# HELP old y\nold 1\nnew 2", true),
        ("metrics", "old 1", "old 2", false),
        ("save", "aging 1  # x", "# y\naging 1", true),
        ("save", "aging 1  # Note: x", "aging 1", false),
        ("save", "aging 1", "aging 2", false),
        ("--output", "dev pf pinned 0:1:0:0 1", "dev rocep8s0f? pinned 0:1:0:0 1", true),
        ("--output", "dev pf pinned 0:1:0:0 1", "dev rocep8s0f0 pinned 0:1:0:0 1", false),
        ("--output", "aging 1", "aging 1\ndev pf pinned 0:1:0:0 0", true),
        ("--output", "aging 1", "aging 1\ndev pf pinned 0:1:0:0 10", false),
        ("--output", "dev pf pinned 0:1:0:0 0", "", false),
        ("apply", "pinned K 1  # was 2", "pinned K 1  # was 3", false),
    ];
    for (line, released, today, is_kept) in cases {
        let released = format!("{released}\nexit 0");
        assert_eq!(
            keeps(line, &released, &format!("{today}\nexit 0"), &metrics),
            is_kept,
            "{today}"
        );
        assert!(!keeps(line, &released, &format!("{today}\nexit 1"), &metrics), "{today}");
    }
}
