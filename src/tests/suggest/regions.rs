//! `suggest regions`: the pins for regions that a person describes.

use crate::tests::support::*;

fn run(words: &str) -> Run {
    assert_eq!(rustix::param::page_size(), 4096, "the sizes in these tests are for pages of 4 KiB");
    let run = Machine::new([]).run(&format!("suggest regions {words}"));
    assert!(run.requests.is_empty());
    run
}

/// Each pin as `KEY=COUNT`, without the empty pools.
fn pins_in(text: &str) -> String {
    let pin = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        (words[4] != "0").then(|| format!("{}={}", words[3], words[4]))
    };
    Vec::from_iter(settings(text).into_iter().filter_map(pin)).join(" ")
}

/// The pins of a description that gets no warning.
#[track_caller]
fn pins(words: &str) -> String {
    pins_in(run(words).ok())
}

#[test]
fn described_regions_get_every_pool_that_they_can_land_in() {
    assert_eq!(pins("9 16K"), "0:1:0:0=9 0:2:0:0=9 0:4:0:0=9 0:8:0:0=9");
    assert!(run("9 16K").ok().contains("pinned 0:10:0:0 0"));
    assert_eq!(pins("9 16K,odp regions 2 4096"), "0:1:0:0=2 0:2:0:0=2 0:4:0:0=9 0:8:0:0=9");
    assert_eq!(pins("64 5G,dmabuf"), "0:140001:0:0=64");
    assert_eq!(pins("1 1,relaxed"), "0:1:100000:0=1");
    assert!(settings(run("1 1").ok())[0].starts_with("dev pf pinned "));
    assert!(settings(run("1 1 dev mlx5_3").ok())[0].starts_with("dev mlx5_3 pinned "));
}

#[test]
fn a_bad_description_is_refused_with_its_cause() {
    for (words, cause) in [
        ("1", "regions"),
        ("0 1", "count"),
        ("1 2X", "2X"),
        ("1 1,fast", "fast"),
        ("1 1,direct", "data-direct"),
    ] {
        run(words).is_misuse(&[cause]);
    }
}

/// From `reg_user_mr_dmabuf_by_data_direct` in Linux 7.3.8.
#[test]
fn a_data_direct_region_has_wide_entries_and_starts_on_a_page() {
    assert_eq!(pins("5 2M,data-direct"), "1:200:0:0=5");
    assert_eq!(pins("5 2097153,data-direct"), "1:400:0:0=5");
    assert_eq!(pins("5 2M,DMABUF,Data-Direct,relaxed"), "1:200:100000:0=5");
    assert_eq!(pins("5 2M,data-direct,ats"), "1:200:100000:1=5");
    assert_eq!(pins("5 1G,data-direct regions 3 1G,dmabuf"), "0:40001:0:0=3 1:40000:0:0=5");
    // Each table has 512 entries of 16 bytes.
    assert_eq!(pins("5 2M,data-direct --max-memory 24K"), "1:200:0:0=3");
}

#[test]
fn ats_implies_relaxed_ordering_unless_the_regions_are_unordered() {
    for (flags, access_flags) in [
        ("ats", "100000"),
        ("dmabuf,relaxed,ats", "100000"),
        ("unordered,ats", "200000"),
        ("ats,unordered", "200000"),
        ("ats,dmabuf,unordered", "200000"),
        ("ats,unordered,relaxed", "300000"),
    ] {
        let expected = format!("0:200:{access_flags}:1=1 0:400:{access_flags}:1=1");
        assert_eq!(pins(&format!("1 2M,{flags}")), expected, "{flags}");
    }
}

#[test]
fn a_comment_points_to_ats_just_where_a_card_may_use_it() {
    let has_hint = |flags| run(&format!("1 2M,{flags}")).ok().contains("add the flag ats");
    for flags in ["dmabuf,relaxed", "dmabuf,unordered", "data-direct,relaxed"] {
        assert!(has_hint(flags), "{flags}");
    }
    for flags in ["dmabuf", "relaxed", "odp,unordered", "unordered,ats"] {
        assert!(!has_hint(flags), "{flags}");
    }
}

#[test]
fn blocks_follow_the_pages_of_the_described_machine() {
    assert_eq!(pins("7 2M,dmabuf --page-size 64K"), "0:20:0:0=7 0:40:0:0=7");
    assert_eq!(pins("7 128K --page-size=64kb"), "0:1:0:0=7 0:2:0:0=7 0:4:0:0=7");
    // The huge pages of x86-64, of arm64 with its larger pages, of s390x and of POWER9.
    for (options, huge_page_mib) in [
        ("", 2),
        (" --page-size 16K", 32),
        (" --page-size 64K", 512),
        (" --huge-page-size 1M", 1),
        (" --page-size 64K --huge-page-size 2M", 2),
    ] {
        let blocks = 1024 / huge_page_mib;
        let expected = format!("0:{blocks:x}:0:0=7 0:{:x}:0:0=7", 2 * blocks);
        assert_eq!(pins(&format!("7 1G,odp,huge{options}")), expected, "{options}");
    }
}

