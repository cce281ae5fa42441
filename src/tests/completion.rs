//! `complete` offers what the parser takes.

use super::support::*;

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
    assert_eq!(offers("set"), ["aging", "dev", "pinned"]);
    assert_eq!(offers("set dev"), ["all", "mlx5_0", "mlx5_1", "pf"]);
    assert_eq!(offers("set dev mlx5_1 pinned"), ["0:20:0:0"]);
    assert_eq!(offers("set pinned 0:10:0:0"), [""; 0]);
    assert_eq!(offers("show ctx"), ["comm", "ctxn", "dev", "pid"]);
    assert_eq!(offers("metrics --"), ["--from", "--help", "--output"]);
    assert!(offers("").contains(&"apply".into()) && !offers("").contains(&"complete".into()));
    assert!(!offers("").contains(&"link".into()));
}
