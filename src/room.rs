//! Running out of memory, as an error.
//!
//! A failed allocation aborts, and only `unsafe` could change that. So before each step whose
//! memory grows with the input, frmr asks for all of it at once, and gives it back.

use crate::error::Result;

/// Less than this is never asked for, so that ordinary runs make no extra system call.
pub const TRIFLE: usize = 32 * 1024;

/// For the caches and buffers that have a fixed bound.
const SLACK: usize = 256 * 1024;

/// Checks that `count` things of about `bytes_each` fit.
#[inline(never)]
pub fn ensure(count: usize, bytes_each: usize) -> Result {
    let (bytes, mut probe) = (count.saturating_mul(bytes_each), Vec::<u8>::new());
    if bytes >= TRIFLE && probe.try_reserve_exact(bytes.saturating_add(SLACK)).is_err() {
        return Err(fatal!("out of memory: this needs about {}", crate::text::Size(bytes as u64)));
    }
    std::hint::black_box(&probe);
    Ok(())
}

/// For a list that has just grown to `length`: checks now and then that it can double.
#[inline(never)]
pub fn ensure_growth(length: usize, bytes_each: usize) -> Result {
    if length >= 128 && length.is_power_of_two() { ensure(length, bytes_each) } else { Ok(()) }
}
