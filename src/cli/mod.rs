//! Turns words into a command. Everything that can be checked without the kernel is checked here.

pub mod help;
mod listing;
pub mod options;
mod quantity;
pub mod script;
mod setting;
mod words;

pub use listing::Listing;
pub use options::{Flag, Options};
pub use setting::parse_settings_line;

use help::Topic;
use options::Flags;
use words::{Spelling, Words};

use crate::error::Result;
use crate::rdma::key::PoolKey;
use crate::rdma::objects::POOLS;
use crate::rdma::selector::Selector;
use crate::text::Inert;
use crate::tuning::plan::Mode;
use crate::tuning::settings::Settings;

pub const SETTINGS_FILE: &str = "/etc/rdma/frmr.conf";

pub enum Command {
    Help(Topic),
    Version,
    Batch(Vec<u8>),
    Show(Listing),
    Watch(Listing),
    Metrics,
    Capture,
    Set(Settings, Mode),
    Apply { file: Vec<u8>, only: Option<Selector> },
    Flush(Selector, Option<PoolKey>),
    Suggest(Selector),
    Save(Selector),
}

/// Adds the options among `arguments` to `options`, and gives the command.
pub fn parse(arguments: Vec<Vec<u8>>, options: &mut Options) -> Result<Command> {
    let words = options.take_from(arguments)?;
    if options.has(Flag::Version) {
        return Ok(Command::Version);
    }
    if let Some(file) = options.batch.take().filter(|_| !options.has(Flag::Help)) {
        options.allow("a batch", Flags::BATCH)?;
        if let Some(word) = words.first() {
            return Err(usage!(
                "unexpected '{}': with -b the commands come from the file",
                Inert(word)
            ));
        }
        return Ok(Command::Batch(file));
    }
    if options.has(Flag::Help) || words.is_empty() {
        return Ok(Command::Help(Topic::parse(&words).unwrap_or(Topic::Overview)));
    }

    let mut words = Words::new(&words, Spelling::WHOLE);
    let name = command_name(&mut words)?;
    if name == "help" {
        return Topic::parse(words.rest()).map(Command::Help);
    }
    if name == "resource" {
        words.spelling = Spelling::RDMA;
    }
    let (command, flags) = parse_command(name, &mut words)?;
    words.end()?;
    if options.has(Flag::From) && changes_pools(&command, options) {
        return Err(usage!("--from reads a capture, which cannot be changed"));
    }
    options.allow(name, flags)?;
    if let Command::Show(listing) = &command {
        listing.check(options)?;
    }
    if matches!(command, Command::Set(..)) && options.output.is_some() && !options.has(Flag::DryRun)
    {
        return Err(usage!(
            "set prints nothing for --output; 'frmr save --output FILE' keeps the pins"
        ));
    }
    if matches!(command, Command::Watch(_)) && options.output.is_some() && options.count.is_none() {
        return Err(usage!("--output replaces its file when watch ends, so it needs --count"));
    }
    Ok(command)
}

fn command_name(words: &mut Words) -> Result<&'static str> {
    let as_rdma = Words::new(words.rest(), Spelling::RDMA);
    let commands = "show set watch metrics capture suggest save apply flush resource help";
    if as_rdma.peek("resource").is_some() {
        words.skip();
        return Ok("resource");
    }
    match as_rdma.peek("dev link monitor system statistic") {
        // One letter is more likely the start of one of our own commands.
        Some(object) if !matches!(words.rest(), [word, ..] if word == b"s") => {
            Err(usage!("frmr covers only rdma's 'resource'; use rdma itself for '{object}'"))
        }
        _ => words.keyword(commands),
    }
}

/// The command, and the options that it takes.
fn parse_command(name: &str, words: &mut Words) -> Result<(Command, Flags)> {
    use Flag::*;
    Ok(match name {
        "resource" => {
            let (command, flags) = parse_resource(words)?;
            (command, flags.with(Flags::FORCE))
        }
        "show" => (Command::Show(listing::parse_show(words)?), Flags::SHOW),
        "set" => (Command::Set(setting::parse_set(words)?, Mode::Set), Flags::SET),
        "watch" => {
            words.take("pools frmr_pools");
            let listing = listing::parse_filters(words, &POOLS)?;
            (
                Command::Watch(listing),
                const { Flags::of(&[Json, Details, OneLine, Interval, Count]) },
            )
        }
        "metrics" => (Command::Metrics, const { Flags::of(&[From]) }),
        "capture" => (Command::Capture, const { Flags::of(&[Details]) }),
        "suggest" => (
            Command::Suggest(words.device()?.unwrap_or_else(Selector::all)),
            const { Flags::of(&[From, Headroom]) },
        ),
        "save" => (
            Command::Save(words.device()?.unwrap_or_else(Selector::all)),
            const { Flags::of(&[From]) },
        ),
        "apply" => (parse_apply(words)?, const { Flags::of(&[From, DryRun, Check, Prune, Wait]) }),
        _ => (parse_flush(words)?, const { Flags::of(&[]) }),
    })
}

fn parse_resource(words: &mut Words) -> Result<(Command, Flags)> {
    let verb = if words.is_empty() { "show" } else { words.keyword("show list set help")? };
    Ok(match verb {
        "set" => {
            words.keyword("frmr_pools pools")?;
            (Command::Set(setting::parse_set(words)?, Mode::Loose), Flags::SET)
        }
        "help" => (Command::Help(Topic::parse(&[b"resource".to_vec()])?), Flags::SHOW),
        _ => (Command::Show(listing::parse_resource_show(words)?), Flags::SHOW),
    })
}

fn parse_apply(words: &mut Words) -> Result<Command> {
    let file = if words.is_empty() || words.peek("dev").is_some() {
        SETTINGS_FILE.as_bytes()
    } else {
        words.value("apply")?
    };
    Ok(Command::Apply { file: file.to_vec(), only: words.device()? })
}

fn parse_flush(words: &mut Words) -> Result<Command> {
    let (mut device, mut key) = (None, None);
    while !words.is_empty() {
        match words.keyword("dev key")? {
            "dev" => words.device_once(&mut device)?,
            _ if key.is_some() => return Err(usage!("'key' is given twice")),
            _ => key = Some(PoolKey::parse(words.value("key")?)?),
        }
    }
    Ok(Command::Flush(device.unwrap_or_else(Selector::all), key))
}

fn changes_pools(command: &Command, options: &Options) -> bool {
    match command {
        Command::Set(..) | Command::Apply { .. } => {
            !options.has(Flag::DryRun) && !options.has(Flag::Check)
        }
        command => matches!(command, Command::Flush(..)),
    }
}
