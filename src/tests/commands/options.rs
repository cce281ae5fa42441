//! Splitting the options from the words.

use crate::cli::{Options, Tool};

/// The other words and the value of `--batch`, or the error.
fn split(line: &[u8]) -> String {
    let arguments = line.split(|&byte| byte == b' ').map(<[u8]>::to_vec).collect();
    match Options::default().parse(arguments) {
        Ok((options, words)) => {
            let both = [words.join(&b' '), options.batch.unwrap_or_default()].join(&b'|');
            String::from_utf8_lossy(&both).into_owned()
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn an_abbreviation_that_fits_two_options_is_an_error_except_for_rdma() {
    for word in ["--f", "--fo", "--d", "--p", "--pr", "--v", "--o", "--r", "--h", "--he"] {
        assert!(split(word.as_bytes()).contains("is ambiguous: it fits --"), "{word}");
        assert!(Options::new(Tool::Rdma).parse(vec![word.into()]).is_ok(), "{word}");
    }
    assert_eq!(split(b"--fo"), "'--fo' is ambiguous: it fits --force, --follow");
    assert_eq!(split(b"--for --de --pre --j"), "|");
}

#[test]
fn options_are_split_from_words_and_values() {
    for line in ["-b x a", "a -jbx", "-b=x a", "--batch=x a", "a --ba x"] {
        assert_eq!(split(line.as_bytes()), "a|x", "{line}");
    }
    assert_eq!(split(b"- -1 -- -j --"), "- -1 -j --|");
    assert_eq!(split(b"-b -- -j"), "|--");
    assert_eq!(split(b"-pj=x"), "--json takes no value");
    assert_eq!(split(b"-b= x"), "--batch needs a value after it");
    assert_eq!(split(b"--wait"), "--wait needs a value after it");
    assert!(split("-jéx".as_bytes()).starts_with("unknown option '-é';"));
    assert!(split(b"--a\xff=1").starts_with("unknown option '--a\u{fffd}';"));
}
