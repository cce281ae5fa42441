//! `help`, `-h` and `-V`.

use super::command::{Action, Command, OutputUse};
use super::{COMMANDS, small, topics, usage};
use crate::IS_FULL;
use crate::cli::{Flags, Options, Tool, Words};
use crate::error::Result;
use crate::listing::field::Object;
use crate::listing::grammar::{objects, take_object};

pub static COMMAND: Command = Command {
    name: "help",
    purpose: "explain a command, an object or a topic",
    usage: if IS_FULL {
        "[COMMAND | OBJECT | options | terms | key]\n"
    } else {
        "[COMMAND | options | terms]\n"
    },
    examples: &[("frmr help apply", "explain a command")],
    options: Flags::ANY,
    output: OutputUse::None,
    parse: |words, options| Topic::parse(words)?.print(options),
    ..Command::DEFAULT
};

/// `-h`, which explains what it can make of the words.
pub static OPTION: Command = Command {
    parse: |words, options| Topic::parse(words).unwrap_or(Topic::Overview).print(options),
    ..COMMAND
};

pub static VERSION: Command = Command {
    parse: |words, _| {
        words.take_rest();
        let build = if IS_FULL { "" } else { " (small build)" };
        usage::print(format!("frmr {}{build}\n", env!("CARGO_PKG_VERSION")))
    },
    ..COMMAND
};

const EXAMPLES: &[(&str, &str)] = if IS_FULL {
    &[
        ("frmr status", "what is wrong, and what to run next"),
        ("frmr show", "the pools"),
        ("frmr set aging 120", "keep idle handles for 120 s or more"),
        ("frmr link", "whether the ports are up"),
    ]
} else {
    &[
        ("frmr show", "the pools"),
        ("frmr set aging 120", "keep idle handles for 120 s or more"),
        ("frmr apply --cmdline --wait 10", "in an initramfs"),
    ]
};

/// All that a person can name.
pub fn commands() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter().copied().chain([&COMMAND])
}

enum Topic {
    Overview,
    Options,
    Terms,
    Key,
    Command(&'static Command),
    Object(&'static Object),
}

impl Topic {
    /// `mr`, `show mr` and `res show mr` are all about regions. Later words do not matter.
    fn parse(line: &mut Words) -> Result<Self> {
        let mut words = line.clone();
        line.take_rest();
        if words.is_empty() {
            return Ok(Self::Overview);
        }
        if words.take("options") {
            return Ok(Self::Options);
        }
        if words.take("terms") {
            return Ok(Self::Terms);
        }
        if IS_FULL && words.take("key") {
            return Ok(Self::Key);
        }
        if let Some(object) = Self::object(&mut words) {
            return Ok(object);
        }
        let Some(command) =
            commands().find(|command| words.is_next_for(command.tool, command.name))
        else {
            if !IS_FULL {
                return Err(small::lacks(&words));
            }
            let names =
                commands().map(|command| command.name).chain(objects().map(|object| object.name));
            return Err(words.expected(&Vec::from_iter(names.chain(["options", "terms", "key"]))));
        };
        words.skip();
        words.take("show");
        let object =
            if command.name == "set" || words.is_empty() { None } else { Self::object(&mut words) };
        Ok(object.unwrap_or(Self::Command(command)))
    }

    fn object(words: &mut Words) -> Option<Self> {
        if IS_FULL { take_object(words).map(Self::Object) } else { None }
    }

    fn print(self, options: &Options) -> Result<Action> {
        usage::print(match self {
            Self::Command(command) => usage::of_command(command, options),
            Self::Options => topics::options(),
            Self::Terms => topics::TERMS.to_string(),
            Self::Key if IS_FULL => topics::KEY.to_string(),
            Self::Object(object) if IS_FULL => usage::of_object(object),
            _ if IS_FULL && options.dialect.program == Tool::Rdma => overview_as_rdma(),
            _ => overview(),
        })
    }
}

/// It fits a console of 24 lines, with the prompt after it.
fn overview() -> String {
    let (rdmas, own): (Vec<_>, Vec<_>) =
        COMMANDS.iter().copied().partition(|command| command.tool == Tool::Rdma);
    let mut text = "Usage: frmr [OPTIONS] COMMAND ...\n\n".to_string();
    text.extend(own.iter().map(|command| usage::item(command.name, command.purpose)));
    text += &if IS_FULL {
        let names = Vec::from_iter(rdmas.iter().map(|command| command.name)).join(", ");
        format!("  {names}: as in iproute2's rdma\n")
    } else {
        "\nThis is the small build of frmr.\n".to_string()
    };
    text += "\n'frmr help COMMAND' explains a command, and 'frmr help options' lists every\n\
        option. 'frmr help terms' explains handles, pools, pins and aging.\n";
    text + &usage::examples(EXAMPLES)
}

fn overview_as_rdma() -> String {
    let commands = COMMANDS.iter().filter(|command| command.tool == Tool::Rdma);
    format!(
        "Usage: rdma [OPTIONS] COMMAND ...\n\n{}\n\
         'rdma COMMAND help' explains a command, and 'rdma help options' the options.\n\
         This is frmr, standing in for iproute2's rdma.\n",
        String::from_iter(commands.map(|command| usage::item(command.name, command.purpose)))
    )
}

pub fn take_command(words: &mut Words) -> Result<&'static Command> {
    let program = words.dialect.program;
    let tool = |it: &Command| if it.name == "help" { program } else { it.tool };
    // Under frmr's own name, these letters are more likely the start of one of its own commands.
    let is_ambiguous =
        program == Tool::Frmr && matches!(words.rest(), [word, ..] if word == b"s" || word == b"m");
    let Some(command) = commands().find(|it| words.is_next_for(tool(it), it.name) && !is_ambiguous)
    else {
        let offered = commands().filter(|it| program == Tool::Frmr || tool(it) == Tool::Rdma);
        let offered = Vec::from_iter(offered.map(|it| it.name));
        return Err(if IS_FULL { words.expected(&offered) } else { small::lacks(words) });
    };
    words.skip();
    words.dialect.command = command.tool;
    Ok(command)
}
