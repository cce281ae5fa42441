//! Help for each command, and for each object from its table of fields.

use super::{Context, OutputUse, Runner, VERBS, Verb};
use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::listing::field::Object;
use crate::listing::grammar::{objects, take_object};
use crate::text::{Text, put};

pub static VERB: Verb = Verb {
    name: "help",
    spelling: Spelling::WHOLE,
    purpose: "explain a command or an object",
    usage: "[COMMAND | OBJECT]\n",
    options: Flags::ANY,
    output: OutputUse::None,
    has_results: false,
    parse: |words, _| Topic::parse(words).map(Topic::runner),
};

const OPTIONS: &str = "
Options:
  -t, --table      aligned columns         -j, --json       JSON; -p indents it
  -d, --details    more; -dd the driver's  -o, --oneline    a row on one line
  -r, --raw        the driver's raw dump   -V, --version
  -b, --batch FILE commands from a file    -f, --force      go on after errors
  --from FILE      read a capture          --output FILE    replace FILE

DEV is a name, pf (physical functions), all, a glob, a PCI address or a GUID.
DURATION is seconds, or ends in s, m or h. The manual is frmr(8).
";

enum Topic {
    Overview,
    Command(&'static Verb),
    Object(&'static Object),
}

/// For `-h`, which explains what it can make of the words.
pub fn about(mut words: Words) -> Runner {
    Topic::parse(&mut words).unwrap_or(Topic::Overview).runner()
}

pub fn about_verb(verb: &'static Verb) -> Runner {
    Topic::Command(verb).runner()
}

pub fn version(context: &mut Context, _: &Options) -> Result {
    context.output.buffer.put(concat!("frmr ", env!("CARGO_PKG_VERSION"), "\n"));
    Ok(())
}

impl Topic {
    /// `mr`, `show mr` and `res show mr` are all about regions. Later words do not matter.
    fn parse(words: &mut Words) -> Result<Self> {
        let mut topic = Self::Overview;
        while !words.is_empty() && !matches!(topic, Self::Command(verb) if verb.name == "set") {
            if let Some(object) = take_object(words) {
                topic = Self::Object(object);
                break;
            }
            match VERBS.iter().find(|verb| words.spelt(verb.spelling).peek(verb.name).is_some()) {
                Some(verb) => topic = Self::Command(verb),
                None if matches!(topic, Self::Overview) => {
                    let verbs = VERBS.iter().map(|verb| verb.name);
                    return Err(words.expected(&mut verbs.chain(objects().map(|it| it.name))));
                }
                None => break,
            }
            words.skip();
        }
        words.take_rest();
        Ok(topic)
    }

    fn runner(self) -> Runner {
        Box::new(move |context, _| {
            context.abandon_output();
            self.put(&mut context.output.buffer);
            Ok(())
        })
    }

    fn put(&self, text: &mut Vec<u8>) {
        match self {
            Self::Overview => {
                text.put("Usage: frmr [OPTIONS] COMMAND ...\n\nCommands:\n");
                for command in VERBS {
                    put_item(text, command.name, 10, command.purpose);
                }
                text.put(OPTIONS);
            }
            Self::Command(command) => {
                put!(
                    text,
                    "frmr {0}: {1}\n\nUsage: frmr {0} {2}",
                    command.name,
                    command.purpose,
                    command.usage
                );
                for object in objects().filter(|_| command.name == "show") {
                    put_item(text, object.name, 10, object.help);
                }
            }
            Self::Object(object) => {
                let device = if object.on_port() { "link DEV[/PORT]" } else { "dev DEV" };
                put!(
                    text,
                    "frmr show {0}: {1}\n\nUsage: frmr show {0} [{device}]",
                    object.name,
                    object.help
                );
                text.put(if object.fields.is_empty() {
                    "\n"
                } else {
                    " [FIELD VALUE]...\n\n\
                     VALUE is a list of numbers and ranges (1,5-7) or of words. The fields:\n"
                });
                for field in object.fields {
                    put_item(text, field.name, 20, field.help);
                }
            }
        }
    }
}

fn put_item(text: &mut Vec<u8>, name: &str, width: usize, help: &str) {
    put!(text, "  {name:width$} {help}\n");
}
