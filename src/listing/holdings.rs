//! What one owner holds.

/// How many objects of each kind, and how much memory its regions register.
/// A kind that the kernel is too old to list is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holdings {
    pub pd: Option<u64>,
    pub cq: Option<u64>,
    pub qp: Option<u64>,
    pub cm_id: Option<u64>,
    pub mr: Option<u64>,
    pub ctx: Option<u64>,
    pub srq: Option<u64>,
    pub bytes: u64,
}

impl Holdings {
    /// Nothing of the same kinds.
    pub fn emptied(self) -> Self {
        let Self { pd, cq, qp, cm_id, mr, ctx, srq, bytes: _ } = self;
        let [pd, cq, qp, cm_id, mr, ctx, srq] =
            [pd, cq, qp, cm_id, mr, ctx, srq].map(|count| count.and(Some(0)));
        Self { pd, cq, qp, cm_id, mr, ctx, srq, bytes: 0 }
    }
}
