//! Counts, sizes and durations.

use std::ops::RangeInclusive;

use crate::error::Result;
use crate::host::Milliseconds;
use crate::text::{BadNumber, Inert, Size, cut, parse_digits, parse_number};

/// In milliseconds a longer period overflows 32 bits, and the kernel ages at once.
const MAX_SECONDS: u64 = 4_294_967;

pub fn count(what: &str, word: &[u8], min: u64, max: u64) -> Result<u64> {
    match parse_digits(word, 10) {
        Ok(count) if (min..=max).contains(&count) => Ok(count),
        Err(BadNumber::Malformed) => Err(usage!(
            "{what} '{}' is not a whole number: write decimal digits alone, such as 25000",
            Inert(word)
        )),
        _ => Err(usage!("{what} {} is out of range: it goes from {min} to {max}", Inert(word))),
    }
}

/// Bytes, or a number that ends in `K`, `M`, `G` or `T`, as in `2M`, `2MB` or `2MiB`, in any case.
pub fn size(what: &str, word: &[u8], min: u64) -> Result<u64> {
    match parse_size(word) {
        Ok(size) if size >= min => Ok(size),
        Err(BadNumber::Malformed) => Err(usage!(
            "{what} '{}' is not a size: write bytes, or a whole number and K, M or G, such as 64K",
            Inert(word)
        )),
        _ => Err(usage!("{what} {} is out of range", Inert(word))),
    }
}

pub fn page_size(what: &str, word: &[u8], range: RangeInclusive<u64>) -> Result<u64> {
    match size(what, word, 0)? {
        size if !range.contains(&size) => Err(usage!(
            "{what} {} is out of range: it goes from {} to {}",
            Inert(word),
            Size(*range.start()),
            Size(*range.end())
        )),
        size if size.is_power_of_two() => Ok(size),
        _ => Err(usage!("{what} {} is not a power of two", Inert(word))),
    }
}

pub fn parse_size(word: &[u8]) -> Result<u64, BadNumber> {
    let word = word.to_ascii_lowercase();
    if let [digits @ .., unit, b'i', b'b'] | [digits @ .., unit, b'b'] | [digits @ .., unit] =
        word.as_slice()
        && let Some(power) = b"kmgt".iter().position(|it| it == unit)
    {
        parse_digits(digits, 10)?.checked_mul(1024 << (10 * power)).ok_or(BadNumber::TooLarge)
    } else {
        parse_number(&word, 10)
    }
}

/// Seconds, or a number that ends in `s`, `m`, `h` or `d`; with up to three decimals.
pub fn duration(what: &str, word: &[u8]) -> Result<Milliseconds> {
    let (number, unit) = match word {
        [number @ .., b's' | b'S'] => (number, 1),
        [number @ .., b'm' | b'M'] => (number, 60),
        [number @ .., b'h' | b'H'] => (number, 3600),
        [number @ .., b'd' | b'D'] => (number, 86400),
        number => (number, 1),
    };
    let (whole, decimals) = cut(number, b'.');
    let decimals = decimals.unwrap_or(b"0");
    let mut thousandths = [whole, decimals].concat();
    thousandths.resize(whole.len() + 3, b'0');
    let parsed = if !number.is_empty() && (1..=3).contains(&decimals.len()) {
        parse_digits(&thousandths, 10)
    } else {
        Err(BadNumber::Malformed)
    };
    match parsed.map(|thousandths| thousandths.saturating_mul(unit)) {
        Ok(time) if time <= MAX_SECONDS * 1000 => Ok(time),
        Err(BadNumber::Malformed) => Err(usage!(
            "{what} '{}' is not a duration: write seconds, or a number and s, m, h or d, such as \
             90 or 2m",
            Inert(word)
        )),
        _ => Err(usage!("{what} {} is too long: the most is {MAX_SECONDS} seconds", Inert(word))),
    }
}

pub fn aging_period(word: &[u8]) -> Result<u32> {
    match duration("the aging period", word)? {
        // `1.000` is a thousand to some.
        _ if cut(word, b'.').1.is_some() => {
            Err(usage!("the aging period '{}' is a fraction: write a whole number", Inert(word)))
        }
        0 => Err(usage!(
            "the aging period cannot be 0: the least is 1 second, which frees idle handles soon"
        )),
        time => Ok((time / 1000) as u32),
    }
}
