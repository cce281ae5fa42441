//! Timestamps, in UTC: a rescue image has no time zone data.

use crate::host::Milliseconds;

/// `2026-01-31T08:00:00.250Z`
pub fn timestamp(since_1970: Milliseconds) -> String {
    let seconds = since_1970 / 1000;
    let (mut year, mut month, mut day) = (1970, 1, seconds / 86400);
    while day >= days_in(year, month) {
        day -= days_in(year, month);
        (year, month) = (year + month / 12, month % 12 + 1);
    }
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!(
        "{year}-{month:02}-{:02}T{hour:02}:{minute:02}:{second:02}.{:03}Z",
        day + 1,
        since_1970 % 1000
    )
}

fn days_in(year: u64, month: u64) -> u64 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
