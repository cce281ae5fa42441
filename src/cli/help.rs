//! Help for each command, and for each object from its table of fields.

use super::listing::{objects, take_object};
use super::words::{Spelling, Words};
use crate::error::Result;
use crate::rdma::field::Object;
use crate::text::{Text, put};

pub struct CommandHelp {
    pub name: &'static str,
    purpose: &'static str,
    /// What follows the name in its synopsis, and then the explanation.
    details: &'static str,
}

pub static COMMANDS: [CommandHelp; 11] = [
    CommandHelp {
        name: "show",
        purpose: "list the pools, or other RDMA objects",
        details: "[OBJECT] [dev DEV] [FIELD VALUE]...\n\n\
            'frmr help OBJECT' lists an object's fields. The objects:\n",
    },
    CommandHelp {
        name: "set",
        purpose: "set the aging period, or pin a pool's handles",
        details: "[dev DEV] { aging DURATION | pinned KEY COUNT }... [--dry-run]\n\n\
            Idle handles go after one to two aging periods, down to the pool's pin.\n\
            KEY is as 'frmr show' prints it. With several devices a pin needs dev.\n",
    },
    CommandHelp {
        name: "watch",
        purpose: "print the pools, and then their changes",
        details: "[dev DEV] [FIELD VALUE]... [--interval DURATION] [--count N]\n\n\
            Looks every second unless told otherwise, N times in all. With --json it\n\
            prints one document each time. 'frmr help pools' lists the fields.\n",
    },
    CommandHelp {
        name: "metrics",
        purpose: "print Prometheus metrics",
        details: "[--from FILE] [--output FILE]\n\nThe output suits node_exporter's textfile collector.\n",
    },
    CommandHelp {
        name: "capture",
        purpose: "save all that show can list, to read with --from",
        details: "[--output FILE]\n\n\
            The format is pcap. It can hold memory keys, so the file is private.\n",
    },
    CommandHelp {
        name: "suggest",
        purpose: "print the pins that would start this workload warm",
        details: "[dev DEV] [--headroom PERCENT] [--from FILE] [--output FILE]\n\n\
            Run it after the workload. --output keeps aging lines and other devices' lines.\n",
    },
    CommandHelp {
        name: "save",
        purpose: "print the present pins as settings",
        details: "[dev DEV] [--from FILE] [--output FILE]\n\n\
            --output keeps the file's aging lines and other devices' lines.\n",
    },
    CommandHelp {
        name: "apply",
        purpose: "make the pools match a settings file",
        details: "[FILE | -] [dev DEV] [--dry-run] [--check] [--prune]\n                  \
            [--wait DURATION]\n\n\
            FILE is /etc/rdma/frmr.conf unless given, with one 'set' on each line.\n  \
            dev DEV     leave the other devices, and the lines for them, alone\n  \
            --dry-run   print the plan\n  \
            --check     change nothing, and exit 3 if the pins differ\n  \
            --prune     also unpin what the file does not name\n  \
            --wait      wait this long, at most, for devices and their pools\n  \
            --from      with --dry-run or --check, read the pools from a capture\n",
    },
    CommandHelp {
        name: "flush",
        purpose: "free the idle handles above each pin now",
        details: "[dev DEV] [key KEY]\n\nPins and the aging period stay as they are.\n",
    },
    CommandHelp {
        name: "resource",
        purpose: "the same words and output as 'rdma resource'",
        details: "[show [DEV]]\n       \
            frmr resource show OBJECT [dev DEV | link DEV[/PORT]] [FIELD VALUE]...\n       \
            frmr resource set frmr_pools dev DEV SETTING...\n\n\
            OBJECT is qp, cm_id, cq, mr, pd, ctx, srq or frmr_pools.\n\
            SETTING is 'aging SECONDS' or 'pinned KEY COUNT'.\n\
            Any prefix of a word will do.\n",
    },
    CommandHelp {
        name: "help",
        purpose: "explain a command or an object",
        details: "[COMMAND | OBJECT]\n",
    },
];

const OPTIONS: &str = "
Options:
  -t, --table      aligned columns         -j, --json       JSON; -p indents it
  -d, --details    more; -dd the driver's  -o, --oneline    a row on one line
  -r, --raw        the driver's raw dump   -V, --version
  -b, --batch FILE commands from a file    -f, --force      go on after errors
  --from FILE      read a capture          --output FILE    replace FILE

DEV is a name, all, a glob, a PCI address or a node GUID.
DURATION is seconds, or ends in s, m or h. The manual is frmr(8).
";

pub enum Topic {
    Overview,
    Command(&'static CommandHelp),
    Object(&'static Object),
}

impl Topic {
    /// `mr`, `show mr` and `res show mr` are all about regions.
    pub fn parse(words: &[Vec<u8>]) -> Result<Self> {
        let mut words = Words::new(words, Spelling::WHOLE);
        let mut topic = Self::Overview;
        while !words.is_empty() {
            if let Some(object) = take_object(&mut words) {
                return Ok(if matches!(topic, Self::Command(help) if help.name == "set") {
                    topic
                } else {
                    Self::Object(object)
                });
            }
            let Some(command) = COMMANDS.iter().find(|command| {
                let spelling =
                    if command.name == "resource" { Spelling::RDMA } else { Spelling::WHOLE };
                Words::new(words.rest(), spelling).peek(command.name).is_some()
            }) else {
                if !matches!(topic, Self::Overview) {
                    break;
                }
                let commands = COMMANDS.iter().map(|command| command.name);
                return Err(
                    words.expected(&mut commands.chain(objects().map(|object| object.name)))
                );
            };
            topic = Self::Command(command);
            words.skip();
        }
        Ok(topic)
    }

    pub fn put(&self, text: &mut Vec<u8>) {
        match self {
            Self::Overview => {
                text.put("Usage: frmr [OPTIONS] COMMAND ...\n\nCommands:\n");
                for command in &COMMANDS {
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
                    command.details
                );
                for object in objects().filter(|_| command.name == "show") {
                    put_item(text, object.name, 10, object.help);
                }
            }
            Self::Object(object) => {
                let device = if object.on_port { "link DEV[/PORT]" } else { "dev DEV" };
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

/// The bash completion reads these lines.
fn put_item(text: &mut Vec<u8>, name: &str, width: usize, help: &str) {
    put!(text, "  {name:width$} {help}\n");
}
