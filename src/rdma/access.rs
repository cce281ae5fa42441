//! The access flags of `ib_user_ioctl_verbs.h`, and their short names.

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

const NAMES: [(u32, &str); 12] = [
    (LOCAL_WRITE, "lwrite"),
    (REMOTE_WRITE, "rwrite"),
    (1 << 2, "rread"),
    (REMOTE_ATOMIC, "atomic"),
    (1 << 4, "bind"),
    (1 << 5, "zero"),
    (ON_DEMAND, "odp"),
    (HUGETLB, "huge"),
    (1 << 8, "gflush"),
    (1 << 9, "pflush"),
    (RELAXED_ORDERING, "relaxed"),
    (UNORDERED, "unordered"),
];

pub fn by_name(word: &[u8]) -> Option<u32> {
    NAMES.iter().find(|(_, name)| name.as_bytes().eq_ignore_ascii_case(word)).map(|&(flag, _)| flag)
}

/// Such as `atomic,relaxed`, or `-` for none.
pub fn names(flags: u32) -> String {
    let named = NAMES.iter().filter(|(flag, _)| flags & flag != 0);
    let mut names: Vec<String> = named.map(|&(_, name)| name.into()).collect();
    let unnamed = NAMES.iter().fold(flags, |rest, (flag, _)| rest & !flag);
    if unnamed != 0 {
        names.push(format!("{unnamed:#x}"));
    }
    if names.is_empty() { "-".into() } else { names.join(",") }
}
