//! Runs a command as `time` does, and waits for it.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rustix::io::Errno;
use rustix::process::Pid;

use super::signals;

/// The command has frmr's streams and environment, and gets the signals that are sent to frmr.
/// Gives its exit status as a shell would.
pub fn run(program: &[u8], arguments: &[Vec<u8>]) -> Result<u8, Errno> {
    let program = OsStr::from_bytes(program);
    let arguments = arguments.iter().map(|argument| OsStr::from_bytes(argument));
    signals::catch_for_child();
    let started = match Command::new(program).args(arguments.clone()).spawn().map_err(errno) {
        // Only a shell runs a script that has no `#!` line.
        Err(Errno::NOEXEC) => Command::new("/bin/sh")
            .args(["-c", r#"exec "$0" "$@""#])
            .arg(program)
            .args(arguments)
            .spawn()
            .map_err(|_| Errno::NOEXEC),
        started => started,
    };
    let mut child = started?;
    signals::forward_to(Some(Pid::from_child(&child)));
    let ended = child.wait();
    signals::forward_to(None);
    let status = ended.map_err(errno)?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8)
}

fn errno(error: io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::INVAL)
}
