//! The settings that `suggest` and `save` write for each device, and printing them.

use std::fmt;

use super::advice::{self, Advice};
use super::{Context, merge};
use crate::cli::Options;
use crate::error::Result;
use crate::output::json::Json;
use crate::pools::event::Report;
use crate::pools::learn::Pin;
use crate::pools::map::PoolMap;
use crate::pools::render;
use crate::pools::render::text::Say;
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::settings::edit::COMMENT;
use crate::text::{Inert, put};

/// The lines for one device, or for all that a selector means.
#[derive(Default)]
pub struct Draft {
    /// `None` if it is for whatever `id` means.
    pub index: Option<u32>,
    /// Empty if it is for no certain device.
    pub name: Vec<u8>,
    /// What the lines call it.
    pub id: String,
    is_id_fleeting: bool,
    pub map: PoolMap,
    pub region_limit: Option<u64>,
    /// In the order of their keys.
    pub pins: Vec<Pin>,
    pub comments: Vec<String>,
    /// Whether it takes the place of the device's old pins in a file.
    pub replaces: bool,
    /// For `suggest`, what is still to be done once the file's old pins are known.
    pub advice: Option<Advice>,
}

impl Draft {
    pub fn called(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub fn selector(&self) -> Selector {
        Selector(self.id.as_bytes().to_vec())
    }

    pub fn comment(&mut self, comment: fmt::Arguments) {
        self.comments.push(fmt::format(comment));
    }

    pub fn put(&self, text: &mut Vec<u8>) {
        let (id, name) = (&self.id, Inert(&self.name));
        let colon = |rest: &str| if self.name.is_empty() || rest.is_empty() { "" } else { ": " };
        for Pin { key, count, note, .. } in &self.pins {
            put!(text, "dev {id} pinned {key} {count}  # {name}{}{note}\n", colon(note));
        }
        self.each_comment(&mut |it| put!(text, "{COMMENT}{id}: {name}{}{it}\n", colon("-")));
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
                json.display("dev", &self.id);
                json.display("key", &pin.key);
                json.number("pinned", Some(pin.count));
            });
        }
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(if self.name.is_empty() { self.id.as_bytes() } else { &self.name }).fmt(f)
    }
}

/// An empty draft for each device that is meant and can be read.
pub fn read(context: &mut Context, selector: &Selector) -> Result<Vec<Draft>> {
    let devices = context.identified_devices(&mut [selector].into_iter())?;
    let mut drafts = Vec::new();
    for device in context.select(selector, &devices)? {
        let mut report = Report::new(&device);
        let (map, region_limit) = report.survey(&mut context.kernel);
        if let Some(error) = report.error {
            context.carry_on(&device, Err(error))?;
            continue;
        }
        let lasting = lasting_id(&mut context.kernel, &device, &devices);
        drafts.push(Draft {
            index: Some(device.index),
            is_id_fleeting: lasting.is_none(),
            id: lasting.unwrap_or_else(|| fleeting_id(&device)),
            name: device.name,
            map,
            region_limit,
            ..Draft::default()
        });
    }
    Ok(drafts)
}

/// Prints the drafts, or merges them into the file of `--output`.
pub fn deliver(
    context: &mut Context,
    mut drafts: Vec<Draft>,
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
        changed = merge::store(context, &mut drafts, options)?;
        context.output.commit()?;
    } else {
        for draft in &mut drafts {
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
                for draft in &drafts {
                    draft.each_comment(&mut |it| json.display("", &format_args!("{draft}: {it}")));
                }
            });
        });
    }
    if let Some(earlier) = &mut context.drafts {
        earlier.retain(|old| drafts.iter().all(|new| new.id != old.id));
        earlier.append(&mut drafts);
    }
    Ok(())
}

/// Names change from boot to boot, so lines are written for the device's address or its GUID.
fn lasting_id(kernel: &mut Kernel, device: &Device, devices: &[Device]) -> Option<String> {
    // A line may also be for a device without pools, such as a card's management sub-device.
    let mut is_unique = |is_twin: &dyn Fn(&Device) -> bool| {
        let mut twins =
            devices.iter().filter(|other| other.index != device.index && is_twin(other));
        twins.all(|twin| kernel.pools(twin, true).is_ok_and(|pools| pools.is_empty()))
    };
    match device.seat.function {
        Some(function) if is_unique(&|other| other.seat.function == Some(function)) => {
            Some(format!("{function}"))
        }
        _ if device.guid.0 != 0 && is_unique(&|other| other.guid == device.guid) => {
            Some(format!("{}", device.guid))
        }
        _ => None,
    }
}

/// The device's name, as a pattern if it has bytes that a settings file would misread.
fn fleeting_id(device: &Device) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    device.name.iter().map(|&byte| if is_plain(byte) { char::from(byte) } else { '?' }).collect()
}
