//! The settings that `suggest` and `save` write for each device, and printing them.

use std::fmt;

use super::{Context, merge};
use crate::cli::Options;
use crate::error::Result;
use crate::host::Facts;
use crate::output::json::Json;
use crate::pools::map::PoolMap;
use crate::pools::render;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;
use crate::settings::edit::COMMENT;
use crate::text::put;

/// One device's lines.
pub struct Draft {
    pub device: Device,
    /// What the lines call it.
    pub id: String,
    pub map: PoolMap,
    pub region_limit: Option<u64>,
    /// In the order of their keys.
    pub pins: Vec<Pin>,
    pub comments: Vec<String>,
    /// Whether it takes the place of the device's old pins in a file.
    pub replaces: bool,
    /// What to say if no device has a pin.
    pub why_empty: &'static str,
}

pub struct Pin {
    pub key: PoolKey,
    pub count: u32,
    /// Follows the device's name in the line's comment.
    pub note: String,
}

impl Draft {
    pub fn comment(&mut self, comment: fmt::Arguments) {
        self.comments.push(fmt::format(comment));
    }

    pub fn put(&self, text: &mut Vec<u8>) {
        let Self { device, id, .. } = self;
        for Pin { key, count, note } in &self.pins {
            put!(text, "dev {id} pinned {key} {count}  # {device}{note}\n");
        }
        for comment in &self.comments {
            put!(text, "{COMMENT}{id}: {device}: {comment}\n");
        }
    }

    fn put_json(&self, json: &mut Json) {
        for pin in &self.pins {
            json.object("", &mut |json| {
                json.string("ifname", Some(&self.device.name));
                json.display("dev", &self.id);
                json.display("key", &pin.key);
                json.number("pinned", Some(pin.count.into()));
            });
        }
    }
}

/// An empty draft for each device that is meant and can be read.
pub fn read(
    context: &mut Context,
    selector: &Selector,
    why_empty: &'static str,
) -> Result<Vec<Draft>> {
    let devices = context.kernel.devices()?;
    let meant = selector.positions(&devices, context.facts);
    if meant.is_empty() {
        return Err(selector.unknown(&devices));
    }
    let mut drafts = Vec::new();
    for device in meant.iter().filter_map(|&position| devices.get(position)) {
        let read = context.kernel.pools(device, true).and_then(|pools| {
            drafts.push(Draft {
                device: device.clone(),
                id: lasting_id(device, &devices, context.facts),
                map: PoolMap::new(pools),
                region_limit: context.kernel.summary(device, false)?.region_limit(),
                pins: Vec::new(),
                comments: Vec::new(),
                replaces: false,
                why_empty,
            });
            Ok(())
        });
        context.carry_on(device, read)?;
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
    let mut changed = false;
    if options.output.is_some() {
        changed = merge::store(context, &mut drafts, options)?;
        context.output.commit()?;
    } else if !is_json {
        drafts.iter().for_each(|draft| draft.put(&mut context.output.buffer));
    }
    if is_json {
        context.put_results(options, &mut |json| {
            render::json::put_head(json, changed, false);
            json.array("results", &mut |json| drafts.iter().for_each(|draft| draft.put_json(json)));
            json.array("comments", &mut |json| {
                for Draft { device, comments, .. } in &drafts {
                    comments
                        .iter()
                        .for_each(|it| json.display("", &format_args!("{device}: {it}")));
                }
            });
        });
    }
    if let Some(earlier) = &mut context.drafts {
        earlier.retain(|old| drafts.iter().all(|new| new.device.index != old.device.index));
        earlier.append(&mut drafts);
    }
    Ok(())
}

/// Names change from boot to boot, so a name serves only where nothing else tells the device apart.
fn lasting_id(device: &Device, devices: &[Device], facts: &dyn Facts) -> String {
    let others = || devices.iter().filter(|other| other.index != device.index);
    if let Some(address) = device.pci_address(facts)
        && others().all(|other| other.pci_address(facts) != Some(address))
    {
        return format!("{address}");
    }
    let is_unique = device.guid.0 != 0 && others().all(|other| other.guid != device.guid);
    let is_plain = device
        .name
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'));
    if is_unique || !is_plain { format!("{}", device.guid) } else { format!("{device}") }
}
