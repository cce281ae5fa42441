//! The access flags of `ib_user_ioctl_verbs.h`, and their short names.

use crate::text::{Text, parts, put};

pub const LOCAL_WRITE: u32 = 1 << 0;
pub const REMOTE_WRITE: u32 = 1 << 1;
pub const REMOTE_ATOMIC: u32 = 1 << 3;
pub const ON_DEMAND: u32 = 1 << 6;
pub const HUGETLB: u32 = 1 << 7;
pub const RELAXED_ORDERING: u32 = 1 << 20;
pub const UNORDERED: u32 = 1 << 21;
pub const ORDERING: u32 = RELAXED_ORDERING | UNORDERED;

/// The bits that Linux 7.3 accepts: 0 to 9, and 20 to 29.
pub const SUPPORTED: u32 = 0x3ff0_03ff;

/// Those of the supported bits, from the lowest up.
const NAMES: &[u8] =
    b"lwrite rwrite rread atomic bind zero odp huge gflush pflush relaxed unordered";

fn flag(position: usize) -> u32 {
    1 << if position < 10 { position } else { position + 10 }
}

pub fn by_name(word: &[u8]) -> Option<u32> {
    parts(NAMES, b' ').position(|name| name.eq_ignore_ascii_case(word)).map(flag)
}

/// Such as `atomic,relaxed`, or `-` for none.
pub fn put_names(text: &mut Vec<u8>, flags: u32) {
    let (mut unnamed, mut separator) = (flags, "");
    for (position, name) in parts(NAMES, b' ').enumerate() {
        if flags & flag(position) != 0 {
            unnamed &= !flag(position);
            text.put(std::mem::replace(&mut separator, ","));
            text.extend_from_slice(name);
        }
    }
    if unnamed != 0 {
        put!(text, "{separator}0x{:x}", u64::from(unnamed));
    }
    if flags == 0 {
        text.push(b'-');
    }
}
