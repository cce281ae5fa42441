//! The one error type, and the exit status that follows from it.

use std::fmt;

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
pub enum ExitStatus {
    Success,
    Failure,
    /// The command line or a file is wrong, and nothing was changed.
    Usage,
    /// `--check` found something that is not as it should be.
    CheckFailed,
    /// That of the command which `measure` has run. No failure of frmr's takes its place.
    OfCommand(u8),
}

impl ExitStatus {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Usage => 2,
            Self::CheckFailed => 3,
            Self::OfCommand(code) => code,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Usage,
    Fatal,
    /// The request needs `CAP_NET_ADMIN`.
    Unprivileged,
    /// The kernel is too old for the request.
    Unsupported,
    /// Nobody reads our output any more, which is no fault.
    ClosedPipe,
    Failure,
    /// The device has gone since it was listed.
    Removed,
    /// The card's firmware gave no answer in time.
    Silent,
    /// The device lists no pool and turns valid settings down.
    NoPools,
    /// The kernel gave no socket.
    Unopened(Errno),
    /// The kernel turned a request down.
    Refused(Errno),
    /// The kernel began a dump and ended it with an error.
    Aborted(Errno),
}

/// It is boxed because every attribute of every row returns a `Result`.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    cause: Cause,
    message: String,
}

impl Error {
    /// Names from outside must enter `message` through [`crate::text::Inert`].
    pub fn new(cause: Cause, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { cause, message: message.to_string() }))
    }

    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// The kernel's answer to a request or a dump, if that is the cause.
    pub fn errno(&self) -> Option<Errno> {
        match self.cause() {
            Cause::Refused(errno) | Cause::Aborted(errno) => Some(errno),
            _ => None,
        }
    }

    /// The same error, saying where it happened.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.cause(), format_args!("{place}: {self}"))
    }

    /// The same error, with the words that `rdma` has for it. Scripts search for those.
    pub fn with_words_of(self, errno: Errno) -> Self {
        Self::new(self.cause(), format_args!("{self} ({})", Strerror(errno).words()))
    }

    pub fn with_cause(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    pub fn ends_command(&self) -> bool {
        matches!(
            self.cause(),
            Cause::Usage
                | Cause::Fatal
                | Cause::Unprivileged
                | Cause::Unsupported
                | Cause::ClosedPipe
        )
    }

    pub fn exit_status(&self) -> ExitStatus {
        match self.cause() {
            Cause::Usage => ExitStatus::Usage,
            Cause::ClosedPipe => ExitStatus::Success,
            _ => ExitStatus::Failure,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// An error number in glibc's words, whichever C library frmr is linked with.
pub struct Strerror(pub Errno);

/// The errors that a driver may give and that musl words differently.
const GLIBC_WORDS: [(Errno, &str); 12] = [
    (Errno::ADDRINUSE, "Address already in use"),
    (Errno::ADDRNOTAVAIL, "Cannot assign requested address"),
    (Errno::BUSY, "Device or resource busy"),
    (Errno::IO, "Input/output error"),
    (Errno::MFILE, "Too many open files"),
    (Errno::MSGSIZE, "Message too long"),
    (Errno::NAMETOOLONG, "File name too long"),
    (Errno::NOMEM, "Cannot allocate memory"),
    (Errno::OPNOTSUPP, "Operation not supported"),
    (Errno::OVERFLOW, "Value too large for defined data type"),
    (Errno::RANGE, "Numerical result out of range"),
    (Errno::TIMEDOUT, "Connection timed out"),
];

impl Strerror {
    /// Without the number.
    pub fn words(&self) -> String {
        if let Some((_, words)) = GLIBC_WORDS.iter().find(|(errno, _)| *errno == self.0) {
            return words.to_string();
        }
        let text = std::io::Error::from(self.0).to_string();
        text.split(" (os error").take(1).collect()
    }
}

impl fmt::Display for Strerror {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (os error {})", self.words(), self.0.raw_os_error())
    }
}
