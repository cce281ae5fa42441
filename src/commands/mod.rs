//! A file for each verb. Only here do the kernel, the plans and the output meet.

mod apply;
mod batch;
mod capture;
mod flush;
mod job;
mod lines;
mod lister;
mod merge;
mod metrics;
mod pin;
mod save;
mod show;
mod watch;

use std::fmt;

use crate::capture::{Capture, Replay};
use crate::cli::{self, Command, Options};
use crate::error::{Cause, Error, Result, Status};
use crate::host::{Facts, Host, Stream};
use crate::netlink::Transport;
use crate::output::Output;
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::text::{Text, put};

/// Runs one command line, without the program's name.
pub fn run(arguments: Vec<Vec<u8>>, host: &dyn Host) -> Status {
    let mut options = Options::default();
    let ran =
        cli::parse(arguments, &mut options).and_then(|command| start(&command, &options, host));
    ran.unwrap_or_else(|error| {
        if error.cause() != Cause::ClosedPipe {
            say(host, &error);
        }
        error.status()
    })
}

/// Connects a command to the kernel or a capture, and to stdout or a file.
fn start(command: &Command, options: &Options, host: &dyn Host) -> Result<Status> {
    let (mut file, mut socket) = (Vec::new(), host.transport());
    let capture = options.from.as_ref().map(|path| Capture::load(path, &mut file)).transpose()?;
    let mut replay = capture.as_ref().map(Replay::new);
    let (transport, facts): (&mut dyn Transport, &dyn Facts) = match (&mut replay, &capture) {
        (Some(replay), Some(capture)) => (replay, capture),
        _ => (&mut *socket, host),
    };
    let mut output = Output::new(host);
    if let Some(path) = &options.output
        && !matches!(command, Command::Help(_) | Command::Version)
    {
        output.redirect(path, matches!(command, Command::Capture))?;
    }

    let mut context =
        Context { host, facts, kernel: Kernel::new(transport), output, status: Status::Success };
    let ran = context.execute(command, options).and_then(|()| context.output.commit());
    context.output.flush();
    match ran {
        Err(error) if error.cause() != Cause::ClosedPipe => Err(error),
        _ => Ok(context.status),
    }
}

fn say(host: &dyn Host, message: &dyn fmt::Display) {
    let mut line = Vec::new();
    put!(&mut line, "frmr: {message}\n");
    // There is nowhere left to report a failure to.
    let _ = host.write(Stream::Stderr, &line);
}

pub struct Context<'a> {
    host: &'a dyn Host,
    facts: &'a dyn Facts,
    kernel: Kernel<'a>,
    output: Output<'a>,
    /// For a command that goes on after a failure.
    status: Status,
}

impl Context<'_> {
    fn execute(&mut self, command: &Command, options: &Options) -> Result {
        match command {
            Command::Help(topic) => topic.put(&mut self.output.buffer),
            Command::Version => {
                self.output.buffer.put(concat!("frmr ", env!("CARGO_PKG_VERSION"), "\n"))
            }
            Command::Batch(file) => batch::batch(self, file, options)?,
            Command::Show(listing) => show::show(self, listing, options)?,
            Command::Watch(listing) => watch::watch(self, listing, options)?,
            Command::Metrics => metrics::metrics(self)?,
            Command::Capture => capture::capture(self, options)?,
            Command::Set(settings, mode) => apply::set(self, settings, *mode, options)?,
            Command::Apply { file, only } => apply::apply(self, file, only.as_ref(), options)?,
            Command::Flush(device, key) => flush::flush(self, device, *key)?,
            Command::Suggest(device) => save::suggest(self, device, options)?,
            Command::Save(device) => save::save(self, device, options)?,
        }
        Ok(())
    }

    fn devices(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        selector.select(self.kernel.devices()?, self.facts)
    }

    /// Tells stderr, after the results so far.
    #[inline(never)]
    fn say(&mut self, message: &dyn fmt::Display) {
        self.output.flush();
        say(self.host, message);
    }

    /// Tells a person why there is no output. Scripts get silence.
    fn hint(&mut self, message: &dyn fmt::Display) {
        if self.host.is_terminal(Stream::Stderr) {
            self.say(message);
        }
    }

    /// Reports a failure that the command goes on after.
    #[inline(never)]
    fn fail(&mut self, error: Error) {
        self.say(&error);
        self.status = error.status();
    }

    /// Goes on after a failure that is this device's alone.
    #[inline(never)]
    fn carry_on(&mut self, device: &Device, result: Result) -> Result {
        match result {
            Err(error) if !error.ends_command() => self.fail(error.at(device)),
            result => result?,
        }
        Ok(())
    }
}
