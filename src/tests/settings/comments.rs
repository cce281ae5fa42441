//! Where frmr's comments end.

use crate::rdma::selector::Selector;
use crate::settings::comments::*;

#[test]
fn a_person_begins_after_the_bracket() {
    assert_eq!(after_note(b"# [frmr: 40 spare] few [really]"), Some(&b" few [really]"[..]));
    for persons in ["# mlx5_0: 40 spare", "# [frmr: never closed", "#", ""] {
        assert_eq!(after_note(persons.as_bytes()), None, "{persons}");
    }
    let glob = Selector::new(b"mlx5_[01]");
    let comment = remark(&glob, "a[b]: no pool is pinned") + " but why?";
    assert_eq!(after_remark(comment.as_bytes()), Some((glob, &b" but why?"[..])));
    assert_eq!(after_remark(b"# dev pf: no pool is pinned"), None);
}