#[test]
fn a_comment_says_which_pages_were_assumed_or_given() {
    for (words, phrase) in [
        ("1 1G", "assumed pages of 4 KiB"),
        ("1 1G --json", "assumed pages of 4 KiB"),
        ("1 1G,odp,huge", "assumed huge pages of 2 MiB"),
        ("1 1G,odp,huge --page-size 64K", "pages of 64 KiB, as given"),
        ("1 1G,odp,huge --page-size 64K", "assumed huge pages of 512 MiB"),
        ("1 1G,odp,huge --huge-page-size 1M", "huge pages of 1 MiB, as given"),
    ] {
        assert!(run(words).ok().contains(phrase), "{words}: {}", run(words));
    }
    assert!(!run("1 1G,odp").ok().contains("huge"));
    assert!(!run("1 1G --page-size 4K").ok().contains("assumed"));
}

#[test]
fn a_page_size_that_no_machine_has_is_refused() {
    for (options, cause) in [
        ("--page-size 48K", "power of two"),
        ("--page-size 0", "out of range"),
        ("--page-size 64", "4 KiB to 256 KiB"),
        ("--page-size 2M", "4 KiB to 256 KiB"),
        ("--page-size big", "not a size"),
        ("--huge-page-size 3M", "power of two"),
        ("--huge-page-size 512", "out of range"),
        ("--huge-page-size 64K --page-size 64K", "larger than a page"),
    ] {
        let option = options.split(' ').next().unwrap();
        run(&format!("1 1G,odp,huge {options}")).is_misuse(&[option, cause]);
    }
}

#[test]
fn page_sizes_go_only_with_regions() {
    for option in ["--page-size", "--huge-page-size"] {
        Machine::new([]).run(&format!("suggest {option} 64K")).is_misuse(&[option, "'regions'"]);
        Machine::new([]).run(&format!("save {option} 64K")).is_misuse(&[option]);
    }
}

#[test]
fn each_line_of_a_batch_has_its_own_pages() {
    let lines = "suggest regions 1 1G,odp,huge --page-size 64K --huge-page-size 1G\n\
                 suggest regions 2 2M,data-direct --page-size 64K\n\
                 suggest regions 3 2M,data-direct\n";
    let run = Machine::new([]).run_with("--batch FILE", lines);
    assert_eq!(pins_in(run.ok()), "0:1:0:0=1 0:2:0:0=1 1:20:0:0=2 1:200:0:0=3");
}

#[test]
fn a_unit_may_end_in_b_or_ib_in_any_case() {
    for size in ["2M", "2m", "2MB", "2mb", "2Mb", "2MiB", "2mib", "2MIB", "2048kB", "0x200000"] {
        assert_eq!(pins(&format!("1 {size},data-direct")), "1:200:0:0=1", "{size}");
    }
    assert_eq!(pins("5 2M,data-direct --max-memory 16kb"), "1:200:0:0=2");
    // The last B of a hexadecimal number is a digit.
    assert!(run("1 0x1B").ok().contains("27 B"));
    for size in ["MB", "2B", "2Mi", "2MBB", "2MBiB", "2.5MB", "2PB"] {
        run(&format!("1 {size}")).is_misuse(&[size, "not a size"]);
    }
    run("1 16777216TB").is_misuse(&["out of range"]);
}

#[test]
fn what_changes_nothing_gets_one_warning_and_the_same_pins() {
    for (words, without, ignored) in [
        ("8 1G,huge", "8 1G", "'huge'"),
        ("8 1G,dmabuf,huge", "8 1G,dmabuf", "'huge'"),
        ("8 1G,odp,dmabuf", "8 1G,dmabuf", "'odp'"),
        ("8 1G,huge,odp,ats", "8 1G,ats", "'odp,huge'"),
        ("8 1G,data-direct,odp", "8 1G,data-direct", "'odp'"),
        ("8 1G,relaxed,atomic", "8 1G,relaxed", "'atomic'"),
        ("8 1G,odp,lwrite,rwrite,rread", "8 1G,odp", "'lwrite,rwrite,rread'"),
        ("8 1G,odp --huge-page-size 1G", "8 1G,odp", "--huge-page-size"),
    ] {
        let run = run(words);
        run.says(0, &["warning", ignored, "changes nothing"]);
        assert_eq!(run.err().matches("warning").count(), 1, "{run}");
        assert_eq!(pins_in(run.out()), pins(without), "{words}");
    }
}
