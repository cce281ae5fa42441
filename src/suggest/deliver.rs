//! Prints drafts, or stores them in the settings file of `--output`.

use super::draft::Draft;
use super::merge::{Merged, merge};
use crate::cli::Options;
use crate::error::Result;
use crate::host::Input;
use crate::machine::Machine;
use crate::output::json::Json;
use crate::output::{Console, Format};
use crate::pools::render::json::head;
use crate::settings::LIMIT_MIB;
use crate::settings::edit::Document;
use crate::text::Inert;

pub struct Destination {
    pub file: Option<Vec<u8>>,
    pub format: Format,
}

impl Destination {
    pub fn of(options: &Options) -> Self {
        Self { file: options.output.clone(), format: options.results_format() }
    }
}

/// Gives the drafts as they were printed or stored.
pub fn deliver(
    machine: &mut Machine,
    console: &mut Console,
    drafts: Vec<Draft>,
    destination: &Destination,
) -> Result<Vec<Draft>> {
    for device in drafts.iter().filter(|it| it.is_id_fleeting && !it.pins.is_empty()) {
        console.say(format_args!(
            "{device}: warning: it has no address in /sys and no GUID of its own, so its lines \
             use its name, which may change at the next boot"
        ));
    }
    let (drafts, changed) = match &destination.file {
        Some(path) => {
            let merged = store(machine, console, &drafts, path)?;
            console.output.commit()?;
            (merged.drafts, merged.changed)
        }
        None => (drafts.into_iter().map(|draft| draft.finished().0).collect(), false),
    };
    match destination.format {
        Format::Json { pretty } => {
            let comments = drafts.iter().flat_map(|draft| {
                draft.remarks().into_iter().map(move |it| Json::text(format_args!("{draft}: {it}")))
            });
            let results = head(changed, false, drafts.iter().flat_map(Draft::results));
            console.print_results(results.with("comments", Json::array(comments)), pretty);
        }
        Format::Text if destination.file.is_none() => {
            drafts.iter().for_each(|draft| console.print(&draft.text()));
        }
        Format::Text => {}
    }
    Ok(drafts)
}

/// Prints the file at `path`, which the output is about to replace, with the drafts in it.
pub fn store(
    machine: &mut Machine,
    console: &mut Console,
    drafts: &[Draft],
    path: &[u8],
) -> Result<Merged> {
    if drafts.iter().all(|draft| draft.pins.is_empty()) {
        let why = match drafts.first() {
            Some(Draft { suggestion: Some(_), .. }) => {
                "no pool has been used yet; run the workload first"
            }
            Some(_) => "no pool is pinned",
            None => "no device could be read",
        };
        return Err(failure!("{why}; {} is left as it was", Inert(path)));
    }
    let text = if console.output.replaces_file() {
        Input::open(machine.host, path, LIMIT_MIB)?.read_all()?
    } else {
        Vec::new()
    };
    let document = Document::parse(path, text)?;
    let devices = match machine.identified_devices(document.settings.selectors()) {
        // Lines for a fleet can be written on a machine without RDMA.
        Err(_) if drafts.iter().all(|draft| draft.index.is_none()) => Vec::new(),
        devices => devices?,
    };
    let merged = merge(&document, drafts, &devices)?;
    merged.notices.iter().for_each(|notice| console.say(notice));
    if merged.text.len() as u64 > LIMIT_MIB << 20 {
        return Err(failure!(
            "the result is over the limit of {LIMIT_MIB} MiB for a settings file; write a file \
             for each device"
        ));
    }
    console.output.buffer.extend_from_slice(&merged.text);
    Ok(merged)
}
