//! frmr's own comments, which also mark the lines that it has written.
//!
//! They are in brackets, as in `# [frmr: 40 spare]`. Whatever follows is a person's.

use crate::rdma::selector::Selector;
use crate::text::cut;

const OPENING: &str = "# [frmr: ";

/// A comment for the end of a line.
pub fn note(text: &str) -> String {
    // A device's name may have a bracket.
    format!("{OPENING}{}]", text.replace(']', "?"))
}

/// A comment on the lines for `id`, for a line of its own.
pub fn remark(id: &Selector, text: &str) -> String {
    format!("{OPENING}dev {id}: {}]", text.replace(']', "?"))
}

/// If `comment` starts with a note, what follows that.
pub fn after_note(comment: &[u8]) -> Option<&[u8]> {
    cut(comment.strip_prefix(OPENING.as_bytes())?, b']').1
}

/// If `comment` starts with a remark: whose lines that is about, and what follows it.
pub fn after_remark(comment: &[u8]) -> Option<(Selector, &[u8])> {
    let (word, rest) = cut(comment.strip_prefix(OPENING.as_bytes())?.strip_prefix(b"dev ")?, b' ');
    Some((Selector::new(word.strip_suffix(b":")?), cut(rest?, b']').1?))
}
