//! Settings files as people save them.

use crate::tests::support::*;

const CLEAN: &str = "aging 120\ndev all pinned 0:1000:0:0 25000\ndev mlx5_0 pinned 0:a:0:0 7\n";

#[track_caller]
fn assert_reads_as_clean(file: impl AsRef<[u8]>) {
    let machine = Machine::new([Device::cold(0), Device::cold(1)]);
    machine.apply(file).ok_at_a_cost();
    assert_eq!(
        [machine.pins(0), machine.pins(1)],
        ["0:a:0:0=7 0:1000:0:0=25000", "0:1000:0:0=25000"]
    );
    assert_eq!([0, 1].map(|position| machine.pools(position).aging_period), [120; 2]);
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, phrases: &[&str]) {
    Machine::new([Device::cold(0)]).apply(file).is_misuse(phrases);
}

#[test]
fn any_line_ends() {
    for file in [CLEAN, CLEAN.trim_end(), &CLEAN.replace('\n', "\r\n"), &CLEAN.replace('\n', "\r")]
    {
        assert_reads_as_clean(file);
    }
}

#[test]
fn a_byte_order_mark() {
    assert_reads_as_clean(format!("\u{feff}{CLEAN}"));
    assert_reads_as_clean(format!("\u{feff}# saved on Windows\r\n\u{feff}{CLEAN}"));
}

#[test]
fn any_spacing() {
    for space in ["\t", "  \t ", "\u{a0}", " \\\n ", " \\\r\n"] {
        assert_reads_as_clean(CLEAN.replace(' ', space));
    }
    assert_reads_as_clean(CLEAN.replace('\n', " \n\n\t\n  "));
}

#[test]
fn comments() {
    assert_reads_as_clean(CLEAN.replace('\n', "  # don't \"touch\n"));
    assert_reads_as_clean(CLEAN.replace('\n', "#pinned 0:1:0:0 1\n"));
    assert_reads_as_clean([b"# gr\xfcn, in Latin-1 \\\n", CLEAN.as_bytes()].concat());
}

#[test]
fn keywords_in_any_case() {
    assert_reads_as_clean(CLEAN.to_uppercase().replace("MLX5", "mlx5").replace("120", "2M"));
}

#[test]
fn lines_pasted_from_a_shell() {
    for start in
        ["set", "frmr set", "rdma resource set frmr_pools", "frmr res set frmr", "FRMR SET"]
    {
        assert_reads_as_clean(String::from_iter(
            CLEAN.lines().map(|line| format!("{start} {line}\n")),
        ));
    }
    assert_reads_as_clean(CLEAN.replace("all", "'mlx5_*'").replace("mlx5_0", "\"mlx5_0\""));
}

#[test]
fn an_ambiguous_number_stops_everything() {
    for count in ["25,000", "25.000", "25 000", "25k", "2.5e4", "25_000", "25'000"] {
        assert_refused(CLEAN.replace("25000", count), &["input:2:"]);
    }
    assert_refused(CLEAN.replace("25000", "25,000"), &["'25,000' is not a whole number"]);
    assert_refused(CLEAN.replace("120", "1.200"), &["input:1:", "1.200"]);
}

#[test]
fn utf_16_is_named() {
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        for file in [CLEAN, &format!("\u{feff}{CLEAN}")] {
            assert_refused(
                Vec::from_iter(file.encode_utf16().flat_map(encode)),
                &["input:1:", "UTF-16"],
            );
        }
    }
}

#[test]
fn an_error_has_its_line() {
    for end in ["\n", "\r\n", "\r"] {
        let file = ["# one", "", "aging \\", "5", "pinnned 0:1:0:0 1"].join(end);
        assert_refused(file, &["input:5:", "'pinnned'"]);
    }
    assert_refused("aging 5\ndev 'mlx5_0 aging 5\n", &["input:2:", "quote"]);
    assert_refused("aging 5 \\", &["backslash"]);
}

#[test]
fn a_missing_file_is_named() {
    let scratch = Scratch::new();
    let run = Machine::new([]).run_on("apply FILE", &scratch.path("absent.conf"));
    run.says(1, &["absent.conf", "No such file"]);
}

#[test]
fn a_file_may_have_1_mib() {
    let mut file = format!("#{}\n", "-".repeat(1022)).repeat(1024);
    file.replace_range(..CLEAN.len() + 1, &format!("{CLEAN}#"));
    assert_reads_as_clean(&file);
    assert_refused(file + "\n", &["input", "1 MiB"]);
}

#[test]
fn a_line_may_have_64_kib() {
    assert_reads_as_clean(format!("{}\n{CLEAN}", "#".repeat(65_536)));
    assert_refused(format!("\n{}\n", "#".repeat(65_537)), &["input:2:", "longer than"]);
    assert_refused("aging 5 \\\n".repeat(7000) + "\n", &["longer than"]);
}

#[test]
fn a_file_may_name_4096_devices() {
    let file =
        |count| String::from_iter((0..count).map(|number| format!("dev d{number} aging 5\n")));
    Machine::new([]).apply(file(4096)).says(1, &["input:1:", "input:4096:"]);
    assert_refused(file(4097), &["input:4097:", "more than 4096"]);
}
