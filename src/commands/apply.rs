//! `apply`: makes the pools match the settings.

use super::command::{Action, Command, action, change_if};
use crate::IS_FULL;
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::host::facts::kind::EXISTS;
use crate::host::{Fact, Input};
use crate::machine::{Machine, Need};
use crate::output::{Console, Format};
use crate::pools::follow::follow;
use crate::pools::pass::Request;
use crate::pools::render::{json, tell, text};
use crate::pools::report::RunMode;
use crate::pools::steps::Intent;
use crate::pools::wait::apply_within;
use crate::rdma::selector::Selector;
use crate::settings::{self, Boot, DEFAULT_FILE, LIMIT_MIB, Loaded, Settings};

macro_rules! usage_of_both_builds {
    () => {
        "[FILE | -] [[dev] DEV] [--dry-run] [--check] [--prune]\n                  \
        [--wait DURATION] [--cmdline] [--follow]\n\n\
        FILE is /etc/rdma/frmr.conf unless given, with one 'set' on each line.\n  \
        dev DEV     leave the other devices, and the lines for them, alone\n  \
        --dry-run   print the plan\n  \
        --check     change nothing, and exit 3 if the pins differ\n  \
        --prune     also unpin what the file does not name\n  \
        --wait      wait this long, at most, for devices and their pools\n  \
        --cmdline   also take frmr.set= and frmr.off from the kernel's command line\n  \
        --follow    stay, and give each device its settings whenever it appears\n  \
        --force     pin even if the tables take more than half of the memory\n"
    };
}

pub static COMMAND: Command = Command {
    name: "apply",
    purpose: "make the pools match a settings file",
    usage: match IS_FULL {
        true => concat!(
            usage_of_both_builds!(),
            "  --validate  only check the file's syntax, which needs no RDMA\n",
            "  --json      print the results as one object\n",
            "  --from      with --dry-run or --check, read the pools from a capture\n"
        ),
        false => usage_of_both_builds!(),
    },
    examples: &[
        ("frmr apply --dry-run", "see what the file would change"),
        ("frmr apply --cmdline --wait 10", "in an initramfs"),
    ],
    options: Flags::RESULTS.and(&[
        Flag::From,
        Flag::DryRun,
        Flag::Check,
        Flag::Validate,
        Flag::Prune,
        Flag::Wait,
        Flag::Force,
        Flag::Cmdline,
        Flag::Follow,
    ]),
    has_results: true,
    parse,
    ..Command::DEFAULT
};

const FOLLOW_OPTIONS: Flags =
    Flags::of(&[Flag::Follow, Flag::Cmdline, Flag::Prune, Flag::Wait, Flag::Force]);
const VALIDATE_OPTIONS: Flags = Flags::of(&[Flag::Validate, Flag::Json, Flag::Pretty]);

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let has_file = !words.is_empty() && !words.is_next("dev");
    let mut file = if has_file { words.value("apply")? } else { DEFAULT_FILE.as_bytes() }.to_vec();
    let (mut scope, options) = (words.optional_device()?, options.clone());
    if IS_FULL && options.has(Flag::Validate) {
        options.allow("--validate", VALIDATE_OPTIONS)?;
        if scope.is_some() {
            return Err(usage!("dev does not go with --validate, which checks the whole file"));
        }
        return action(move |_, console| {
            Settings::parse(&file, &console.output.open_input(&file, LIMIT_MIB)?.read_all()?)?;
            print_no_results(console, options.results_format())
        });
    }
    words.check_is_named(scope.as_ref())?;
    let mode = RunMode::of(&options)?;
    if options.has(Flag::Follow) {
        options.allow("--follow", FOLLOW_OPTIONS)?;
    }
    change_if(mode == RunMode::Live, move |machine, console| {
        if has_file && scope.is_none() && is_device(machine, &file, &options) {
            (scope, file) = (Some(Selector::new(&file)), DEFAULT_FILE.into());
        }
        match load(machine, console, &file, options.has(Flag::Cmdline)) {
            Ok(Loaded::Settings(settings)) => {
                let (prunes, is_forced) = (options.has(Flag::Prune), options.is_given(Flag::Force));
                let (settings, scope) = (&settings, scope.as_ref());
                let request =
                    Request { settings, scope, intent: Intent::Apply, mode, prunes, is_forced };
                return apply(machine, console, request, &options);
            }
            Ok(Loaded::Nothing) => {}
            Ok(Loaded::Off(reason)) => console.say(format_args!("{reason}, so nothing is applied")),
            Err(error) if options.has(Flag::Follow) => {
                console.say(format_args!("{error}; nothing is applied until frmr is restarted"))
            }
            Err(error) => return Err(error),
        }
        // It sleeps for ever, since an init would restart it at once if it ended.
        while options.has(Flag::Follow) {
            machine.host.sleep(u32::MAX.into());
        }
        print_no_results(console, options.results_format())
    })
}

/// A file wins over a device of the same name. At boot either may be missing, and then the form of
/// the word decides.
fn is_device(machine: &mut Machine, word: &[u8], options: &Options) -> bool {
    let is_at_boot =
        [Flag::Cmdline, Flag::Wait, Flag::Follow].into_iter().any(|it| options.has(it));
    !word.contains(&b'/')
        && word != b"-"
        && machine.host.look_up(Fact::at(EXISTS, word)).is_none()
        && (is_at_boot && !word.ends_with(b".conf")
            || machine.devices(&Selector::new(word), Need::Name).is_ok())
}

fn load(
    machine: &Machine,
    console: &mut Console,
    file: &[u8],
    reads_cmdline: bool,
) -> Result<Loaded> {
    let boot = if reads_cmdline { Boot::read(machine.facts) } else { Boot::default() };
    if reads_cmdline && boot.parameters.is_none() {
        console.say("warning: cannot read /proc/cmdline, so only the file counts");
    }
    let read_file = || {
        // A network boot may have no file.
        let input = match reads_cmdline {
            true => Input::open_if_present(machine.host, file, LIMIT_MIB)?,
            false => Some(Input::open(machine.host, file, LIMIT_MIB)?),
        };
        input
            .map(|input| console.output.protect(&input).and_then(|()| input.read_all()))
            .transpose()
    };
    settings::load(file, read_file, &boot)
}

fn apply(
    machine: &mut Machine,
    console: &mut Console,
    request: Request,
    options: &Options,
) -> Result {
    if options.has(Flag::Follow) {
        return follow(machine, console, request, options.wait);
    }
    let format = options.results_format();
    console.begin_results(format);
    // Nothing ever appears in a capture.
    let wait = if options.has(Flag::From) { 0 } else { options.wait };
    let (pass, ended) = apply_within(machine, console, request, wait, format);
    if let (Err(error), true) = (&ended, pass.reports.is_empty()) {
        return Err(error.clone());
    }
    if options.has(Flag::Cmdline) {
        text::passed_over(&pass).for_each(|notice| console.say(notice));
    }
    let late = ended.as_ref().ok().copied().flatten().filter(|_| !pass.is_incomplete());
    tell::end_of_apply(machine, console, &pass, late);
    if let Err(error) = ended {
        console.fail(error);
    }
    if let Some(pretty) = format.json() {
        console.print_results(json::of_pass(&pass), pretty);
    }
    Ok(())
}

fn print_no_results(console: &mut Console, format: Format) -> Result {
    if let Some(pretty) = format.json() {
        console.print_results(json::head(false, false, []), pretty);
    }
    Ok(())
}
