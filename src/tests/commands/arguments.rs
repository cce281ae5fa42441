//! A wrong command line has its own message, exits 2 and changes nothing.

use crate::tests::support::*;

fn run(line: &str) -> Run {
    Machine::new([Device::cold(0)]).run(line)
}

#[test]
fn a_mistyped_word_gets_the_words_that_fit() {
    run("shwo").is_misuse(&["'shwo'", "show", "apply"]);
    run("show pols").changes_nothing().says(2, &["'pols'", "pools", "mr", "in_use"]);
    run("show mr length 5").changes_nothing().says(2, &["'length'", "mrlen"]);
    run("set agign 5").changes_nothing().says(2, &["'agign'", "aging", "pinned"]);
    run("resource set frmr_pools dev mlx5_0 agign 5")
        .changes_nothing()
        .says(2, &["'agign'", "aging"]);
    run("help nothing").is_misuse(&["'nothing'", "show"]);
    run("resource show qq").says(2, &["'qq'", "qp", "mlx5_0"]);
}

#[test]
fn a_line_that_ends_too_soon_or_too_late() {
    run("set").is_misuse(&["aging", "pinned"]);
    run("set aging").is_misuse(&["'aging' needs a value"]);
    run("set pinned 0:10:0:0").is_misuse(&["needs a value"]);
    run("show dev").is_misuse(&["'dev' needs a value"]);
    run("show --from").is_misuse(&["--from needs a value"]);
    run("set aging 5 6").changes_nothing().says(2, &["'6'"]);
    run("metrics now").changes_nothing().says(2, &["'now'"]);
    run("show dev a dev b").is_misuse(&["twice"]);
}

#[test]
fn each_part_of_a_key_is_checked() {
    let parts = ["vendor_key", "num_dma_blocks", "access_flags", "ats"];
    let too_large = ["10000000000000000", "10000000000000000", "100000000", "2"];
    let pin = |key: &[&str]| run(&format!("set pinned {} 5", key.join(":")));
    for (position, name) in parts.into_iter().enumerate() {
        let mut key = ["0"; 4];
        if position > 0 {
            pin(&key[..position]).is_misuse(&[&format!("lacks {name}")]);
        }
        for malformed in ["g", "", "-1", "+1", "0x", "1.0"] {
            key[position] = malformed;
            pin(&key).is_misuse(&[&format!("{name} '{malformed}' is not a hexadecimal number")]);
        }
        key[position] = too_large[position];
        pin(&key).is_misuse(&[&format!("{name} is out of range")]);
    }
    run("set pinned 0:10:0:0:1 5").is_misuse(&["more than four parts"]);
}

#[test]
fn a_count_is_checked() {
    for count in ["-1", "25,000", "1e3", "0x10", "1.5", "many"] {
        run(&format!("set pinned 0:10:0:0 {count}")).is_misuse(&[count, "not a whole number"]);
    }
    for count in ["4294967296", "18446744073709551616"] {
        run(&format!("set pinned 0:10:0:0 {count}")).is_misuse(&[count, "4294967295"]);
    }
}

#[test]
fn an_aging_period_is_checked() {
    for zero in ["0", "0s", "0h"] {
        run(&format!("set aging {zero}")).is_misuse(&["cannot be 0"]);
    }
    for long in ["4294968", "71583m", "1194h", "99999999999999999999999"] {
        run(&format!("set aging {long}")).is_misuse(&[long, "4294967"]);
    }
    for malformed in ["-5", "5w", "s", "1m30s", "5,0"] {
        run(&format!("set aging {malformed}")).is_misuse(&[malformed, "not a duration"]);
    }
    let machine = Machine::new([Device::cold(0)]);
    machine.run("set aging 2d").ok();
    assert_eq!(machine.pools(0).aging_period, 172_800);
    run("suggest regions 10 5iB").is_misuse(&["'5iB' is not a size"]);
    run("set aging 1.000").is_misuse(&["whole"]);
}

#[test]
fn a_list_of_numbers_is_checked() {
    run("resource show mr mrn 17-").is_misuse(&["mrn", "17-"]);
    run("show queue 18-17").is_misuse(&["queue", "backwards"]);
    run("show queue 18446744073709551616").is_misuse(&["queue", "64 bits"]);
    for list in ["-", "17,,18", "-1", "1-2-3", "x"] {
        run(&format!("show queue {list}")).is_misuse(&["queue", list]);
    }
}

