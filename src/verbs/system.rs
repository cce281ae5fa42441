//! `system`: the settings of the whole RDMA core.

use rustix::io::Errno;

use super::{Context, OutputUse, Verb, as_rdma, help, show};
use crate::cli::{Options, Spelling, Words};
use crate::error::Result;
use crate::listing::grammar;
use crate::listing::machine::SYSTEM;
use crate::rdma::uapi::{attr, command};
use crate::rdma::{Hints, request};

pub static VERB: Verb = Verb {
    name: "system",
    spelling: Spelling::RDMA,
    purpose: "show or change the settings of the RDMA core",
    usage: "[show]\n       \
        frmr system set [netns shared|exclusive] [privileged-qkey on|off]\n",
    options: as_rdma::OPTIONS,
    output: OutputUse::Replace,
    has_results: false,
    parse,
};

const HINTS: Hints = &[
    (
        Errno::BUSY,
        "the mode cannot change while other network namespaces exist. End them, also those of \
         services with PrivateNetwork=, or boot with ib_core.netns_mode=0 for exclusive or 1 for \
         shared",
    ),
    (Errno::INVAL, "this kernel lacks the setting"),
];

fn parse(words: &mut Words, options: &Options, context: Option<&mut Context>) -> Result {
    match words.command("show set help")? {
        "help" => help::about_verb(&VERB, options, context),
        "set" => parse_set(words, options, context),
        _ => {
            // `rdma` takes a setting's name, and shows every setting all the same.
            if words.rest().len() == 1 {
                words.take("netns privileged-qkey monitor copy-on-fork");
            }
            show::prepare(grammar::parse_filters(words, &SYSTEM)?, options, context)
        }
    }
}

fn parse_set(words: &mut Words, options: &Options, mut context: Option<&mut Context>) -> Result {
    as_rdma::check_options(options)?;
    loop {
        let name = words.keyword("netns privileged-qkey")?;
        let (attribute, is_on) = if name == "netns" {
            (attr::NETNS_MODE, words.keyword_in(Spelling::WHOLE, "shared exclusive")? == "shared")
        } else {
            (attr::PRIVILEGED_QKEY_MODE, words.switch()?)
        };
        // One to a message: given both, the kernel drops the second.
        if let Some(context) = &mut context {
            let mut request = request(command::SYS_SET, &[]);
            request.u8(attribute, is_on.into());
            context.change(&name, request, HINTS)?;
        }
        if words.is_empty() {
            return Ok(());
        }
    }
}
