//! The one error type, and the exit status that follows from it.

use std::fmt;
use std::mem::discriminant;

use rustix::io::Errno;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// An error in what the user wrote.
macro_rules! usage {
    ($($message:tt)*) => {
        $crate::error::Error::new($crate::error::Cause::Usage, format_args!($($message)*))
    };
}

/// An error in doing what the user wrote.
macro_rules! failure {
    ($($message:tt)*) => {
        $crate::error::Error::new($crate::error::Cause::Failure, format_args!($($message)*))
    };
}

/// A failure that trying the next device or setting would only repeat.
macro_rules! fatal {
    ($($message:tt)*) => {
        $crate::error::Error::new($crate::error::Cause::Fatal, format_args!($($message)*))
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    Failure = 1,
    Usage = 2,
    /// `apply --check` found pins that differ from the file.
    Differs = 3,
}

/// Those that end a command come first.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Usage,
    Fatal,
    /// The kernel is too old for the request.
    Unsupported,
    /// Nobody reads our output any more, which is no fault.
    ClosedPipe,
    Failure,
    /// The device has gone since it was listed.
    Removed,
    /// The device lists no pool and turns valid settings down.
    NoPools,
    /// The kernel gave no socket.
    Unopened(Errno),
    /// The kernel turned a request down.
    Refused(Errno),
    /// The kernel began a dump and ended it with an error.
    Aborted(Errno),
}

impl PartialEq for Cause {
    // One side is always a constant, so inlined this is smaller than a call.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unopened(a), Self::Unopened(b))
            | (Self::Refused(a), Self::Refused(b))
            | (Self::Aborted(a), Self::Aborted(b)) => a == b,
            _ => discriminant(self) == discriminant(other),
        }
    }
}

/// Boxed, so that a `Result<()>` is one register.
#[derive(Debug)]
pub struct Error(Box<(Cause, String)>);

impl Error {
    /// Names from outside must enter `message` through [`crate::text::Inert`].
    #[cold]
    #[inline(never)]
    pub fn new(cause: Cause, message: fmt::Arguments) -> Self {
        Self(Box::new((cause, fmt::format(message))))
    }

    pub fn cause(&self) -> Cause {
        self.0.0
    }

    /// The same error, saying where it happened.
    pub fn at(self, place: &dyn fmt::Display) -> Self {
        Self::new(self.cause(), format_args!("{place}: {self}"))
    }

    pub fn with_cause(mut self, cause: Cause) -> Self {
        self.0.0 = cause;
        self
    }

    pub fn ends_command(&self) -> bool {
        matches!(self.cause(), Cause::Usage | Cause::Fatal | Cause::Unsupported | Cause::ClosedPipe)
    }

    pub fn status(&self) -> Status {
        match self.cause() {
            Cause::Usage => Status::Usage,
            Cause::ClosedPipe => Status::Success,
            _ => Status::Failure,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// An error number in the C library's words.
pub struct Reason(pub Errno);

impl fmt::Display for Reason {
    // Inlined, this sheds the words for every other kind of `io::Error`.
    #[cfg_attr(for_size, optimize(speed))]
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        std::io::Error::from(self.0).fmt(f)
    }
}
