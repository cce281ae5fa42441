//! Too many handles, too few, and what they have cost.

use super::*;

/// What debugfs says of the commands that make a handle.
fn with_commands(machine: Machine, count: u64, failed: u64, mean_us: u64) -> Machine {
    let files = [("n", count), ("failed", failed), ("average", mean_us * 1000)];
    files.iter().fold(machine, |machine, (name, value)| {
        let path = format!("/sys/kernel/debug/mlx5/0000:08:00.0/commands/CREATE_MKEY/{name}");
        machine.with_file(&path, &value.to_string())
    })
}

fn with_pool(counters: [u32; 4]) -> Machine {
    machine([card().with_pool("0:40:0:0", counters)])
}

#[test]
fn each_occupant_of_a_full_card_has_its_cure() {
    for (pool, phrase, command) in [
        ([500, 0, 500, 0], "500 idle handles take the room", "frmr flush dev mlx5_0"),
        ([500, 0, 0, 500], "Pins keep 504 idle", "frmr flush --unpin dev mlx5_0"),
        ([0, 500, 500, 0], "trainer (pid 70) holds most", "frmr -t show owner dev mlx5_0"),
    ] {
        let refusing = with_commands(with_pool(pool), 508, 3, 100);
        assert_finds(&refusing, "handles-refused!", phrase);
        assert_eq!(next(&refusing, "handles-refused"), command);

        let limited = with_pool(pool);
        limited.kernel().devices[0].region_limit = Some(600);
        assert_finds(&limited, "near-limit!", phrase);
        assert_eq!(next(&limited, "near-limit"), command);
    }
}

#[test]
fn a_refusal_is_still_told_once_there_is_room() {
    let machine = with_commands(with_pool([0, 0, 90, 0]), 98, 3, 100);
    assert_finds(&machine, "handles-refused", "3 times. Most handles have been freed since");
    let unpinned = with_commands(with_pool([0, 0, 0, 0]), 508, 3, 100);
    assert_finds(&unpinned, "handles-refused", "freed since");
    // An old peak of small handles, or few but large ones, show no room.
    for leak in [("0:400:0:0", [0, 30, 30, 0]), ("0:1000:0:0", [0, 10, 10, 0])] {
        let device = card().with_pool("0:1:0:0", [0, 0, 300, 0]).with_pool(leak.0, leak.1);
        assert_finds(
            &with_commands(super::machine([device]), 350, 1, 100),
            "handles-refused!",
            "leak",
        );
    }
    let never_had_room = with_commands(with_pool([0, 0, 0, 0]), 12, 3, 100);
    assert_finds(&never_had_room, "handles-refused!", "3 times");
}

#[test]
fn slow_firmware() {
    for (mean_us, expected) in [(9_999, ""), (10_000, "slow-firmware"), (100_000, "slow-firmware!")]
    {
        assert_finds(&with_commands(machine([card()]), 5, 0, mean_us), expected, "");
    }
}

#[test]
fn one_sentence_tells_the_wait_and_its_cure() {
    let after = |peak, made| with_commands(with_pool([0, 0, peak, 0]), made, 0, 2000);
    assert_finds(&after(90, 95), "", "at most 190 ms on a device; tuning can save no more");
    assert_finds(&after(90, 455), "handles-age-out", "at most 910 ms for 455 new handles");
    assert_eq!(next(&after(90, 455), "handles-age-out"), "frmr set dev mlx5_0 aging 24h");
    follow(&after(90, 455), "handles-age-out");
    assert_finds(
        &after(600, 605),
        "cold-registrations",
        "at most 1.2 s for 605 new handles, and pins",
    );
    assert!(follow(&after(600, 605), "cold-registrations").contains("pinned 0:40:0:0"));
    // Handles that are made outside the pools do not age.
    assert_finds(&with_commands(machine([card()]), 9000, 0, 100), "", "");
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
    assert_finds(&with("pinned 0:10:0:0 five"), "bad-settings", "frmr.conf:1");
    let two = machine([card(), card_at(1)]).with_file(SETTINGS, "pinned 0:10:0:0 5");
    assert_finds(&two, "bad-settings", "needs 'dev DEV'");

    let booted = machine([card()]).with_file("parameters", "frmr.set=dev,pf,pinned,0:10:0:0,9\n");
    follow(&booted, "pins-differ");
    assert_eq!(booted.pins(0), "0:10:0:0=9");
    assert_finds(&booted, "", "");
}

#[test]
fn apply_is_not_offered_where_it_cannot_work() {
    for (file, phrase) in
        [("pinned 0:c:0:0 100", "reloaded"), ("pinned 0:10:0:0 600000", "no room")]
    {
        let machine =
            machine([card().with_pool("0:c:0:0", [1, 0, 1, 0])]).with_file(SETTINGS, file);
        assert_finds(&machine, "pins-differ", phrase);
        assert_eq!(next(&machine, "pins-differ"), "frmr status");
    }
}

#[test]
fn a_short_pool_is_filled_only_if_there_is_room() {
    let roomy = with_pool([2, 0, 0, 5]);
    assert_finds(&roomy, "short-pool", "2 of its 5");
    follow(&roomy, "short-pool");
    assert_finds(&roomy, "", "");

    let full = with_commands(with_pool([2, 0, 0, 5]), 8, 1, 100);
    follow(&full, "short-pool");
    assert_eq!(full.pins(0), "0:10:0:0=5 0:40:0:0=2");
}
