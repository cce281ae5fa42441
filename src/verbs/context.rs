//! What a running verb has at hand.

use std::fmt::Display;

use super::draft::Draft;
use crate::capture::{self, Capture, Replay};
use crate::cli::{Flag, Options};
use crate::error::{Cause, Error, Result, Status};
use crate::host::{Fact, Facts, Host, Input, Stream, input_name};
use crate::netlink::Builder;
use crate::output::Output;
use crate::output::json_writer::Json;
use crate::rdma::device::Device;
use crate::rdma::selector::{self, Selector};
use crate::rdma::{Hints, Kernel};
use crate::text::{Text, parse_digits, put};

#[repr(C)]
pub struct Context<'a> {
    pub kernel: Kernel<'a>,
    pub host: &'a dyn Host,
    pub facts: &'a dyn Facts,
    /// For a command that goes on after a failure.
    pub status: Status,
    /// Something may have been changed, so the exit status can no longer be 2.
    pub has_changed: bool,
    pub output: Output<'a>,
    /// In a batch, the settings that its lines have printed.
    pub drafts: Option<Vec<Draft>>,
    /// The failures so far, once [`Self::gather_errors`] has been called.
    errors: Option<Vec<String>>,
}

impl<'a> Context<'a> {
    pub fn new(
        host: &'a dyn Host,
        facts: &'a dyn Facts,
        kernel: Kernel<'a>,
        output: Output<'a>,
    ) -> Self {
        let (status, has_changed) = (Status::Success, false);
        Self { host, facts, kernel, output, status, has_changed, drafts: None, errors: None }
    }

    /// The devices that are meant. Only `all` may mean none.
    pub fn devices(&mut self, selector: &Selector, is_described: bool) -> Result<Vec<Device>> {
        let devices = selector.list(&mut self.kernel, self.facts, is_described)?;
        if selector.is_all() { Ok(devices) } else { self.select(selector, &devices) }
    }

    /// Every device, with where it sits in the machine, and all else that `selectors` may call it.
    pub fn identified_devices(
        &mut self,
        selectors: &mut dyn Iterator<Item = &Selector>,
    ) -> Result<Vec<Device>> {
        let mut devices = self.kernel.list_devices(true)?;
        selector::identify(&mut self.kernel, self.facts, &mut devices, selectors);
        Ok(devices)
    }

    /// The same, for one selector.
    #[inline(never)]
    pub fn devices_for(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        self.identified_devices(&mut [selector].into_iter())
    }

    /// Those of `devices` that are meant, of which there must be one.
    pub fn select(&mut self, selector: &Selector, devices: &[Device]) -> Result<Vec<Device>> {
        let meant = selector.select(devices);
        if meant.is_empty() {
            Err(selector.unknown(devices, self.kernel.is_exclusive()))
        } else {
            Ok(meant)
        }
    }

    /// The devices that a change is for, of which there must be one.
    pub fn targets(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.devices_for(selector)?;
        self.select(selector, &devices)
    }

    /// The same, for a word of the line.
    #[inline(never)]
    pub fn targets_called(&mut self, word: &[u8]) -> Result<Vec<Device>> {
        self.targets(&Selector(word.to_vec()))
    }

    /// `rdma` prints an empty list for most changes, whatever happens.
    pub fn put_empty_list(&mut self, options: &Options) {
        if options.has(Flag::Json) {
            self.output.buffer.put(if options.has(Flag::Pretty) { "[ ]\n" } else { "[]\n" });
        }
    }

    /// Sends a change for this device, and goes on after a refusal.
    pub fn change(&mut self, subject: &dyn Display, request: Builder, hints: Hints) -> Result {
        let changed = self.kernel.change(request, hints);
        self.has_changed |= changed.is_ok();
        self.carry_on(subject, changed)
    }

    #[inline(never)]
    pub fn memory(&self) -> Option<u64> {
        parse_digits(&self.facts.look_up(Fact::Memory)?, 10).ok()
    }

