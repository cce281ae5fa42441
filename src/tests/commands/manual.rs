//! The tables are sound, and the help and the manual cover all that is in them.

use std::collections::BTreeSet;

use crate::cli::FLAGS;
use crate::commands::help::commands;
use crate::listing::device_fields;
use crate::listing::field::{MAX_FIELDS, Object};
use crate::listing::objects::SHOWN;
use crate::tests::support::*;

fn objects() -> Vec<&'static Object> {
    SHOWN.to_vec()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("man/{name}"))).unwrap()
}

const RDMA_COMMANDS: [&str; 6] = ["dev", "link", "resource", "system", "statistic", "monitor"];

/// From `heading` to the next line that starts with `end`.
#[track_caller]
fn section<'a>(manual: &'a str, heading: &str, end: &str) -> &'a str {
    let headings = ["\n", " "].map(|after| format!("\n{heading}{after}"));
    let rest = headings.iter().find_map(|heading| manual.split_once(heading));
    let (_, rest) = rest.unwrap_or_else(|| panic!("the manual lacks '{heading}'"));
    rest.split(&format!("\n{end}")).next().unwrap()
}

fn has_words(text: &str, words: &[&str]) -> bool {
    Vec::from_iter(text.split_whitespace()).windows(words.len()).any(|window| window == words)
}

#[track_caller]
fn assert_unique<T: Ord + std::fmt::Debug>(names: impl IntoIterator<Item = T>) {
    let mut seen = BTreeSet::new();
    for name in names {
        assert!(!seen.contains(&name), "{name:?} is there twice");
        seen.insert(name);
    }
}

#[test]
fn names_are_unique_and_fields_fit_a_row() {
    let commands = commands().map(|command| command.name);
    assert_unique(objects().iter().map(|object| object.name).chain(commands));
    assert_unique(FLAGS.iter().map(|flag| flag.long));
    assert_unique(FLAGS.iter().filter_map(|flag| flag.letter));
    assert_unique(device_fields::OBJECTS.map(|object| object.name));
    for object in objects().into_iter().chain(device_fields::OBJECTS) {
        let head = ["dev", "link", "ifindex", "ifname", "port"];
        assert_unique(object.fields.iter().map(|field| field.name).chain(head));
        assert!(object.fields.len() <= MAX_FIELDS, "{}", object.name);
    }
}

#[test]
fn the_manual_has_every_command() {
    for command in commands() {
        let name = command.name;
        let manual = page(if RDMA_COMMANDS.contains(&name) { "frmr-rdma.8" } else { "frmr.8" });
        let synopsis = section(&manual, ".Sh SYNOPSIS", ".Sh");
        assert!([".Cm", "|"].iter().any(|before| has_words(synopsis, &[before, name])), "{name}");
        if name != "help" {
            assert!(!section(&manual, &format!(".Ss {name}"), ".S").is_empty(), "{name}");
        }
    }
}

#[test]
fn the_manual_has_every_option() {
    let manual = page("frmr.8").replace(".Fl", "Fl");
    for flag in FLAGS {
        let (name, letter) = (flag.long, flag.letter);
        let (long, short) = (format!("-{name}"), letter.map(String::from));
        let words = match &short {
            Some(short) => vec!["Fl", short, ",", "Fl", &long],
            None => vec!["Fl", &long],
        };
        assert!(has_words(manual.split_once(".Sh DESCRIPTION").unwrap().1, &words), "--{name}");
    }
}

#[test]
fn the_manual_has_every_field_under_its_object() {
    let (own, as_rdma) = (page("frmr.8"), page("frmr-rdma.8"));
    for object in objects().into_iter().chain(device_fields::OBJECTS) {
        let part = match object.name {
            "pools" | "owner" | "port" | "gid" => section(&own, ".Ss show", ".Ss"),
            _ => section(&as_rdma, ".Sh COMMANDS", ".Sh"),
        };
        let item = section(part, &format!(".It Cm {}", object.name), ".It");
        for field in object.fields {
            // Every object with an owner has it, so it is described once.
            let item = if field.name == "process" { &own } else { item };
            let mut marked = item.lines().filter(|line| line.starts_with(".Cm "));
            assert!(
                marked.any(|line| has_words(line, &[field.name])),
                "{} {}",
                object.name,
                field.name
            );
        }
    }
}

