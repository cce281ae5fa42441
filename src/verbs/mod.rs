//! The verbs: one table, and a short file for each.

mod advice;
mod apply;
mod as_rdma;
mod batch;
mod capture;
mod complete;
mod context;
mod counting;
mod dev;
mod draft;
mod flush;
mod follow;
mod help;
mod link;
mod merge;
mod metrics;
mod monitor;
mod old_pins;
mod resource;
mod save;
mod set;
mod show;
mod small;
mod statistic;
mod status;
mod suggest;
mod system;
mod watch;

use context::{Context, say};

use crate::IS_FULL;
use crate::capture::{Capture, Replay};
use crate::cli::{Flag, Flags, Options, Spelling, Words};
use crate::error::{Cause, Error, Result, Status};
use crate::host::{Facts, Host, Input, Stream};
use crate::netlink::Transport;
use crate::output::Output;
use crate::output::json_writer::Json;
use crate::pools::render;
use crate::rdma::Kernel;
use crate::text::{Inert, parts};

pub const VERBS: &[&Verb] =
    if IS_FULL { &ALL_VERBS } else { &[&small::SHOW, &set::VERB, &apply::VERB, &help::VERB] };

const ALL_VERBS: [&Verb; 17] = [
    &status::VERB,
    &show::VERB,
    &set::VERB,
    &watch::VERB,
    &metrics::VERB,
    &capture::VERB,
    &suggest::VERB,
    &save::VERB,
    &apply::VERB,
    &flush::VERB,
    &dev::VERB,
    &link::VERB,
    &resource::VERB,
    &system::VERB,
    &statistic::VERB,
    &monitor::VERB,
    &help::VERB,
];

pub struct Verb {
    pub name: &'static str,
    /// How the name and the keywords after it may be written.
    spelling: Spelling,
    purpose: &'static str,
    /// What follows the name in its synopsis, and then the explanation.
    usage: &'static str,
    options: Flags,
    output: OutputUse,
    /// With `-j` it prints one object of results, even if it fails.
    has_results: bool,
    /// Without a context it only checks the words. If the whole line is sound, it is called again
    /// with one, and then it also does the work.
    parse: fn(&mut Words, &Options, Option<&mut Context>) -> Result,
}

/// What `--output` does to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputUse {
    None,
    Replace,
    /// The verb edits it, as a settings file.
    Merge,
    /// It is replaced, and only its owner may read it.
    Private,
}

/// Runs one command line. `program` is the path that it was started under.
pub fn run(program: &[u8], mut words: Vec<Vec<u8>>, host: &dyn Host) -> Status {
    let mut options = Options::new(parts(program, b'/').last() == Some(b"rdma"));
    let mut verb = &help::VERB;
    let ran = check(&mut words, &mut options, &mut verb)
        .and_then(|()| start(verb, &words, &options, host));
    ran.unwrap_or_else(|error| {
        let mut results = Vec::new();
        put_failure(&mut results, verb, &options, &error);
        if !results.is_empty() {
            let _ = host.write(Stream::Stdout, &results);
        }
        if error.cause() != Cause::ClosedPipe {
            say(host, &error);
        }
        error.status()
    })
}

/// Moves the options among `words` to `options`, and checks all that can be without the kernel.
fn check(words: &mut Vec<Vec<u8>>, options: &mut Options, verb: &mut &Verb) -> Result {
    options.take_from(words)?;
    dispatch(words, options, verb, None)
}

/// Hands the words to their verb, and sets `verb` as soon as it is known.
fn dispatch(
    words: &[Vec<u8>],
    options: &Options,
    verb: &mut &Verb,
    context: Option<&mut Context>,
) -> Result {
    let mut words = Words::new(words, Spelling::WHOLE);
    if options.has(Flag::Version) {
        return help::version(context);
    }
    if options.has(Flag::Help) || words.is_empty() && !options.is_given(Flag::Batch) {
        return help::about(&mut words, options, context);
    }
    *verb = match words.rest().first() {
        _ if !options.is_given(Flag::Batch) => take_verb(&mut words, options.is_rdma)?,
        None => &batch::VERB,
        Some(word) => {
            let word = Inert(word);
            return Err(usage!("unexpected '{word}': with -b the commands come from the file"));
        }
    };
    (verb.parse)(&mut words, options, context)?;
    words.end()?;
    options.allow(verb.name, verb.options)
}

fn take_verb(words: &mut Words, is_rdma: bool) -> Result<&'static Verb> {
    // Under frmr's own name, these letters are more likely the start of one of its own verbs.
    let is_ambiguous =
        !is_rdma && matches!(words.rest(), [word, ..] if word == b"s" || word == b"m");
    let fits = |verb: &&Verb| {
        let spelling = if is_rdma && verb.name == "help" { Spelling::RDMA } else { verb.spelling };
        words.spelt(spelling).peek(verb.name).is_some() && !is_ambiguous
    };
    let verb = match VERBS.iter().copied().find(fits) {
        Some(verb) => verb,
        None if !IS_FULL => return Err(small::lacks(words)),
        None if fits(&&complete::VERB) => &complete::VERB,
        None => return Err(words.expected(&mut VERBS.iter().map(|verb| verb.name))),
    };
    words.skip();
    words.spelling = verb.spelling;
    Ok(verb)
}

/// Connects a command to the kernel or a capture, and to stdout or a file.
fn start(mut verb: &Verb, words: &[Vec<u8>], options: &Options, host: &dyn Host) -> Result<Status> {
    let mut output = Output::new(host);
    if let Some(path) =
        options.output.as_ref().filter(|_| IS_FULL && verb.output != OutputUse::None)
    {
        output.redirect(path, verb.output == OutputUse::Private)?;
    }
    let (mut file, mut socket, mut capture) = (Vec::new(), host.transport(), None);
    if let Some(path) = options.from.as_ref().filter(|_| IS_FULL) {
        let input = Input::open(host, path, crate::capture::LIMIT_MIB)?;
        output.spare(&input)?;
        capture = Some(Capture::load(input, &mut file)?);
    }
    let mut replay = capture.as_ref().map(Replay::new);
    let (transport, facts): (&mut dyn Transport, &dyn Facts) = match (&mut replay, &capture) {
        (Some(replay), Some(capture)) => (replay, capture),
        _ => (&mut *socket, host),
    };

    let mut context = Context::new(host, facts, Kernel::new(transport), output);
    let ran = dispatch(words, options, &mut verb, Some(&mut context))
        .and_then(|()| context.output.commit());
    context.output.flush();
    match ran {
        Err(error) if error.cause() != Cause::ClosedPipe => Err(context.own_up(error)),
        _ => Ok(context.status),
    }
}

/// The object of results for a command that failed as a whole, if it was asked for one.
fn put_failure(text: &mut Vec<u8>, verb: &Verb, options: &Options, error: &Error) {
    if verb.has_results && options.is_given(Flag::Json) {
        Json::document(text, options.has(Flag::Pretty), &mut |json| {
            render::json::put_head(json, false, false);
            json.array("results", &mut |_| {});
            json.array("errors", &mut |json| json.display("", error));
        });
    }
}
