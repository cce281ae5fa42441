//! The settings that `suggest` and `save` write for each device, and printing them.

use std::fmt;
use std::mem::swap;

use super::advice::{self, Advice};
use super::{Context, merge};
use crate::cli::Options;
use crate::error::Result;
use crate::index::Index;
use crate::output::json_writer::Json;
use crate::pools::event::Report;
use crate::pools::learn::Pin;
use crate::pools::map::PoolMap;
use crate::pools::render;
use crate::pools::render::text::Say;
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::selector::{Directory, Selector};
use crate::settings::edit::COMMENT;
use crate::text::{Inert, put};

/// The lines for one device, or for all that a selector means.
#[derive(Default)]
#[repr(C)]
pub struct Draft {
    /// In the order of their keys.
    pub pins: Vec<Pin>,
    /// What the lines call it.
    pub id: Vec<u8>,
    /// Empty if it is for no certain device.
    pub name: Vec<u8>,
    pub map: PoolMap,
    /// Whether it takes the place of the device's old pins in a file.
    pub replaces: bool,
    is_id_fleeting: bool,
    /// `None` if it is for whatever `id` means.
    pub index: Option<u32>,
    pub region_limit: Option<u64>,
    pub comments: Vec<String>,
    /// For `suggest`, what is still to be done once the file's old pins are known.
    pub advice: Option<Advice>,
}

/// Adds an empty draft for `id`, and lets `fill` complete it.
#[inline(never)]
pub fn add(drafts: &mut Vec<Draft>, id: &[u8], fill: &mut dyn FnMut(&mut Draft)) {
    let mut draft = Draft { id: id.to_vec(), ..Draft::default() };
    fill(&mut draft);
    drafts.push(draft);
}

#[inline(never)]
pub fn comment(comments: &mut Vec<String>, comment: fmt::Arguments) {
    comments.push(fmt::format(comment));
}

impl Draft {
    pub fn put(&self, text: &mut Vec<u8>) {
        let (id, name) = (Inert(&self.id), Inert(&self.name));
        let colon = if self.name.is_empty() { "" } else { ": " };
        for Pin { key, count, note, .. } in &self.pins {
            let colon = if note.is_empty() { "" } else { colon };
            put!(text, "dev {id} pinned {key} {count}  # {name}{colon}{note}\n");
        }
        self.each_comment(&mut |it| put!(text, "{COMMENT}{id}: {name}{colon}{it}\n"));
    }

    fn each_comment(&self, visit: Say) {
        self.comments.iter().for_each(|comment| visit(comment));
        if let Some(advice) = &self.advice {
            advice.explain(self, visit);
        }
    }

    fn put_json(&self, json: &mut Json) {
        for pin in &self.pins {
            json.object("", &mut |json| {
                json.string("ifname", Some(&self.name[..]).filter(|name| !name.is_empty()));
                json.string("dev", Some(&self.id));
                json.display("key", &pin.key);
                json.number("pinned", Some(pin.count));
            });
        }
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(if self.name.is_empty() { &self.id } else { &self.name }).fmt(f)
    }
}

/// Adds an empty draft for each device that is meant and can be read.
pub fn read(context: &mut Context, selector: &Selector, drafts: &mut Vec<Draft>) -> Result {
    let devices = context.devices_for(selector)?;
    let mut namer = Namer { directory: Directory::new(&devices), users: Index::default() };
    for device in &context.select(selector, &devices)? {
        let mut report = Report::new(device);
        let mut map = PoolMap::default();
        let region_limit = report.survey(&mut context.kernel, &mut map);
        if let Some(error) = report.error.take() {
            context.carry_on(device, Err(error))?;
            continue;
        }
        add(drafts, &device.name, &mut |draft| {
            swap(&mut draft.name, &mut draft.id);
            swap(&mut draft.map, &mut map);
            (draft.index, draft.region_limit) = (Some(device.index), region_limit);
            draft.is_id_fleeting = !namer.put_id(&mut draft.id, &mut context.kernel, device);
        });
    }
    Ok(())
}

/// Prints the drafts, or merges them into the file of `--output`.
pub fn deliver(
    context: &mut Context,
    drafts: &mut Vec<Draft>,
    is_json: bool,
    options: &Options,
) -> Result {
    for device in drafts.iter().filter(|it| it.is_id_fleeting && !it.pins.is_empty()) {
        context.say(&format_args!(
            "{device}: warning: it has no address in /sys and no GUID of its own, so its lines \
             use its name, which may change at the next boot"
        ));
    }
    let mut changed = false;
    if options.output.is_some() {
        merge::store(context, drafts, options, &mut changed)?;
        context.output.commit()?;
    } else {
        for draft in drafts.iter_mut() {
            advice::settle(draft, &mut |_| {});
            if !is_json {
                draft.put(&mut context.output.buffer);
            }
        }
    }
    if is_json {
        context.put_results(options, &mut |json| {
            render::json::put_head(json, changed, false);
            json.array("results", &mut |json| drafts.iter().for_each(|draft| draft.put_json(json)));
            json.array("comments", &mut |json| {
                for draft in drafts.iter() {
                    draft.each_comment(&mut |it| json.display("", &format_args!("{draft}: {it}")));
                }
            });
        });
    }
    if let Some(earlier) = &mut context.drafts {
        let mut ids = Index::default();
        drafts.iter().for_each(|new| ids.add(&new.id, 0));
        earlier.retain(|old| ids.get(&old.id).is_empty());
        earlier.append(drafts);
    }
    Ok(())
}

/// Names change from boot to boot, so lines are written for a device's address or its GUID.
struct Namer<'a> {
    directory: Directory<'a>,
    /// For each id that has been tried: [`TRIED`], and the indexes of those who share it and
    /// may have pools.
    users: Index,
}

const TRIED: usize = usize::MAX;

impl Namer<'_> {
    /// False if the id is the device's name after all.
    fn put_id(&mut self, id: &mut Vec<u8>, kernel: &mut Kernel, device: &Device) -> bool {
        let mut try_id = |candidate: &dyn fmt::Display| {
            put!(id, "{candidate}");
            let is_unique = self.is_unique(id, kernel, device);
            if !is_unique {
                id.clear();
            }
            is_unique
        };
        if device.seat.function.as_ref().is_some_and(|function| try_id(function))
            || device.guid.0 != 0 && try_id(&device.guid)
        {
            return true;
        }
        // It is a pattern if the name has bytes that a settings file would misread.
        for &byte in device.name.iter() {
            let is_plain = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
            id.push(if is_plain { byte } else { b'?' });
        }
        false
    }

    /// A line may also be for a device without pools, such as a card's management sub-device.
    fn is_unique(&mut self, id: &[u8], kernel: &mut Kernel, device: &Device) -> bool {
        if self.users.get(id).is_empty() {
            self.users.add(id, TRIED);
            let twins = self.directory.positions(id);
            for &position in &twins {
                if let Some(twin) = self.directory.devices.get(position)
                    && twins.len() > 1
                    && !kernel.pools(twin, true).is_ok_and(|pools| pools.is_empty())
                {
                    self.users.add(id, twin.index as usize);
                }
            }
        }
        self.users.get(id).iter().all(|&user| user == TRIED || user == device.index as usize)
    }
}
