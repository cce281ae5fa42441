//! `complete` offers what the parser takes.

use crate::tests::support::*;

fn offers(line: &str) -> Vec<String> {
    let device = |index, key| Device::cold(index).with_pool(key, [0; 4]);
    let machine = Machine::new([device(0, "0:10:0:0"), device(1, "0:20:0:0")]);
    let run = machine.run(&format!("complete -- {line}"));
    let mut words: Vec<String> = run.changes_nothing().ok().lines().map(String::from).collect();
    words.sort();
    words.dedup();
    words
}

#[test]
fn it_offers_keywords_devices_keys_and_options() {
    assert_eq!(offers("set"), ["aging", "dev", "mlx5_0", "mlx5_1", "pinned"]);
    assert!(offers("show mr mlx5_0").contains(&"mrlen".into()));
    assert_eq!(offers("set dev"), ["all", "mlx5_0", "mlx5_1", "pf"]);
    assert_eq!(offers("set dev mlx5_1 pinned"), ["0:20:0:0"]);
    assert_eq!(offers("set pinned 0:10:0:0"), [""; 0]);
    assert_eq!(offers("show ctx"), ["comm", "ctxn", "dev", "mlx5_0", "mlx5_1", "pid", "process"]);
    assert_eq!(offers("metrics --"), ["--from", "--help", "--output"]);
    assert!(offers("").contains(&"apply".into()) && !offers("").contains(&"complete".into()));
}

#[test]
fn it_offers_the_words_of_rdmas_commands() {
    assert_eq!(offers("link"), ["add", "delete", "help", "list", "mlx5_0", "mlx5_1", "show"]);
    assert_eq!(offers("link delete"), offers("set dev"));
    assert_eq!(offers("dev set mlx5_0"), ["adaptive-moderation", "name", "netns"]);
    assert_eq!(offers("dev set mlx5_0 adaptive-moderation"), ["off", "on"]);
    assert_eq!(offers("system set netns"), ["exclusive", "shared"]);
    assert_eq!(offers("statistic qp bind link mlx5_0/1 lqpn 1"), ["cntn"]);
    for (line, word) in [
        ("link show", "mlx5_1"),
        ("statistic", "qp"),
        ("statistic mode", "supported"),
        ("statistic show link", "mlx5_1"),
    ] {
        assert!(offers(line).contains(&word.into()), "{line}");
    }
    for object in crate::listing::device_fields::OBJECTS {
        let offered = offers(&crate::tests::listing::links::line_that_lists(object));
        for field in object.fields {
            assert!(offered.contains(&field.name.into()), "{} {}", object.name, field.name);
        }
    }
}
