//! `apply --validate` checks a file without the machine.

use crate::tests::support::*;

const GOOD: &str = "\u{feff}# for the fleet\r\naging 2m\r\ndev absent pinned 0:10:0:0 500\r\n";
const BAD: [&str; 5] = [
    "aging 60\ndev pf pined 0:10:0:0 5\n",
    "pinned 0:10:0 5",
    "pinned 0:10:0:0",
    "aging soon",
    "dev 'pf aging 60",
];

#[track_caller]
fn validate(options: &str, file: &std::path::Path) -> Run {
    let machine = Machine::new([Device::cold(0)]);
    let run = machine.run_on(&format!("apply --validate FILE {options}"), file);
    assert_eq!((machine.sockets_opened(), machine.fact_lookups.get()), (0, 0), "{run}");
    run
}

#[test]
fn a_good_file_passes_in_silence() {
    let scratch = Scratch::new();
    for contents in [GOOD, ""] {
        let file = scratch.file("good", contents);
        assert_eq!(validate("", &file).ok(), "");
        let nothing = r#"{"changed":false,"needs_reboot":false,"results":[],"errors":[]}"#;
        assert_eq!(json(validate("-jp", &file).ok()), json(nothing));
    }
}

#[test]
fn a_bad_or_missing_file_fails_as_in_apply() {
    let scratch = Scratch::new();
    let bad = BAD.iter().enumerate().map(|(name, text)| (scratch.file(&name.to_string(), text), 2));
    for (file, status) in bad.chain([(scratch.path("absent"), 1)]) {
        for options in ["", "-j"] {
            let applied =
                Machine::new([Device::cold(0)]).run_on(&format!("apply FILE {options}"), &file);
            let run = validate(options, &file);
            run.says(status, &[file.to_str().unwrap()]);
            assert_eq!((run.out(), run.err()), (applied.out(), applied.err()));
        }
    }
}

#[test]
fn what_concerns_the_machine_is_refused() {
    let scratch = Scratch::new();
    let file = scratch.file("good", GOOD);
    let plain = ["--dry-run", "--check", "--prune", "--force", "--cmdline", "--follow"];
    for option in plain.into_iter().chain(["--wait 1", "--from x", "--output x", "dev pf"]) {
        let name = option.split(' ').next().unwrap();
        validate(option, &file).is_misuse(&[&format!("{name} does not go with --validate")]);
    }
    Machine::new([]).run("set aging 60 --validate").is_misuse(&["--validate does not go with set"]);
}
