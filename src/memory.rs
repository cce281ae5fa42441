//! Running out of memory, as an error.
//!
//! A failed allocation aborts, and only `unsafe` could change that. So before a run's first change,
//! and before it indexes a capture, frmr asks for all that this will take, and gives it back.

use crate::error::Result;
use crate::text::Size;

/// Less than this is never asked for, so that ordinary runs make no extra system call.
const TRIFLE: usize = 32 * 1024;

/// For the caches and buffers that have a fixed bound.
const SLACK: usize = 256 * 1024;

pub fn ensure(bytes: usize) -> Result {
    if bytes < TRIFLE {
        return Ok(());
    }
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes.saturating_add(SLACK));
    // The compiler may drop an allocation that nothing uses.
    std::hint::black_box(&probe);
    reserved.map_err(|_| fatal!("out of memory: this needs about {}", Size(bytes as u64)))
}
