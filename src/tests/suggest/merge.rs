//! What a merge keeps, over random files. `apply` on a fresh machine tells what a file means.

use std::collections::BTreeMap;

use crate::tests::suggest::save::merge;
use crate::tests::support::*;

const DEVICES: u32 = 3;

/// Words for one device, for several, and for none.
const SELECTORS: [&str; 9] = [
    "pf",
    "all",
    "'mlx5_*'",
    "mlx5_[01]",
    "0000:08:00.0",
    "0000:08:00.1",
    "mlx5_1",
    "0002:c903:00a1:0002",
    "0000:5e:00.0",
];

/// The workloads below use these pools, or overlap them.
const NEAR_KEYS: [&str; 6] = ["0:8:0:0", "0:10:0:0", "0:10:7:0", "0:18:0:0", "0:20:0:0", "0:6:0:0"];
const FAR_KEYS: [&str; 4] = ["0:10:200000:0", "0:18:200000:0", "0:8000:0:0", "0:10000:0:0"];

/// Each has its own mark, so that a lost one is missed.
fn comment(random: &mut Random, line: u64) -> String {
    let words = random.pick(&["ticket", "dev pf: do not raise,", "mlx5_0: 40 spare", "[x]"]);
    format!("# {words} <{line}>")
}

fn random_file(random: &mut Random) -> String {
    let end = random.pick(&["\n", "\n", "\r\n", "\r"]);
    let mut file = String::from(random.pick(&["", "", "\u{feff}"]));
    for line in 0..random.below(9) {
        let mut words = vec![format!("dev {}", random.pick(&SELECTORS))];
        for _ in 0..1 + random.below(5) / 3 {
            let keys: &[&str] = if random.one_in(2) { &NEAR_KEYS } else { &FAR_KEYS };
            words.push(match random.one_in(6) {
                true => format!("aging {}", 1 + random.below(99)),
                false => format!("pinned {} {}", random.pick(keys), random.pick(&[0, 0, 3, 50])),
            });
        }
        if random.one_in(5) {
            words.clear();
        }
        file += &words.join(random.pick(&[" ", "\t", &format!(" \\{end}  ")]));
        if random.one_in(2) {
            file += &format!("  {}", comment(random, line));
        }
        file += end;
    }
    file
}

fn random_machine(random: &mut Random) -> Machine {
    Machine::new((0..DEVICES).map(|index| {
        let (peak, pin) = (1 + random.below(40) as u32, 1 + random.below(9) as u32);
        let pool = random.pick(&["0:10:0:0", "0:c:0:0", "0:20:0:0"]);
        Device::cold(index).with_pool(pool, [pin, 0, peak, pin])
    }))
}

/// The count that a file gives each device and key, and the period under the key `null`. The
/// devices are those of this machine, and one that is elsewhere.
type Meaning = BTreeMap<(String, String), u64>;

fn meaning(file: &str) -> Meaning {
    let elsewhere = Device { pci_address: Some("0000:5e:00.0".into()), ..Device::cold(DEVICES) };
    let fresh = Machine::new((0..DEVICES).map(Device::cold).chain([elsewhere]));
    // With this flag kept, each key has a pool of its own.
    let file = file.replace("0:10:7:0", "0:10:8:0");
    for position in 0..=DEVICES as usize {
        fresh.pools(position).register(key("1:1:8:0"));
    }
    let run = fresh.run_with("-j apply FILE --dry-run", &file);
    assert_eq!(run.status, 0, "{file}{run}");
    let results = json(run.out())["results"].clone();
    let entry = |it: &jzon::JsonValue| {
        let key = it["key"].to_string().replace("0:10:8:0", "0:10:7:0");
        ((it["ifname"].to_string(), key), it["to"].as_u64().unwrap())
    };
    results.members().map(entry).collect()
}

fn persons_lines(file: &str) -> String {
    let lines = file.trim_start_matches('\u{feff}').split_inclusive(['\r', '\n']);
    lines.filter(|line| !line.contains("[frmr: ") && !line.trim().is_empty()).collect()
}

