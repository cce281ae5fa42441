//! `complete`: the words that may come next, for a shell's completion.
//!
//! It runs the real parser up to the cursor, and gathers what that would have taken there.

use std::cell::RefCell;

use super::bare_device;
use super::lookup::take_verb;
use super::verb::{Command, OutputUse, Parsed, Verb};
use crate::cli::{CURSOR, FLAGS, Flag, Flags, Offer, Options, Spelling, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Console;
use crate::rdma::selector::Selector;

pub static VERB: Verb = Verb {
    name: "complete",
    spelling: Spelling::WHOLE,
    purpose: "",
    usage: "",
    examples: &[],
    options: Flags::of(&[Flag::From]),
    output: OutputUse::None,
    has_results: false,
    parse,
};

struct Complete {
    options: Flags,
    offers: Vec<Offer>,
    /// Those that the line has named so far.
    devices: Selector,
    /// False where `dev` is the verb.
    takes_bare_device: bool,
}

/// A last word `--` asks for the options.
fn parse(words: &mut Words, _: &Options) -> Parsed {
    let (line, wants_option) = match words.take_rest() {
        [line @ .., last] if last == b"--" => (line, true),
        line => (line, false),
    };
    let named = line.iter().skip_while(|word| *word != b"dev").nth(1);
    let devices = named.map_or_else(Selector::all, |word| Selector::new(word));

    let (line, offers) = ([line, &[CURSOR.to_vec()]].concat(), RefCell::default());
    let mut words = Words::new(&line, Spelling::WHOLE);
    words.offers = Some(&offers);
    let verb = take_verb(&mut words, false);
    if wants_option {
        let options = verb.map_or(Flags::BATCH.and(&[Flag::Version]), |verb| verb.options);
        return Ok(Box::new(Complete {
            options: options.and(&[Flag::Help]),
            offers: Vec::new(),
            devices,
            takes_bare_device: false,
        }));
    }
    let takes_bare_device = verb.as_ref().is_ok_and(|verb| verb.name != "help");
    if let Ok(verb) = verb {
        // No parser takes the cursor for a keyword, so this mostly fails.
        let _ = bare_device::parse(words, |words| {
            let parsed = (verb.parse)(words, &Options::new(false));
            // The cursor itself is no device.
            if words.rest() == [CURSOR] {
                words.skip();
            }
            parsed
        });
    }
    Ok(Box::new(Complete {
        options: Flags::default(),
        offers: offers.take(),
        devices,
        takes_bare_device,
    }))
}

impl Command for Complete {
    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        for name in FLAGS.iter().filter(|name| self.options.has(name.flag)) {
            console.print_line(format_args!("--{}", name.long));
        }
        for offer in &self.offers {
            match *offer {
                Offer::Keyword("dev") if self.takes_bare_device => {
                    console.print_line("dev");
                    // The keywords are of use even on a machine without RDMA.
                    let devices = machine.kernel.devices().unwrap_or_default();
                    devices.iter().for_each(|device| console.print_line(device));
                }
                Offer::Keyword(keyword) => console.print_line(keyword),
                Offer::Value("dev") => {
                    console.print("all\npf\n");
                    machine.kernel.devices()?.iter().for_each(|device| console.print_line(device));
                }
                Offer::Value("key" | "pinned") => {
                    for device in machine.devices_to_list(&self.devices)? {
                        let pools = machine.kernel.pools(&device, false)?;
                        pools.iter().for_each(|pool| console.print_line(pool.key));
                    }
                }
                Offer::Value(_) => {}
            }
        }
        Ok(())
    }
}
