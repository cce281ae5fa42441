//! What one owner holds.

/// How many objects of each kind, and how much memory its regions register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holdings {
    pub pd: u64,
    pub cq: u64,
    pub qp: u64,
    pub cm_id: u64,
    pub mr: u64,
    pub ctx: u64,
    pub srq: u64,
    pub bytes: u64,
}
