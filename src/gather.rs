//! A `collect` that costs a tenth of the code.

pub trait Gather: Iterator + Sized {
    /// `collect` treats the first item apart and plans its allocation, anew for every caller.
    fn gather(self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> Gather for I {}
