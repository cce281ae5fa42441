//! `--batch`.

use crate::tests::support::*;

fn machine() -> Machine {
    Machine::new([Device::cold(0).with("pd", &[word(PDN, 1)]).with("pd", &[word(PDN, 2)])])
}

#[test]
fn lines_are_independent() {
    let run =
        machine().run_with("-b FILE", "res sh pd pdn 1\n-j show pd pdn 9\n\n# all\r\nshow \\\n pd");
    assert_eq!(run.ok(), "dev mlx5_0 pdn 1 \n[]\ndev mlx5_0 pdn 1 \ndev mlx5_0 pdn 2 \n");
}

#[test]
fn its_options_hold_for_each_line() {
    let machine = machine();
    let run = machine.run_with("-j -b FILE", "show pd pdn 9\nset aging 5\nshow mr\n");
    assert_eq!(run.ok(), "[]\n[]\n");
    assert_eq!(machine.pools(0).aging_period, 5);
}

#[test]
fn it_stops_at_a_failure_unless_forced() {
    let file = "show pd pdn 1\nshow pd dev absent\nshow pd pdn 2\n";
    let run = machine().run_with("-b FILE", file);
    assert_eq!(column(run.says(1, &["input:2:", "absent"]).out(), "pdn"), ["1"]);
    let run = machine().run_with("-f -b FILE", file);
    assert_eq!(column(run.says(1, &["input:2:", "absent"]).out(), "pdn"), ["1", "2"]);
}

#[test]
fn a_line_cannot_redirect_or_start_a_batch() {
    for line in ["-b other", "show --from other", "capture"] {
        machine().run_with("-b FILE", line).is_misuse(&["input:1:", "batch"]);
    }
}

#[test]
fn a_line_cannot_change_a_capture() {
    let scratch = Scratch::new();
    let words =
        ["-b".into(), scratch.file("batch", "set aging 5"), "--from".into(), capture_path("demo")];
    let run =
        machine().run_words(words.map(|word| word.into_os_string().into_encoded_bytes()).into());
    run.is_misuse(&["batch:1:", "cannot be changed"]);
}

#[test]
fn a_line_may_have_64_kib() {
    let line = |length: usize| format!("show pd{}\n", " ".repeat(length - 7));
    assert_eq!(column(machine().run_with("-b FILE", line(65_536)).ok(), "pdn"), ["1", "2"]);
    machine().run_with("-b FILE", line(65_537)).is_misuse(&["input:1:", "longer than"]);
}
