//! What `suggest` and `save` keep of the settings file that they replace.

use super::Context;
use super::lines::{Place, read_settings};
use crate::error::Result;
use crate::rdma::device::Device;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::text::{Inert, Text, cut, put};
use crate::tuning::reach::Reach;
use crate::tuning::settings::{Change, Wish};

/// How our own comments start, so that the next run can replace them.
pub const COMMENT: &str = "# dev ";

/// What becomes of the lines that a file has for a device.
pub enum Fate {
    /// By pins that make these pools.
    Replaced(Reach),
    Kept,
    /// It shows no pools, so a line for several devices need not stay for its sake.
    Unused,
}

/// The file without the pins, and our own comments, of the devices whose lines are replaced.
pub fn lines_to_keep(
    path: &[u8],
    devices: &[Device],
    fates: &[Fate],
    context: &mut Context,
) -> Result<Vec<u8>> {
    let facts = context.facts;
    let means = |marks: &[bool], is_wanted: fn(&Fate) -> bool| {
        marks.iter().zip(fates).any(|(&is_meant, fate)| is_meant && is_wanted(fate))
    };
    let is_replaced = |marks: &[bool]| {
        means(marks, |fate| matches!(fate, Fate::Replaced(_)))
            && !means(marks, |fate| matches!(fate, Fate::Kept))
    };
    let mut lines = Vec::new();
    let settings = read_settings(path, &mut |line| lines.push((line.number, line.text)))?;
    let marks: Vec<_> =
        settings.targets.iter().map(|target| target.selector.marks(devices, facts)).collect();
    let replaced: Vec<bool> = marks.iter().map(|marks| is_replaced(marks)).collect();

    for (position, (device, fate)) in devices.iter().zip(fates).enumerate() {
        let Fate::Replaced(new) = fate else { continue };
        let shared: Vec<bool> = marks
            .iter()
            .zip(&replaced)
            .map(|(marks, is_replaced)| !is_replaced && marks.get(position) == Some(&true))
            .collect();
        for wish in settings.for_device(&shared).wishes {
            check_shared_pin(context, path, device, new, wish)?;
        }
    }

    for ((target, marks), &is_replaced) in settings.targets.iter().zip(&marks).zip(&replaced) {
        let means_unused = means(marks, |fate| matches!(fate, Fate::Unused));
        if target.has_pins && means_unused && is_replaced {
            context.say(&format_args!(
                "{}: the pins for '{}' are dropped, also for its devices that show no pools",
                Place { file: path, line: target.first_line },
                Inert(&target.selector.0)
            ));
        }
    }

    let mut kept = Vec::new();
    let mut later = settings.list.as_slice();
    for (number, text) in lines {
        let on_line;
        (on_line, later) =
            later.split_at(later.iter().take_while(|setting| setting.line == number).count());
        let commented_id = text
            .strip_prefix(COMMENT.as_bytes())
            .and_then(|rest| cut(rest, b' ').0.strip_suffix(b":"));
        let has_old_pin = on_line.iter().any(|setting| {
            matches!(setting.change, Change::Pin { .. })
                && replaced.get(setting.target) == Some(&true)
        });
        if has_old_pin {
            for setting in on_line {
                if let (Change::Aging { seconds }, Some(target)) =
                    (setting.change, settings.targets.get(setting.target))
                {
                    put!(&mut kept, "dev {} aging {seconds}\n", Inert(&target.selector.0));
                }
            }
        } else if !commented_id
            .is_some_and(|id| is_replaced(&Selector(id.to_vec()).marks(devices, facts)))
        {
            kept.extend_from_slice(&text);
        }
    }
    kept.truncate(kept.trim_ascii_end().len());
    if !kept.is_empty() {
        // A backslash must not continue the last line into the new ones.
        kept.put(if kept.ends_with(b"\\") { "\n\n" } else { "\n" });
    }
    Ok(kept)
}

/// A pin that stays for other devices still holds for `device`, unless a new one has its key.
fn check_shared_pin(
    context: &mut Context,
    path: &[u8],
    device: &Device,
    new: &Reach,
    Wish { key, count, line }: Wish,
) -> Result {
    let place = Place { file: path, line };
    let is_upset = |pool: &Pool| pool.key.blocks != key.blocks || pool.pinned != count;
    if new.find(&key).is_some() {
        return Ok(());
    }
    if new.would_shadow(&key) || new.reachable(&key).any(is_upset) {
        return Err(failure!(
            "{place}: this line stays for other devices, but its key {key} overlaps a new pin of \
             {device}; give it the other devices alone, or remove it. The file is left as it was"
        ));
    }
    if count > 0 && new.reachable(&key).next().is_none() {
        context.say(&format_args!(
            "{place}: this line stays for other devices, and pins {key} on {device} too"
        ));
    }
    Ok(())
}