/// A command, and the devices that it leaves out.
fn random_command(random: &mut Random) -> (&'static str, &'static [&'static str]) {
    random.pick(&[
        ("suggest", &[][..]),
        ("suggest --exact", &[]),
        ("suggest dev mlx5_1", &["mlx5_0", "mlx5_2"]),
        ("suggest --as pf", &[]),
        ("suggest regions 9 64K,odp", &[]),
        ("suggest regions 9 64K,odp dev mlx5_[12]", &["mlx5_0"]),
        ("suggest --replace dev mlx5_0", &["mlx5_1", "mlx5_2"]),
        ("suggest --max-handles 45 dev mlx5_[02]", &["mlx5_1"]),
        ("save", &[]),
        ("save dev mlx5_2", &["mlx5_0", "mlx5_1"]),
    ])
}

#[test]
fn a_merge_changes_only_what_it_is_asked_to_and_says_so() {
    for seed in 0..150 {
        let mut random = Random(seed);
        let mut old = random_file(&mut random);
        let mut floors = meaning(&old);
        for _ in 0..3 {
            let (machine, (command, left_out)) =
                (random_machine(&mut random), random_command(&mut random));
            let (run, new) = merge(&machine, &format!("-j {command}"), &old);
            let scene = format!("seed {seed}:\n{old}\n{run}\n{new}").replace('\r', "\n");
            assert_eq!(run.status, 0, "{scene}");

            let (before, after) = (meaning(&old), meaning(&new));
            let replaces = command.contains("save") || command.contains("--replace");
            let is_for_group = command.contains("--as")
                || command.contains("regions")
                || command.contains("dev mlx5_[12]");
            for setting @ (device, key) in before.keys().chain(after.keys()) {
                let is_kept = before.get(setting) == after.get(setting);
                let is_elsewhere = device == "mlx5_3" && !is_for_group;
                let must_stay =
                    key == "null" || left_out.contains(&device.as_str()) || is_elsewhere;
                assert!(is_kept || !must_stay, "{setting:?} of {scene}");
                assert!(is_kept || run.err().contains(key), "{setting:?} of {scene}");
            }
            if replaces {
                floors.retain(|setting, floor| {
                    after.get(setting) >= Some(floor) && before.get(setting) == after.get(setting)
                });
                floors.retain(|(device, _), _| {
                    device == "mlx5_3" || left_out.contains(&device.as_str())
                });
            } else {
                assert_eq!(persons_lines(&old), persons_lines(&new), "{scene}");
            }
            for (setting, floor) in &floors {
                assert!(after.get(setting) >= Some(floor), "{setting:?} has fallen: {scene}");
            }
            // A wildcard's lines are also for other machines, where they may mean something new.
            assert!(is_for_group || json(run.out())["changed"] == (before != after), "{scene}");
            assert_eq!(json(run.out())["changed"], old != new, "{scene}");
            for row in persons_lines(&old).split(['\r', '\n']) {
                assert!(
                    new.contains(row.find('#').map_or("", |start| &row[start..])),
                    "{row} of {scene}"
                );
            }
            let (again, same) = merge(&machine, &format!("-j {command}"), &new);
            assert!(
                same == new && json(again.out())["changed"] == false,
                "{scene}\n{again}\n{same}"
            );
            old = new;
        }
    }
}

#[test]
fn a_file_that_applied_cleanly_still_does() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let (limit, memory) =
            (200 + random.below(200), random.pick(&[200 << 10, 64 << 20, 1 << 30]));
        let limited = |mut machine: Machine| {
            machine.memory = memory;
            machine.kernel().devices.iter_mut().for_each(|it| it.region_limit = Some(limit));
            machine.kernel().devices.push(Device::plain(9));
            machine
        };
        let applies =
            |file: &str| limited(Machine::new((0..DEVICES).map(Device::cold))).apply(file);
        let old = random_file(&mut random).replace("0000:5e:00.0", "all");
        if applies(&old).status == 0 {
            let command = format!(
                "{} --headroom 300",
                random.pick(&["suggest", "suggest --as pf", "suggest --exact"])
            );
            let (run, new) = merge(&limited(random_machine(&mut random)), &command, &old);
            let applied = applies(&new);
            assert_eq!(
                (run.status, applied.status),
                (0, 0),
                "seed {seed}:\n{old}\n{run}\n{new}\n{applied}"
            );
        }
    }
}

