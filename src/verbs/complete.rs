//! `complete`: the words that may come next, for a shell's completion.
//!
//! It runs the real parser up to the cursor, and gathers what that would have taken there.

use std::cell::RefCell;

use super::{Context, OutputUse, Verb, take_verb};
use crate::cli::options::FLAGS;
use crate::cli::{CURSOR, Flag, Flags, Offer, Options, Spelling, Words};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::text::put;

pub static VERB: Verb = Verb {
    name: "complete",
    spelling: Spelling::WHOLE,
    purpose: "",
    usage: "",
    options: Flags::of(&[Flag::From]),
    output: OutputUse::None,
    has_results: false,
    parse: |words, _, context| {
        let mut rest = words.take_rest();
        let wants_option = rest.last().is_some_and(|word| word == b"--");
        if wants_option {
            rest.split_off_last();
        }
        let mut line = Vec::new();
        rest.iter().for_each(|word| line.push(word.clone()));
        line.push(CURSOR.to_vec());
        let Some(context) = context else { return Ok(()) };
        complete(context, &line, wants_option)
    },
};

fn complete(context: &mut Context, line: &[Vec<u8>], wants_option: bool) -> Result {
    let mut offers = RefCell::default();
    let mut words = Words::new(line, Spelling::WHOLE);
    words.offers = Some(&offers);
    let verb = take_verb(&mut words, false);
    if wants_option {
        let flags = verb.as_ref().map_or(super::batch::VERB.options, |verb| verb.options);
        for &flag in FLAGS {
            if flags.has(flag) || flag == Flag::Help || flag == Flag::Version && verb.is_err() {
                put!(&mut context.output.buffer, "--{}\n", flag.name());
            }
        }
        return Ok(());
    }
    if let Ok(verb) = verb {
        // No parser takes the cursor for a keyword, so this mostly fails.
        let _ = (verb.parse)(&mut words, &Options::new(false), None);
    }
    for offer in offers.get_mut().iter() {
        match *offer {
            Offer::Keywords(keywords) => {
                for keyword in keywords.split_ascii_whitespace().filter(|&it| it != VERB.name) {
                    put!(&mut context.output.buffer, "{keyword}\n");
                }
            }
            Offer::Value("dev") => {
                put!(&mut context.output.buffer, "all\npf\n");
                for device in &context.kernel.devices()? {
                    put!(&mut context.output.buffer, "{device}\n");
                }
            }
            Offer::Value("key" | "pinned") => put_keys(context, line)?,
            Offer::Value(_) => {}
        }
    }
    Ok(())
}

/// The keys of the devices that `line` has named so far.
fn put_keys(context: &mut Context, line: &[Vec<u8>]) -> Result {
    let named = line.iter().position(|word| word == b"dev").and_then(|at| line.get(at + 1));
    let selector = Selector(named.map_or(&b"all"[..], Vec::as_slice).to_vec());
    for device in &context.devices(&selector, false)? {
        for pool in &context.kernel.pools(device, false)? {
            put!(&mut context.output.buffer, "{}\n", pool.key);
        }
    }
    Ok(())
}
