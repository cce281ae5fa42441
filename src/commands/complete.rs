//! `complete`: the words that may come next, for a shell's completion.
//!
//! It runs the real parser up to the cursor, and gathers what that would have taken there.

use std::cell::RefCell;

use super::command::{Action, Command, OutputUse, action};
use super::help::take_command;
use crate::cli::{CURSOR, Dialect, FLAGS, Flag, Flags, Offer, Options, Words};
use crate::error::Result;
use crate::machine::{Machine, Need};
use crate::output::Console;
use crate::rdma::selector::Selector;

pub static COMMAND: Command = Command {
    name: "complete",
    options: Flags::of(&[Flag::From]),
    output: OutputUse::None,
    parse,
    ..Command::DEFAULT
};

/// A last word `--` asks for the options.
fn parse(words: &mut Words, _: &Options) -> Result<Action> {
    let (line, wants_option) = match words.take_rest() {
        [line @ .., last] if last == b"--" => (line, true),
        line => (line, false),
    };
    let named = line.iter().skip_while(|word| *word != b"dev").nth(1);
    let devices = named.map_or_else(Selector::all, |word| Selector::new(word));

    let (line, offers) = ([line, &[CURSOR.to_vec()]].concat(), RefCell::default());
    let mut words = Words::new(&line, Dialect::default());
    words.offers = Some(&offers);
    let command = take_command(&mut words).ok();
    if wants_option {
        let options =
            command.map_or(Flags::BATCH.and(&[Flag::Version]), |it| it.options).and(&[Flag::Help]);
        return action(move |_, console| {
            for name in FLAGS.iter().filter(|name| options.has(name.flag)) {
                console.print_line(format_args!("--{}", name.long));
            }
            Ok(())
        });
    }
    // No parser takes the cursor for a keyword, so this mostly fails.
    let _ = command.map(|command| (command.parse)(&mut words, &Options::default()));
    let offers = offers.take();
    action(move |machine, console| {
        offers.iter().try_for_each(|&it| print(machine, console, it, &devices))
    })
}

/// `named` is the devices that the line has named so far.
fn print(machine: &mut Machine, console: &mut Console, offer: Offer, named: &Selector) -> Result {
    match offer {
        Offer::Keyword(keyword) => console.print_line(keyword),
        // The keywords are of use even on a machine without RDMA.
        Offer::BareDevice => {
            machine.kernel.devices(false).iter().flatten().for_each(|it| console.print_line(it))
        }
        Offer::Value("dev") => {
            console.print("all\npf\n");
            machine.kernel.devices(false)?.iter().for_each(|device| console.print_line(device));
        }
        Offer::Value("key" | "pinned") => {
            for device in machine.devices(named, Need::Name)? {
                let pools = machine.kernel.pools(&device, false)?;
                pools.iter().for_each(|pool| console.print_line(pool.key));
            }
        }
        Offer::Value(_) => {}
    }
    Ok(())
}
