//! Signal handlers, which neither std nor rustix offers. This is all of frmr's `unsafe`.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use rustix::fs::{self, Mode, OFlags};
use rustix::process::{self, Pid, Signal};
use rustix::termios;

const SIG_DFL: usize = 0;
const SIG_IGN: usize = 1;

// SAFETY: POSIX declares both so, and on Linux a handler has the size of a `usize`.
unsafe extern "C" {
    fn signal(number: c_int, handler: usize) -> usize;
    safe fn _exit(status: c_int) -> !;
}

/// Those with which people and supervisors end a job, or tell it something.
const FORWARDED: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];

/// The process that signals go to, or 0.
static RECIPIENT: AtomicI32 = AtomicI32::new(0);
/// The latest signal that has not been passed on, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// A signal that frmr was started to ignore stays ignored, so that a child inherits that.
fn catch(caught: Signal, handler: extern "C" fn(c_int)) {
    // SAFETY: this file's handlers only use atomics and make system calls that POSIX allows in a
    // handler. They neither allocate nor lock.
    unsafe {
        if signal(caught.as_raw(), handler as usize) == SIG_IGN {
            signal(caught.as_raw(), SIG_IGN);
        }
    }
}

/// The kernel gives a container's first process only the signals that it catches.
pub fn end_on_signals_as_init() {
    extern "C" fn end(number: c_int) {
        _exit(128 + number)
    }
    if process::getpid().is_init() {
        [Signal::HUP, Signal::INT, Signal::TERM].into_iter().for_each(|it| catch(it, end));
    }
}

/// From now on signals do not end frmr, but are kept for [`forward_to`].
pub fn catch_for_child() {
    FORWARDED.into_iter().for_each(|it| catch(it, forward));
    // SAFETY: the default action runs no code of ours. If it were ignored, the kernel would not
    // keep the child's status.
    unsafe { signal(Signal::CHILD.as_raw(), SIG_DFL) };
}

pub fn forward_to(child: Option<Pid>) {
    RECIPIENT.store(Pid::as_raw(child), SeqCst);
    send_pending();
}

extern "C" fn forward(number: c_int) {
    // The keyboard sends these to the whole job, so a child has them already.
    let is_key = number == Signal::INT.as_raw() || number == Signal::QUIT.as_raw();
    if !(is_key && RECIPIENT.load(SeqCst) != 0 && is_in_foreground()) {
        PENDING.store(number, SeqCst);
        send_pending();
    }
}

fn send_pending() {
    if let Some(child) = Pid::from_raw(RECIPIENT.load(SeqCst))
        && let Some(pending) = Signal::from_named_raw(PENDING.swap(0, SeqCst))
    {
        // It may just have ended.
        let _ = process::kill_process(child, pending);
    }
}

fn is_in_foreground() -> bool {
    let terminal = fs::open(c"/dev/tty", OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
    terminal.and_then(termios::tcgetpgrp).is_ok_and(|group| group == process::getpgrp())
}
