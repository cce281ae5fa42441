//! Runs a command as `time` does, and waits for it.
//!
//! `time` ignores the keyboard's signals while it waits, which takes `unsafe` here. But a terminal
//! sends them only to the process group in its foreground, so frmr waits in another group.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::fs::OFlags;
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use rustix::termios;

use super::file;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(u8),
    Killed {
        signal: u8,
    },
    NotStarted(Errno),
    /// The kernel keeps no status for a parent that was started with `SIGCHLD` ignored.
    Unknown,
}

/// The command has frmr's streams, environment and mask of signals.
pub fn run(program: &[u8], arguments: &[Vec<u8>]) -> Ending {
    let mut command = Command::new(OsStr::from_bytes(program));
    command.args(arguments.iter().map(|argument| OsStr::from_bytes(argument)));
    let groups = Groups::part();
    if let Some(groups) = &groups {
        command.process_group(groups.commands.as_raw_pid());
    }
    match command.spawn() {
        Ok(child) => wait(Pid::from_child(&child), groups.as_ref()),
        Err(error) => Ending::NotStarted(Errno::from_io_error(&error).unwrap_or(Errno::INVAL)),
    }
}

fn wait(child: Pid, groups: Option<&Groups>) -> Ending {
    let wait = || process::waitpid(Some(child), WaitOptions::UNTRACED);
    while let Ok(Some((_, status))) = retry_on_intr(wait) {
        if let Some(code) = status.exit_status() {
            return Ending::Exited(code as u8);
        }
        if let Some(signal) = status.terminating_signal() {
            return Ending::Killed { signal: signal as u8 };
        }
        if let (Some(groups), Some(signal)) = (groups, status.stopping_signal()) {
            groups.stop_too(signal);
        }
    }
    Ending::Unknown
}

/// The process groups of the command and of frmr. Dropping this brings frmr back to the first.
struct Groups {
    commands: Pid,
    own: Pid,
    _placeholders: [Placeholder; 2],
}

impl Groups {
    /// `None` without a terminal, or without `/proc`.
    fn part() -> Option<Self> {
        let terminal = file::open(b"/dev/tty", OFlags::NONBLOCK).ok()?;
        termios::tcgetpgrp(&terminal).ok()?;
        let (stayer, founder) = (Placeholder::start(false)?, Placeholder::start(true)?);
        let (old, new) = (process::getpgrp(), founder.0);
        let (commands, own) = match process::setpgid(None, Some(new)) {
            Ok(()) => (old, new),
            // A session's leader cannot leave its group, so the other one gets the terminal.
            Err(_) => termios::tcsetpgrp(&terminal, new).map(|()| (new, old)).ok()?,
        };
        Some(Self { commands, own, _placeholders: [stayer, founder] })
    }

    /// The shell watches frmr to learn that its job has stopped, and continues the job's group.
    fn stop_too(&self, signal: i32) {
        let _ = process::setpgid(None, Some(self.commands));
        let _ = process::kill_process(process::getpid(), Signal::TSTP);
        // Without a shell that could continue it, frmr has not stopped, and nor should the command.
        if signal == Signal::TSTP.as_raw() {
            let _ = process::kill_process_group(self.commands, Signal::CONT);
        }
        let _ = process::setpgid(None, Some(self.own));
    }
}

impl Drop for Groups {
    fn drop(&mut self) {
        let _ = process::setpgid(None, Some(self.commands));
    }
}

/// A child that has ended and is not yet reaped. Only a group that has a member can be joined.
struct Placeholder(Pid);

impl Placeholder {
    fn start(is_in_new_group: bool) -> Option<Self> {
        let mut command = Command::new("/proc/self/exe");
        command.arg("--version").stdout(Stdio::piped());
        if is_in_new_group {
            command.process_group(0);
        }
        let child = command.spawn().ok()?;
        let (pid, ended) = (Pid::from_child(&child), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        retry_on_intr(|| process::waitid(WaitId::Pid(pid), ended)).ok().map(|_| Self(pid))
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let _ = process::waitpid(Some(self.0), WaitOptions::empty());
    }
}
