//! Help for each command, and for each object from its table of fields.

use super::{Context, OutputUse, VERBS, Verb, small};
use crate::IS_FULL;
use crate::cli::{Flags, Options, Spelling, Words};
use crate::error::Result;
use crate::listing::field::Object;
use crate::listing::grammar::{objects, take_object};
use crate::listing::machine;
use crate::text::{Inert, Text, parts, put};

pub static VERB: Verb = Verb {
    name: "help",
    spelling: Spelling::WHOLE,
    purpose: "explain a command or an object",
    usage: "[COMMAND | OBJECT | key]\n",
    options: Flags::ANY,
    output: OutputUse::None,
    has_results: false,
    parse: |words, options, context| Topic::parse(words)?.print(options, context),
};

const SYNOPSIS_INDENT: usize = "Usage: ".len();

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
  ats             1 for a dma-buf with relaxed ordering, on a card with ATS

With on-demand paging (odp) and in a dma-buf (dmabuf), a block is a page. In
ordinary memory it grows where pages happen to be adjacent, so the same buffer
may need a pool of any size up to its number of pages.

  0:10:0:0        9 to 16 blocks, such as 64 KiB in scattered pages of 4 KiB
  0:200:100000:0  257 to 512 blocks, with relaxed ordering

There is no need to work keys out. For 4,000 buffers of 2 MiB:
  frmr suggest regions 4000 2M,relaxed | frmr apply -
";

/// A verb's help ends in the lines that use it, and the overview in the first four.
const EXAMPLES: &str = "\
frmr status                            what is wrong, and what to run next
frmr show                              the pools
frmr set aging 120                     keep idle handles for 120 s or more
frmr link                              whether the ports are up
frmr -t show mr mrlen 1M-              regions from 1 MiB up, as a table
frmr set dev pf pinned 0:10:0:0 500    keep 500 handles of 16 blocks
frmr watch --total                     count the handles that are created
frmr watch owner                       find who leaks objects
frmr metrics --output frmr.prom        write a file for node_exporter
frmr capture --output state.pcap       save the state
frmr status --from state.pcap          read a capture, on any machine
frmr suggest --output frmr.conf        learn from the workload that has run
frmr suggest regions 4000 2M,relaxed   pins for 4,000 buffers of 2 MiB
frmr save --output frmr.conf           keep the present pins
frmr apply --dry-run                   see what the file would change
frmr apply --cmdline --wait 10         in an initramfs
frmr flush --dry-run                   see what would be freed
frmr dev set mlx5_0 name rail0         rename a device
frmr link add rxe0 type rxe netdev eth0
frmr resource show qp link mlx5_0/1    the queue pairs of a port
frmr system set netns exclusive        let namespaces own devices
frmr statistic show link mlx5_0/1      the counters of a port
frmr monitor --count 1                 wait for the next event
frmr help key                          how to read a pool's key
";

const SMALL_EXAMPLES: &str = "\
frmr show
frmr set aging 120
frmr set dev pf pinned 0:10:0:0 500
frmr apply --cmdline --wait 10
frmr help apply
";

enum Topic {
    Overview,
    Key,
    Command(&'static Verb),
    Object(&'static Object),
}

/// For `-h`, which explains what it can make of the words.
pub fn about(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    Topic::parse(words).unwrap_or(Topic::Overview).print(options, context)
}

pub fn about_verb(verb: &'static Verb, options: &Options, context: Option<&mut Context>) -> Result {
    Topic::Command(verb).print(options, context)
}

pub fn version(context: Option<&mut Context>) -> Result {
    let Some(context) = context else { return Ok(()) };
    context.output.buffer.put(concat!("frmr ", env!("CARGO_PKG_VERSION"), "\n"));
    Ok(())
}

impl Topic {
    /// `mr`, `show mr` and `res show mr` are all about regions. Later words do not matter.
    fn parse(words: &mut Words) -> Result<Self> {
        let mut topic = Self::Overview;
        while !words.is_empty() && !matches!(topic, Self::Command(verb) if verb.name == "set") {
            if IS_FULL && matches!(topic, Self::Overview) && words.peek("key").is_some() {
                topic = Self::Key;
                break;
            }
            if IS_FULL && let Some(object) = take_object(words) {
                topic = Self::Object(object);
                break;
            }
            match VERBS.iter().find(|verb| words.spelt(verb.spelling).peek(verb.name).is_some()) {
                Some(verb) if matches!(topic, Self::Overview) => topic = Self::Command(verb),
                Some(_) => break,
                None if !IS_FULL => return Err(small::lacks(words)),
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

    fn print(self, options: &Options, context: Option<&mut Context>) -> Result {
        let Some(context) = context else { return Ok(()) };
        context.abandon_output();
        let text = &mut context.output.buffer;
        let start = text.len();
        self.put(text);
        if options.is_rdma {
            rename_synopses(text.get_mut(start..).unwrap_or_default());
        }
        Ok(())
    }

    fn put(&self, text: &mut Vec<u8>) {
        match self {
            Self::Overview => {
                text.put("Usage: frmr [OPTIONS] COMMAND ...\n\nCommands:\n");
                for command in VERBS {
                    put_item(text, command.name, 10, command.purpose);
                }
                text.put(if IS_FULL { OPTIONS } else { "\nThis is the small build of frmr.\n" });
                put_examples(text, "");
            }
            Self::Key | Self::Object(_) if !IS_FULL => {}
            Self::Key => text.put(KEY),
            Self::Command(command) => {
                put!(
                    text,
                    "frmr {0}: {1}\n\nUsage: frmr {0} {2}",
                    command.name,
                    command.purpose,
                    command.usage
                );
                if IS_FULL && command.name == "show" {
                    objects().for_each(|object| put_item(text, object.name, 10, object.help));
                }
                for object in machine::OBJECTS
                    .iter()
                    .filter(|it| IS_FULL && it.name.starts_with(command.name))
                {
                    put!(text, "\nThe fields of '{}':\n", object.name);
                    put_fields(text, object);
                }
                put_examples(text, command.name);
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
                put_fields(text, object);
            }
        }
    }
}

/// A synopsis has the name that the program was started under.
fn rename_synopses(text: &mut [u8]) {
    for line in text.split_mut(|&byte| byte == b'\n') {
        let name = line.get_mut(SYNOPSIS_INDENT..).and_then(|rest| rest.first_chunk_mut());
        if let Some(name) = name.filter(|name| *name == b"frmr ") {
            *name = *b"rdma ";
        }
    }
}

fn put_examples(text: &mut Vec<u8>, verb: &str) {
    text.put("\nExamples:\n");
    let examples = if IS_FULL { EXAMPLES } else { SMALL_EXAMPLES };
    for (position, line) in parts(examples.as_bytes(), b'\n').enumerate() {
        let used = parts(line, b' ').skip(1).find(|word| !word.starts_with(b"-"));
        if used.is_some_and(|used| used == verb.as_bytes() || verb.is_empty() && position < 4) {
            put!(text, "  {}\n", Inert(line));
        }
    }
}

fn put_fields(text: &mut Vec<u8>, object: &Object) {
    for field in object.fields {
        put_item(text, field.name, 20, field.help);
    }
}

fn put_item(text: &mut Vec<u8>, name: &str, width: usize, help: &str) {
    put!(text, "  {name:width$} {help}\n");
}
