//! `help`, `-h` and `-V`.

use super::small;
use super::table::VERBS;
use super::usage::{self, PrintHelp};
use super::verb::{Example, OutputUse, Parsed, Verb, example};
use crate::IS_FULL;
use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::listing::field::Object;
use crate::listing::grammar::{objects, take_object};

pub static VERB: Verb = Verb {
    name: "help",
    spelling: Spelling::WHOLE,
    purpose: "explain a command or an object",
    usage: "[COMMAND | OBJECT | key]\n",
    examples: &[example("frmr help apply", "explain a command")],
    options: Flags::ANY,
    output: OutputUse::None,
    has_results: false,
    parse: |words, options| Topic::parse(words)?.print(options),
};

/// `-h`, which explains what it can make of the words.
pub static OPTION: Verb = Verb {
    parse: |words, options| Topic::parse(words).unwrap_or(Topic::Overview).print(options),
    ..VERB
};

pub static VERSION: Verb = Verb {
    parse: |words, _| {
        words.take_rest();
        Ok(Box::new(PrintHelp(format!("frmr {}\n", env!("CARGO_PKG_VERSION")))))
    },
    ..VERB
};

const OPTIONS: &str = "
Options:
  -t, --table      aligned columns         -j, --json       JSON; -p indents it
  -d, --details    more; -dd for all       -o, --oneline    a row on one line
  -r, --raw        the driver's raw dump   -V, --version
  -b, --batch FILE commands from a file    -f, --force      go on after errors
  --from FILE      read a capture          --output FILE    write to FILE

DEV is a name, pf (the physical functions), all, a glob, a PCI address, a GUID
or a network interface.
DURATION is seconds, or ends in s, m or h. 'frmr help key' explains a KEY.
The manual is frmr(8).
";

const KEY: &str = "\
A key names a pool: vendor_key:num_dma_blocks:access_flags:ats, in hexadecimal.

  vendor_key      0, or 1 for implicit on-demand paging and data-direct dma-bufs
  num_dma_blocks  a pool of N blocks serves regions of more than N/2, up to N
  access_flags    100000 for relaxed ordering (relaxed), 200000 for unordered;
                  cards drop lwrite, rwrite, rread, atomic, bind, zero, odp,
                  huge, gflush and pflush
  ats             1 for a relaxed or unordered dma-buf, on a card with ATS

With on-demand paging (odp) and in a dma-buf (dmabuf), a block is a page. In
ordinary memory it grows where pages happen to be adjacent, so the same buffer
may need a pool of any size up to its number of pages.

  0:10:0:0        9 to 16 blocks, such as 64 KiB in scattered pages of 4 KiB
  0:200:100000:0  257 to 512 blocks, with relaxed ordering

There is no need to work keys out. For 4,000 buffers of 2 MiB:
  frmr suggest regions 4000 2M,relaxed | frmr apply -
";

const EXAMPLES: &[Example] = if IS_FULL {
    &[
        example("frmr status", "what is wrong, and what to run next"),
        example("frmr show", "the pools"),
        example("frmr set aging 120", "keep idle handles for 120 s or more"),
        example("frmr link", "whether the ports are up"),
    ]
} else {
    &[
        example("frmr show", "the pools"),
        example("frmr set aging 120", "keep idle handles for 120 s or more"),
        example("frmr apply --cmdline --wait 10", "in an initramfs"),
    ]
};

/// All that a person can name.
pub fn verbs() -> impl Iterator<Item = &'static Verb> {
    VERBS.iter().copied().chain([&VERB])
}

enum Topic {
    Overview,
    Key,
    Verb(&'static Verb),
    Object(&'static Object),
}

impl Topic {
    /// `mr`, `show mr` and `res show mr` are all about regions. Later words do not matter.
    fn parse(line: &mut Words) -> Result<Self> {
        let mut words = *line;
        line.take_rest();
        if words.is_empty() {
            return Ok(Self::Overview);
        }
        if IS_FULL && words.take("key") {
            return Ok(Self::Key);
        }
        if let Some(object) = Self::object(&mut words) {
            return Ok(object);
        }
        let Some(verb) = verbs().find(|verb| words.spelt(verb.spelling).is_next(verb.name)) else {
            if !IS_FULL {
                return Err(small::lacks(&words));
            }
            let names = verbs().map(|verb| verb.name).chain(objects().map(|object| object.name));
            return Err(words.expected(names));
        };
        words.skip();
        words.take("show");
        let object =
            if verb.name == "set" || words.is_empty() { None } else { Self::object(&mut words) };
        Ok(object.unwrap_or(Self::Verb(verb)))
    }

    fn object(words: &mut Words) -> Option<Self> {
        if IS_FULL { take_object(words).map(Self::Object) } else { None }
    }

    fn print(self, options: &Options) -> Parsed {
        let program = usage::program(options);
        Ok(Box::new(PrintHelp(match self {
            Self::Verb(verb) => usage::of_verb(verb, program),
            Self::Key if IS_FULL => KEY.to_string(),
            Self::Object(object) if IS_FULL => usage::of_object(object, program),
            _ => overview(program),
        })))
    }
}

fn overview(program: &str) -> String {
    format!(
        "Usage: {program} [OPTIONS] COMMAND ...\n\nCommands:\n{}{}{}",
        String::from_iter(verbs().map(|verb| usage::item(verb.name, verb.purpose))),
        if IS_FULL { OPTIONS } else { "\nThis is the small build of frmr.\n" },
        usage::examples(EXAMPLES)
    )
}
