//! What `suggest` and `save` keep of the settings file that they replace.

use super::Context;
use super::lines::{Place, read_settings};
use crate::error::Result;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::text::{Inert, Text, cut, put};
use crate::tuning::settings::Change;

/// How our own comments start, so that the next run can replace them.
pub const COMMENT: &str = "# dev ";

/// What becomes of the lines that a file has for a device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Replaced,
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
    let means = |selector: &Selector, fate| {
        let marks = selector.marks(devices, facts);
        marks.iter().zip(fates).any(|(&is_meant, &other)| is_meant && other == fate)
    };
    let is_replaced =
        |selector: &Selector| means(selector, Fate::Replaced) && !means(selector, Fate::Kept);
    let mut lines = Vec::new();
    let settings = read_settings(path, &mut |line| lines.push((line.number, line.text)))?;
    let replaced: Vec<bool> =
        settings.targets.iter().map(|target| is_replaced(&target.selector)).collect();

    for target in settings.targets.iter().filter(|target| target.has_pins) {
        if is_replaced(&target.selector) && means(&target.selector, Fate::Unused) {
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
        } else if !commented_id.is_some_and(|id| is_replaced(&Selector(id.to_vec()))) {
            kept.extend_from_slice(&text);
        }
    }
    kept.truncate(kept.trim_ascii_end().len());
    if !kept.is_empty() {
        kept.put("\n");
    }
    Ok(kept)
}