    /// Leaves the file of `--output` alone, since the command has no result. A batch decides itself.
    pub fn abandon_output(&mut self) {
        if self.drafts.is_none() {
            self.output.abandon();
        }
    }

    /// Opens a file that `--output` must not replace.
    pub fn open<'p>(&self, path: &'p [u8], limit_mib: u64) -> Result<Input<'p>> {
        let input = Input::open(self.host, path, limit_mib)?;
        self.output.spare(&input)?;
        Ok(input)
    }

    /// Does `work` on a capture, in place of this context's kernel. It must print no results.
    pub fn on_capture(
        &mut self,
        path: &[u8],
        work: &mut dyn FnMut(&mut Context) -> Result,
    ) -> Result {
        let mut file = Vec::new();
        let capture = Capture::load(self.open(path, capture::LIMIT_MIB)?, &mut file)?;
        let (mut replay, output) = (Replay::new(&capture), Output::new(self.host));
        let mut inner = Context::new(self.host, &capture, Kernel::new(&mut replay), output);
        (inner.status, inner.errors) = (self.status, self.errors.take());
        let worked = work(&mut inner);
        (self.status, self.errors) = (inner.status, inner.errors.take());
        worked.map_err(|error| error.at(&input_name(path)))
    }

    /// Tells stderr, after the results so far.
    #[inline(never)]
    pub fn say(&mut self, message: &dyn Display) {
        self.output.flush();
        say(self.host, message);
    }

    /// Tells a person why there is no output. Scripts get silence.
    pub fn hint(&mut self, message: &dyn Display) {
        if self.host.is_terminal(Stream::Stderr) {
            self.say(message);
        }
    }

    /// Tells of something that was not done.
    pub fn complain(&mut self, message: &dyn Display) {
        self.say(message);
        if let Some(errors) = &mut self.errors {
            errors.push(format!("{message}"));
        }
    }

    /// Reports a failure that the command goes on after.
    #[inline(never)]
    pub fn fail(&mut self, error: Error) {
        self.note_failure(&error);
    }

    pub fn note_failure(&mut self, error: &Error) {
        self.complain(error);
        self.status = match error.status() {
            Status::Usage if self.has_changed => Status::Failure,
            status => status,
        };
    }

    /// Exit status 2 promises that nothing was changed.
    pub fn own_up(&self, error: Error) -> Error {
        match error.cause() {
            Cause::Usage if self.has_changed => error.with_cause(Cause::Fatal),
            _ => error,
        }
    }

    /// Goes on after a failure that is this device's alone.
    #[inline(never)]
    pub fn carry_on(&mut self, device: &dyn Display, result: Result) -> Result {
        match result {
            Err(error) if !error.ends_command() => self.fail(error.at(device)),
            result => result?,
        }
        Ok(())
    }

    /// Tells whether the command is to print an object of results, and prepares for that.
    #[inline(never)]
    pub fn gather_errors(&mut self, options: &Options) -> bool {
        // The -j of a batch is for its listings.
        self.errors = options.is_given(Flag::Json).then(Vec::new);
        self.errors.is_some()
    }

    /// Prints the object of results: the members from `fill`, and then the errors.
    pub fn put_results(&mut self, options: &Options, fill: &mut dyn FnMut(&mut Json)) {
        let errors = self.errors.take().unwrap_or_default();
        Json::document(&mut self.output.buffer, options.has(Flag::Pretty), &mut |json| {
            fill(json);
            json.array("errors", &mut |json| {
                errors.iter().for_each(|error| json.display("", error))
            });
        });
    }
}

pub fn say(host: &dyn Host, message: &dyn Display) {
    let mut line = Vec::new();
    put!(&mut line, "frmr: {message}\n");
    // There is nowhere left to report a failure to.
    let _ = host.write(Stream::Stderr, &line);
}