#[test]
fn a_merged_file_warms_the_workload() {
    for seed in 0..100 {
        let mut random = Random(seed);
        let peak = 1 + random.below(60) as u32;
        let used = |index| Device::cold(index).with_pool("0:10:0:0", [0, 0, peak, 0]);
        let command = random.pick(&["suggest", "suggest --as pf", "suggest --exact"]);
        let new =
            merge(&Machine::new((0..DEVICES).map(used)), command, &random_file(&mut random)).1;
        let rebooted = Machine::new((0..DEVICES).map(Device::cold));
        (0..DEVICES as usize).for_each(|position| rebooted.pools(position).kept_flags = 0x300000);
        let run = rebooted.apply(new.replace("0000:5e:00.0", "none*"));
        for position in 0..DEVICES as usize {
            let pinned = rebooted.pools(position).pool(key("0:10:0:0")).pinned;
            assert!(pinned >= peak, "seed {seed}: {command}: {pinned} for {peak}: {run}\n{new}");
        }
    }
}

#[test]
fn a_batch_gives_the_file_that_its_lines_give_one_after_another() {
    for seed in 0..100 {
        let mut random = Random(seed);
        let (machine, old) = (random_machine(&mut random), random_file(&mut random));
        let lines = Vec::from_iter((0..2 + seed % 2).map(|_| random_command(&mut random).0));
        let expected = lines.iter().fold(old.clone(), |file, line| {
            let (run, new) = merge(&machine, line, &file);
            assert_eq!(run.status, 0, "seed {seed}:\n{file}\n{run}");
            new
        });
        let scratch = Scratch::new();
        let batch = format!("-b {}", scratch.file("batch", lines.join("\n")).display());
        assert_eq!(merge(&machine, &batch, &old).1, expected, "seed {seed}: {lines:?}");
    }
}

#[test]
fn a_batch_that_fails_or_prints_nothing_leaves_the_file() {
    let (machine, scratch) = (random_machine(&mut Random(0)), Scratch::new());
    for (lines, status) in
        [("show mr\n", 0), ("", 0), ("show\nsave\n", 1), ("save\nsave dev absent\nshow\n", 1)]
    {
        let batch = format!("-f -b {}", scratch.file("batch", lines).display());
        let (run, new) = merge(&machine, &batch, "# mine\naging 2m\n");
        assert_eq!((run.status, new.as_str()), (status, "# mine\naging 2m\n"), "{run}");
    }
}

#[test]
fn a_batch_with_listings_does_not_replace_a_file_of_comments() {
    let (machine, scratch) = (random_machine(&mut Random(0)), Scratch::new());
    let batch = format!("-b {}", scratch.file("batch", "show\nsave\n").display());
    assert_eq!(merge(&machine, &batch, "# mine\n").1, "# mine\n");
}

#[test]
fn the_largest_keys_end_the_ladder() {
    let old = "dev pf pinned 0:ffffffffffffffff:0:0 5 # [frmr: a]\n\
               dev pf pinned 0:ffffffffffffff00:0:0 5 # [frmr: a]\n";
    let (run, new) = merge(&Machine::new([]), "suggest regions 5 4K", old);
    assert!(run.status == 0 && new.contains("pinned 0:1:0:0 5"), "{run}\n{new}");
}

#[test]
fn without_the_card_two_words_may_be_for_one_device() {
    let old = "dev mlx5_0 pinned 0:10:0:0 500 # [frmr: a]\n";
    let new = merge(&Machine::new([]), "suggest 0000:08:00.0 regions 50 64K,odp", old).1;
    let machine = Machine::new([Device::cold(0)]);
    machine.apply(&new).says(0, &[]);
    assert!(machine.pins(0).contains("0:10:0:0=500"), "{new}");
}

#[test]
fn replace_takes_over_a_line_whose_count_stays() {
    let line = "suggest dev PF regions 5 4K,odp --exact --replace";
    let marked = merge(&Machine::new([]), line, "").1;
    let typed = settings(&marked).join("\n");
    assert!(typed.starts_with("dev pf pinned"), "{typed}");
    assert_eq!(merge(&Machine::new([]), line, &typed).1, marked);
}
