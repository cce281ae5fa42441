//! `save`: the present pins, as settings.

use super::command::Command;
use super::suggest;
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::suggest::deliver::Destination;
use crate::suggest::request::{DraftRequest, DraftTopic};

pub static COMMAND: Command = Command {
    name: "save",
    purpose: "print the present pins as settings",
    usage: "[[dev] DEV] [--from FILE] [--output FILE]\n\n\
        --output keeps the file's aging lines and other devices' lines.\n",
    examples: &[("frmr save --output frmr.conf", "keep the present pins")],
    options: Flags::RESULTS.and(&[Flag::From]),
    has_results: true,
    parse: |words, options| suggest::carry_out(parse(words, options)?),
    ..Command::DEFAULT
};

pub fn parse(words: &mut Words, options: &Options) -> Result<DraftRequest> {
    let topic = DraftTopic::PresentPins(words.optional_device()?.unwrap_or_else(Selector::all));
    Ok(DraftRequest { topic, destination: Destination::of(options) })
}
