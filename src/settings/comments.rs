//! Tells frmr's own comments from a person's.
//!
//! frmr puts its comments in brackets, as in `# [frmr: 40 spare]`. Whatever follows is a person's.
//! Earlier releases had no such mark, so their comments are known by their wording.

use crate::rdma::selector::Selector;
use crate::text::cut;

const OPENING: &str = "# [frmr: ";

/// What earlier releases wrote behind a pin, with `N` for a number or a key, and `U` for a unit.
const OLD_NOTES: [&str; 7] = [
    "peak N in N",
    "N spare",
    "N regions of N U",
    "N regions of N U (on a card with ATS, add the flag ats)",
    "from an earlier run",
    "holds only N now",
    "keeps overlapping pools from appearing",
];

/// What they wrote only after one of those.
const OLD_SEQUELS: [&str; 3] = ["N in N", "N more pools", "more"];

/// What they wrote on a line of its own, after `# dev DEV: `.
const OLD_REMARKS: [&str; 13] = [
    "total N handles, for peaks that add up to N and N headroom",
    "total N handles with about N U of tables; this run counted N regions and N headroom",
    "a region's pool can differ at each boot, so it counts in several",
    "left out N handles of N to stay under the cap",
    "no pool that can be pinned has been used",
    "no pool is pinned",
    "the aging period cannot be read back, so it is not saved",
    "warning: cannot pin N (peak N netlink cannot name it",
    "warning: cannot pin N (peak N it is too large",
    "warning: cannot pin N (peak N the pool is the kernel's own",
    "warning: cannot pin N (peak N the pool is too large",
    "warning: that is near or above the device's limit of N regions, which idle handles use up too",
    "warning: that is near or above the device's limit of N regions, which idle handles count \
     towards",
];

const UNITS: [&str; 8] = ["B", "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/// frmr's comment for the end of a line.
pub fn note(text: &str) -> String {
    // A device's name may have a bracket.
    format!("{OPENING}{}]", text.replace(']', "?"))
}

/// frmr's comment on the lines for `id`, for a line of its own.
pub fn remark(id: &Selector, text: &str) -> String {
    format!("{OPENING}dev {id}: {}]", text.replace(']', "?"))
}

/// How many bytes at the start of `comment` are frmr's note. `save` once wrote a device's name
/// and nothing else, so `is_device` has to tell that from a person's word.
pub fn note_length(comment: &[u8], is_device: impl Fn(&[u8]) -> bool) -> usize {
    if comment.starts_with(OPENING.as_bytes()) {
        return through_bracket(comment, 0).unwrap_or(0);
    }
    // The device may have had another name then, but one with a number.
    let is_name = |word: &[u8]| is_device(word) || word.iter().any(u8::is_ascii_digit);
    let is_own = |text: &[u8]| is_device(text) || is_old_note(&shape(after_name(text, is_name)));
    let text = before_next_comment(comment);
    if text.strip_prefix(b"# ").is_some_and(is_own) { text.len() } else { 0 }
}

/// If `comment` starts with frmr's remark: whose lines that is about, and its length.
pub fn remark_in(comment: &[u8]) -> Option<(Selector, usize)> {
    let marked = comment.strip_prefix(OPENING.as_bytes());
    let old = before_next_comment(comment);
    let (word, rest) = cut(marked.or(old.strip_prefix(b"# "))?.strip_prefix(b"dev ")?, b' ');
    let (id, rest) = (Selector::new(word.strip_suffix(b":")?), rest?);
    if marked.is_some() {
        return Some((id, through_bracket(comment, comment.len() - rest.len())?));
    }
    let shape = shape(after_name(rest, |word| word != b"warning"));
    OLD_REMARKS.contains(&shape.as_str()).then_some((id, old.len()))
}

/// The length of `comment` up to and with the first closing bracket from `start` on.
fn through_bracket(comment: &[u8], start: usize) -> Option<usize> {
    Some(start + comment.iter().skip(start).position(|&byte| byte == b']')? + 1)
}

fn before_next_comment(comment: &[u8]) -> &[u8] {
    let next = comment.iter().skip(1).position(|&byte| byte == b'#');
    comment.split_at(next.map_or(comment.len(), |next| next + 1)).0.trim_ascii_end()
}

fn is_old_note(shape: &str) -> bool {
    let mut parts = shape.split(" + ").flat_map(|part| part.split(" and "));
    parts.next().is_some_and(|first| OLD_NOTES.contains(&first))
        && parts.all(|part| OLD_NOTES.contains(&part) || OLD_SEQUELS.contains(&part))
}

/// `text` without the `NAME: ` that it may start with.
fn after_name(text: &[u8], is_name: impl Fn(&[u8]) -> bool) -> &[u8] {
    let (first, rest) = cut(text, b' ');
    rest.filter(|_| first.strip_suffix(b":").is_some_and(is_name)).unwrap_or(text)
}

/// `text` in the form of the tables above.
fn shape(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text).replace(", and ", " and ");
    let words = text.split(' ').map(|word| match word {
        _ if word.starts_with(|first: char| first.is_ascii_digit()) => "N",
        _ if UNITS.contains(&word) => "U",
        _ => word,
    });
    Vec::from_iter(words).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_ends_where_a_person_begins() {
        for (own, persons) in [
            ("# [frmr: mlx5_0, up to 64 KiB: 40 spare]", ""),
            ("# [frmr: 40 spare]", " too few [really]"),
            ("# mlx5_0", ""),
            ("# hca7: peak 5 in 0:c:0:0 + peak 2 in 0:10:0:0 + more, and 3 spare", "  # mine"),
            ("# mlx5_0: from an earlier run, and 3 spare", ""),
            ("# mlx5_0: peak 5 in 0:c:0:0 + 2 in 0:10:0:0 + 3 more pools", ""),
            ("# 9 regions of 2 MiB", ""),
            ("", "# more"),
            ("", "# 500 regions of 48K"),
            ("", "# NCCL: 500 regions of 48 KiB"),
            ("", "# important"),
            ("", "# mlx5_0: 40 spare, says the vendor"),
            ("", "# [frmr: never closed"),
            ("", "#"),
        ] {
            let comment = format!("{own}{persons}");
            let length = note_length(comment.as_bytes(), |word| word == b"mlx5_0");
            assert_eq!(length, own.len(), "{comment}");
        }
    }

    #[test]
    fn a_remark_names_its_devices() {
        let glob = Selector::new(b"mlx5_[01]");
        let own = remark(&glob, "a[b]: no pool is pinned");
        assert_eq!(remark_in(format!("{own} but why?").as_bytes()), Some((glob, own.len())));
        let old = b"# dev pf: left out 9 handles of 0:10:0:0 to stay under the cap";
        assert_eq!(remark_in(old), Some((Selector::new(b"pf"), old.len())));
        assert_eq!(remark_in(b"# dev pf: do not raise these, see ticket 4711"), None);
    }
}