#[test]
fn options_are_checked() {
    run("show --colour").is_misuse(&["'--colour'"]);
    run("show -z").is_misuse(&["'-z'"]);
    run("show --json=yes").is_misuse(&["takes no value"]);
    run("flush --check").is_misuse(&["--check", "flush"]);
    run("save --force").is_misuse(&["--force", "save"]);
    run("-f resource show mr").ok();
    run("-t -j show").is_misuse(&["--table", "--json"]);
    run("watch --interval 0").is_misuse(&["--interval"]);
    run("watch --count 0").is_misuse(&["--count"]);
    run("suggest --headroom 1001").is_misuse(&["--headroom", "1000"]);
    run("-r show mr mrlen 5").is_misuse(&["raw"]);
}

#[test]
fn only_rdmas_words_take_prefixes() {
    assert_eq!(run("r sh frmr d mlx5_0 in_u 1").ok(), "");
    run("resource show mr mr 65536").changes_nothing().says(2, &["ambiguous", "mrn", "mrlen"]);
    for line in ["sho", "show poo", "show in_u 1", "set ag 5"] {
        run(line).changes_nothing().says(2, &["unknown word"]);
    }
}

#[test]
fn under_the_name_rdma_one_letter_is_rdmas_word() {
    let mut machine = Machine::new([]);
    machine.program = "/usr/bin/rdma";
    for (letter, command) in [
        ("d", "dev"),
        ("l", "link"),
        ("r", "resource"),
        ("s", "system"),
        ("st", "statistic"),
        ("m", "monitor"),
    ] {
        let help = machine.run(&format!("{letter} h"));
        assert!(help.ok().contains(&format!("Usage: rdma {command} ")), "{help}");
    }
    assert!(machine.run("h").ok().contains("Usage: rdma"));
    ["s", "m", "h"].iter().for_each(|letter| run(letter).is_misuse(&["unknown word"]));
}

#[test]
fn help_and_version_need_no_socket() {
    let machine = Machine::new([]);
    for line in ["", "-h", "--help", "help", "resource help", "set -h", "help show mr"] {
        assert!(machine.run(line).ok().contains("Usage: frmr"), "{line}");
    }
    assert_eq!(machine.run("-V").ok(), format!("frmr {}\n", env!("CARGO_PKG_VERSION")));
    assert_eq!(machine.sockets_opened(), 0);
}

/// None of them names a file to write, or stdin.
const AWKWARD: [&[u8]; 30] = [
    b"",
    b"--",
    b"-1",
    b"-dd",
    b"-jt",
    b"-r",
    b"-b",
    b"-\xff",
    b"--from=",
    b"--count",
    b"--dry-run",
    b"--\x1b[m",
    b"\xff\n",
    b"show",
    b"set",
    b"r",
    b"watch",
    b"flush",
    b"save",
    b"help",
    b"dev",
    b"all",
    b"[*",
    b"qp",
    b"key",
    b"aging",
    b"pinned",
    b"0:10:0:0",
    b"5",
    b"18446744073709551616",
];

#[test]
fn any_three_awkward_arguments_get_an_answer_or_an_error() {
    let mut machine = Machine::new([Device::cold(0).with_pool("0:10:0:0", [1, 1, 2, 1])]);
    machine.reader_leaves = 0;
    let mut lines: Vec<Vec<Bytes>> = vec![Vec::new()];
    let mut statuses = [0; 3];
    for _ in 0..3 {
        let longer = |line: &Vec<Bytes>| AWKWARD.map(|word| [&line[..], &[word.into()]].concat());
        lines = lines.iter().flat_map(longer).collect();
        for line in &lines {
            let run = machine.run_words(line.clone());
            statuses[usize::from(run.status)] += 1;
            assert!(run.status == 0 || run.err().starts_with("frmr: "), "{run}");
            assert!(run.err().lines().count() <= 1 && !run.err().contains('\x1b'), "{run}");
            assert!(run.status != 2 || run.changes().is_empty(), "{run}");
            let is_result = run.stdout.starts_with(b"{\"changed\":false");
            assert!(run.status != 2 || run.stdout.is_empty() || is_result, "{run}");
        }
    }
    assert!(statuses.iter().all(|&count| count > 50), "{statuses:?}");
}
