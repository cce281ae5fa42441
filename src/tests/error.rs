//! The words for error numbers.

#![cfg(target_env = "gnu")]

use rustix::io::Errno;

use crate::error::Strerror;

#[test]
fn the_words_are_glibcs() {
    for errno in (1..134).map(Errno::from_raw_os_error) {
        assert_eq!(Strerror(errno).to_string(), std::io::Error::from(errno).to_string());
    }
}