#[test]
fn the_manual_has_every_metric() {
    let (manual, run) = (page("frmr-output.7"), replay("demo", "metrics"));
    assert!(!column(run.ok(), "TYPE").is_empty());
    for name in column(run.ok(), "TYPE") {
        assert!(has_words(section(&manual, ".Sh METRICS", ".Sh"), &[name]), "{name}");
    }
}

#[test]
fn the_help_has_every_command_option_object_and_field() {
    let help = |topic: &str| Machine::new([]).run(&format!("help {topic}")).ok().to_string();
    assert!(help("").contains("'frmr help options'") && help("").contains("'frmr help terms'"));
    for (long, letter) in FLAGS.iter().map(|flag| (flag.long, flag.letter)) {
        let short = letter.map(|letter| format!("-{letter}, ")).unwrap_or_default();
        assert!(help("options").contains(&format!(" {short}--{long}")), "--{long}");
    }
    for term in ["handle", "pool", "pin", "aging", "KEY", "DEV", "DURATION"] {
        assert!(help("terms").lines().any(|line| line.starts_with(term)), "{term}");
    }
    let mut all = help("options").split("\n\n").next().unwrap().to_string();
    for command in commands() {
        assert!(help("").contains(&format!(" {}", command.name)), "{}", command.name);
        assert!(help(command.name).contains(&format!("Usage: frmr {}", command.name)));
        all += &help(command.name);
    }
    for name in FLAGS.iter().map(|flag| flag.long) {
        assert!(all.contains(&format!("--{name}")), "--{name}");
    }
    for object in objects() {
        assert!(help("show").contains(&format!("\n  {} ", object.name)), "{}", object.name);
        for field in object.fields {
            assert!(help(object.name).contains(&format!("\n  {} ", field.name)), "{}", field.name);
        }
    }
    for object in device_fields::OBJECTS {
        let help = help(object.name.split(' ').next().unwrap());
        let (_, fields) = help.split_once(&format!("The fields of '{}':", object.name)).unwrap();
        let fields = fields.split("\n\n").next().unwrap();
        for field in object.fields {
            assert!(fields.contains(&format!("\n  {} ", field.name)), "{}", field.name);
        }
    }
}

#[test]
fn the_help_fits_a_console() {
    for topic in ["", "options", "terms", "key"] {
        let help = Machine::new([]).run(&format!("help {topic}"));
        // The last of the 24 lines is the prompt's.
        assert!(help.ok().lines().count() < 24, "{help}");
        assert_eq!(help.ok().lines().find(|line| line.len() > 80), None);
    }
    let commands = commands().map(|command| command.name);
    for topic in objects().iter().map(|object| object.name).chain(commands) {
        let help = Machine::new([]).run(&format!("help {topic}"));
        assert_eq!(help.ok().lines().find(|line| line.len() > 80), None);
    }
}

#[test]
fn each_help_ends_in_examples_that_parse() {
    for topic in commands().map(|command| command.name).chain([""]) {
        let help = Machine::new([]).run(&format!("help {topic}"));
        let (_, examples) = help.ok().split_once("\nExamples:\n").unwrap();
        assert!(!examples.is_empty(), "{topic}");
        for example in examples.lines() {
            let line = example.trim().strip_prefix("frmr ").unwrap().split("  ").next().unwrap();
            // The parser takes all the words before it looks at the options.
            Machine::new([]).run(&format!("--unpin --exact {line}")).err().lines().for_each(
                |error| {
                    assert!(error.contains("does not go with"), "{line}: {error}");
                },
            );
        }
    }
}
