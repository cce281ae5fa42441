//! Prints drafts, or stores them in the settings file of `--output`.

use super::draft::{Audience, Draft};
use super::goal::Goal;
use super::lines;
use super::local::LocalMachine;
use super::merge::Merge;
use crate::cli::Options;
use crate::error::Result;
use crate::host::Input;
use crate::machine::Machine;
use crate::output::json::Json;
use crate::output::{Console, Format};
use crate::pools::render::json::head;
use crate::settings::edit::Document;
use crate::settings::{LIMIT_MIB, Settings};
use crate::text::{Inert, Size};

pub struct Destination {
    pub file: Option<Vec<u8>>,
    pub format: Format,
    /// The lines are for many machines, so the devices of one tell nothing about them.
    is_for_fleet: bool,
}

impl Destination {
    pub fn of(options: &Options) -> Self {
        let is_for_fleet = options.captures.len() > 1;
        Self { file: options.output.clone(), format: options.results_format(), is_for_fleet }
    }
}

pub fn deliver(
    machine: &mut Machine,
    console: &mut Console,
    drafts: &[Draft],
    destination: &Destination,
) -> Result {
    for Draft { audience, .. } in drafts.iter().filter(|draft| !draft.pins.is_empty()) {
        if audience.name().is_some() && audience.id().is_name() {
            console.say(format_args!(
                "{audience}: warning: it has no address in /sys and no GUID of its own, so its \
                 lines use its name, which may change at the next boot"
            ));
        }
    }
    let (goals, has_changed) = match &destination.file {
        Some(path) => {
            let stored = store(machine, console, &[drafts], path, destination.is_for_fleet)?;
            console.output.commit()?;
            stored
        }
        None => {
            let is_learned_here = !destination.is_for_fleet
                && drafts.iter().any(|it| it.policy().is_some() && !it.map.pools().is_empty());
            let ids = drafts.iter().map(|draft| draft.audience.id()).collect();
            let local = if is_learned_here {
                LocalMachine::read(machine, ids)?
            } else {
                LocalMachine::default()
            };
            (Merge::new(Document::empty(b""), &local).goals(drafts), false)
        }
    };
    let finished = || drafts.iter().zip(&goals);
    match destination.format {
        Format::Json { pretty } => {
            let comments = finished().flat_map(|(draft, goal)| {
                let about = move |remark| Json::text(format_args!("{}: {remark}", draft.audience));
                lines::remarks(draft, goal).into_iter().map(about)
            });
            let results = finished().flat_map(|(draft, goal)| lines::results(draft, goal));
            let results = head(has_changed, false, results).with("comments", Json::array(comments));
            console.print_results(results, pretty);
        }
        Format::Text if destination.file.is_none() => {
            finished().for_each(|(draft, goal)| console.print(&lines::text(draft, goal)));
        }
        Format::Text => {}
    }
    Ok(())
}

/// Prints the file at `path`, which the output is about to replace, as it is after the drafts of
/// each of the `commands` have been merged into it. Gives the goals of the last, and whether the
/// file has changed.
pub fn store(
    machine: &mut Machine,
    console: &mut Console,
    commands: &[&[Draft]],
    path: &[u8],
    is_for_fleet: bool,
) -> Result<(Vec<Goal>, bool)> {
    let left = |why: String| Err(failure!("{why}; {} is left as it was", Inert(path)));
    let drafts = || commands.iter().copied().flatten();
    if drafts().all(|draft| draft.pins.is_empty()) {
        return left(String::from(match drafts().next().map(Draft::policy) {
            Some(Some(_)) => "no pool has been used yet; run the workload first",
            Some(None) => "no pool is pinned",
            None => "no device could be read",
        }));
    }
    let document = Document::parse(path, &old_text(machine, console, path)?)?;
    let selectors = document.entries().filter_map(|(_, entry)| entry.device.as_ref());
    let selectors = selectors.chain(drafts().map(|draft| draft.audience.id())).collect();
    // Lines can be written on a machine without RDMA.
    let local = (!is_for_fleet)
        .then(|| LocalMachine::read(machine, selectors).ok())
        .flatten()
        .unwrap_or_default();
    for draft in drafts().filter(|draft| !draft.is_blank()) {
        if let Audience::Device { id, .. } = &draft.audience
            && id.is_wildcard()
            && local.devices_of(id).len() > 1
        {
            return left(format!(
                "{}: lines for '{id}' would be for another device too, so rename it",
                draft.audience
            ));
        }
    }

    let mut merge = Merge::new(document, &local);
    let (bytes_before, mut goals) = (merge.table_bytes(), Vec::new());
    for drafts in commands.iter().filter(|it| it.iter().any(|draft| !draft.pins.is_empty())) {
        goals = merge.add(drafts);
    }
    let (bytes, text) = (merge.table_bytes(), merge.document.text());
    if local.memory.is_some_and(|memory| (bytes_before..bytes).contains(&(memory / 2))) {
        return left(format!(
            "the pins would take about {}, which is more than half of the machine's memory, so \
             'frmr apply' would refuse them all",
            Size(bytes)
        ));
    }
    if text.len() as u64 > LIMIT_MIB << 20 {
        return left(format!(
            "the result is over the limit of {LIMIT_MIB} MiB for a settings file"
        ));
    }
    Settings::parse(path, &text)?;
    merge.notices.iter().for_each(|notice| console.say(notice));
    console.output.buffer.extend(text);
    Ok((goals, merge.has_new_pins))
}

/// Whether the output is about to replace a file of settings. One with a mistake is known by its name.
pub fn replaces_settings(machine: &Machine, console: &Console, path: &[u8]) -> bool {
    old_text(machine, console, path).is_ok_and(|text| {
        !text.is_empty() && (path.ends_with(b".conf") || Settings::parse(path, &text).is_ok())
    })
}

fn old_text(machine: &Machine, console: &Console, path: &[u8]) -> Result<Vec<u8>> {
    match console.output.replaces_file() {
        true => Input::open(machine.host, path, LIMIT_MIB)?.read_all(),
        false => Ok(Vec::new()),
    }
}
