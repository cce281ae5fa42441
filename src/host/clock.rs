//! Time.

pub type Milliseconds = u64;

pub trait Clock {
    /// Since some fixed moment; never goes back.
    fn now(&self) -> Milliseconds;
    /// Since 1970.
    fn time(&self) -> Milliseconds;
    fn sleep(&self, time: Milliseconds);
}
