//! `suggest` and `save`, which print settings.

use super::Context;
use super::lines::SETTINGS_LIMIT_MIB;
use super::merge::{COMMENT, Fate, lines_to_keep};
use crate::cli::Options;
use crate::error::Result;
use crate::host::{Facts, file};
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::selector::{NO_DEVICES, Selector};
use crate::text::{Inert, put};
use crate::tuning::reach::Reach;
use crate::tuning::suggest::{self, can_pin};

/// A total beyond this share of the device's limit on regions gets a warning.
const NEAR_LIMIT_PERCENT: u64 = 80;
const MAX_EVIDENCE: usize = 4;

pub fn suggest(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    write(
        context,
        selector,
        options,
        "no pool has been used yet; run the workload first",
        &|section, pools, limit| {
            let mut total = 0u64;
            for suggestion in suggest::suggest(pools, options.headroom_percent) {
                let count = suggestion.count.min(limit.unwrap_or(u64::MAX)).min(u32::MAX.into());
                total = total.saturating_add(count);
                section.pin(&suggestion.key, count as u32);
                for (position, pool) in suggestion.evidence.iter().take(MAX_EVIDENCE).enumerate() {
                    put!(
                        &mut section.text,
                        "{} {} in {}",
                        if position == 0 { ": peak" } else { " +" },
                        pool.max_in_use,
                        pool.key
                    );
                }
                if suggestion.evidence.len() > MAX_EVIDENCE {
                    put!(
                        &mut section.text,
                        " + {} more pools",
                        suggestion.evidence.len() - MAX_EVIDENCE
                    );
                }
                section.text.push(b'\n');
            }
            let mut peaks = 0u64;
            for pool in pools.iter().filter(|pool| pool.max_in_use > 0) {
                if can_pin(pool) {
                    peaks = peaks.saturating_add(pool.max_in_use);
                } else {
                    let why =
                        if pool.key.is_kernel_only() { "the kernel's own" } else { "too large" };
                    section.comment(format_args!(
                        "warning: cannot pin {} (peak {}): the pool is {why}",
                        pool.key, pool.max_in_use
                    ));
                }
            }
            if total == 0 {
                section.comment(format_args!("no pool that can be pinned has been used"));
                return false;
            }
            section.comment(format_args!(
                "total {total} handles, for peaks that add up to {peaks} and {}% headroom",
                options.headroom_percent
            ));
            if let Some(limit) = limit.filter(|limit| {
                total.saturating_mul(100) >= limit.saturating_mul(NEAR_LIMIT_PERCENT)
            }) {
                section.comment(format_args!(
                    "warning: that is near or above the device's limit of {limit} regions, which \
                     idle handles use up too"
                ));
            }
            true
        },
    )
}

pub fn save(context: &mut Context, selector: &Selector, options: &Options) -> Result {
    write(context, selector, options, "no pool is pinned", &|section, pools, _| {
        for pool in pools.iter().filter(|pool| pool.pinned > 0) {
            section.pin(&pool.key, pool.pinned);
            if pool.is_short() {
                put!(&mut section.text, ": holds only {} now", pool.held());
            }
            section.text.push(b'\n');
        }
        if section.pins.is_empty() {
            section.comment(format_args!("no pool is pinned"));
        }
        section.comment(format_args!("the aging period cannot be read back, so it is not saved"));
        !pools.is_empty()
    })
}

/// One device's lines.
struct Section<'a> {
    device: &'a Device,
    id: String,
    text: Vec<u8>,
    /// In the order of their keys.
    pins: Vec<Pool>,
}

impl Section<'_> {
    /// Leaves the line open for more of its comment.
    fn pin(&mut self, key: &PoolKey, count: u32) {
        put!(&mut self.text, "dev {} pinned {key} {count}  # {}", self.id, self.device);
        self.pins.push(Pool { pinned: count, ..Pool::empty(*key) });
    }

    fn comment(&mut self, comment: std::fmt::Arguments) {
        put!(&mut self.text, "{COMMENT}{}: {}: {comment}\n", self.id, self.device);
    }
}

/// Fills a section from a device's pools and its limit on regions.
/// Tells whether that replaces the device's old lines.
type Describe<'a> = &'a dyn Fn(&mut Section, &[Pool], Option<u64>) -> bool;

fn write(
    context: &mut Context,
    selector: &Selector,
    options: &Options,
    why_empty: &str,
    describe: Describe,
) -> Result {
    let devices = context.kernel.devices()?;
    let marks = selector.marks(&devices, context.facts);
    if !marks.contains(&true) {
        return Err(if selector.is_all() {
            failure!("{NO_DEVICES}")
        } else {
            selector.unknown(&devices)
        });
    }
    let (mut text, mut fates, mut has_pins) = (Vec::new(), Vec::new(), false);
    for (device, is_meant) in devices.iter().zip(marks) {
        let mut fate = Fate::Kept;
        if is_meant {
            let read = context.kernel.pools(device, true).and_then(|pools| {
                let limit = context.kernel.summary(device, false)?.region_limit();
                let id = lasting_id(device, &devices, context.facts);
                let mut section = Section { device, id, text: Vec::new(), pins: Vec::new() };
                let is_result = describe(&mut section, &pools, limit);
                if is_result || options.output.is_none() {
                    text.append(&mut section.text);
                }
                has_pins |= !section.pins.is_empty();
                if is_result {
                    // The present pools tell which access flags the driver keeps.
                    let mut reach = Reach::default();
                    reach.update(pools);
                    reach.update(section.pins);
                    fate = Fate::Replaced(reach);
                } else if pools.is_empty() {
                    fate = Fate::Unused;
                }
                Ok(())
            });
            context.carry_on(device, read)?;
        }
        fates.push(fate);
    }

    let mut merged = Vec::new();
    if let Some(path) = &options.output {
        if !has_pins {
            return Err(failure!("{why_empty}; {} is left as it was", Inert(path)));
        }
        if file::is_regular(path) {
            merged = lines_to_keep(path, &devices, &fates, context)?;
        }
        if (merged.len() + text.len()) as u64 > SETTINGS_LIMIT_MIB << 20 {
            return Err(failure!(
                "the result is over the limit of {SETTINGS_LIMIT_MIB} MiB for a settings file; \
                 write a file for each device"
            ));
        }
    }
    context.output.buffer.append(&mut merged);
    context.output.buffer.append(&mut text);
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
