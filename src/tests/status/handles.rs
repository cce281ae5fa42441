//! Too many handles, too few, and what they have cost.

use super::*;

fn with_made(machine: Machine, count: u64, mean_us: u64) -> Machine {
    with_commands(machine, &[("n", &count.to_string()), ("average", &format!("{mean_us}000"))])
}

/// Firmware's status is decimal here.
fn with_refusals(machine: Machine, count: &str, status: &str) -> Machine {
    with_commands(
        machine,
        &[("failed", count), ("failed_mbox_status", count), ("last_failed_mbox_status", status)],
    )
}

fn with_pool(counters: [u32; 4]) -> Machine {
    machine([card().with_pool("0:40:0:0", counters)])
}

#[test]
fn each_holder_of_a_full_card_has_its_cure() {
    for (pool, phrase, command) in [
        ([500, 0, 500, 0], "500 handles are idle", "frmr flush dev mlx5_0"),
        ([500, 0, 0, 500], "pins keep 504 idle", "frmr flush --unpin dev mlx5_0"),
        ([0, 500, 500, 0], "trainer (pid 70) holds most", "frmr -t show owner dev mlx5_0"),
    ] {
        for status in ["8", "15"] {
            let refusing = with_refusals(with_pool(pool), "rising", status);
            assert_finds(&refusing, "handles-refused!", phrase);
            assert_eq!(next(&refusing, "handles-refused"), command);
        }
        let limited = with_pool(pool);
        limited.kernel().devices[0].region_limit = Some(600);
        assert_finds(&limited, "near-limit!", phrase);
        assert_eq!(next(&limited, "near-limit"), command);

        // An old refusal is history, and no reason to change anything.
        let refused = with_refusals(with_pool(pool), "3", "8");
        assert_finds(&refused, "handles-refused", "3 times, at an unknown time");
        assert_finds(&refused, "handles-refused", phrase);
        assert!(next(&refused, "handles-refused").starts_with("frmr -t show "));
    }
}

#[test]
fn only_two_statuses_mean_a_lack_of_room() {
    for count in ["1", "rising"] {
        let machine = with_refusals(with_pool([50, 0, 50, 0]), count, "3");
        assert_finds(&machine, "handles-refused", "does not mean a lack of room");
        assert_eq!(next(&machine, "handles-refused"), "frmr status");
    }
}

#[test]
fn a_command_without_an_answer_is_no_refusal() {
    let with = |failed| {
        let files =
            [("n", "9"), ("average", "1000"), ("failed", failed), ("failed_mbox_status", "0")];
        with_commands(machine([card()]), &files)
    };
    assert_finds(&with("2"), "handles-refused", "no answer from firmware 2 times, at an unknown");
    assert_finds(&with("rising"), "handles-refused!", "no answer from firmware once, within");
    assert!(with("2").run("status mlx5_0").ok().contains(" 9 handles made"));
}

#[test]
fn firmwares_mean_time_is_history() {
    for (mean_us, expected) in [(9_999, ""), (10_000, "slow-firmware"), (900_000, "slow-firmware")]
    {
        assert_finds(&with_made(machine([card()]), 5, mean_us), expected, "");
    }
}

#[test]
fn it_tells_what_tuning_would_save() {
    let after = |peak, made| with_made(with_pool([0, 0, peak, 0]), made, 2000);
    assert_finds(&after(90, 95), "", "a boot at most 180 ms on a device");
    assert_finds(&after(90, 455), "handles-age-out", "360 more handles than the pools' peaks and");
    assert_eq!(next(&after(90, 455), "handles-age-out"), "frmr set dev mlx5_0 aging 24h");
    follow(&after(90, 455), "handles-age-out");
    assert_finds(&after(600, 605), "cold-registrations", "which saves it up to 1.2 s");
    assert!(follow(&after(600, 605), "cold-registrations").contains("pinned 0:40:0:0"));
    // Handles that are made outside the pools do not age.
    assert_finds(&with_made(machine([card()]), 9000, 100), "", "");
}

#[test]
fn time_spent_on_pins_is_no_saving() {
    let run = with_made(with_pool([100, 400, 400, 500]), 505, 2000).run("status");
    assert!(!run.ok().contains("save") && !run.ok().contains("wait"), "{run}");
}

/// After `flush --unpin`, a pool that was always warm looks just like this.
#[test]
fn a_peak_above_the_pin_claims_no_cold_registration() {
    let machine = with_pool([0, 0, 400, 0]);
    assert_finds(&machine, "cold-registrations", "Pins would have 400 more handles ready");
    assert!(!machine.run("status mlx5_0").ok().contains("least"));
    assert_finds(&with_pool([0, 0, 99, 0]), "", "");
}

#[test]
fn idle_handles_that_take_much_memory() {
    let machine = machine([card().with_pool("0:40000:0:0", [8192, 0, 0, 0])]);
    assert_finds(&machine, "idle-memory", "16 GiB");
    assert_eq!(next(&machine, "idle-memory"), "frmr flush dev mlx5_0");
}

#[test]
fn pins_are_held_to_the_settings() {
    let with = |file| machine([card()]).with_file(SETTINGS, file);
    assert_finds(&with("pinned 0:10:0:0 5 pinned 0:400:0:0 1"), "pins-differ", "1 of 2 pools");
    assert_finds(&with("pinned 0:10:0:0 five"), "bad-settings!", "frmr.conf:1");
    let two = machine([card(), card_at(1)]).with_file(SETTINGS, "pinned 0:10:0:0 5");
    assert_finds(&two, "bad-settings!", "needs 'dev DEV'");

    let booted = machine([card()]).with_file("parameters", "frmr.set=dev,pf,pinned,0:10:0:0,9\n");
    follow(&booted, "pins-differ");
    assert_eq!(booted.pins(0), "0:10:0:0=9");
    assert_finds(&booted, "", "");
}

#[test]
fn apply_is_not_offered_where_it_cannot_work() {
    let overlapped = machine([card().with_pool("0:c:0:0", [1, 0, 1, 0])]);
    let mut small = machine([card(), card_at(1)]);
    small.memory = 2 << 30;
    for (machine, file, expected) in [
        (overlapped, "pinned 0:c:0:0 100", "pins-differ"),
        (machine([card()]), "pinned 0:10:0:0 600000", "pins-differ"),
        // Either function alone would fit.
        (small, "dev pf pinned 0:10000:0:0 1800", "pins-differ pins-differ"),
    ] {
        let machine = machine.with_file(SETTINGS, file);
        assert_finds(&machine, expected, "not all settings can be applied now");
        assert_eq!(next(&machine, "pins-differ"), "frmr status");
        machine.apply(file).says(1, &[]);
    }
}

#[test]
fn a_short_pool_is_filled_only_if_there_is_room() {
    let roomy = with_pool([2, 0, 0, 5]);
    assert_finds(&roomy, "short-pool", "2 of its 5");
    follow(&roomy, "short-pool");
    assert_finds(&roomy, "", "");

    let full = with_refusals(with_pool([2, 0, 0, 5]), "1", "8");
    follow(&full, "short-pool");
    assert_eq!(full.pins(0), "0:10:0:0=5 0:40:0:0=2");
}
